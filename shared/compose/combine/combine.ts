import { createMask } from "../../mask/create-mask.ts";
import { resultText, textOf } from "../../mask/result.ts";
import type { ToolResult } from "../../mask/result.ts";
import type { Mask, RunContext } from "../../mask/types.ts";
import { canonical } from "../../schema/canonical.ts";
import { indexedPath, splitPath, valueAt } from "../../schema/field-path.ts";
import { jsonShape } from "../../schema/json-shape.ts";
import { check, problemText } from "../../schema/shape.ts";
import { fail, invalid, MaskError, toMaskError } from "../../util/errors.ts";
import { nested } from "../collection/request.ts";
import type { Refuse } from "../narrow/spec.ts";
import { inputSchema, outputSchema, resultSchema, schemaAt } from "./schemas.ts";
import type { Step } from "./schemas.ts";
import { CombineSpec } from "./spec.ts";
import { checkSources, wiresOf } from "./wires.ts";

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
    return { ...step, used, wires: wiresOf(step, used, refuse) };
  });
  const input = inputSchema(spec, steps, refuse);
  const gathered = checkSources(steps, input, spec.parallel, refuse);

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
    output: { json: outputSchema(spec, steps, refuse), check: (value) => ({ value }) },
    structured: true,
    system: {},
    uses: Object.fromEntries(steps.map((step) => [step.name, step.used])),
    run: (context) => run(spec, steps, gathered, context),
    present: (data) => ({ data: data as Fields }),
  }) as Mask<Fields, Fields>;
}

/** What a path through lists leads to, as one list without the empty values. */
function gather(found: unknown): unknown[] {
  return [found].flat(Infinity).filter((item) => item !== undefined && item !== null);
}

/** The first item of each key. One that has no key is like no other. */
function distinct<Item>(items: Item[], keyOf: (item: Item) => unknown): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => {
    const key = keyOf(item) ?? undefined;
    return key === undefined || seen.size < seen.add(canonical(key)).size;
  });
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
  gathered: ReadonlySet<string>,
  { input, call, note }: RunContext,
): Promise<Fields> {
  const defaults = Object.entries(spec.input ?? {}).map(([name, one]) => [name, one.default]);
  const values: Fields = { input: { ...Object.fromEntries(defaults), ...(input as Fields) } };
  const read = (path: string): unknown => {
    const found = valueAt(values, indexedPath(path));
    // What a skipped step would have given is absent, and not an empty list.
    return gathered.has(path) && Object.hasOwn(values, splitPath(path)[0]!) ? gather(found) : found;
  };
  const failures = new Map<string, MaskError>();

  const runStep = async (step: Step): Promise<void> => {
    const { name, skipIf, used } = step;
    if (skipIf && JSON.stringify(read(skipIf.from) ?? null) === JSON.stringify(skipIf.equals))
      return;
    try {
      const args = step.wires.map(([path, source, absentAt]) => {
        if (!("from" in source))
          return [source.value === undefined ? absentAt : path, source.value];
        const [start] = splitPath(source.from);
        const value = read(source.from);
        // Without that argument, such as a filter, the call would mean something else.
        if (failures.has(start!)) throw failures.get(start!)!;
        if (
          gathered.has(source.from)
            ? (value as unknown[] | undefined)?.length === 0
            : lacksItem(values, source.from)
        )
          fail(`${start} found too few items, so ${name} was not run. Try other arguments.`);
        if (value === undefined) return [absentAt, undefined];
        return [
          path,
          source.unique && Array.isArray(value) ? distinct(value, (item) => item) : value,
        ];
      });
      const result = await call[name]!(nested(Object.fromEntries(args) as Fields));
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
    ? { ...output, results: merged(done, values, spec.unique) }
    : output;
}

function relayed(result: ToolResult, step: string, note: RunContext["note"]): unknown {
  if (result.content.some((block) => block.type !== "text" && !textOf(block)))
    note(`The media and links from ${step} are left out.`);
  return result.structuredContent ?? { text: resultText(result) };
}

/** Takes from each list in turn, so that a cut to the size budget loses no whole source. */
function merged(steps: Step[], values: Fields, unique: CombineSpec["unique"]): Fields[] {
  const ranked = steps.flatMap((step) => {
    const { name: source, merge, hide } = step;
    if (!merge || hide) return [];
    const found = valueAt(values[source], indexedPath(merge));
    const list = schemaAt(resultSchema(step), indexedPath(merge)) ? found : gather(found);
    return Array.isArray(list) ? list.map((item: unknown, rank) => ({ rank, source, item })) : [];
  });
  const all = ranked.sort((a, b) => a.rank - b.rank).map(({ source, item }) => ({ source, item }));
  return unique
    ? distinct(all, ({ item }) => (unique === true ? item : valueAt(item, indexedPath(unique))))
    : all;
}
