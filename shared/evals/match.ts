import { indexedPath, valueAt } from "../schema/field-path.ts";
import { isRecord } from "../schema/json-schema.ts";
import { DECIMAL } from "./rule.ts";
import type { Literal, Rule } from "./rule.ts";

/** Asks a model whether a value meets a criterion. It answers with a reason when it does not. */
export type Judge = (criterion: string, value: unknown) => Promise<string | undefined>;

function same(expected: Literal, actual: unknown): boolean {
  if (typeof expected === "string") {
    if (typeof actual === "number") return DECIMAL.test(expected) && Number(expected) === actual;
    if (typeof actual === "boolean" || actual === null)
      return expected.toLowerCase() === String(actual);
    return typeof actual === "string" && expected.normalize() === actual.normalize();
  }
  if (Array.isArray(expected)) {
    return (
      Array.isArray(actual) &&
      actual.length === expected.length &&
      expected.every((item, at) => same(item, actual[at]))
    );
  }
  return (
    isRecord(actual) &&
    Object.keys(actual).length === Object.keys(expected).length &&
    Object.entries(expected).every(([key, item]) => same(item, actual[key]))
  );
}

function sameSet(expected: Literal[], actual: unknown): boolean {
  return (
    Array.isArray(actual) &&
    expected.every((item) => actual.some((other) => same(item, other))) &&
    actual.every((other) => expected.some((item) => same(item, other)))
  );
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

function holds({ exact, one_of, set, min, max, contains = [] }: Rule, actual: unknown): boolean {
  const number = DECIMAL.test(asText(actual)) ? Number(actual) : NaN;
  const text = asText(actual).normalize().toLowerCase();
  return (
    (exact === undefined || same(exact, actual)) &&
    (!one_of || one_of.some((option) => same(option, actual))) &&
    (!set || sameSet(set, actual)) &&
    (min === undefined || number >= min) &&
    (max === undefined || number <= max) &&
    contains.every((part) => text.includes(part.normalize().toLowerCase()))
  );
}

/** Why a value breaks a rule, if it does. The judge is asked only when the plain tests hold. */
export async function mismatch(
  what: string,
  rule: Rule,
  actual: unknown,
  judge: Judge,
): Promise<string | undefined> {
  const absent = actual === undefined || actual === null;
  if (absent && (rule.absent || rule.or_absent)) return undefined;
  const got = `${what} is ${actual === undefined ? "absent" : JSON.stringify(actual).slice(0, 300)}`;
  if (actual === undefined || rule.absent || !holds(rule, actual)) {
    return `${got}, expected ${JSON.stringify(rule.exact ?? rule)}`;
  }
  const reason = rule.judge && (await judge(rule.judge, actual));
  return reason ? `${got}; the judge says: ${reason}` : undefined;
}

/** The first field that breaks its rule. */
export async function fieldMismatch(
  rules: Record<string, Rule> | undefined,
  value: unknown,
  judge: Judge,
): Promise<string | undefined> {
  for (const [path, rule] of Object.entries(rules ?? {})) {
    const reason = await mismatch(path, rule, valueAt(value, indexedPath(path)), judge);
    if (reason) return reason;
  }
  return undefined;
}
