import { hasScopes } from "../mask/admit.ts";
import type { Tool } from "../mask/tool.ts";
import type { Caller, CallSource, Mask } from "../mask/types.ts";
import type { ServerConfig } from "./config.ts";

/** A mask that the caller cannot get does not exist for it. */
export function findMask(
  config: ServerConfig,
  name: string | undefined,
  caller: Caller,
): Mask | undefined {
  const mask = config.byName.get(name!);
  return mask && (caller.stepsUp || hasScopes(mask, caller)) ? mask : undefined;
}

export function toolsFor(config: ServerConfig, caller: Caller): readonly Tool[] {
  const tools =
    config.scopes.length === 0
      ? config.tools
      : config.tools.filter(({ name }) => findMask(config, name, caller));
  return config.oauth?.listed(tools, config) ?? tools;
}

/** Only a 2025-era list may change with the conversation, so only it leaves out closed tools. */
export async function listTools(
  config: ServerConfig,
  source: CallSource,
  legacy: boolean,
): Promise<readonly Tool[]> {
  const tools = toolsFor(config, source.caller);
  if (!legacy || !config.closable) return tools;
  // Listing needs no conversation, and a closed tool refuses its calls whatever is listed.
  const isClosed = await config.state!.tracking.closed(source).catch(() => undefined);
  return isClosed ? tools.filter(({ name }) => !isClosed(config.byName.get(name)!)) : tools;
}
