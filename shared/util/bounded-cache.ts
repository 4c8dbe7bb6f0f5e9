/** For settled values only: workerd cancels a pending promise when the request that made it ends. */
export interface Cache<Value> {
  get(key: string): Value | undefined;
  /** `until` is in epoch milliseconds. Without it, the entry does not expire. */
  set(key: string, value: Value, until?: number): void;
  delete(key: string): void;
}

/** When it is full, the oldest entries go. `sizeOf` says how much of `capacity` a value takes. */
export function boundedCache<Value>(
  capacity = 2000,
  sizeOf = (_value: Value): number => 1,
): Cache<Value> {
  const entries = new Map<string, { value: Value; until: number }>();
  let used = 0;
  const remove = (key: string): void => {
    const entry = entries.get(key);
    if (entry) used -= sizeOf(entry.value);
    entries.delete(key);
  };
  return {
    get(key) {
      const entry = entries.get(key);
      return entry && Date.now() < entry.until ? entry.value : undefined;
    },
    set(key, value, until = Infinity) {
      remove(key);
      entries.set(key, { value, until });
      used += sizeOf(value);
      while (used > capacity) remove(entries.keys().next().value!);
    },
    delete: remove,
  };
}
