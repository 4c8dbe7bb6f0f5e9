type Method = (...args: unknown[]) => unknown;

/**
 * A copy of any value in which `change` has been applied to each string, keys included. A number
 * becomes a string where `change` changes its digits, if `numbers` is set.
 */
export function mapStrings<Value>(
  root: Value,
  change: (text: string) => string,
  numbers = false,
): Value {
  // Only the containers on the way down, since a map of all of them would double the time.
  const parents: object[] = [];
  const copies: object[] = [];

  const visit = (value: unknown): unknown => {
    if (typeof value === "string") return change(value);
    if (typeof value === "function") return method(value as Method);
    if (typeof value !== "object")
      return numbers && /number|bigint/.test(typeof value) ? orText(value, value) : value;
    if (value === null) return value;
    const at = parents.indexOf(value);
    if (at >= 0) return copies[at];
    if (Array.isArray(value)) return fill(value, Array.from(value));
    // A spread leaves behind what a walk does not see, such as a member that is not enumerable.
    if ((Object.getPrototypeOf(value) ?? Object.prototype) === Object.prototype)
      return fill(value, { ...value });
    return instance(value);
  };

  const fill = (source: object, copy: object): object => {
    const members = copy as Record<string | number, unknown>;
    let renames = false;
    parents.push(source);
    copies.push(copy);
    if (Array.isArray(copy)) for (let at = 0; at < copy.length; at++) copy[at] = visit(copy[at]);
    else {
      for (const key in copy) {
        const item = visit(members[key]);
        if (item !== members[key]) members[key] = item;
        renames ||= change(key) !== key;
      }
    }
    parents.pop();
    copies.pop();
    if (!renames) return copy;
    return Object.fromEntries(Object.entries(copy).map(([key, item]) => [change(key), item]));
  };

  const orText = (value: unknown, form: unknown): unknown => {
    const changed = change(String(form));
    return changed === String(form) ? value : changed;
  };

  const method = (run: Method, self?: object): Method =>
    new Proxy(run, { apply: (_, given, args) => visit(Reflect.apply(run, self ?? given, args)) });

  const instance = (value: object): unknown => {
    if (value instanceof Promise) return value.then(visit);
    if (value instanceof Map) return new Map(fill(value, [...value]) as [unknown, unknown][]);
    if (value instanceof Set) return new Set(fill(value, [...value]) as unknown[]);
    if (value instanceof URL || value instanceof String) return orText(value, value);
    // The platform's functions take only the real thing, and JSON shows no text of these.
    const opaque = [Date, RegExp, Blob, ArrayBuffer, Response, Request, FormData, ReadableStream];
    return ArrayBuffer.isView(value) || opaque.some((kind) => value instanceof kind)
      ? value
      : view(value);
  };

  /** A copy of an instance would lose its private fields, so its members change as they are read. */
  const view = (real: object): object => {
    const read = (key: string | symbol): unknown => {
      const member: unknown = Reflect.get(real, key);
      if (key === "constructor") return member;
      return typeof member === "function" ? method(member as Method, real) : visit(member);
    };
    const keys = (): (string | symbol)[] =>
      Reflect.ownKeys(real).filter((key) => typeof key !== "string" || change(key) === key);
    return new Proxy(Object.create(Object.getPrototypeOf(real) as object) as object, {
      get: (_, key) => read(key),
      set: (_, key, given) => Reflect.set(real, key, given),
      has: (_, key) => key in real,
      ownKeys: keys,
      getOwnPropertyDescriptor(_, key) {
        const { enumerable } = Reflect.getOwnPropertyDescriptor(real, key) ?? {};
        if (enumerable === undefined) return undefined;
        return { value: read(key), enumerable, writable: true, configurable: true };
      },
    });
  };

  return visit(root) as Value;
}
