/** Whether a part is known to hold nothing that changes. */
type Skips = (part: object) => boolean;
type Shown = { toJSON?: unknown };
type Method = (...args: unknown[]) => unknown;

// Past these, a value may hold itself, or the same part many times.
const MAX_TREE_DEPTH = 64;
const MAX_TREE_STEPS = 2_500_000;

// The platform's functions take only the real thing, and JSON shows no text of these.
const isOpaque = (value: object): boolean =>
  ArrayBuffer.isView(value) ||
  [Date, RegExp, Blob, ArrayBuffer, Response, Request, ReadableStream].some(
    (kind) => value instanceof kind,
  );

const isPlain = (value: object): boolean =>
  Array.isArray(value) || (Object.getPrototypeOf(value) ?? Object.prototype) === Object.prototype;

function emptyLike(value: object): object {
  if (Array.isArray(value)) return Array.from(value, () => undefined);
  return value instanceof Map ? new Map() : value instanceof Set ? new Set() : {};
}

/** All that an object shows without being called, and what JSON would show of it. */
function membersOf(value: object): unknown[] {
  const { toJSON } = value as Shown;
  const json: unknown[] = typeof toJSON === "function" ? [toJSON.call(value)] : [];
  if (isPlain(value))
    return json.length > 0 ? [...Object.values(value), ...json] : Object.values(value);
  const held = value instanceof Map || value instanceof Set ? [...value] : [];
  const own = Object.values(Object.getOwnPropertyDescriptors(value));
  return [...held, ...own.map((member): unknown => member.value), ...json];
}

/**
 * Whether a value is plain data in which `leaf` changes nothing. Most values are, and this takes a
 * fraction of the time of a search that remembers where it has been. In doubt, it says no.
 */
function isUnchangedTree(root: unknown, leaf: (value: unknown) => unknown, skips?: Skips): boolean {
  let steps = MAX_TREE_STEPS;
  const stays = (value: unknown, depth: number): boolean => {
    // A long text counts for more, since many rows may share it.
    steps -= typeof value === "string" ? 1 + (value.length >> 4) : 1;
    if (steps < 0) return false;
    if (typeof value !== "object" || value === null) return leaf(value) === value;
    if (skips?.(value)) return true;
    if (depth > MAX_TREE_DEPTH || !isPlain(value) || (value as Shown).toJSON) return false;
    if (Array.isArray(value)) return Object.values(value).every((item) => stays(item, depth + 1));
    for (const key in value)
      if (leaf(key) !== key || !stays(value[key as never], depth + 1)) return false;
    return true;
  };
  return stays(root, 0);
}

/**
 * Applies `change` to each string in any value, keys included, and with `numbers` to the digits of
 * each number. A value in which nothing changes is returned as it is, and no value is altered.
 */
export function mapStrings<Value>(
  root: Value,
  change: (text: string) => string,
  numbers = false,
  skips?: Skips,
): Value {
  const leaf = (value: unknown): unknown => {
    if (typeof value === "string") return change(value);
    if (!numbers || (typeof value !== "number" && typeof value !== "bigint")) return value;
    // Only a whole number, since digits inside a longer one match by chance.
    const changed = change(String(value));
    return /\d/.test(changed) || Number.isNaN(value) || changed === String(value) ? value : changed;
  };

  if (isUnchangedTree(root, leaf, skips)) return root;

  const unchanged = new Set<object>();
  const changes = (start: unknown): boolean => {
    const seen = new Set<object>();
    const search = (value: unknown): boolean => {
      if (typeof value !== "object" || value === null) return !Object.is(leaf(value), value);
      if (seen.has(value) || unchanged.has(value) || (!isPlain(value) && isOpaque(value)))
        return false;
      seen.add(value);
      if (value instanceof String) return search(String(value));
      return (
        membersOf(value).some(search) || (!Array.isArray(value) && Object.keys(value).some(search))
      );
    };
    if (search(start)) return true;
    if (start !== root) for (const value of seen) unchanged.add(value);
    return false;
  };
  if (!changes(root)) return root;

  const made = new Map<object, unknown>();
  const originals = new Map<unknown, object>();

  const visit = (value: unknown): unknown => {
    if (typeof value === "function") return method(value as Method);
    if (typeof value !== "object" || value === null) return leaf(value);
    if (made.has(value)) return made.get(value);
    if (isPlain(value)) return copy(value);
    if (value instanceof Promise) return value.then(visit);
    if (value instanceof URL || value instanceof String)
      return changes(value) ? change(String(value)) : value;
    if (!changes(value)) return value;
    return value instanceof Map || value instanceof Set ? copy(value) : view(value);
  };

  const copy = (source: object): object => {
    const result = emptyLike(source);
    made.set(source, result);
    if (result instanceof Set) for (const item of source as Set<unknown>) result.add(visit(item));
    if (result instanceof Map)
      for (const [key, item] of source as Map<unknown, unknown>)
        result.set(visit(key), visit(item));
    for (const [key, item] of Object.entries(source)) {
      const member = { value: visit(item), enumerable: true, writable: true, configurable: true };
      Object.defineProperty(result, Array.isArray(source) ? key : change(key), member);
    }
    return Object.setPrototypeOf(result, Object.getPrototypeOf(source) as object) as object;
  };

  const method = (run: Method): Method => {
    const original = (value: unknown): unknown => originals.get(value) ?? value;
    return new Proxy(run, {
      apply: (_, self, args: unknown[]) =>
        visit(Reflect.apply(run, original(self), args.map(original))),
    });
  };

  /** A copy of an instance would lose its private fields, so its members change as they are read. */
  const view = (real: object): object => {
    const read = (key: string | symbol): unknown =>
      key === "constructor" ? real.constructor : visit(Reflect.get(real, key));
    const proxy = new Proxy(Object.create(Object.getPrototypeOf(real) as object) as object, {
      get: (_, key) => read(key),
      set: (_, key, given) => Reflect.set(real, key, given),
      deleteProperty: (_, key) => Reflect.deleteProperty(real, key),
      has: (_, key) => key in real,
      ownKeys: () => Reflect.ownKeys(real).filter((key) => leaf(key) === key),
      getOwnPropertyDescriptor(_, key) {
        const { enumerable } = Reflect.getOwnPropertyDescriptor(real, key) ?? {};
        if (enumerable === undefined) return undefined;
        return { value: read(key), enumerable, writable: true, configurable: true };
      },
    });
    made.set(real, proxy);
    originals.set(proxy, real);
    return proxy;
  };

  return visit(root) as Value;
}
