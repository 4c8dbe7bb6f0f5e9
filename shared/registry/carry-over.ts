import { covers, plainPath } from "../compose/fields/field-paths.ts";
import { editTree, locate } from "../compose/narrow/edits.ts";
import type { Edit } from "../compose/narrow/edits.ts";
import { isHidden } from "../compose/narrow/spec.ts";
import type { NarrowSpec } from "../compose/narrow/spec.ts";
import { checkPack } from "../evals/check-pack.ts";
import { readPack } from "../evals/pack.ts";
import type { Pack } from "../evals/pack.ts";
import { indexedPath, joinPath } from "../schema/field-path.ts";
import type { Path } from "../schema/field-path.ts";
import { isRecord } from "../schema/json-schema.ts";
import { problemText } from "../schema/shape.ts";
import type { Contract, Definition, Version } from "./records.ts";

export const narrowing = (definition?: Definition): NarrowSpec =>
  definition?.kind === "narrow" ? definition.spec : {};

/** What the model calls an argument under `to` that it knew by `path` under `from`, unless it is hidden. */
function argumentPath(path: Path, from: NarrowSpec, to: NarrowSpec): Path | undefined {
  let edit: Edit | undefined = editTree(to.arguments ?? {});
  const inBase = locate(editTree(from.arguments ?? {}), path).path as Path;
  const first = String(inBase[0]);
  if (to.only && !edit.members.has(first) && !to.only.some((one) => covers(first, plainPath(one))))
    return undefined;
  const shown = [];
  for (const step of inBase) {
    if (typeof step === "string") edit = edit?.members.get(step);
    if (edit && isHidden(edit.spec)) return undefined;
    shown.push(typeof step === "string" ? (edit?.spec.name ?? step) : step);
  }
  return shown;
}

/** Arguments that were written for `from`, under the names of `to` and without those that it hides. */
export function carriedArguments<Value>(given: Value, from: NarrowSpec, to: NarrowSpec): Value {
  const visit = (value: unknown, path: string[]): unknown => {
    if (Array.isArray(value)) return value.map((item) => visit(item, path));
    if (!isRecord(value)) return value;
    const members = Object.entries(value).flatMap(([key, member]) => {
      const name = argumentPath([...path, key], from, to)?.at(-1);
      return name === undefined ? [] : [[name, visit(member, [...path, key])]];
    });
    return Object.fromEntries(members);
  };
  return visit(given, []) as Value;
}

function fieldPath(path: string, from: NarrowSpec, to: NarrowSpec): string {
  const moves = ({ rename = {} }: NarrowSpec): string[][] =>
    Object.entries(rename).map((ends) => ends.map(plainPath));
  const moved = (given: string, pairs: string[][]): string => {
    const [source, target] = pairs.find(([start]) => covers(start!, given)) ?? [];
    return source ? target + given.slice(source.length) : given;
  };
  const back = moves(from).map((ends) => ends.toReversed());
  return moved(moved(path, back), moves(to));
}

function mapKeys<Value>(
  record: Record<string, Value> | undefined,
  change: (key: string) => string,
): Record<string, Value> | undefined {
  return (
    record && Object.fromEntries(Object.entries(record).map(([key, one]) => [change(key), one]))
  );
}

function renamedPack(pack: Pack, was: Version, to: NarrowSpec, name: string): Pack {
  const from = narrowing(was.definition);
  const tool = (one: string): string => (one === was.contract.tool.name ? name : one);
  const argument = (key: string): string =>
    joinPath((argumentPath(indexedPath(key), from, to) ?? indexedPath(key)).map(String));
  const field = (key: string): string => fieldPath(key, from, to);
  const call = <Step extends object>(step: Step): Step => {
    if (!("call" in step)) return step;
    const own = step as { call: string; arguments?: object; output?: Record<string, unknown> };
    const args = carriedArguments(own.arguments, from, to);
    return { ...step, call: tool(own.call), arguments: args, output: mapKeys(own.output, field) };
  };
  const wordings = Object.entries(pack.wordings ?? {}).map(([label, byTool]) => {
    const changes = Object.entries(byTool).map(([one, words]) => [
      tool(one),
      { ...words, arguments: mapKeys(words.arguments, argument) },
    ]);
    return [label, Object.fromEntries(changes)];
  });
  const renamed = {
    ...pack,
    wordings: pack.wordings && Object.fromEntries(wordings),
    cases: pack.cases.map((one) => ({
      ...one,
      tool: one.tool.map(tool),
      may_call: one.may_call?.map(tool),
      conversation: one.conversation.map(call),
      arguments: mapKeys(one.arguments, argument),
      output: mapKeys(one.output, field),
    })),
    setup: pack.setup?.map(call),
    tasks: pack.tasks?.map((task) =>
      Object.fromEntries(
        Object.entries(task).map(([key, value]) => [
          key,
          Array.isArray(value) ? value.map((step) => (isRecord(step) ? call(step) : step)) : value,
        ]),
      ),
    ),
  };
  return JSON.parse(JSON.stringify(renamed)) as Pack;
}

/** The pack of `was` for its next version, with a warning for each part that no longer fits. */
function carriedPack(
  was: Version,
  next: Definition,
  { tool }: Contract,
): { pack?: Pack; warnings: string[] } {
  if (!was.pack) return { warnings: [] };
  const renamed = renamedPack(was.pack as Pack, was, narrowing(next), tool.name);
  const problems = checkPack(renamed, [tool]);
  const warnings: string[] = [];
  const fitting = <Part extends { name: string }>(key: string, parts: Part[]): Part[] =>
    parts.filter(({ name }, at) => {
      const problem = problems.find(({ path }) => path[0] === key && path[1] === at);
      const why = problem && problemText({ ...problem, path: problem.path.slice(2) });
      if (why) warnings.push(`The eval "${name}" stays behind with ${was.ref}. Its ${why}`);
      return !problem;
    });
  const { value: pack } = readPack({
    ...renamed,
    cases: fitting("cases", renamed.cases),
    ...(renamed.tasks && { tasks: fitting("tasks", renamed.tasks) }),
  });
  if (pack && checkPack(pack, [tool]).length === 0) return { pack, warnings };
  return { warnings: [...warnings, `The eval pack of ${was.ref} does not fit this version.`] };
}

/** One pack from those of several versions. Of two evals with one name, the later version's stays. */
export function carriedPacks(
  versions: Version[],
  next: Definition,
  contract: Contract,
): { pack?: Pack; warnings: string[] } {
  const carried = versions.map((one) => carriedPack(one, next, contract));
  const packs = carried.flatMap(({ pack }) => pack ?? []);
  const warnings = [...new Set(carried.flatMap((one) => one.warnings))];
  if (packs.length < 2) return { pack: packs[0], warnings };
  const once = <Part extends { name: string }>(parts: Part[]): Part[] => [
    ...new Map(parts.map((part) => [part.name, part])).values(),
  ];
  const tasks = once(packs.flatMap((one) => one.tasks ?? []));
  const cases = once(packs.flatMap((one) => one.cases));
  const pack = Object.assign({}, ...packs, { cases }, tasks.length > 0 && { tasks }) as Pack;
  return { pack, warnings };
}
