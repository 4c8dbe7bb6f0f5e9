// What a call shows of its tool's design: names and rules, and no value.
import { fieldsNamed } from "../compose/fields/fields-argument.ts";
import type { Call, Mask } from "../mask/types.ts";
import { SESSION_HEADER } from "../policy/conversation.ts";
import { identityValues } from "../policy/identity.ts";
import { joinPath } from "../schema/field-path.ts";
import { admits, isRecord, jsonType } from "../schema/json-schema.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import { repair } from "../schema/repair.ts";
import type { Problem } from "../schema/shape.ts";
import { branches, memberBranches } from "../schema/walk.ts";
import type { AuditRecord } from "../server/audit-record.ts";
import { conversationId } from "../state/chat.ts";
import { redactText } from "../util/redact.ts";
import { MAX_NAMES, OTHER } from "./counts.ts";
import { shortHash } from "./short-hash.ts";
import type { Invalid } from "./types.ts";

const MAX_LISTED = 20;
const MAX_PATH = 200;

/** A model may put any text where a name belongs, so only what looks like a name is kept. */
export function safeName(name: unknown, secrets: ReadonlySet<string> = new Set()): string {
  const isName = typeof name === "string" && /^[\p{L}_$][\p{L}\d_$.-]{0,63}$/u.test(name);
  return isName && redactText(name, secrets) === name ? name : OTHER;
}

const unique = (names: string[], most = MAX_LISTED): string[] => [...new Set(names)].slice(0, most);

function ruleOf(value: unknown, schemas: JsonSchema[]): string {
  if (value === undefined) return "required";
  const schema = schemas.find((one) => admits(one, jsonType(value)));
  if (!schema) return "type";
  const number = typeof value === "number" ? value : NaN;
  const length = typeof value === "string" ? value.length : NaN;
  const items = Array.isArray(value) ? value.length : NaN;
  const broken = {
    enum: schema.enum?.includes(value) === false,
    minimum: number < Number(schema.minimum),
    maximum: number > Number(schema.maximum),
    minLength: length < Number(schema.minLength),
    maxLength: length > Number(schema.maxLength),
    minItems: items < Number(schema.minItems),
    maxItems: items > Number(schema.maxItems),
    format: schema.format,
    pattern: schema.pattern,
  };
  return Object.entries(broken).find(([, is]) => is)?.[0] ?? "check";
}

/** Follows a problem's path. Indexes are left out, and a key of the model's choice becomes "*". */
function follow(
  { path }: Problem,
  args: unknown,
  root: JsonSchema,
): { names: string[]; value: unknown; schemas: JsonSchema[] } {
  const names: string[] = [];
  let [value, schemas] = [args, branches(root, root)];
  for (const key of path as (string | number)[]) {
    const declared = schemas.some(({ properties = {} }) => Object.hasOwn(properties, key));
    if (typeof key === "string") names.push(declared ? key : "*");
    value = Object.hasOwn(Object(value), key) ? Reflect.get(Object(value), key) : undefined;
    schemas = memberBranches(schemas, key, root);
  }
  return { names, value, schemas };
}

/** Checks the arguments once more, so that the pipeline need not carry its problems out. */
function addProblems(record: AuditRecord, mask: Mask, args: unknown, call: Call): void {
  const root = mask.input.json;
  const { value: repaired, problems: slips } = repair(args ?? {}, root);
  const unknown: string[] = [];
  const invalid = new Map<string, Invalid>();
  const problems = [...slips, ...(mask.input.check(repaired).problems ?? [])];
  for (const problem of problems.slice(0, MAX_LISTED)) {
    const given = slips.includes(problem) ? args : repaired;
    const { names, value, schemas } = follow(problem, given, root);
    const path = joinPath(names).slice(0, MAX_PATH);
    if (problem.message.startsWith("unknown argument ") && isRecord(value)) {
      const extra = Object.keys(value)
        .filter((key) => memberBranches(schemas, key, root).length === 0)
        .slice(0, MAX_LISTED);
      unknown.push(...extra.map((key) => (path && `${path}.`) + safeName(key, call.secrets)));
    } else {
      const rule = ruleOf(value, schemas);
      invalid.set(`${rule} ${path}`, { path, rule });
    }
  }
  if (invalid.size > 0) record.invalid = [...invalid.values()];
  if (unknown.length > 0) record.unknownArguments = unique(unknown);
}

function addFields(record: AuditRecord, mask: Mask, args: unknown, call: Call): void {
  const { onRequest, effect, output } = mask;
  // Only where it reads a table does an argument named `columns` hold names, and not values.
  const readsTable = effect === "read" && output.json?.properties?.columns;
  const argument = onRequest?.argument ?? (readsTable && "columns");
  const asked = argument && isRecord(args) && args[argument];
  if (!Array.isArray(asked) || asked.length === 0) return;
  const names = asked.slice(0, MAX_NAMES).map((name) => safeName(name, call.secrets));
  const real = (name: string): string[] =>
    onRequest ? fieldsNamed(name, onRequest.fields) : [name];
  record.fields = unique(names.flatMap(real), MAX_NAMES);
  const unknown = names.filter((name) => real(name).length === 0);
  if (unknown.length > 0) record.unknownFields = unique(unknown);
}

/** Adds to a call's audit record who it was for, what it asked for and what was wrong with it. */
export function observe(record: AuditRecord, mask: Mask, args: unknown, call: Call): void {
  const identity = identityValues(call).join();
  if (identity) record.tenant = shortHash(identity);
  const chat = conversationId(call) ?? call.headers.get(SESSION_HEADER);
  record.conversation = shortHash(
    `${call.caller.id} ${typeof chat === "string" ? chat : identity}`,
  );
  addFields(record, mask, args, call);
  if (record.outcome !== "input") return;
  try {
    addProblems(record, mask, args, call);
  } catch {
    // Arguments that are too many to check have no paths, and the call still counts.
  }
}
