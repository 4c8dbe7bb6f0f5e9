import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withMask, withState } from "../../../cli/scaffold/edit-entry.ts";
import { parseSource } from "../../../cli/scaffold/source-file.ts";

const SERVE = 'import { serve } from "toolmask";';
const HEAD = `${SERVE}«\nimport { fresh } from "./fresh.ts";»\n`;
const STATE = `${SERVE}«\nimport { conversations } from "toolmask/state";»\n`;
const addFresh = (text: string) => withMask(text, "fresh", "./fresh.ts");

/** What stands between « and » is what the edit must add. Nothing else may change. */
function expectEdit(edit: (text: string) => string | undefined, marked: string) {
  for (const text of [marked, `\ufeff${marked.replaceAll("\n", "\r\n")}`]) {
    const after = text.replace(/[«»]/g, "");
    expect(edit(text.replace(/«[^»]*»/g, ""))).toBe(after);
    expect(parseSource(after)).toBeDefined();
    expect(edit(after)).toBe(after);
  }
}

test.for(
  Object.entries({
    "one line": `${HEAD}export default serve({ name: "fresh", masks: [a, b«, fresh»] });\n`,
    "an empty list": `${HEAD}export default serve({ masks: [«fresh»] });\n`,
    "a line each, with comments": `${HEAD}export default serve({
  // masks: [old],
  instructions: \`Use masks: [a] and serve({})\`,
  masks: [
    a, // the first
    ...curate(wiki, { keep: ["search"] }), /* the ] rest */ // of them«
    fresh,»
    // b,
  ],
});\n`,
    "tabs, single quotes, no semicolons and no trailing comma": `// Licence
import {serve} from 'toolmask'
import {a} from './a.ts' // ours«
import { fresh } from './fresh.ts'»

export default serve({
\t'masks': [
\t\t(a)«,» // last«
\t\tfresh»
\t]
})\n`,
    "no trailing comma and no comment": `${HEAD}export default serve({ masks: [\n  a«,\n  fresh»\n] });`,
    "a list in a constant": `${HEAD}const masks: Mask[] = [a«, fresh»];\nexport default serve({ masks });\n`,
    "a list that others read": `${HEAD}export const masks = [a];\nexport default serve({ «masks: [...»masks«, fresh]» });\n`,
    "a list from a call": `${HEAD}export default serve({ masks: «[...»curate(wiki)«, fresh]» });\n`,
    "options in a constant, with casts": `${HEAD}const options = { ...shared, masks: [a«, fresh»] as const } satisfies ServeOptions;
export default serve(options);\n`,
    "a wrapped Worker, among other TypeScript": `import * as toolmask from "toolmask";
import type { Env } from "./env.ts";
import limits from "./limits.json" with { type: "json" };«
import { fresh } from "./fresh.ts";»
export { ConversationObject } from "toolmask/state";
enum Mode { On }
interface Options<T extends object = {}> { mode?: Mode; rest: T }
const first = <T,>(list: readonly T[]): T => list[0]!;
const served = toolmask.serve({ masks: [first<Mask>(all.fresh)«, fresh»] });
export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    return /masks: \\[/.test("ü😀") ? new Response() : served.fetch(request, env);
  },
} satisfies ExportedHandler<Env>;\n`,
    "a generic call last": `${HEAD}export default serve({\n  masks: [\n    make<A<B>>((x: A) => x as B),«\n    fresh,»\n  ],\n});`,
    "another name for serve": `import { serve as start } from "toolmask";«
import { fresh } from "./fresh.ts";»
export default start({ masks: [a«, fresh»] });\n`,
  }),
)("a mask is added to %s", ([, marked]) => expectEdit(addFresh, marked));

test.for(
  Object.entries({
    "one line": `${STATE}export default serve({ name: "state", masks: [a]«, state: conversations(), taint: { mode: "confirm" }» });\n`,
    "a line each": `${STATE}export default serve({
  // state: conversations(),
  masks: [...all],
  auth: "public", // for now«
  state: conversations(),
  taint: { mode: "confirm" },»
});\n`,
    "an entry that imports it": `${SERVE}
import { conversations as chats } from "toolmask/state";
export default serve({ masks, taint«, state: chats()» });\n`,
  }),
)("state is added to %s", ([, marked]) => expectEdit(withState, marked));

test("state that is given through a constant counts", () => {
  const entry = `${SERVE}\nconst state = conversations();\nexport default serve({ masks, state });`;
  expect(withState(entry)).toBe(entry);
});

test.for(
  Object.entries({
    "a syntax error": `${SERVE}\nexport default serve({ masks: [a });`,
    "two Workers": `${SERVE}\nexport default on ? serve({ masks: [] }) : serve({ masks: [] });`,
    "another library's serve": 'import { serve } from "other";\nserve({ masks: [] });',
    "options from elsewhere": `${SERVE}\nexport default serve(options());`,
    "options that others read": `${SERVE}\nexport const all = { masks: [] };\nserve(all);`,
    "a spread that may replace it": `${SERVE}\nexport default serve({ masks: [], ...shared });`,
    "a name that is taken": `${SERVE}\nconst fresh = 1, conversations = 2;\nserve({ masks: [] });`,
  }),
)("an entry with %s is left to the user", ([, entry]) => {
  expect([addFresh(entry), withState(entry)]).toEqual([undefined, undefined]);
});

test("every example Worker that serves masks takes one more, and state", () => {
  const root = join(import.meta.dirname, "../../..");
  const entries = globSync("workers/*.ts", { cwd: root })
    .map((file) => readFileSync(join(root, file), "utf8"))
    .filter((text) => text.includes("serve({"));
  expect(entries.length).toBeGreaterThan(10);
  for (const entry of entries) {
    const edited = withState(addFresh(entry) ?? "") ?? "";
    expect(edited, entry).toMatch(/masks: \[[^]*\bfresh,?\s*\]/);
    expect(edited, entry).toContain("state: conversations(");
    expect(parseSource(edited), edited).toBeDefined();
  }
});
