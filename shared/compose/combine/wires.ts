import type { Mask } from "../../mask/types.ts";
import { indexedPath, isList, joinPath, schemasAt, splitPath } from "../../schema/field-path.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";
import { problemText } from "../../schema/shape.ts";
import { branches } from "../../schema/walk.ts";
import { nested } from "../collection/request.ts";
import { covers, plainPath, withParents } from "../fields/field-paths.ts";
import type { Refuse } from "../narrow/spec.ts";
import { requiredAt, resultSchema, schemaAt } from "./schemas.ts";
import type { Step } from "./schemas.ts";
import type { StepSpec } from "./spec.ts";

/** Where to leave out an argument that has no value. Only the required objects around it stay. */
function absentAt(schema: JsonSchema, argument: string): string {
  const path = splitPath(argument);
  const optional = path.findIndex(
    (key, at) => !requiredAt(schema, path.slice(0, at)).includes(key),
  );
  return optional < 0 ? argument : joinPath(path.slice(0, optional + 1));
}

/** A step's sources by the plain paths of their arguments, which its mask must have and accept. */
export function wiresOf(step: StepSpec, used: Mask, refuse: Refuse): Step["wires"] {
  const { json } = used.input;
  const wires = Object.entries(step.arguments ?? {}).map(([key, source]): Step["wires"][number] => {
    // An argument's own name may hold a dot.
    const path = schemaAt(json, [key]) ? joinPath([key]) : plainPath(key);
    // A step gives its whole output, so asking for fields would do nothing.
    if (!path || !schemaAt(json, splitPath(path)) || path === used.onRequest?.argument)
      refuse(`${step.name}: ${used.name} has no argument "${key}".`);
    return [path, source, absentAt(json, path)];
  });
  const paths = wires.map(([path]) => path);
  const twice = paths.find((path, at) => paths.some((one, i) => i !== at && covers(one, path)));
  if (twice) refuse(`${step.name}: the argument "${twice}" is wired twice.`);

  const reached = withParents(paths);
  for (const parent of ["", ...reached.filter((path) => !paths.includes(path))].map(splitPath)) {
    const unwired = (parent.length > 0 ? requiredAt(json, parent) : (json.required ?? []))
      .map((name) => joinPath([...parent, name]))
      .find((path) => !reached.includes(path));
    if (unwired) refuse(`${step.name}: the argument "${unwired}" is required.`);
  }
  for (const [path, source] of wires) {
    const { problems = [] } =
      "value" in source ? used.input.check(nested({ [path]: source.value })) : {};
    const own = problems.find((problem) => covers(path, joinPath(problem.path.map(String))));
    if (own) refuse(`${step.name}: ${used.name} would refuse the value of ${problemText(own)}`);
  }
  return wires;
}

/** Checks where the steps read from, and gives the paths that take a field from each item of a list. */
export function checkSources(
  steps: Step[],
  input: JsonSchema,
  parallel: boolean | undefined,
  refuse: Refuse,
): Set<string> {
  const known = new Map([["input", input]]);
  const names = new Set<string>();
  const gathered = new Set<string>();
  const gathers = (from: string, step: Step): boolean => {
    const [start, ...path] = indexedPath(from);
    const schema = known.get(String(start));
    const found = schema ? schemasAt(schema, path) : [];
    const allowed = parallel
      ? "input, which is all that parallel steps can read"
      : "input or field of an earlier step";
    if (found.length === 0) refuse(`${step.name}: "${from}" is no ${allowed}.`);
    if (found.every(({ lists }) => lists > 0)) gathered.add(from);
    return gathered.has(from);
  };
  for (const step of steps) {
    if (names.has(step.name)) refuse(`two steps are named "${step.name}".`);
    names.add(step.name);
    const { json } = step.used.input;
    for (const [path, source] of step.wires) {
      if (!("from" in source) || !(gathers(source.from, step) || source.unique)) continue;
      if (!branches(schemaAt(json, splitPath(path))!, json).some(isList))
        refuse(
          `${step.name}: "${path}" takes no list, so "${source.from}" must name one value. A number picks an item.`,
        );
    }
    if (step.skipIf) gathers(step.skipIf.from, step);
    if (!parallel) known.set(step.name, resultSchema(step));
  }
  return gathered;
}
