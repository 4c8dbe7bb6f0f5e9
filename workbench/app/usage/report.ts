import type { UsageReport } from "../../../shared/usage/types.ts";
import { answer, api, withQuery } from "../api.ts";
import { idOf } from "../versions.ts";

export function loadReport(query: {
  agent?: string;
  tool?: string;
  since?: string;
}): Promise<UsageReport> {
  return answer(api.usage.$get(undefined, withQuery(query))) as Promise<UsageReport>;
}

/** A version as a report names it. Variants often share a tool's name, so theirs says whose it is. */
export function versionOf(ref: string, tool: string): string {
  const number = ref.split("@")[1]!;
  return idOf(ref) === tool ? number : `${number}+${idOf(ref)}`;
}

/** The reverse of `versionOf`. */
export function refOf(tool: string, version: string): string {
  const [, number = version, id = tool] = /^(.+)\+([a-z][a-z0-9_]*)$/.exec(version) ?? [];
  return `${id}@${number}`;
}
