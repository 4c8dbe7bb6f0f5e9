import { addSecret, load, MaskError, redactText } from "../../../shared/tooling.ts";
import { namedSecrets } from "../../bridge/named-secrets.ts";
import { explain } from "../../explain.ts";
import { liveOffer } from "../../pin/offer.ts";
import type { Offer } from "../../pin/offer.ts";
import { addressOf } from "./address.ts";
import type { Address } from "./address.ts";
import { allows, checkedEntry, waysTo } from "./entry.ts";
import type { Entry } from "./entry.ts";
import type { Listed, ServerList } from "./server-list.ts";

const { mcp } = await load.mcp();

export interface Named extends Listed {
  /** Names its folder and its upstream. */
  slug: string;
}

/** A server that has listed its tools. */
export interface Opened extends Named, Address {
  /** Only the tools that the client's file allows. */
  offer: Offer;
  timeoutMs?: number;
}

export interface Context {
  list: ServerList;
  root: string;
  /** What .dev.vars has, and will have. */
  stored: Record<string, string>;
  /** Values that the user has typed in. */
  typed: Record<string, string>;
}

const USUAL_TIMEOUT_MS = 60_000;
// npx and docker may have to download the server first.
const START_MS = 120_000;
const WRAP = 'Have the client start it as "npx mcp-remote <url>", and import that.';

function adviceOn(error: unknown, entry: Entry, { options }: Address): string {
  if (options.stdio) return "";
  if (entry.headersHelper)
    return "\nA Worker cannot run its headersHelper. Put the key in its headers.";
  if (entry.type === "sse" || /\/sse\/?(\?|$)/.test(entry.url ?? ""))
    return `\nA Worker does not speak the old SSE transport. Use the server's /mcp URL if it has one. Or: ${WRAP}`;
  const status = error instanceof MaskError ? error.facts.status : undefined;
  return status === 401 || status === 403 ? "\nPut a valid key in its headers." : "";
}

function mayNeedLogIn(error: unknown, { options }: Address): boolean {
  const hasKey = options.stdio ?? options.auth ?? options.headers?.authorization;
  return !hasKey && error instanceof MaskError && error.facts.status === 401;
}

/** A server may quote its settings when it fails, and so may a failed request. */
function withoutValues(text: string, values: string[]): string {
  const secrets = new Set<string>();
  for (const value of values.flatMap((one) => [one, ...namedSecrets(one)]))
    addSecret(secrets, value);
  return redactText(text, secrets);
}

/** Starts or calls a server, as the Worker will, and asks for its tools. */
export async function openServer(server: Named, context: Context): Promise<Opened> {
  const { list, root, stored, typed } = context;
  const entry = checkedEntry(server.entry);
  const inShell = Object.entries(process.env).filter(([, value]) => value);
  const values = { __proto__: null, ...stored, ...Object.fromEntries(inShell), ...typed };
  const stated = entry.tool_timeout_sec ? entry.tool_timeout_sec * 1000 : (entry.timeout ?? 0);
  const timeoutMs = stated > USUAL_TIMEOUT_MS ? Math.min(Math.ceil(stated), 3_600_000) : undefined;
  const open = async (address: Address): Promise<Opened> => {
    const lock = { format: 1, tools: {} } as const;
    const upstream = mcp({
      ...address.options,
      name: server.slug,
      lock,
      labels: [],
      timeoutMs: START_MS,
    });
    const offer = await liveOffer(root, upstream, address.moved);
    const tools = new Map([...offer.tools].filter(([name]) => allows(entry, name)));
    return { ...server, ...address, offer: { ...offer, tools }, timeoutMs };
  };
  let failure = "";
  for (const way of waysTo(entry, list, values as never)) {
    const address = addressOf(server.slug, way, root, stored);
    const causeOf = (error: unknown): string =>
      withoutValues(explain(error).replace(`${server.slug}: `, ""), Object.values(address.moved));
    try {
      return await open(address);
    } catch (error) {
      failure = causeOf(error) + adviceOn(error, entry, address);
      if (!mayNeedLogIn(error, address)) continue;
    }
    try {
      const { mcpAccount } = await load.mcpAccount();
      return await open({ ...address, options: { ...address.options, auth: mcpAccount() } });
    } catch (error) {
      failure += `\nIt could not be opened by OAuth either. ${causeOf(error)}`;
    }
  }
  throw new Error(failure);
}
