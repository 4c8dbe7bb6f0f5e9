import { hasScopes } from "../mask/admit.ts";
import { startCall } from "../mask/call.ts";
import type { Caller, CallSource } from "../mask/call.ts";
import type { Mask } from "../mask/mask.ts";
import { brokenRule, seenSoFar } from "../mask/taint.ts";
import type { Tool } from "../mask/tool.ts";
import type { Site } from "./site.ts";

/** A mask that the caller cannot get does not exist for it. */
export function findMask(site: Site, name: string | undefined, caller: Caller): Mask | undefined {
  const mask = site.byName.get(name!);
  return mask && (caller.stepsUp || hasScopes(mask, caller)) ? mask : undefined;
}

export function toolsFor(site: Site, caller: Caller): readonly Tool[] {
  return site.scopes.length === 0
    ? site.tools
    : site.tools.filter(({ name }) => findMask(site, name, caller));
}

/** Only a 2025-era list may change with the conversation, so only it leaves out closed tools. */
export async function listTools(
  site: Site,
  source: CallSource,
  legacy: boolean,
): Promise<readonly Tool[]> {
  const tools = toolsFor(site, source.caller);
  if (!legacy || !site.closable) return tools;
  // Listing needs no conversation, and a closed tool refuses its calls whatever is listed.
  const seen = await (async () => Object.keys(await seenSoFar(startCall(source))))().catch(
    () => [],
  );
  return tools.filter(
    ({ name }) => !brokenRule(site.slots.taint!, seen, site.byName.get(name)!.labels),
  );
}
