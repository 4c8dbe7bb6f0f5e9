import { defineMask, fn, narrow, serve } from "toolmask";
import { registry } from "toolmask/registry";
import * as v from "valibot";

const MARKUP = `</textarea></pre>"><img src=x onerror="alert(1)"><b id="injected">bold</b>\u202E`;
const text = v.pipe(v.string(), v.description(MARKUP));
let writes = 0;

const note = defineMask({
  name: "save_note",
  version: "1.0.0",
  description: MARKUP,
  input: v.object({ text, folder: v.optional(text), limit: v.optional(v.number(), 5) }),
  output: v.object({
    saved: v.string(),
    writes: v.number(),
    by: v.object({ id: text, mail: text }),
  }),
  uses: { save: fn({ name: "save", effect: "write", labels: [], run: () => ++writes }) },
}).run(async ({ input, call }) => ({
  saved: input.text,
  writes: await call.save(undefined),
  by: { id: "1", mail: "a@example.com" },
}));

const pinned = {
  ...fn({
    name: "files",
    effect: "read",
    labels: [],
    run: (input: object) => ({ content: [{ type: "text" as const, text: JSON.stringify(input) }] }),
  }),
  tool: "listFiles",
  definition: {
    description: MARKUP,
    inputSchema: {
      type: "object",
      properties: {
        path: { type: "string" },
        depth: { type: "number" },
        filter: { type: "object", properties: { kind: { enum: ["file", "folder"] } } },
      },
    },
  },
};
const files = narrow(pinned, { description: "Lists a folder." });

const many = Array.from({ length: 1000 }, (_, at) =>
  defineMask({
    name: `report_${at}`,
    version: "1.0.0",
    description: `Reads the figures of region r${at}x.`,
    input: v.object({}),
    output: v.object({ at: v.number() }),
  }).run(() => ({ at })),
);

export default serve({ masks: [note, files, ...many], registry: registry() });
