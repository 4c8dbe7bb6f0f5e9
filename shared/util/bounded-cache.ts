/** For settled values only: workerd cancels a pending promise when the request that made it ends. */
export interface Cache<Value> {
  get(key: string): Value | undefined;
  /** `until` is in epoch milliseconds. Without it, the entry does not expire. */
  set(key: string, value: Value, until?: number): void;
  delete(key: string): void;
}

/** When it is full, the oldest entry goes. */
export function boundedCache<Value>(maxEntries = 2000): Cache<Value> {
  const entries = new Map<string, { value: Value; until: number }>();
  return {
    get(key) {
      const entry = entries.get(key);
      return entry && Date.now() < entry.until ? entry.value : undefined;
    },
    set(key, value, until = Infinity) {
      entries.delete(key);
      if (entries.size >= maxEntries) entries.delete(entries.keys().next().value!);
      entries.set(key, { value, until });
    },
    delete: (key) => void entries.delete(key),
  };
}
