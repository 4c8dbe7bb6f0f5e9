import { hasPath, splitPath } from "../schema/field-path.ts";
import { problemText } from "../schema/shape.ts";
import { invalid } from "../util/errors.ts";
import type { MaskDefinition } from "./types.ts";

const NAME = /^[a-z][a-z0-9_]{0,47}$/;

export function checkDefinition(definition: MaskDefinition): void {
  const { name, input, output, uses } = definition;
  const refuse = (problem: string): never => invalid(`Mask ${name}`, problem);
  if (!NAME.test(name)) {
    refuse(
      "`name` must be lower-case letters, digits and _, start with a letter, and have at most 48 characters.",
    );
  }
  if (!/^\d+\.\d+\.\d+([-+][\w.+-]+)?$/.test(definition.version))
    refuse("`version` must look like 1.0.0.");
  if (input.json.type !== "object") refuse("`input` must be an object schema.");
  if (output.json && output.json.type !== "object") {
    refuse("`output` must be an object schema. Put a list under a name, as in { items }.");
  }
  if (definition.budget !== undefined && !(definition.budget >= 500)) {
    refuse("`budget` must be at least 500 characters.");
  }
  for (const [key, use] of Object.entries(uses)) {
    if (use?.kind !== "mask" && use?.kind !== "operation") {
      refuse(`\`uses.${key}\` is no operation or mask. Does its defineMask() end in .run()?`);
    }
  }
  const confirming = Object.values(uses).find((use) => use.kind === "mask" && use.confirm);
  if (confirming && !definition.confirm)
    refuse(`it uses ${confirming.name}, which needs approval, so it must \`confirm\` too.`);
  if (!(definition.scopes ?? []).every((scope) => /^[!#-[\]-~]+$/.test(scope)))
    refuse("a scope must be printable ASCII with no space or quote.");
  for (const [label, reason] of Object.entries(definition.drop ?? {})) {
    if (typeof reason !== "string" || !reason.trim())
      refuse(`\`drop.${label}\` must be the reason why the label does not apply.`);
    if (!Object.values(uses).some((use) => use.labels.includes(label)))
      refuse(`it drops "${label}", which nothing in \`uses\` has.`);
  }
  for (const key of Object.keys(definition.errors ?? {})) {
    if (!(key in uses)) refuse(`\`errors.${key}\` names nothing in \`uses\`.`);
  }
  for (const { reads } of definition.guards ?? []) {
    const missing = reads?.system.find((key) => !(key in definition.system));
    if (missing) refuse(`a guard reads the system argument "${missing}", which the mask lacks.`);
    if (reads?.argument && !hasPath(input.json, splitPath(reads.argument))) {
      refuse(`a guard is on "${reads.argument}", which is no argument.`);
    }
  }
  definition.examples?.forEach((example, index) => {
    const unknown = Object.keys(example as object).find((key) => !input.json.properties?.[key]);
    const problem = unknown
      ? `unknown argument ${unknown}`
      : input.check(example).problems?.map(problemText).join("; ");
    if (problem) refuse(`\`examples[${index}]\` does not match \`input\`: ${problem}`);
  });
}
