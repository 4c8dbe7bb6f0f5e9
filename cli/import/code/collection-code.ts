import { joinPath, splitPath } from "../../../shared/tooling.ts";
import { topicOf } from "../answer/answer.ts";
import type { Answer } from "../answer/answer.ts";
import { findRows } from "../answer/find-rows.ts";
import type { Rows } from "../answer/find-rows.ts";
import { leavesOf } from "../answer/leaves.ts";
import { detectPaging, pagingFields } from "../answer/paging.ts";
import type { Paging } from "../answer/paging.ts";
import { pickedLeaves } from "../answer/picks.ts";
import { hasPathName } from "../answer/value.ts";
import { rowView } from "../answer/views.ts";
import type { View } from "../answer/views.ts";
import { forms } from "../forms.ts";
import type { Description } from "../openapi.ts";
import { chooseArguments, isModels } from "../request/arguments.ts";
import type { Argument, Drafting } from "../request/arguments.ts";
import { inputPath } from "../request/field.ts";
import type { Field, Request } from "../request/field.ts";
import { widest } from "../request/offered.ts";
import { literal, literals, object, optionalObject, some } from "../text.ts";
import { columnCode, columnsOf, filters, fitsColumn } from "./columns.ts";
import { descriptionOf } from "./description.ts";
import { describe } from "./input-code.ts";
import { ANY_FIELDS, NOT_FOUND, PLACES } from "./operation-code.ts";
import type { MaskCode } from "./operation-code.ts";
import { noteLeftOut } from "./result-code.ts";
import { schemaCode } from "./schema-code.ts";

const MOST_OPTIONAL = 3;
const MAX_CHOICES = 40;
/** The collection's own arguments. */
const TAKEN = /^(columns|filters|sort|descending|group_by|measures|limit|cursor|time_zone)$/;
const SORTS = /^(sort|order|direction)(_?(by|order|dir|direction))?$/;

/** The type of a collection's argument, if one can hold the field. */
function argumentType(api: Description, field: Field): string | undefined {
  if (field.json || field.file || !hasPathName(field.wire)) return undefined;
  const all = forms(api, field.schema);
  const types = new Set(all.map(({ type }) => type));
  if (types.has("string") && !types.has("object")) return "string";
  if (types.size > 1 || types.has("object")) return undefined;
  if (!types.has("array")) return all[0]?.type;
  return forms(api, all[0]!.items).every(({ type }) => type === "string") ? "strings" : undefined;
}

function argumentCode(api: Description, arg: Argument): string {
  const { name, fixed, system, required } = arg;
  if (fixed) return object([["fixed", literal(fixed.value)]]);
  if (system) return object([["system", literal(name)]]);
  const type = argumentType(api, arg);
  const all = forms(api, arg.schema);
  const choices = type === "strings" ? forms(api, all[0]!.items) : all;
  const values = choices.every((form) => form.enum) ? choices.flatMap((form) => form.enum!) : [];
  const listed = type!.startsWith("string") && values.length > 0 && values.length <= MAX_CHOICES;
  const everything = required ? undefined : widest(arg, all[0]!);
  const usual = typeof all[0]!.default === "object" ? undefined : all[0]!.default;
  return object(
    literals({
      name,
      type: type === "string" ? undefined : type,
      enum: listed ? values.map(String) : undefined,
      required: (required && usual === undefined) || undefined,
      // The API's own default would leave rows out of a total, and not say so.
      default: everything ?? (type === "strings" ? undefined : usual),
      description:
        describe(name, all[0], arg.description).replace(everything ? /\W*default.*/i : /\.$/, "") ||
        undefined,
    }),
  );
}

function pagesCode({ by, argument, size, ...rest }: Paging): string {
  return object([
    ...literals({ by, argument: inputPath(argument) }),
    ["size", size && object([[inputPath(size[0]), String(size[1])]])],
    ...literals(rest),
  ]);
}

/** The columns. None if --pick names a field outside the rows. */
function viewOf(
  { operation, picks }: Drafting,
  answer: Answer & { kind: "data" },
  rows: Rows,
  notes: string[],
): View | undefined {
  const topic = topicOf(operation);
  if (picks.length === 0) {
    const { all, withheld } = leavesOf(rows.value, [...rows.path, ...topic]);
    const view = rowView(all.filter(fitsColumn));
    noteLeftOut(all, view, withheld, notes);
    if (rows.others.length > 0)
      notes.push(`Beside the list, and not returned (see --pick): ${some(rows.others)}.`);
    return view;
  }
  const depth = rows.path.length;
  const paths = pickedLeaves(answer.value, picks, topic).map(({ path }) => path);
  if (paths.some((path) => String(path.slice(0, depth)) !== String(rows.path))) return undefined;
  const inRow = new Set(paths.map((path) => joinPath(path.slice(depth))));
  const picked = pickedLeaves(rows.value, [...inRow], topic);
  return picked.every(fitsColumn) ? { allowed: picked, shown: picked } : undefined;
}

/** The mask for a read that gives a list. There is none where its totals could not be trusted. */
export function collectionCode(
  drafting: Drafting,
  request: Request,
  answer: Answer,
): MaskCode | undefined {
  const { api, operation, chosen } = drafting;
  if (answer.kind !== "data" || answer.varies) return undefined;
  const topic = topicOf(operation);
  const rows = findRows(answer.value, topic);
  if (!rows) return undefined;
  const pagers = pagingFields(api, request.fields);
  const paging = detectPaging({ api, fields: pagers, rows, headers: answer.headers, topic });
  if (!paging && (pagers.length > 0 || rows.others.length > 0)) return undefined;
  const paged = [paging?.argument, paging?.size?.[0]].filter((field) => field !== undefined);
  // Whoever sets the page, or fixes its size, wants one page.
  const isSet = (field: Field): boolean =>
    chosen.has(field) && !(field === paging?.size?.[0] && chosen.get(field)!.how === "add");
  if (pagers.some((field) => isSet(field) || (field.required && !paged.includes(field))))
    return undefined;

  const notes: string[] = [];
  const view = viewOf(drafting, answer, rows, notes);
  const lastId = paging?.nextInLastRow;
  const columns = columnsOf(view?.allowed ?? []);
  const shown = view?.shown.flatMap((leaf) => columns.find((one) => one.leaf === leaf)?.name ?? []);
  if (!shown?.length || (lastId && !columns.some(({ leaf }) => joinPath(leaf.path) === lastId)))
    return undefined;

  const open = request.fields.filter((field) => !pagers.includes(field));
  const fits = (field: Field): boolean => argumentType(api, field) !== undefined;
  const free = open.filter((field) => !chosen.has(field) && hasPathName(field.wire));
  for (const column of columns) column.filter = free.find((field) => filters(api, field, column));
  const pushed = columns.flatMap(({ filter }) => filter ?? []);
  const hidesRows = (field: Field): boolean => {
    const [form = {}] = forms(api, field.schema);
    return widest(field, form) !== undefined || form.default !== undefined;
  };
  const offered = open.filter((field) => !pushed.includes(field) || hidesRows(field));
  const useful = (field: Field): boolean => fits(field) && !SORTS.test(field.name);
  const args = chooseArguments(drafting, offered, () => MOST_OPTIONAL, notes, useful).map((arg) =>
    TAKEN.test(arg.name) ? { ...arg, name: `${arg.place}_${arg.name}` } : arg,
  );
  if (args.some((arg) => (isModels(arg) ? !fits(arg) : arg.json || !hasPathName(arg.wire))))
    return undefined;

  const fields = [...args, ...pushed, ...paged];
  const key = columns.find(
    ({ name, type }) => /^(id|uuid|sid)$/.test(name) && !/\[|json/.test(type),
  );
  const full = paging?.total?.startsWith("headers.") || (paging?.by === "link" && !paging.next);
  const path = joinPath(rows.path);
  const spec = object([
    ...literals({
      name: operation.tool,
      version: "0.1.0",
      description: descriptionOf(drafting, args),
    }),
    ["arguments", optionalObject(args.map((arg) => [inputPath(arg), argumentCode(api, arg)]))],
    // In a whole HTTP answer, a leading `body` is the answer's own.
    [
      "rows",
      path ? literal(full && splitPath(path)[0] === "body" ? `body.${path}` : path) : undefined,
    ],
    ["pages", paging && pagesCode(paging)],
    ["key", paging && key && literal(key.name)],
    ["columns", object(columns.map((column) => [column.name, columnCode(column)]))],
    ["show", shown.length < columns.length ? literal(shown) : undefined],
    ["errors", args.some((arg) => arg.place === "path" && isModels(arg)) ? NOT_FOUND : undefined],
  ]);
  const system = optionalObject(args.map((arg) => [arg.name, arg.system]));
  const places = PLACES.filter(
    (place) => place === request.requiredBody || fields.some((field) => field.place === place),
  );
  const sources = columns.map(({ leaf }) => [...rows.path, ...leaf.path]);
  const named = [...sources, ...rows.beside.map(([beside]) => beside)].map(joinPath);
  // CSV and XML are read by a schema.
  const read =
    answer.format && schemaCode(answer.value, pickedLeaves(answer.value, named, topic), true);
  const how = paging ? `whose pages follow by ${paging.argument.wire}` : "in one page";
  const more = shown.length < columns.length ? ", and the other columns on request" : "";
  return {
    declarations: read?.declarations ?? [],
    parts: places.map((place) => [place, place === "path" ? undefined : ANY_FIELDS]),
    answer: [
      ["response", read ? `${answer.format}(${read.code})` : "v.unknown()"],
      ["full", full ? "true" : undefined],
    ],
    mask: `collection(request, ${spec}${system ? `, { system: ${system} }` : ""})`,
    fields,
    shown: view!.shown.map((leaf) => [...rows.path, ...leaf.path]),
    arguments: args.filter(isModels),
    prose: true,
    collection: true,
    notes: [`It is a list ${how}. It returns ${some(shown)}${more}.`, ...notes],
  };
}
