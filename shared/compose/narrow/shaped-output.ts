import type { ToolResult } from "../../mask/result.ts";
import type { Mask } from "../../mask/types.ts";
import { compact } from "../../schema/compact.ts";
import { joinPath, memberNames } from "../../schema/field-path.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";
import { covers, fieldPaths, plainPath } from "../fields/field-paths.ts";
import { mapResult } from "../fields/map-result.ts";
import { dataOutput, resultOutput } from "./output.ts";
import type { Output } from "./output.ts";
import { lostPaging } from "./partial.ts";
import { layoutOf, placedFields, reshape, reshapeSchema } from "./reshape.ts";
import type { NarrowSpec, Refuse } from "./spec.ts";

export interface ShapedOutput extends Output {
  /** Set when some fields may be sent only on request: the paths of all, and of those sent unasked. */
  view?: { fields: string[]; show: string[] };
}

/** What a spec makes of its base's output: it picks, then renames and adds, then chooses what to show. */
export function shapedOutput(
  base: Mask | undefined,
  declared: JsonSchema | undefined,
  spec: NarrowSpec,
  refuse: Refuse,
): ShapedOutput {
  const moves = spec.rename ?? spec.constants;
  const inherited = spec.sections ? undefined : base?.onRequest;
  // A base's `render` can take a part of its output only if the base has fields on request itself.
  const needsData = moves ?? (inherited ? undefined : spec.show);
  const pick =
    spec.pick ?? (needsData && everyField(spec.from ? undefined : declared, base, refuse));
  const output =
    base && !base.relays
      ? dataOutput(base, { ...spec, pick }, refuse)
      : resultOutput(declared && compact(declared), { ...spec, pick }, refuse);
  if (!needsData && !inherited) return output;

  const picked = output.schema ? fieldPaths(output.schema) : outermost(pick ?? inherited!.fields);
  const layout = moves && layoutOf(picked, spec, refuse);
  const placed = layout ? placedFields(layout) : picked.map((path) => [path, path] as const);
  const fields = placed.map(([path]) => path);
  const unasked = placed
    .filter(([, was]) => !was || !inherited?.hidden.some((path) => covers(path, was)))
    .map(([path]) => path);
  const view = { fields, show: spec.show ?? (unasked.length > 0 ? unasked : fields) };
  if (!layout) return { ...output, view };

  return {
    ...output,
    view,
    json: output.json && reshapeSchema(output.json, layout),
    trim(value, note) {
      const moved = (data: unknown): unknown => {
        const reshaped = reshape(data, layout);
        const warning = lostPaging(data, reshaped);
        if (warning) note(warning);
        return reshaped;
      };
      const trimmed = output.trim(value, note);
      return output.relays ? mapResult(trimmed as ToolResult, moved) : moved(trimmed);
    },
  };
}

/** A pick that keeps all that the base is known to have. */
function everyField(
  schema: JsonSchema | undefined,
  base: Mask | undefined,
  refuse: Refuse,
): string[] {
  const paths = schema
    ? memberNames(schema, schema).map((name) => joinPath([name]))
    : (base?.onRequest?.fields ?? []);
  if (paths.length === 0)
    refuse("the base declares no fields, so `show`, `rename` and `constants` need `pick`.");
  return paths.map((path) => `${path}?`);
}

function outermost(given: readonly string[]): string[] {
  const paths = [...new Set(given.map(plainPath))].filter(Boolean);
  return paths.filter((path) => !paths.some((other) => other !== path && covers(other, path)));
}
