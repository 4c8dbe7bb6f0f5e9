import { CONVERSATION_HEADER, isRecord, SHARED_HEADER } from "../../shared/tooling.ts";
import type { ServerEntry } from "./client-files.ts";

const HEADER_TABLES = ["headers", "http_headers", "env_http_headers"] as const;
const OWN_HEADERS = ["authorization", CONVERSATION_HEADER, SHARED_HEADER];
const OWN_SETTINGS = ["type", "url", "httpUrl", "bearer_token_env_var", "command", "args"];
// Codex refuses a whole file in which a server has the other transport's settings.
const PROCESS_SETTINGS = ["env", "env_vars", "envFile", "cwd"];
const TIMEOUTS = ["timeout", "tool_timeout_sec", "startup_timeout_sec"];

function mergeHeaders(old: ServerEntry, fresh: ServerEntry): ServerEntry {
  const set = [...OWN_HEADERS, ...HEADER_TABLES.flatMap((key) => Object.keys(fresh[key] ?? {}))];
  const tables = HEADER_TABLES.map((key) => {
    const before = Object.entries(isRecord(old[key]) ? old[key] : {});
    const kept = before.filter(([name]) => !set.includes(name.toLowerCase()));
    return [key, { ...Object.fromEntries(kept), ...fresh[key] }] as const;
  });
  return Object.fromEntries(tables.filter(([, table]) => Object.keys(table).length > 0));
}

/** The fresh entry, with what the user added to the old one: headers, tool lists, a longer timeout. */
export function mergeEntry(old: ServerEntry, fresh: ServerEntry): ServerEntry {
  const dropped = [...OWN_SETTINGS, ...HEADER_TABLES, ...(fresh.command ? [] : PROCESS_SETTINGS)];
  const kept = Object.entries(old).filter(([key]) => !dropped.includes(key));
  const merged: ServerEntry = { ...Object.fromEntries(kept), ...fresh };
  for (const key of TIMEOUTS) if (Number(old[key]) > Number(fresh[key])) merged[key] = old[key];
  if (fresh.env) merged.env = { ...fresh.env, ...old.env };
  return fresh.command ? merged : { ...merged, ...mergeHeaders(old, fresh) };
}
