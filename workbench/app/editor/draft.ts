import type { Spec, Version } from "../../../shared/registry/records.ts";
import { examplesByBase, examplesByModel } from "./argument-edits.ts";

export interface Draft {
  /** In the form's terms. `fromForm` gives what is sent. */
  definition: Spec;
  /** The stored spec that it changes. A new tool has none. */
  from?: string;
  /** Its name in the registry and its number, where the editor chose them. */
  id?: string;
  version?: string;
}

export const toForm = (definition: Spec): Spec =>
  definition.kind === "narrow"
    ? { ...definition, spec: examplesByBase(definition.spec) }
    : definition;

export const fromForm = (definition: Spec): Spec =>
  definition.kind === "narrow"
    ? { ...definition, spec: examplesByModel(definition.spec) }
    : definition;

/** A stored spec is edited over its own base, so that it can gain what it had left out. */
export function firstDraft(
  { ref, definition, contract }: Omit<Version, "pack">,
  make?: string,
): Draft {
  const { name, description, inputSchema } = contract.tool;
  if (make === "collection") {
    const spec = { name: `query_${name}`, description, columns: {} };
    return { definition: { kind: make, base: ref, spec } };
  }
  if (make === "combine") {
    const { required = [] } = inputSchema as { required?: string[] };
    const wires = required.map((key) => [key, { from: `input.${key}` }] as const);
    const steps = [{ name, mask: ref, arguments: Object.fromEntries(wires) }];
    return { definition: { kind: make, spec: { name: `${name}_and_more`, description, steps } } };
  }
  if (make === "narrow" || definition.kind === "deployed")
    return { definition: { kind: "narrow", base: ref, spec: {} } };
  return { definition: toForm(definition), from: ref };
}
