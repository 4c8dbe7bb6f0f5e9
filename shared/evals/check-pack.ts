import { indexedPath, memberNames, schemasAt } from "../schema/field-path.ts";
import type { Reached } from "../schema/field-path.ts";
import { admits } from "../schema/json-schema.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import { jsonShape } from "../schema/json-shape.ts";
import { repair } from "../schema/repair.ts";
import { problemText } from "../schema/shape.ts";
import type { Problem } from "../schema/shape.ts";
import { branches } from "../schema/walk.ts";
import { caseFor } from "./pack.ts";
import type { Case, Pack } from "./pack.ts";
import type { Rule } from "./rule.ts";
import { stepsOf } from "./task.ts";
import type { Step } from "./task.ts";

/** A tool as any MCP server lists it. */
export interface EvalTool {
  name: string;
  description?: string;
  inputSchema: JsonSchema;
  outputSchema?: JsonSchema;
  annotations?: { readOnlyHint?: boolean };
}

/** A value after the repairs that a mask makes, and what is still wrong with it. */
export function fit(given: unknown, schema: JsonSchema): { value: unknown; problems: Problem[] } {
  const { value, problems } = repair(given, schema);
  return { value, problems: [...problems, ...(jsonShape(schema).check(value).problems ?? [])] };
}

/** Most schemas leave additionalProperties unsaid, and a misspelt name must not pass for one. */
function mayHave(schema: JsonSchema, name: string): boolean {
  const { properties, additionalProperties: others } = schema;
  if (properties && Object.hasOwn(properties, name)) return true;
  return admits(schema, "object") && (others === undefined ? !properties : others !== false);
}

/** The schema of the value at a dotted path, or why there is none. */
function schemaAt(root: JsonSchema, dotted: string): JsonSchema | string {
  const path = indexedPath(dotted);
  const after = (steps: number): Reached[] => schemasAt(root, path.slice(0, steps), root, mayHave);
  const wrong = path.findIndex((_, at) => after(at + 1).length === 0);
  if (wrong >= 0) {
    const names = after(wrong).flatMap(({ schema }) => memberNames(schema, root));
    return `is not a field of this tool. Use: ${[...new Set(names)].join(", ") || "none"}.`;
  }
  const listed = ({ schema, lists }: Reached): JsonSchema =>
    lists === 0 ? schema : { type: "array", items: listed({ schema, lists: lists - 1 }) };
  const options = after(path.length).flatMap((one) => branches(listed(one), root));
  const schema = options.length === 1 ? options[0]! : { anyOf: options };
  return { ...schema, $defs: root.$defs ?? {}, definitions: root.definitions ?? {} };
}

function ruleFault(rule: Rule, schema: JsonSchema): string | undefined {
  const ranged = rule.min !== undefined || rule.max !== undefined;
  if (ranged && !branches(schema, schema).some((option) => admits(option, "number"))) {
    return "is not a number, so it takes no min or max. Use one_of or contains.";
  }
  for (const value of [rule.exact, rule.set, ...(rule.one_of ?? [])]) {
    const [problem] = value === undefined ? [] : fit(value, schema).problems;
    if (problem)
      return `can never be ${JSON.stringify(value)}: ${problemText(problem)}. Change the value.`;
  }
  return undefined;
}

function fieldProblems(
  key: string,
  rules: Record<string, Rule> | undefined,
  root: JsonSchema,
): Problem[] {
  return Object.entries(rules ?? {}).flatMap(([path, rule]) => {
    const schema = schemaAt(root, path);
    const message = typeof schema === "string" ? schema : ruleFault(rule, schema);
    return message ? { path: [key, path], message } : [];
  });
}

function unknownTool(path: unknown[], name: string, tools: EvalTool[]): Problem[] {
  const names = tools.map(({ name }) => name);
  return names.includes(name)
    ? []
    : [{ path, message: `names "${name}", which is not a tool here. Use: ${names.join(", ")}.` }];
}

function caseProblems(one: Case, tools: EvalTool[]): Problem[] {
  const unknown = (path: unknown[], name: string): Problem[] => unknownTool(path, name, tools);
  const problems = [
    ...(one.may_call ?? []).flatMap((name) => unknown(["may_call"], name)),
    ...one.conversation.flatMap((turn, at) =>
      "call" in turn ? unknown(["conversation", at, "call"], turn.call) : [],
    ),
  ];
  const special = one.tool.length === 1 && ["none", "any"].find((word) => word === one.tool[0]);
  if (special) {
    const needless = (["arguments", "output", "output_text"] as const).filter((key) => one[key]);
    for (const key of needless)
      problems.push({ path: [key], message: `cannot go with "tool: ${special}". Name the tool.` });
    if (special === "any" && !one.answer)
      problems.push({ path: ["tool"], message: 'is "any", so nothing is judged. Add "answer".' });
    return problems;
  }
  const expected = tools.filter(({ name }) => one.tool.includes(name));
  return [
    ...problems,
    ...one.tool.flatMap((name) => unknown(["tool"], name)),
    ...expected.flatMap(({ inputSchema, outputSchema = {} }) => [
      ...fieldProblems("arguments", one.arguments, inputSchema),
      ...fieldProblems("output", one.output, outputSchema),
    ]),
  ];
}

function stepProblems(step: Step, tools: EvalTool[]): Problem[] {
  if (!("call" in step)) return [];
  const tool = tools.find(({ name }) => name === step.call);
  if (!tool) return unknownTool(["call"], step.call, tools);
  return [
    ...fit(step.arguments, tool.inputSchema).problems.map((problem) => ({
      path: ["arguments"],
      message: `do not fit the tool: ${problemText(problem)}.`,
    })),
    ...fieldProblems("output", step.output, tool.outputSchema ?? {}),
  ];
}

function wordingProblems({ wordings = {} }: Pack, tools: EvalTool[]): Problem[] {
  return Object.entries(wordings).flatMap(([label, changes]) =>
    Object.entries(changes).flatMap(([name, change]) => {
      const path = ["wordings", label, name];
      const tool = tools.find((tool) => tool.name === name);
      if (!tool)
        return {
          path,
          message: `is not a tool here. Use: ${tools.map((tool) => tool.name).join(", ")}.`,
        };
      const known = Object.keys(tool.inputSchema.properties ?? {});
      return Object.keys(change.arguments ?? {})
        .filter((argument) => !known.includes(argument))
        .map((argument) => ({
          path: [...path, "arguments", argument],
          message: `is not an argument. Use: ${known.join(", ")}.`,
        }));
    }),
  );
}

/** Finds what no model could get right with these tools: the pack's own, or the named rival's. */
export function checkPack(pack: Pack, tools: EvalTool[], rival?: string): Problem[] {
  const problems = pack.cases.flatMap((written, index) => {
    const one = caseFor(written, rival);
    const apart = rival !== undefined && Object.hasOwn(written.against ?? {}, rival);
    const advice =
      rival === undefined || apart
        ? ""
        : ` For "${rival}", add "against: { ${rival}: { tool: ... } }" or "against: { ${rival}: skip }".`;
    return (one ? caseProblems(one, tools) : []).map(({ path, message }) => ({
      path: ["cases", index, ...(apart ? ["against", rival] : []), ...path],
      message: message + advice,
    }));
  });
  // The steps of tasks use the pack's own tools on every side.
  if (rival !== undefined) return problems;
  const inSteps = stepsOf(pack).flatMap(({ path, step }) =>
    stepProblems(step, tools).map((problem) => ({ ...problem, path: [...path, ...problem.path] })),
  );
  return [...problems, ...inSteps, ...wordingProblems(pack, tools)];
}
