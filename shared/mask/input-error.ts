import type { JsonSchema } from "../schema/json-schema.ts";
import { problemText } from "../schema/shape.ts";
import type { Problem } from "../schema/shape.ts";
import { branches, memberBranches } from "../schema/walk.ts";
import { MaskError } from "../util/errors.ts";
import type { Mask } from "./types.ts";

const MAX_LISTED = 30;

/** One prompt with every problem, so that the model needs one more try at most. */
export function inputError(mask: Pick<Mask, "input" | "examples">, problems: Problem[]): MaskError {
  const lines = problems.slice(0, MAX_LISTED).map((problem) => {
    const hint = problem.missing ? describe(problem.path, mask.input.json) : "";
    return `- ${problemText(problem)}${hint}`;
  });
  if (problems.length > MAX_LISTED) lines.push("- and more");
  else if (problems.some((problem) => problem.partial))
    lines.push("The check stopped there. Look for the same mistake in the rest.");
  if (mask.examples?.length) lines.push(`Example: ${JSON.stringify(mask.examples[0])}`);
  const prompt = ["Fix these arguments and call again:", ...new Set(lines)].join("\n");
  return new MaskError("input", {}, prompt);
}

function describe(path: readonly unknown[], root: JsonSchema): string {
  const [schema] = path.reduce<JsonSchema[]>(
    (parents, key) => memberBranches(parents, key as string | number, root),
    branches(root, root),
  );
  const kind = schema?.enum?.map((value) => JSON.stringify(value)).join(" | ") ?? schema?.type;
  const hint = [kind, schema?.description].filter(Boolean).join(": ");
  return hint && ` (${hint})`;
}
