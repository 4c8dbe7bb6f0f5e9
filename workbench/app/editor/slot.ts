import type { Path } from "../../../shared/schema/field-path.ts";
import { isRecord } from "../../../shared/schema/json-schema.ts";

/** One place in a spec. A control changes only its own place, so the rest stays as it was loaded. */
export interface Slot<Value = unknown> {
  value: Value | undefined;
  path: Path;
  set: (next: Value | undefined) => void;
}

/** `object` with these members changed. `undefined` removes one. */
export function changed<Value extends object>(object: Value, changes: Partial<Value>): Value {
  const entries = Object.entries({ ...object, ...changes });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Value;
}

export const unlessEmpty = <Value extends object>(value: Value): Value | undefined =>
  Object.keys(value).length > 0 ? value : undefined;

export function member<Value = unknown>(
  { value, path, set }: Pick<Slot<never>, "path" | "set"> & { value: unknown },
  key: string,
): Slot<Value> {
  const object = isRecord(value) ? value : {};
  return {
    value: Object.hasOwn(object, key) ? (object[key] as Value) : undefined,
    path: [...path, key],
    set: (next) => set(changed(object, { [key]: next }) as never),
  };
}

/** A list or object that is left out once it is empty. */
export const optional = (slot: Slot): Slot => ({
  ...slot,
  set: (next) => slot.set(typeof next === "object" && next ? unlessEmpty(next) : next),
});

/** A place that takes one item or a list of them, as a list. */
export const asList = (slot: Slot): Slot => ({
  ...slot,
  value: slot.value === undefined ? undefined : [slot.value].flat(),
  set: (next) => slot.set(Array.isArray(next) && next.length === 1 ? next[0] : next),
});

export const isWithin = (outer: Path, path: Path): boolean =>
  outer.every((step, at) => String(step) === String(path[at]));

export function withValueAt(value: unknown, [step, ...rest]: Path, next: unknown): unknown {
  if (step === undefined) return next;
  const object = isRecord(value) ? value : {};
  return changed(object, { [step]: withValueAt(object[step], rest, next) });
}
