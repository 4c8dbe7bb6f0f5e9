import type { NarrowSpec } from "../compose/narrow/spec.ts";
import type { Mask } from "../mask/types.ts";
import { schemasAt, splitPath, valueAt } from "../schema/field-path.ts";
import { namesIn, OTHER } from "./counts.ts";
import type { Counts, Group } from "./counts.ts";
import { rate } from "./figures.ts";
import { reworded } from "./reword.ts";
import { shortHash } from "./short-hash.ts";
import type { Count, Suggestion } from "./types.ts";

const MIN_COUNT = 5;
// Each is a share of calls that the low end of the 95% interval must pass.
const KEEPS_FAILING = 0.1;
const REACHED_FOR = 0.05;
const TOOL_REACHED_FOR = 0.01;
const ALWAYS = 0.7;
// So many calls went to other tools while it was offered.
const UNUSED_AFTER = 200;

type Found = Omit<Suggestion, "id" | "agent" | "tool" | "version">;

const passes = (count: number, of: number, share: number): boolean =>
  count >= MIN_COUNT && rate(count, of).low > share;

function frequent(counts: Counts, group: Group, of: number, share: number): Count[] {
  return namesIn(counts, group).filter(
    ({ name, count }) => !name.includes(OTHER) && passes(count, of, share),
  );
}

function evidence(count: number, of: number, what: string): Suggestion["evidence"] {
  return { count, of, text: `${count} of ${of} calls ${what}.` };
}

function identified(found: Found, agent: string, tool: string, version?: string): Suggestion {
  const id = shortHash(JSON.stringify([agent, tool, version, found.kind, found.subject]));
  return { id, agent, tool, version, ...found };
}

/** A collection tells the model its default columns in the description of `columns`. */
function isHidden({ onRequest, input }: Mask, name: string): boolean {
  if (onRequest) return onRequest.hidden.includes(name);
  const [, shown] = /^Default: (.+)/.exec(input.json.properties?.columns?.description ?? "") ?? [];
  return shown !== undefined && shown !== "all" && !shown.split(", ").includes(name);
}

function* fieldsToShow(mask: Mask, counts: Counts, calls: number): Generator<Found> {
  const { onRequest } = mask;
  for (const { name, count } of frequent(counts, "field", calls, ALWAYS)) {
    if (!isHidden(mask, name)) continue;
    yield {
      kind: "show_field",
      subject: name,
      title: `Send ${name} unasked.`,
      evidence: evidence(count, calls, "asked for it"),
      spec: onRequest && {
        show: onRequest.fields.filter((field) => field === name || !isHidden(mask, field)),
      },
    };
  }
  for (const { name, count } of frequent(counts, "no_field", calls, REACHED_FOR)) {
    const seen = evidence(count, calls, "asked for it, and there is no such field");
    yield { kind: "add_field", subject: name, title: `Add the field ${name}.`, evidence: seen };
  }
}

/** Editing any argument drops a mask's examples, so the spec states them again. */
function withExamples(
  mask: Mask,
  spec: NarrowSpec,
  renamed: Record<string, string> = {},
): NarrowSpec {
  const examples = mask.examples?.map((example) =>
    Object.fromEntries(
      Object.entries(example as object).map(([name, value]) => [
        Object.hasOwn(renamed, name) ? renamed[name] : name,
        value,
      ]),
    ),
  );
  return examples?.length ? { ...spec, examples } : spec;
}

function* argumentsToMend(mask: Mask, counts: Counts, calls: number): Generator<Found> {
  const swaps = frequent(counts, "swap", calls, REACHED_FOR).map(({ name, count }) => {
    const [given, real] = name.split(/ (.*)/) as [string, string];
    return { given, real, count };
  });
  for (const { given, real, count } of swaps) {
    const topLevel = /^\w+$/.test(given + real);
    yield {
      kind: "rename_argument",
      subject: given,
      title: `Rename the argument ${real} to ${given}.`,
      evidence: evidence(count, calls, `sent ${given} in place of ${real}`),
      spec: topLevel
        ? withExamples(mask, { arguments: { [real]: { name: given } } }, { [real]: given })
        : undefined,
    };
  }
  for (const { name, count } of frequent(counts, "argument", calls, REACHED_FOR)) {
    if (swaps.some(({ given }) => given === name)) continue;
    const seen = evidence(count, calls, "sent it, and there is no such argument");
    yield {
      kind: "add_argument",
      subject: name,
      title: `Add the argument ${name}.`,
      evidence: seen,
    };
  }

  // By path, the most frequent rule first. A missing argument that a swap explains is left out.
  const broken = namesIn(counts, "invalid").flatMap(({ name, count }) => {
    const [rule, path] = name.split(/ (.*)/) as [string, string?];
    const swapped = rule === "required" && swaps.some(({ real }) => real === path);
    return path && !swapped && path !== mask.onRequest?.argument ? { rule, path, count } : [];
  });
  for (const [path, rules] of Map.groupBy(broken, (one) => one.path)) {
    const count = Math.min(
      rules.reduce((sum, one) => sum + one.count, 0),
      counts["error:input"] ?? 0,
    );
    if (!passes(count, calls, KEEPS_FAILING)) continue;
    const { rule } = rules[0]!;
    const [reached] = schemasAt(mask.input.json, splitPath(path));
    const example = valueAt(mask.examples?.[0], splitPath(path));
    const description = reached && reworded(reached.schema, rule, example);
    yield {
      kind: "reword_argument",
      subject: path,
      title: `Reword the argument ${path}.`,
      evidence: evidence(count, calls, `failed on it, most by the rule "${rule}"`),
      spec: description
        ? withExamples(mask, { arguments: { [path]: { description } } })
        : undefined,
    };
  }
}

function* resultToNarrow(mask: Mask, counts: Counts, calls: number): Generator<Found> {
  const { cut = 0, cutFrom = 1, cutTo = 1, errors = 0 } = counts;
  if (!passes(cut, calls - errors, ALWAYS)) return;
  const kept = cutTo / cutFrom;
  const [name, schema] =
    Object.entries(mask.input.json.properties ?? {}).find(
      ([key, one]) =>
        /^(limit|count|first|top|(per_?page|page_?size|max_?(results|items|rows)))$/i.test(key) &&
        typeof one.default === "number",
    ) ?? [];
  // A tenth is to spare, since rows differ in size.
  const fits = Math.floor(Number(schema?.default) * kept * 0.9);
  const spec =
    name && fits >= Math.max(1, Number(schema?.minimum ?? 1)) && !schema?.enum
      ? withExamples(mask, { arguments: { [name]: { default: fits } } })
      : undefined;
  yield {
    kind: "narrow_result",
    title: spec ? `Lower the default of ${name} to ${fits}.` : "Send fewer fields or rows.",
    evidence: evidence(
      cut,
      calls - errors,
      `were cut, to ${Math.round(kept * 100)}% of their size`,
    ),
    spec,
  };
}

/** How a version that is served should change, by its own counts. */
export function suggestForTool(agent: string, mask: Mask, counts: Counts): Suggestion[] {
  return [argumentsToMend, fieldsToShow, resultToNarrow]
    .flatMap((rule) => [...rule(mask, counts, counts.calls ?? 0)])
    .map((found) => identified(found, agent, mask.name, mask.version));
}

/** The tools to add and to drop. `counts` are all the agent's, and `called` names the tools in use. */
export function suggestForAgent(
  agent: string,
  masks: Mask[],
  counts: Counts,
  called: Set<string>,
): Suggestion[] {
  const tries = namesIn(counts, "tool").reduce((sum, { count }) => sum + count, counts.calls ?? 0);
  const missing = frequent(counts, "tool", tries, TOOL_REACHED_FOR)
    .filter(({ name }) => !masks.some((mask) => mask.name === name))
    .map(({ name, count }) => {
      const seen = evidence(count, tries, "named it, and there is no such tool");
      return identified(
        { kind: "add_tool", title: `Add the tool ${name}.`, evidence: seen },
        agent,
        name,
      );
    });
  const unused = [...Map.groupBy(masks, ({ name }) => name)].flatMap(([name, [mask]]) => {
    const offered = counts[`offered:${name}`] ?? 0;
    if (called.has(name) || offered < UNUSED_AFTER) return [];
    const seen = evidence(0, offered, "went to it while it was offered");
    const found = { kind: "drop_tool", title: `Drop the tool ${name}.`, evidence: seen } as const;
    return identified(found, agent, name, mask!.version);
  });
  return [...missing, ...unused];
}
