import type { Finding } from "../../../shared/check/finding.ts";
import type { Spec } from "../../../shared/registry/records.ts";
import { joinPath } from "../../../shared/schema/field-path.ts";
import type { Path } from "../../../shared/schema/field-path.ts";
import type { Problem } from "./form.ts";

/** The form's names for a spec's options. */
const LABELS = new Map(
  Object.entries({
    name: "Name",
    description: "Description",
    arguments: "Arguments",
    fixed: "Fixed value",
    system: "System value",
    default: "Default",
    enum: "Allowed values",
    minimum: "Lowest",
    maximum: "Highest",
    maxLength: "Most characters",
    maxItems: "Most items",
    prompt: "Correction",
    guard: "Guard",
    oneOf: "Is one of",
    pattern: "Matches",
    without: "Does not contain",
    pick: "Returned fields",
    show: "Sent unasked",
    rename: "Renamed fields",
    constants: "Added fields",
    sections: "Sections to keep",
    examples: "Examples",
    errors: "Error prompts",
    budget: "Budget",
    columns: "Columns",
    steps: "Steps",
    mask: "Calls",
    merge: "List to merge",
  }),
);

const REWORDED: [RegExp, string][] = [
  [
    /is required, so give it a fixed value.*/,
    "is required, so give it a fixed value or tick it again.",
  ],
  [/^(Invalid key: .* received undefined|Is required|Must not be empty)\.$/, "Fill this in."],
  [/^Invalid type: Expected number.*/, "Enter a number."],
  [/^Must hold a rule\.$/, "Give the guard a rule, or remove it."],
  [/^Must /, "It must "],
  [/ Pass it in a system value\./, ""],
];

export function inEditorWords(message: string): string {
  return REWORDED.reduce((was, [pattern, words]) => was.replace(pattern, words), message).replace(
    /`([^`]+)`/g,
    (_, option: string) => `“${LABELS.get(option) ?? option}”`,
  );
}

/** A place in a spec, such as "Arguments › limit › Default". */
export function placeOf(path: Path): string {
  const words = path.map((step, at) => {
    if (typeof step === "number") return step + 1;
    const isName = /^(arguments|columns|input|rename|constants)$/.test(String(path[at - 1]));
    return isName ? step : (LABELS.get(step) ?? step);
  });
  return words.join(" › ");
}

export const inSpec = (path: Path): Path => (path[0] === "spec" ? path.slice(1) : path);

export function problemsOf(error?: { message: string; more: object }): Problem[] {
  if (!error) return [];
  const { problems = [{ path: [], message: error.message }] } = error.more as {
    problems?: Problem[];
  };
  return problems.map(({ path, message }) => ({
    path: inSpec(path),
    message: inEditorWords(message),
  }));
}

/** The checker's errors, at the arguments that they name. */
export function findingProblems(findings: Finding[], { spec }: Spec): Problem[] {
  const given = "arguments" in spec ? Object.entries(spec.arguments ?? {}) : [];
  return findings.flatMap(({ level, waived, argument, message }) => {
    if (level !== "error" || waived || !argument) return [];
    const key = given.find(([, own]) => own.name === argument)?.[0] ?? joinPath([argument]);
    return { path: ["arguments", key, "name"], message: inEditorWords(message) };
  });
}

/** Advice that names functions is for a developer, and no help in a form. */
export const withoutCode = (finding: Finding): Finding => ({
  ...finding,
  fix: /\w\(/.test(finding.fix) ? "" : inEditorWords(finding.fix),
});
