import { createMask } from "../../mask/create-mask.ts";
import { resultText, textOf } from "../../mask/result.ts";
import type { ToolResult } from "../../mask/result.ts";
import type { Mask, RunContext } from "../../mask/types.ts";
import { indexedPath, splitPath, valueAt } from "../../schema/field-path.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";
import { jsonShape } from "../../schema/json-shape.ts";
import { check, problemText } from "../../schema/shape.ts";
import { fail, invalid, MaskError, toMaskError } from "../../util/errors.ts";
import type { Refuse } from "../narrow/spec.ts";
import { inputSchema, outputSchema, resultSchema, schemaAt } from "./schemas.ts";
import type { Step } from "./schemas.ts";
import { CombineSpec } from "./spec.ts";

type Fields = Record<string, unknown>;

/** Makes a mask from data alone: the `masks` that its steps name, in order or in parallel. */
export function combine(
  spec: CombineSpec,
  masks: Readonly<Record<string, Mask>>,
): Mask<Fields, Fields> {
  const refuse: Refuse = (problem) => invalid(`combine(${spec?.name})`, problem);
  const { problems } = check(CombineSpec, spec);
  if (problems) refuse(problems.map(problemText).join("; "));
  const steps = spec.steps.map((step): Step => {
    const used = Object.hasOwn(masks, step.mask)
      ? masks[step.mask]!
      : refuse(`there is no mask "${step.mask}".`);
    // Its arguments are not known before the call starts, so a person could not be shown them.
    if (used.confirm)
      refuse(`${used.name} needs approval, so it cannot be a step. Write this mask in code.`);
    const unknown = Object.keys(step.arguments ?? {}).find(
      (name) => !schemaAt(used.input.json, [name]),
    );
    if (unknown) refuse(`${step.name}: ${used.name} has no argument "${unknown}".`);
    const unwired = used.input.json.required?.find((name) => !step.arguments?.[name]);
    if (unwired) refuse(`${step.name}: the argument "${unwired}" is required.`);
    for (const [name, source] of Object.entries(step.arguments ?? {})) {
      const { problems = [] } = "value" in source ? used.input.check({ [name]: source.value }) : {};
      const own = problems.find(({ path }) => path[0] === name);
      if (own) refuse(`${step.name}: ${used.name} would refuse the value of ${problemText(own)}`);
    }
    return { ...step, used };
  });
  const input = inputSchema(spec, steps, refuse);
  checkWires(steps, input, spec.parallel, refuse);

  const {
    name,
    version = "1.0.0",
    title,
    description,
    examples,
    scopes,
    confirm,
    budget,
    more,
  } = spec;
  return createMask({
    name,
    version,
    title,
    description,
    examples,
    scopes,
    budget,
    more,
    confirm: confirm ? () => confirm : undefined,
    input: jsonShape(input),
    // Each part has passed its own mask's `output`.
    output: { json: outputSchema(steps, refuse), check: (value) => ({ value }) },
    structured: true,
    system: {},
    uses: Object.fromEntries(steps.map((step) => [step.name, step.used])),
    run: (context) => run(spec, steps, context),
    present: (data) => ({ data: data as Fields }),
  }) as Mask<Fields, Fields>;
}

function checkWires(
  steps: Step[],
  input: JsonSchema,
  parallel: boolean | undefined,
  refuse: Refuse,
): void {
  const known = new Map([["input", input]]);
  const names = new Set<string>();
  for (const step of steps) {
    if (names.has(step.name)) refuse(`two steps are named "${step.name}".`);
    names.add(step.name);
    for (const source of [...Object.values(step.arguments ?? {}), step.skipIf ?? {}]) {
      if (!("from" in source)) continue;
      const [start, ...path] = indexedPath(source.from as string);
      const schema = known.get(String(start));
      if (schema && schemaAt(schema, path)) continue;
      const allowed = parallel
        ? "input, which is all that parallel steps can read"
        : "input or field of an earlier step";
      refuse(`${step.name}: "${source.from as string}" is no ${allowed}.`);
    }
    if (!parallel) known.set(step.name, resultSchema(step));
  }
}

/** Whether a path asks a step's result for an item past the end of its list. */
function lacksItem(values: Fields, path: string): boolean {
  const steps = indexedPath(path);
  if (steps[0] === "input") return false;
  return steps.some((step, at) => {
    const list = valueAt(values, steps.slice(0, at));
    return typeof step === "number" && Array.isArray(list) && step >= list.length;
  });
}

async function run(
  spec: CombineSpec,
  steps: Step[],
  { input, call, note }: RunContext,
): Promise<Fields> {
  const defaults = Object.entries(spec.input ?? {}).map(([name, one]) => [name, one.default]);
  const values: Fields = { input: { ...Object.fromEntries(defaults), ...(input as Fields) } };
  const read = (path: string): unknown => valueAt(values, indexedPath(path));
  const failures = new Map<string, MaskError>();

  const runStep = async (step: Step): Promise<void> => {
    const { name, skipIf, used } = step;
    if (skipIf && JSON.stringify(read(skipIf.from) ?? null) === JSON.stringify(skipIf.equals))
      return;
    const args = Object.entries(step.arguments ?? {})
      .map(([key, source]) => [key, "from" in source ? read(source.from) : source.value])
      .filter(([, value]) => value !== undefined);
    try {
      // Without that argument, such as a filter, the call would mean something else.
      for (const source of Object.values(step.arguments ?? {})) {
        const failure = "from" in source && failures.get(splitPath(source.from)[0]!);
        if (failure) throw failure;
        if ("from" in source && lacksItem(values, source.from))
          fail(
            `${splitPath(source.from)[0]} found too few items, so ${name} was not run. Try other arguments.`,
          );
      }
      const result = await call[name]!(Object.fromEntries(args));
      values[name] = used.relays ? relayed(result as ToolResult, name, note) : result;
    } catch (thrown) {
      const error = toMaskError(thrown);
      if (!step.optional) throw error;
      failures.set(name, error);
      note(
        `${name} failed: ${error.message}${used.effect === "write" ? " It may have taken effect in part." : ""}`,
      );
    }
  };
  if (spec.parallel) {
    // All are awaited, so that no write is still under way when the model is answered.
    for (const end of await Promise.allSettled(steps.map(runStep)))
      if (end.status === "rejected") throw end.reason;
  } else for (const step of steps) await runStep(step);

  const done = steps.filter(({ name }) => Object.hasOwn(values, name));
  const [failure] = failures.values();
  if (done.length === 0 && failure) throw failure;
  const output = Object.fromEntries(
    done.filter(({ hide, merge }) => !hide && !merge).map(({ name }) => [name, values[name]]),
  );
  return steps.some(({ hide, merge }) => merge && !hide)
    ? { ...output, results: merged(done, values) }
    : output;
}

function relayed(result: ToolResult, step: string, note: RunContext["note"]): unknown {
  if (result.content.some((block) => block.type !== "text" && !textOf(block)))
    note(`The media and links from ${step} are left out.`);
  return result.structuredContent ?? { text: resultText(result) };
}

/** Takes from each list in turn, so that a cut to the size budget loses no whole source. */
function merged(steps: Step[], values: Fields): Fields[] {
  const ranked = steps.flatMap(({ name: source, merge, hide }) => {
    const list = merge && !hide ? valueAt(values[source], indexedPath(merge)) : undefined;
    return Array.isArray(list) ? list.map((item: unknown, rank) => ({ rank, source, item })) : [];
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ source, item }) => ({ source, item }));
}
