import { isFilled } from "../compose/narrow/spec.ts";
import type { ArgumentSpec, NarrowSpec } from "../compose/narrow/spec.ts";
import { narrow } from "../compose/narrow/narrow.ts";
import type { Mask } from "../mask/types.ts";
import { joinPath, splitPath } from "../schema/field-path.ts";
import type { Suggestion } from "../usage/types.ts";
import type { Definition } from "./records.ts";

export interface LiveVersion {
  ref: string;
  mask: Mask;
  definition: Definition;
  build: (ref: string) => Mask;
}

/** A spec names each argument as its base does, and a suggestion as the model does. */
function basePath(specs: Record<string, ArgumentSpec>, shown: string): string {
  const names: string[] = [];
  for (const name of splitPath(shown)) {
    const renamed = Object.keys(specs).find(
      (path) =>
        specs[path]!.name === name && joinPath(splitPath(path).slice(0, -1)) === joinPath(names),
    );
    names.push(renamed ? splitPath(renamed).at(-1)! : name);
  }
  return joinPath(names);
}

function merged(own: NarrowSpec, { arguments: changes, ...rest }: NarrowSpec): NarrowSpec {
  if (!changes) return { ...own, ...rest };
  const specs = { ...own.arguments };
  for (const [shown, change] of Object.entries(changes)) {
    const path = basePath(own.arguments ?? {}, shown);
    specs[path] = { ...specs[path], ...change };
  }
  return { ...own, ...rest, arguments: specs };
}

/** Gives back what the spec left out of its base. What it fixes or fills was taken away on purpose. */
function widened(
  own: NarrowSpec,
  base: Mask,
  { kind, subject = "" }: Suggestion,
): NarrowSpec | undefined {
  if (kind === "add_field") return own.pick && { ...own, pick: [...own.pick, subject] };
  if (kind !== "add_argument" || !Object.hasOwn(base.input.json.properties ?? {}, subject))
    return undefined;
  const { hide, ...kept } = own.arguments?.[subject] ?? {};
  if (isFilled(kept) || kept.name || !(hide ?? own.only)) return undefined;
  return { ...own, arguments: { ...own.arguments, [subject]: kept } };
}

/** Adds the new version. A variant's own spec is edited, so that versions do not pile up on each other. */
export function withDraft(suggestion: Suggestion, served: LiveVersion | undefined): Suggestion {
  if (!served) return suggestion;
  const { ref, definition, build } = served;
  const [base, own] = definition.kind === "narrow" ? [definition.base, definition.spec] : [ref, {}];
  const spec = suggestion.spec
    ? merged(own, suggestion.spec)
    : widened(own, build(base), suggestion);
  if (!spec) return suggestion;
  try {
    narrow(build(base), spec as never);
  } catch {
    // Such as a field that the base does not have either.
    return suggestion;
  }
  return {
    ...suggestion,
    draft: { from: ref, definition: { kind: "narrow", base, spec } },
  };
}
