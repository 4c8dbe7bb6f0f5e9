import { defineMask, fail } from "toolmask";
import * as v from "valibot";
import { Context, delegated } from "./upstream.ts";

/** How each format begins, in base64. Model APIs reject a whole request for one false image. */
const SIGNATURES = { "image/png": "iVBORw0KGg", "image/jpeg": "/9j/" };

export const screenCapture = defineMask({
  name: "screen_capture",
  version: "1.0.0",
  description: "Takes a screenshot of the app under test, as it is now.",
  input: v.object({ context: Context }),
  output: v.object({ mimeType: v.string(), data: v.string() }),
  uses: { delegated },
  render: (image) => [{ type: "image", ...image }],
}).run(async ({ input, call, note }) => {
  const { text, files, lost } = await call.delegated({
    task: "Take one screenshot of the app under test, as it is now. Change nothing. Return it as a PNG file.",
    context: input.context,
    wanted: "The one final screenshot",
    types: Object.keys(SIGNATURES),
  });
  const images = files.flatMap(({ data = "" }) =>
    Object.entries(SIGNATURES).flatMap(([mimeType, start]) =>
      data.startsWith(start) ? { mimeType, data } : [],
    ),
  );
  lost.forEach(note);
  if (images.length > 1) note(`This is the last of ${images.length} screenshots.`);
  return (
    images.at(-1) ??
    fail(["The agent returned no usable screenshot.", ...lost, text].join(" ").trim())
  );
});
