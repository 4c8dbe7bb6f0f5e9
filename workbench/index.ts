import { createRegistry } from "../shared/registry/registry.ts";
import type { RegistryOptions } from "../shared/registry/registry.ts";
import type { RegistrySlot } from "../shared/server/config.ts";

export type { Definition, Revision, Toolset, Version } from "../shared/registry/records.ts";
export type { RegistryOptions } from "../shared/registry/registry.ts";

/** Makes a Worker a gateway: it serves toolsets from the registry, in place of its masks. */
export function registry(options: RegistryOptions = {}): RegistrySlot {
  // Loaded on first use, so that agents' calls never pay for the pages.
  return createRegistry(options, {
    file: async (request) => (await import("./page.ts")).page(request),
  });
}
