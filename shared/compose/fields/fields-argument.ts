import { splitPath } from "../../schema/field-path.ts";
import { isRecord } from "../../schema/json-schema.ts";
import type { Problem, Shape } from "../../schema/shape.ts";
import { nearest } from "../../util/nearest.ts";
import { covers, fieldTree, plainPath, withParents } from "./field-paths.ts";
import type { FieldTree } from "./field-paths.ts";

const MAX_ASKED = 100;
// A longer listing loses its innermost names, which can still be asked for.
const MAX_LISTING = 1000;

/** The fields that a name stands for. The start of a path may be left out. */
export function fieldsNamed(name: string, fields: readonly string[]): string[] {
  const path = plainPath(name);
  const exact = fields.filter((field) => covers(path, field) || covers(field, path));
  return exact.length > 0 ? exact : fields.filter((field) => `.${field}.`.includes(`.${path}.`));
}

export function noSuchField(name: string, fields: readonly string[]): string {
  const paths = withParents(fields);
  const last = (path: string): string => splitPath(path).at(-1) ?? "";
  const near = nearest(new Set(paths.map(last)), last(name)).flatMap((one) =>
    paths.filter((path) => last(path) === one),
  );
  return `there is no field ${JSON.stringify(name.slice(0, 64))}. Nearest: ${near.slice(0, 3).join(", ")}.`;
}

function listing(tree: FieldTree, depth: number): string {
  const names = [...tree].map(([name, members]) =>
    members.size > 0 && depth > 1 ? `${name} (${listing(members, depth - 1)})` : name,
  );
  return names.join(", ");
}

/** Adds the argument that names fields. The mask's guards and `run` never get it. */
export function withFieldsArgument(
  input: Shape,
  argument: string,
  fields: readonly string[],
  hidden: readonly string[],
): Shape {
  const tree = fieldTree(hidden);
  const names = [5, 3, 2].map((depth) => listing(tree, depth));
  const listed = names.find(({ length }) => length <= MAX_LISTING) ?? listing(tree, 1);
  const description = `More fields to send${listed.includes("(") ? ", as dotted paths" : ""}: ${listed}`;
  const problemsOf = (asked: unknown): Problem[] => {
    const isNames = Array.isArray(asked) && asked.every((name) => typeof name === "string");
    if (!isNames || asked.length > MAX_ASKED)
      return [{ path: [argument], message: `must be a list of at most ${MAX_ASKED} names` }];
    return asked
      .filter((name) => fieldsNamed(name, fields).length === 0)
      .map((name) => ({ path: [argument], message: noSuchField(name, fields) }));
  };
  return {
    json: {
      ...input.json,
      properties: {
        ...input.json.properties,
        [argument]: { type: "array", items: { type: "string" }, description },
      },
    },
    check(value) {
      if (!isRecord(value)) return input.check(value);
      const { [argument]: asked = [], ...rest } = value;
      const [checked, problems] = [input.check(rest), problemsOf(asked)];
      return problems.length > 0
        ? { problems: [...(checked.problems ?? []), ...problems] }
        : checked;
    },
  };
}
