import { isCursor, joinPath, moreFlag } from "../../../shared/tooling.ts";
import { forms } from "../forms.ts";
import type { Form } from "../forms.ts";
import { unlessRefused } from "../openapi.ts";
import type { Description } from "../openapi.ts";
import type { Field } from "../request/field.ts";
import { snake } from "../text.ts";
import type { Rows } from "./find-rows.ts";
import { isTime } from "./value.ts";
import type { Value } from "./value.ts";

export const SIZE =
  /^(limit|per_page|page_?(size|len|limit)|size|count|top|take|first|top_k|(max|num)_(results|items|rows|records|count))$/;
const PAGE = /^page(_?(number|num|no|index))?$/;
const OFFSET = /^(offset|skip|start(_at|_index)?|page_offset)$/;
const CURSOR =
  /cursor|continu|^(marker|bookmark|page|next)$|(page|next|pagination|skip)_?(token|info)$/;
const AFTER = /^((starting_|page_)?after(_id)?|since_id)$/;
const BEFORE = /^((ending_|page_)?before(_id)?|max_id)$/;
/** Lists of these run from the newest back. */
const FEED = /^(messages|logs?|history|timeline|feed)$/;
const TOTAL = /^total(_(count|results|items|size|records|entries|elements))?$/;
// Where no largest size is given, one that services seldom refuse.
const USUAL_SIZE = 50;
const MOST_SIZE = 200;

/** A collection's `pages`, and the fields that it fills. */
export interface Paging {
  by: "page" | "offset" | "cursor" | "link";
  argument: Field;
  size?: [Field, number];
  first?: number;
  next?: string;
  nextInLastRow?: string;
  more?: string;
  isLast?: string;
  total?: string;
}

export interface Listing {
  api: Description;
  fields: Field[];
  rows: Rows;
  headers: string[];
  topic: string[];
}

const formOf = (api: Description, field: Field): Form =>
  unlessRefused(() => forms(api, field.schema))?.[0] ?? {};
const isCount = ({ type }: Form | Value): boolean => type === "integer" || type === "number";

/** The fields that say which page is meant, or how large it is. */
export function pagingFields(api: Description, fields: Field[]): Field[] {
  return fields.filter((field) => {
    const [name, form] = [snake(field.wire), formOf(api, field)];
    if (field.place === "path" || form.enum || /^(boolean|array|object)$/.test(form.type!))
      return false;
    if (form.format === "unix-time") return false;
    if ([SIZE, PAGE, OFFSET].some((pattern) => pattern.test(name)) && isCount(form)) return true;
    if (/date|time/i.test(`${String(form.format)} ${field.description}`) && !CURSOR.test(name))
      return false;
    return [CURSOR, AFTER, BEFORE, /^(limit|per_page|page_size|offset)$/].some((pattern) =>
      pattern.test(name),
    );
  });
}

function largest(form: Form, { description = "" }: Field): number {
  const [, said] =
    /(?:between 1 and|1 to|1-|max(?:imum)?(?: value)?(?: is| of|:)?|up to) ?(\d+)/i.exec(
      description,
    ) ?? [];
  const most = Number(form.maximum ?? said ?? Math.max(USUAL_SIZE, Number(form.default) || 0));
  return Math.min(most || USUAL_SIZE, MOST_SIZE);
}

function beside(
  rows: Rows,
  test: (name: string, value: Value, path: string) => boolean,
): string | undefined {
  const found = rows.beside.find(([path, value]) =>
    test(path.at(-1)!, value, snake(path.join(" "))),
  );
  return found && joinPath(found[0]);
}

const isNextLink = (_name: string, { type, form }: Value, path: string): boolean =>
  type === "string" &&
  /(^|_)next(_|$)/.test(path) &&
  (/(ur[il]|href|links?)(_|$)/.test(path) || /^ur[il]/.test(String(form.format)));

/** The path of the id in a row, for pages that start after one. */
function idInRow({ value }: Rows): string | undefined {
  const members = value.members();
  const own = ["id", "user_id"].find((name) => members.has(name));
  return own ?? (members.get("user")?.members().has("id") ? "user.id" : undefined);
}

type Way = Pick<Paging, "by" | "argument" | "first" | "next" | "nextInLastRow">;

function wayOf({ api, fields, rows, headers, topic }: Listing): Way | undefined {
  const find = (pattern: RegExp): Field | undefined =>
    fields.find((field) => pattern.test(snake(field.wire)));
  const numbered = find(PAGE);
  const link = beside(rows, isNextLink);
  const next = beside(
    rows,
    (name, value, path) =>
      value.type !== "boolean" &&
      isCursor(name, "any", true) &&
      !isNextLink(name, value, path) &&
      !/(^|_)prev/.test(path),
  );
  const [after, before] = [find(AFTER), find(BEFORE)];
  const cursor = fields.find((field) => field !== numbered && CURSOR.test(snake(field.wire)));
  const opaque = numbered && !isCount(formOf(api, numbered)) ? numbered : undefined;
  const token = [cursor, after, opaque].find((field) => field && !field.required);
  if (token && next) return { by: "cursor", argument: token, next };
  if (token?.place === "query" && (link || headers.includes("link")))
    return { by: "link", argument: token, next: link };
  if (numbered) {
    const { minimum, default: usual } = formOf(api, numbered);
    const said = /\b(zero|0)[- ](based|indexed)|start\w* (at|from|with) (0|zero)/i;
    const zero = usual === 0 || (minimum === 0 && usual !== 1) || said.test(numbered.description!);
    return { by: "page", argument: numbered, first: zero ? 0 : undefined };
  }
  const offset = find(OFFSET);
  if (offset) {
    const one = formOf(api, offset).minimum === 1 || /\b(one|1)-based/i.test(offset.description!);
    return { by: "offset", argument: offset, first: one ? 1 : undefined };
  }
  // With both, only the list's order says which of them leads on.
  const onward = after?.wire === "starting_after" || !before ? after : undefined;
  const argument = onward ?? (FEED.test(topic.at(-1) ?? "") ? before : undefined);
  const id = idInRow(rows);
  if (!argument || argument.required || !id) return undefined;
  return { by: "cursor", argument, nextInLastRow: id };
}

/** How the pages of a list follow, if its description shows that. `fields` are its paging fields. */
export function detectPaging(listing: Listing): Paging | undefined {
  const { api, fields, rows, headers } = listing;
  const way = wayOf(listing);
  if (!way) return undefined;
  const size = fields.find((field) => SIZE.test(snake(field.wire)));
  const flag = (goesOn: boolean): string | undefined =>
    beside(rows, (name, { type }) => type === "boolean" && moreFlag(name, true) === goesOn);
  const header = headers.find((name) => /^x-total(-count)?$/.test(name));
  // A bare `count` is as often that of one page.
  const counted = rows.beside.some(([path]) => path.at(-1) === "previous") ? /^count$/ : TOTAL;
  const total = beside(
    rows,
    (name, value) => isCount(value) && !isTime(value) && counted.test(snake(name)),
  );
  return {
    ...way,
    size: size && [size, largest(formOf(api, size), size)],
    more: flag(true),
    isLast: flag(false),
    total: total ?? (header && `headers.${header}`),
  };
}
