/** One endpoint as a tool. Arguments fill the path's `{names}`, then `body`, and the rest the query. */
export interface Endpoint {
  name: string;
  description: string;
  method: string;
  path: string;
  /** Of the body. Default: JSON. */
  contentType?: string;
  properties: Record<string, object>;
  required: string[];
}

/** A running, seeded copy of a real service. */
export interface Service {
  /** The base URL of its own API, and the Authorization header for it. */
  api: string;
  authorization: string;
  endpoints: Endpoint[];
  /** What a user of the raw tools must be told, because no tool says it. */
  instructions?: string;
  /** The Worker that masks it. */
  worker: { config: string; name: string; vars: Record<string, string> };
  /** The arguments of `toolmask import` that draft the same endpoints, and that Worker's variables. */
  drafts?: { options: string[]; vars: Record<string, string> };
  close: () => Promise<void>;
}
