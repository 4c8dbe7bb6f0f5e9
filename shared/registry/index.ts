export { registry } from "./registry.ts";

export type { Definition, Revision, Toolset, Version } from "./records.ts";
export type { RegistryOptions } from "./registry.ts";
