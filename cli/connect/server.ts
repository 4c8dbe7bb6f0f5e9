export { KEY } from "../../shared/tooling.ts";

export const USUAL_TIMEOUT_MS = 60_000;

/** A header's value: fixed text, or an environment variable after a prefix. */
export type Header = string | { prefix?: string; variable: string; optional?: boolean };

/** A Worker, as a client reaches it. */
export interface Server {
  name: string;
  url: string;
  headers: Record<string, Header>;
  timeoutMs: number;
  /** It has state, and so a page where a person approves calls. */
  hasPage: boolean;
  /** Set when the client starts `toolmask stdio`, in place of using the URL. */
  process?: { command: string; args: string[] };
}
