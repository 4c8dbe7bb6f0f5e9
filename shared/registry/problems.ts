import type * as v from "valibot";
import { plainPath } from "../compose/fields/field-paths.ts";
import { check, problemText } from "../schema/shape.ts";
import type { Problem } from "../schema/shape.ts";
import { Refused } from "./records.ts";
import type { FieldProblem, Spec } from "./records.ts";

// A request holds a spec or a toolset under these, and paths start inside that.
const WRAPPERS = new Set<unknown>(["definition", "toolset", "tool"]);

/** What a form calls the options that messages name. */
const WORDS = new Map([
  ["`fixed`", "a fixed value"],
  ["`system`", "a system value"],
  ["`hide`", "hiding it"],
  ["`default`", "default"],
  ["`minimum`", "the minimum"],
  ["`maximum`", "the maximum"],
  ["`maxLength`", "the length limit"],
  ["`maxItems`", "the limit on items"],
  ["`oneOf`", "the allowed values"],
  ["`pick`", "the returned fields"],
  ["`input`", "the arguments"],
]);

function sentence(message: string): string {
  const text = message
    .replaceAll(/`\w+`/g, (option) => WORDS.get(option) ?? option)
    .replace(/`examples\[(\d+)\]`/, (_, index) => `example ${Number(index) + 1}`);
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
}

export function valid<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
): v.InferOutput<Schema> {
  const checked = check(schema, value);
  if (!checked.problems) return checked.value;
  const first = checked.problems.slice(0, 10);
  const problems = first.map(({ path, message }) => ({
    path: path.slice(WRAPPERS.has(path[0]) ? 1 : 0) as FieldProblem["path"],
    message: sentence(message),
  }));
  throw new Refused(400, first.map(problemText).join("; "), { problems });
}

export function refusedAt(
  status: Refused["status"],
  path: FieldProblem["path"],
  message: string,
): Refused {
  return new Refused(status, message, { problems: [{ path, message }] });
}

/** Places the error of a spec that cannot be built: where it says, or at the first option that it names. */
export function specRefusal({ message, cause }: Error, { spec }: Spec): Refused {
  const reason = message.slice(message.indexOf(": ") + 1).trim();
  const named = [...reason.matchAll(/`(\w+)/g)]
    .map(([, option]) => option!)
    .filter((option) => Object.hasOwn(spec, option));
  const stated = ((cause as Problem | undefined)?.path ?? []) as string[];
  const path = stated.length > 0 ? [...stated] : named.slice(0, 1);
  if (path[0] === "arguments" && path[1] && "arguments" in spec)
    path[1] = Object.keys(spec.arguments!).find((key) => plainPath(key) === path[1]) ?? path[1];
  const problems = [{ path: ["spec", ...path], message: sentence(reason) }];
  return new Refused(422, message, { problems });
}
