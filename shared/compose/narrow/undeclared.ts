import { admits, isRecord, jsonType } from "../../schema/json-schema.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";
import { branches, memberBranches } from "../../schema/walk.ts";

/** Drops the fields that a closed object of `root` does not declare. */
export function dropUndeclared<Data>(data: Data, root: JsonSchema): Data {
  const visit = (value: unknown, options: JsonSchema[]): unknown => {
    const parents = options.filter((option) => admits(option, jsonType(value)));
    if (parents.length === 0) return value;
    if (Array.isArray(value))
      return value.map((item, index) => visit(item, memberBranches(parents, index, root)));
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).flatMap(([key, item]) => {
        const members = memberBranches(parents, key, root);
        return members.length > 0 ? [[key, visit(item, members)]] : [];
      }),
    );
  };
  return visit(data, branches(root, root)) as Data;
}
