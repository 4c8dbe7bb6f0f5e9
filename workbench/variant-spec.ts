import { covers, plainPath } from "../shared/compose/fields/field-paths.ts";
import { editTree } from "../shared/compose/narrow/edits.ts";
import { isFilled, isHidden } from "../shared/compose/narrow/spec.ts";
import type { ArgumentSpec, NarrowSpec } from "../shared/compose/narrow/spec.ts";
import { Refused } from "../shared/registry/records.ts";
import type { Contract } from "../shared/registry/records.ts";
import { canonical } from "../shared/schema/canonical.ts";
import { joinPath } from "../shared/schema/field-path.ts";
import { isRecord } from "../shared/schema/json-schema.ts";
import { parseJson } from "../shared/util/json.ts";
import { argumentsIn, asTyped, fieldsIn, typedValue } from "./fields.ts";
import type { Field } from "./fields.ts";
import { textIn } from "./view.ts";

// The form has no control for much of a spec, so it is applied as changes to the spec it showed.

export interface ArgumentRow extends Field {
  key: string;
  own: ArgumentSpec;
  shown: boolean;
}

export function argumentRows(base: Contract, spec: NarrowSpec): ArgumentRow[] {
  const given = new Map(Object.entries(spec.arguments ?? {}));
  const mentioned = editTree(
    Object.fromEntries([...(spec.only ?? []), ...given.keys()].map((key) => [key, {}])),
  ).members;
  const fields = argumentsIn(base.tool).filter(({ path }) => path !== base.fieldsArgument);
  return fields.map((field) => {
    const plain = joinPath([field.path]);
    const key = [...given.keys()].find((one) => plainPath(one) === plain) ?? plain;
    const own = given.get(key) ?? {};
    return {
      ...field,
      key,
      own,
      shown: !isHidden(own) && (!spec.only || mentioned.has(field.path)),
    };
  });
}

const keeps = (pick: string, path: string): boolean => covers(plainPath(pick), path);

/** The base's fields, and any picked path that is not among them. */
export function fieldRows(base: Contract, { pick }: NarrowSpec): { path: string; on: boolean }[] {
  const paths = fieldsIn(base).map(({ path }) => path);
  if (paths.length === 0) return [];
  const others = pick?.filter((one) => !paths.some((path) => keeps(one, path))) ?? [];
  return [...paths, ...others.map(plainPath)].map((path) => ({
    path,
    on: pick?.some((one) => keeps(one, path)) ?? true,
  }));
}

/** The options that the form shows as JSON. */
export function otherOptions(base: Contract, spec: NarrowSpec): object {
  const shown = ["name", "description", "arguments", "only", fieldsIn(base).length > 0 && "pick"];
  return Object.fromEntries(Object.entries(spec).filter(([key]) => !shown.includes(key)));
}

/** Controls trim text and change its line ends, which must not count as an edit. */
function same(typed: string, was = ""): boolean {
  const flat = (text: string): string => text.replaceAll("\r", "").trim();
  return flat(typed) === flat(was);
}

function worded(typed: string, own: string | undefined, inherited = ""): string | undefined {
  if (same(typed, own ?? inherited)) return own;
  return same(typed, inherited) ? undefined : typed || undefined;
}

function editedArgument(row: ArgumentRow, form: URLSearchParams): ArgumentSpec {
  const { path, own, schema } = row;
  const next = {
    ...own,
    name: worded(textIn(form, `name:${path}`), own.name, path),
    description: worded(textIn(form, `description:${path}`), own.description, schema.description),
  };
  if (form.getAll("argument").includes(path))
    return { ...next, hide: undefined, fixed: undefined, system: undefined };
  const typed = textIn(form, `fixed:${path}`);
  const retyped = !same(typed, asTyped(own.fixed));
  if (retyped) next.fixed = typed ? typedValue(typed, row) : undefined;
  if (retyped && typed) next.system = undefined;
  if (row.shown || retyped) next.hide = isFilled(next) ? undefined : true;
  return next;
}

function editedPick(base: Contract, spec: NarrowSpec, form: URLSearchParams): string[] | undefined {
  const rows = fieldRows(base, spec);
  const ticked = new Set(form.getAll("field"));
  if (rows.every(({ path, on }) => on === ticked.has(path))) return spec.pick;
  if (ticked.size === 0) throw new Refused(422, "Tick at least one field for it to return.");
  const kept = (spec.pick ?? []).filter((pick) =>
    rows.every(({ path }) => ticked.has(path) || !keeps(pick, path)),
  );
  return [...kept, ...[...ticked].filter((path) => !kept.some((pick) => keeps(pick, path)))];
}

export function editedSpec(base: Contract, spec: NarrowSpec, form: URLSearchParams): NarrowSpec {
  const others = parseJson(textIn(form, "others") || "{}");
  if (!isRecord(others))
    throw new Refused(400, 'The other options must be a JSON object, such as { "budget": 2000 }.');
  const edits = new Map(Object.entries(spec.arguments ?? {}));
  for (const row of argumentRows(base, spec)) {
    const next = editedArgument(row, form);
    const revealed = !row.shown && form.getAll("argument").includes(row.path);
    const empty = Object.values(next).every((value) => value === undefined);
    // Under `only`, an entry shows its argument, even an empty one.
    if (empty && !(spec.only && (revealed || edits.has(row.key)))) edits.delete(row.key);
    else if (revealed || row.shown || isHidden(next)) edits.set(row.key, next);
  }
  const edited = {
    name: worded(textIn(form, "name"), spec.name, base.tool.name),
    description: worded(textIn(form, "description"), spec.description, base.tool.description),
    arguments: edits.size > 0 ? Object.fromEntries(edits) : undefined,
    only: spec.only,
    pick: fieldsIn(base).length > 0 ? editedPick(base, spec, form) : undefined,
    ...others,
  };
  return JSON.parse(JSON.stringify(edited)) as NarrowSpec;
}

/** Major if the model loses an argument or a field, minor if it gains one, and else a patch. */
export function nextVersion(latest: { ref: string; contract: Contract }, next: Contract): string {
  const parts = (contract: Contract): Set<string> =>
    new Set([
      ...argumentsIn(contract.tool).map(({ path }) => canonical([path])),
      ...fieldsIn(contract).map(({ path }) => path),
    ]);
  const [before, after] = [parts(latest.contract), parts(next)];
  const [major = 0, minor = 0, patch = 0] = latest.ref.split("@")[1]!.split(/\D/).map(Number);
  if (!before.isSubsetOf(after)) return `${major + 1}.0.0`;
  return after.size > before.size ? `${major}.${minor + 1}.0` : `${major}.${minor}.${patch + 1}`;
}
