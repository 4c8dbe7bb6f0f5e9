import { joinPath, splitPath } from "../../shared/tooling.ts";
import { forms, isScalar, properties, scalarCode } from "./forms.ts";
import type { Form } from "./forms.ts";
import { Refusal } from "./openapi.ts";
import type { Description } from "./openapi.ts";
import { object, snake, some, union, usable } from "./text.ts";

export const HANDLES = ["id", "number", "sha", "status", "state", "html_url"];
const LEADING = [
  ..."id number name full_name login username title status state amount currency".split(" "),
  ..."has_more next_cursor next_page_token total_count total sha html_url".split(" "),
];
const PROSE = ["body", "content", "message", "text", "description"];
const TRAILING = ["type", "created_at", "created"];
const WRAPPERS = /^(data|items|results?|records|values?|entries)$/;
const PRIVATE =
  /(^|_)(email|phone|address|ssn|ip|key|sha1|hash|token|secret|passw(or)?d|passphrase|credentials?|apikey|authorization|jwt|cookie)(_|$)/;
const NOISE = /(^|_)url$|^(object|livemode|ok)$/;
const MAX_FIELDS = 8;
const MAX_DEPTH = 8;

export interface Picked {
  code: string;
  /** The dotted paths that it names. */
  paths: string[];
}

/**
 * A schema for the picked fields of a value, or for a few default ones. Every field may be null or
 * absent and no enum is enforced, since servers stray from their descriptions.
 */
export function pickCode(
  api: Description,
  schema: unknown,
  picks: string[],
  write: boolean,
): Picked {
  const paths: string[] = [];

  const convert = (node: unknown, wanted: string[][], at: string[], depth: number): string => {
    const all = forms(api, node);
    const scalars = all.filter(isScalar);
    const lists = all.filter((form) => form.type === "array");
    const fields = properties(all);
    const options = scalars.map((form) =>
      // An integer beyond 2^53 arrives as text.
      form.format === "int64" && /(^|_)id$/.test(snake(at.at(-1) ?? "")) && form.type !== "string"
        ? "v.union([v.number(), v.string()])"
        : scalarCode(form),
    );
    // A field that is an id or an object, as in Stripe, is the id unless it is expanded.
    const enter = depth < MAX_DEPTH && (wanted.length > 0 || scalars.length === 0);
    if (enter && lists.length > 0) {
      const items = { anyOf: lists.map((list) => list.items ?? {}) };
      const item = convert(items, wanted, at, depth + 1);
      return union([...options, `v.array(${item})`]);
    }
    if (enter && fields.size > 0) {
      const inner = wanted.length > 0 ? split(wanted, fields, at) : undefined;
      const names = inner ? [...inner.keys()] : defaultFields(api, fields, depth, write);
      const entries = names.map((name) => {
        const code = convert(fields.get(name), inner?.get(name) ?? [], [...at, name], depth + 1);
        return [name, `v.nullish(${code})`] as const;
      });
      return union([...options, `v.object(${object(entries)})`]);
    }
    if (wanted.length > 0) {
      throw new Refusal(`--pick: ${at.join(".") || "the response"} has no described fields.`);
    }
    paths.push(at.join("."));
    return options.length > 0 ? union(options) : "open(v.unknown())";
  };

  return { code: convert(schema, picks.map(splitPath), [], 0), paths };
}

/** Groups paths by their first field. A dot in its name may be left unescaped. */
function split(
  paths: string[][],
  fields: Map<string, unknown>,
  at: string[],
): Map<string, string[][]> {
  const groups = new Map<string, string[][]>();
  const names = [...fields.keys()].filter(usable);
  for (const path of paths) {
    const starts = path.map((_, last) => path.slice(0, last + 1).join("."));
    const name =
      names.find((one) => one === starts.at(-1)) ?? names.find((one) => starts.includes(one));
    if (name === undefined) {
      const owner = at.join(".") || "the response";
      throw new Refusal(
        `--pick: ${owner} has no field "${joinPath(path)}". It has: ${some(names, 80)}.`,
      );
    }
    const rest = path.slice(starts.indexOf(name) + 1);
    groups.set(name, [...(groups.get(name) ?? []), ...(rest.length > 0 ? [rest] : [])]);
  }
  return groups;
}

/** The default pick. It never holds what looks like a secret or contact details. */
function defaultFields(
  api: Description,
  fields: Map<string, unknown>,
  depth: number,
  write: boolean,
): string[] {
  const plain: string[] = [];
  const nested: string[] = [];
  for (const [name, schema] of [...fields].slice(0, 300)) {
    if (!usable(name)) continue;
    if (!LEADING.includes(snake(name)) && PRIVATE.test(snake(name))) continue;
    const all = shallow(api, schema);
    if (all.some(({ writeOnly, format }) => writeOnly || format === "password")) continue;
    const inner = all.flatMap((form) =>
      form.type === "array" ? shallow(api, form.items) : [form],
    );
    if (inner.length > 0 && inner.every(isScalar)) plain.push(name);
    else if (all.some(isScalar) && all.every((form) => form.type !== "array")) plain.push(name);
    else if (inner.some((form) => form.properties)) nested.push(name);
  }
  const among = (list: string[]): string[] =>
    list.flatMap((wanted) => plain.filter((name) => snake(name) === wanted));
  // A wrapper has little of its own, and what it wraps is the point.
  const wraps = depth < 2 && plain.length <= 5 && among(["id"]).length === 0;
  const wrappers = nested.filter((name) => WRAPPERS.test(name));
  const wrapped = wraps ? (wrappers.length > 0 ? wrappers : nested).slice(0, 2) : [];
  if (write) return [...among(HANDLES), ...wrapped];

  const known = among([...LEADING, ...(depth === 0 ? PROSE : []), ...TRAILING]);
  const others = plain.filter((name) => !known.includes(name) && !NOISE.test(snake(name)));
  const filled = [...known, ...others.slice(0, Math.max(0, 6 - known.length))];
  return [
    ...(filled.length + wrapped.length > 0 ? filled : plain).slice(0, MAX_FIELDS),
    ...wrapped,
  ];
}

/** A field that nobody asked for must not stop the draft. */
function shallow(api: Description, schema: unknown): Form[] {
  try {
    return forms(api, schema);
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}
