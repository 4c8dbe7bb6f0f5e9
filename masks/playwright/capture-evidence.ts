import { defineMask } from "toolmask";
import * as v from "valibot";
import { playwright } from "./upstream.ts";

export const captureEvidence = defineMask({
  name: "capture_evidence",
  version: "1.0.0",
  description: "Saves a screenshot of the page as evidence for a ticket, and shows it to you.",
  input: v.object({
    ticket: v.pipe(
      v.string(),
      v.description("Its key, such as ABC-12"),
      v.regex(/^[A-Za-z0-9][\w-]{0,63}$/, "Give the ticket's key alone, such as SHOP-42."),
    ),
    full_page: v.optional(v.boolean()),
  }),
  output: v.object({
    file: v.string(),
    images: v.array(v.object({ type: v.literal("image"), data: v.string(), mimeType: v.string() })),
  }),
  uses: { screenshot: playwright.tools.browser_take_screenshot },
  render: ({ file, images }) => [{ type: "text", text: `Saved ${file}` }, ...images],
}).run(async ({ input: { ticket, full_page: fullPage }, call }) => {
  // Playwright overwrites without asking, so no name may come twice.
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  const file = `evidence/${ticket}-${time}-${crypto.randomUUID().slice(0, 8)}.png`;
  // It returns the image only of a screenshot that has no name, so this takes two.
  const { content } = await call.screenshot({ scale: "css", fullPage });
  await call.screenshot({ scale: "css", fullPage, filename: file });
  return {
    file,
    images: content.flatMap((block) =>
      block.type === "image" ? { ...block, type: "image" as const } : [],
    ),
  };
});
