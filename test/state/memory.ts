import { ConversationObject } from "toolmask/state";

/** The real object over storage in memory. `fail` may throw in place of answering. */
export function memoryStore(env: Record<string, unknown> = {}) {
  const stored = new Map<string, Map<string, unknown>>();
  const objects = new Map<string, ConversationObject>();
  const open = (name: string) => {
    const values = stored.get(name) ?? stored.set(name, new Map()).get(name)!;
    const kv = {
      get: (key: string) => structuredClone(values.get(key)),
      put: (key: string, value: unknown) => values.set(key, structuredClone(value)),
      delete: (key: string) => values.delete(key),
      list: ({ prefix }: { prefix: string }) =>
        [...values].filter(([key]) => key.startsWith(prefix)),
    };
    const storage = { kv, setAlarm: async () => {}, deleteAll: async () => values.clear() };
    return new ConversationObject({ storage } as never, env);
  };
  const store = {
    stored,
    objects,
    fail: (_question: { method: string }): void => {},
    text: () => JSON.stringify([...stored.values()].map((values) => [...values])),
    idFromName: (name: string) => name,
    get: (name: string) => ({
      async fetch(url: string, init: { body: string }) {
        store.fail(JSON.parse(init.body));
        if (!objects.has(name)) objects.set(name, open(name));
        return objects.get(name)!.fetch(new Request(url, init));
      },
    }),
  };
  return store;
}
