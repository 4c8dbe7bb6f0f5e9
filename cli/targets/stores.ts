export type Entry = Record<string, unknown>;

interface Store {
  /** What messages call it. */
  kind: string;
  /** The field that the target's `ids` fill. */
  id: string;
  /** The field that gets the suffix. Wrangler finds or creates the store by it. */
  name?: string;
  /** With no id or name, wrangler creates one that is named after the Worker. */
  automatic?: boolean;
}

/** The kinds of binding that a target has its own copy of, by their key in wrangler.toml. */
export const STORES: Record<string, Store> = {
  d1_databases: { kind: "D1 database", id: "database_id", name: "database_name", automatic: true },
  kv_namespaces: { kind: "KV namespace", id: "id", automatic: true },
  r2_buckets: { kind: "R2 bucket", id: "bucket_name", name: "bucket_name", automatic: true },
  analytics_engine_datasets: { kind: "dataset", id: "dataset", name: "dataset" },
  hyperdrive: { kind: "Hyperdrive configuration", id: "id" },
  ratelimits: { kind: "rate-limit namespace", id: "namespace_id" },
  vectorize: { kind: "Vectorize index", id: "index_name" },
  vpc_services: { kind: "VPC service", id: "service_id" },
  mtls_certificates: { kind: "mTLS certificate", id: "certificate_id" },
};

export const bindingOf = (entry: Entry): string => String(entry.binding ?? entry.name);

/** The values by which an entry names its store. */
export function namesOf(entry: Entry, store: Store): string[] {
  const values = [entry[store.id], store.name && entry[store.name]];
  return [...new Set(values.filter((value) => typeof value === "string"))];
}

/** The entry with the target's id or suffix. It keeps nothing that points to the original store. */
export function separate(entry: Entry, store: Store, suffix: string, id?: string): Entry {
  const own = Object.fromEntries(
    Object.entries(entry).filter(([field]) => field !== store.id && !field.startsWith("preview_")),
  );
  const name = store.name && entry[store.name];
  if (store.name && typeof name === "string") own[store.name] = name + suffix;
  if (id !== undefined) own[store.id] = id;
  return own;
}
