import { compact } from "../../../shared/tooling.ts";
import type { JsonSchema, LockedTool } from "../../../shared/tooling.ts";
import { words } from "../text.ts";

const READS = /^(get|list|read|search|find|describe|show|view|lookup|resolve)$/;
const WRITES = /^(and|or|add|create|delete|mark|post|remove|replace|run|send|set|update|write)$/;
const ADDRESS = /^(urls?|uris?|links?|href|host(name)?|domains?|endpoint|webhook)$/;

function takesAddress(schema: unknown): boolean {
  if (typeof schema !== "object" || schema === null) return false;
  const { format, properties } = schema as JsonSchema;
  return (
    format === "uri" ||
    Object.keys(properties ?? {}).some((name) => ADDRESS.test(words(name).at(-1) ?? "")) ||
    Object.values(schema).some(takesAddress)
  );
}

/** Whether a tool may pass what the model writes to outsiders. Where nothing says otherwise, it may. */
export function sendsOut(name: string, { annotations = {}, inputSchema }: LockedTool): boolean {
  if (annotations.openWorldHint === false) return false;
  const parts = words(name);
  const soundsLikeRead =
    parts.slice(0, 2).some((word) => READS.test(word)) && !parts.some((word) => WRITES.test(word));
  // Even a read carries data out, in an address that the model chooses.
  return (
    !(annotations.readOnlyHint ?? soundsLikeRead) ||
    takesAddress(compact(inputSchema as JsonSchema))
  );
}
