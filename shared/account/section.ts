import type { html } from "hono/html";
import type { CallSource } from "../mask/types.ts";
import type { ServerConfig } from "../server/config.ts";

export type Html = ReturnType<typeof html>;

/** A person at the page. */
export interface Visit {
  config: ServerConfig;
  /** Its `caller` is verified, by a key, a token or the sign-in. */
  source: CallSource;
  request: Request;
  /** The last part of a link to one conversation. Empty at `/account/`. */
  ref: string;
  /** The query of the page's address, which outlasts a sign-in. */
  query: URLSearchParams;
}

/** What the person is told of the button that they pressed. */
export interface Notice {
  text: string;
  failed?: boolean;
  /** The browser goes there. */
  redirect?: string;
  /** A value for `Set-Cookie`. */
  cookie?: string;
}

/** One part of the signed-in page. */
export interface Section {
  render(visit: Visit): Promise<Html | undefined>;
  /** What its buttons do, by their `name`. Each gets the button's `value`. */
  actions: Record<string, (visit: Visit, value: string) => Promise<Notice>>;
}
