// Checked by `tsc` alone: each @ts-expect-error fails the check if its line compiles.
import { callMask, combine, defineMask, guard, narrow, serve } from "toolmask";
import type { ArgumentSpec, Mask, NarrowSpec, ToolResult } from "toolmask";
import { curate, mcp, resultText } from "toolmask/mcp";
import type { CurateSpec, McpUpstream } from "toolmask/mcp";
import * as v from "valibot";
import { expectTypeOf } from "vitest";

type Fields = Record<string, unknown>;
declare function inputOf<Input>(mask: Mask<Input>): Input;
declare function outputOf<Output>(mask: Mask<unknown, Output>): Output;

const text = { type: "string" } as const;
const issue = {
  type: "object",
  properties: {
    id: { type: "integer" },
    title: text,
    "a.b": text,
    user: {
      type: ["object", "null"],
      properties: { login: text, email: text },
      required: ["login"],
    },
    extra: { $ref: "#/$defs/extra" },
  },
  required: ["id", "title", "user"],
} as const;
const tracker = mcp({
  name: "tracker",
  url: "https://tracker.example.com/mcp",
  labels: [],
  lock: {
    format: 1,
    tools: {
      list: {
        inputSchema: {
          type: "object",
          properties: {
            project: text,
            state: { enum: ["open", "closed", "all"] },
            labels: { type: "array", items: text },
            filter: { type: "object", properties: { tenant: text, text }, required: ["tenant"] },
            files: { type: "array", items: { properties: { path: text, mode: text } } },
            "page.size": { type: "number" },
            where: { $ref: "#/$defs/where" },
          },
          required: ["project", "filter"],
        },
        outputSchema: {
          type: "object",
          properties: { issues: { type: "array", items: issue }, total: { type: "number" } },
          required: ["issues", "total"],
        },
      },
      whoami: { inputSchema: { type: "object", properties: { verbose: { type: "boolean" } } } },
      mixed: { inputSchema: { properties: { a: text }, allOf: [{ properties: { b: text } }] } },
    },
  },
});
const { list, whoami, mixed } = tracker.tools;

// Over a pinned tool.
const bugs = narrow(list, {
  only: ["labels"],
  arguments: {
    project: { system: "project" },
    state: { name: "status", enum: ["open", "closed"], required: true },
    "filter.tenant": { fixed: "acme" },
    "files[].path": { name: "file", required: true },
    "files.mode": { hide: true },
    "page\\.size": { name: "limit", default: 10 },
  },
  pick: ["issues[].id", "issues.user.login", "issues.a\\.b?"],
});
expectTypeOf(inputOf(bugs)).toEqualTypeOf<{
  status: "open" | "closed";
  labels?: readonly string[];
  filter?: { text?: string };
  files?: readonly { file: string }[];
  limit?: number;
}>();
expectTypeOf(outputOf(bugs).structuredContent.issues).toEqualTypeOf<
  { id: number; user: { login: string } | null; "a.b"?: string }[]
>();
resultText(await callMask(bugs, { status: "open" }));
// @ts-expect-error The enum has shrunk.
await callMask(bugs, { status: "all" });
// @ts-expect-error The system fills it.
await callMask(bugs, { status: "open", project: "other" });
expectTypeOf(outputOf(narrow(list)).structuredContent.total).toBeNumber();
expectTypeOf(inputOf(narrow(whoami, { only: [] }))).toEqualTypeOf<Record<never, never>>();
expectTypeOf(
  inputOf(narrow(list, { arguments: { project: { default: "a" } } })).project,
).toEqualTypeOf<string | undefined>();
expectTypeOf(
  inputOf(narrow(list, { arguments: { labels: { enum: ["bug"] } } })).labels,
).toEqualTypeOf<readonly "bug"[] | undefined>();

// Each of these sends no structuredContent.
expectTypeOf(outputOf(narrow(whoami, { pick: ["[].anything"] }))).toEqualTypeOf<ToolResult>();
expectTypeOf(outputOf(narrow(list, { from: "text", pick: ["other"] }))).toEqualTypeOf<ToolResult>();
expectTypeOf(outputOf(narrow(list, { structured: false }))).toEqualTypeOf<ToolResult>();
expectTypeOf(outputOf(narrow(list, { sections: ["Result"] }))).toEqualTypeOf<ToolResult>();
expectTypeOf(outputOf(narrow(list, { content: ["text"] }))).toEqualTypeOf<ToolResult>();

// @ts-expect-error A misspelt argument.
narrow(list, { arguments: { projet: { hide: true } } });
// @ts-expect-error A misspelt member of a list's items.
narrow(list, { arguments: { "files[].pth": { hide: true } } });
// @ts-expect-error The dot is part of the name.
narrow(list, { arguments: { "page.size": { hide: true } } });
// @ts-expect-error Text has no members.
narrow(list, { arguments: { "project.length": { hide: true } } });
// @ts-expect-error A misspelt name in `only`.
narrow(list, { only: ["state", "label"] });
// @ts-expect-error A misspelt field, though it may be absent.
narrow(list, { pick: ["total", "issues.user.logn?"] });
// @ts-expect-error A misspelt option.
narrow(list, { name: "a", descripton: "A." });
// @ts-expect-error A misspelt option of an argument.
narrow(list, { arguments: { state: { name: "a", hidden: true } } });
// @ts-expect-error A misspelt option of a guard.
narrow(list, { arguments: { state: { guard: { pattern: "a", promt: "No." } } } });
const held = { projet: { system: "project" } };
// @ts-expect-error A spread is checked too.
narrow(list, { arguments: { ...held, state: { hide: true } } });
narrow(
  list,
  {},
  { guards: [guard("project", { oneOf: ["a"] }), ({ input }) => input.filter.text] },
);
// @ts-expect-error A guard sees the base's arguments.
narrow(list, {}, { guards: [({ input }) => (input.projet ? "No." : undefined)] });

// Over a narrowed mask.
const ids = narrow(bugs, {
  arguments: { status: { fixed: "open" } },
  only: ["limit"],
  pick: ["issues.id"],
});
expectTypeOf(inputOf(ids)).toEqualTypeOf<{ limit?: number }>();
expectTypeOf(outputOf(ids).structuredContent.issues).toEqualTypeOf<{ id: number }[]>();
// @ts-expect-error It has been renamed.
narrow(bugs, { only: ["state"] });
// @ts-expect-error The first pick has dropped it.
narrow(bugs, { pick: ["issues.title"] });

// Over a mask.
interface Tree {
  name: string;
  children: Tree[];
}
const Tree: v.GenericSchema<Tree> = v.object({
  name: v.string(),
  children: v.array(v.lazy(() => Tree)),
});
const order = defineMask({
  name: "order",
  version: "1.0.0",
  description: "One order.",
  input: v.object({ id: v.pipe(v.string(), v.transform(Number)), full: v.optional(v.boolean()) }),
  output: v.object({ total: v.number(), tree: Tree, tags: v.record(v.string(), v.string()) }),
}).run(() => ({ total: 1, tree: { name: "a", children: [] }, tags: {} }));
const total = narrow(order, {
  arguments: { id: { name: "order_id" } },
  pick: ["total", "tree.children.children.name"],
});
expectTypeOf(inputOf(total)).toEqualTypeOf<{ order_id: string; full?: boolean }>();
expectTypeOf(outputOf(total)).toEqualTypeOf<{
  total: number;
  tree: { children: { children: { name: string }[] }[] };
}>();
expectTypeOf(outputOf(narrow(order))).toEqualTypeOf(outputOf(order));
// @ts-expect-error A misspelt field, deep in a recursive type.
narrow(order, { pick: ["tree.children.children.nme"] });
// @ts-expect-error A misspelt argument.
narrow(order, { arguments: { idd: { hide: true } } });
defineMask({
  name: "a",
  version: "1.0.0",
  description: "A.",
  input: v.object({}),
  output: v.object({ total: v.number() }),
  uses: { total },
}).run(({ call }) => call.total({ order_id: "1" }));
serve({ masks: [total, narrow(order, { pick: ["total"] }), ...curate(tracker)] });
// @ts-expect-error What the result is used as does not loosen the check.
serve({ masks: [narrow(order, { pick: ["totl"] })] });

// What is not known passes.
declare const spec: NarrowSpec;
declare const argument: ArgumentSpec;
declare const names: string[];
declare const name: string;
declare const anyMask: Mask;
declare const anyServer: McpUpstream;
narrow(list, { arguments: { "where.a.b": { hide: true } }, pick: ["issues.extra.a.b"] });
narrow(mixed, { only: ["b"] });
narrow(order, { pick: ["tags.any"] });
narrow(list, { only: names, pick: [`issues.${name}`], arguments: { [name]: { hide: true } } });
narrow(anyMask, { only: ["a"], pick: ["b"] });
narrow(anyServer.tools.any!, { only: ["a"], pick: ["b"] });
narrow(combine({ name: "a", description: "A.", steps: [] }, {}), { only: ["a"], pick: ["b"] });
expectTypeOf(inputOf(narrow(order, spec))).toEqualTypeOf<Fields>();
expectTypeOf(inputOf(narrow(order, JSON.parse("{}")))).toEqualTypeOf<Fields>();
expectTypeOf(inputOf(narrow(order, { arguments: { id: argument } }))).toEqualTypeOf<Fields>();
expectTypeOf(inputOf(narrow(order, { arguments: { id: { name } } }))).toEqualTypeOf<Fields>();
expectTypeOf(outputOf(narrow(order, { pick: names })).total).toEqualTypeOf<number | undefined>();
expectTypeOf(outputOf(narrow(list, spec))).toEqualTypeOf<ToolResult>();
export const annotated: Mask<Fields, ToolResult> = bugs;
export function wrapped<Input, Output>(mask: Mask<Input, Output>): Mask {
  return narrow(mask, spec);
}

// A spec that stands apart keeps its types with `as const`.
const apart = { only: ["id"], pick: ["total"], scopes: ["orders"] } as const;
expectTypeOf(outputOf(narrow(order, apart))).toEqualTypeOf<{ total: number }>();

// curate()
declare const curated: CurateSpec;
curate(tracker, {
  keep: ["list", "whoami"],
  arguments: { "filter.tenant": { system: "tenant", except: ["whoami"] }, verbose: { hide: true } },
  tools: { list: { only: ["state"], pick: ["issues.id"] }, whoami: { pick: ["login"] } },
});
curate(tracker, { all: { from: "text" }, tools: { list: { pick: ["other"] } } });
curate(tracker, { keep: ["list"], all: { pick: ["issues.id"], only: ["state"] } });
curate(tracker, JSON.parse("{}"));
curate(anyServer, curated);
curate(anyServer, { arguments: { a: {} }, tools: { any: { only: ["b"], pick: ["c"] } } });
// @ts-expect-error No kept tool has it.
curate(tracker, { keep: ["list"], arguments: { verbose: { hide: true } } });
// @ts-expect-error Another tool has it.
curate(tracker, { tools: { list: { only: ["verbose"] } } });
// @ts-expect-error A misspelt field.
curate(tracker, { tools: { list: { pick: ["issues.titel"] } } });
// @ts-expect-error A misspelt field for all.
curate(tracker, { keep: ["list"], all: { pick: ["totl"] } });
// @ts-expect-error A misspelt tool.
curate(tracker, { tools: { lst: {} } });
// @ts-expect-error A misspelt option.
curate(tracker, { keep: ["list"], tool: {} });
