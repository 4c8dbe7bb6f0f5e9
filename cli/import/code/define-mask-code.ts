import type { Answer } from "../answer/answer.ts";
import { SIZE } from "../answer/paging.ts";
import { forms } from "../forms.ts";
import type { Description } from "../openapi.ts";
import { chooseArguments, isModels } from "../request/arguments.ts";
import type { Argument, Drafting } from "../request/arguments.ts";
import type { Place, Request } from "../request/field.ts";
import { literal, object, optionalObject, some } from "../text.ts";
import type { Entry } from "../text.ts";
import { descriptionOf } from "./description.ts";
import { inputCode, piped } from "./input-code.ts";
import { ANY_FIELDS, NOT_FOUND, PLACES } from "./operation-code.ts";
import type { MaskCode } from "./operation-code.ts";
import { resultCode } from "./result-code.ts";

// `check` takes ten arguments by default, and one may be `fields`.
const MOST_ARGUMENTS = 9;
const PAGE_SIZE = 20;

/** One part of the request. */
interface Part {
  place: Place;
  /** The arguments of a schema that the operation and the mask's input share. */
  shared: Argument[];
  schema?: string;
  value?: string;
}

const isPlain = (arg: Argument): boolean =>
  isModels(arg) && arg.name === arg.wire && !arg.json && !arg.file && !arg.within;

function valueCode({ name, fixed, system, json }: Argument): string {
  const value = fixed ? literal(fixed.value) : `${system ? "system" : "input"}.${name}`;
  return json ? `JSON.stringify(${value})` : value;
}

function valueEntries(args: Argument[], depth = 0): Entry[] {
  return [...Map.groupBy(args, ({ within }) => within?.[depth])].flatMap(([key, held]): Entry[] =>
    key === undefined
      ? held.map((arg) => [arg.wire, valueCode(arg)])
      : [[key, object(valueEntries(held, depth + 1))]],
  );
}

function fileCode({ file, required }: Argument, one: string, description?: string): string {
  const type = file === "many" ? `v.array(${one})` : one;
  const code = description ? `v.pipe(${type}, v.description(${literal(description)}))` : type;
  return required ? code : `v.optional(${code})`;
}

/** An operation takes from `input` only what its path or its schema names, so most need no wiring. */
function partOf(api: Description, place: Place, args: Argument[]): Part {
  if (args[0]?.wire === "")
    return {
      place,
      shared: [],
      schema: args[0].file ? fileCode(args[0], "upload()") : "v.unknown()",
      value: valueCode(args[0]),
    };
  const plain = args.filter(isPlain);
  const wired = (list: Argument[], ...spread: string[]): string =>
    object(valueEntries(list)).replace("{", ["{", ...spread].join(" "));
  const others = args.filter((arg) => !plain.includes(arg));
  if (place === "path") {
    const simple = args.every(({ schema }) =>
      forms(api, schema).every(({ type }) => /^(string|integer|number)$/.test(type!)),
    );
    const value = plain.length === 0 ? wired(args) : wired(others, "...input,");
    const schema = simple ? undefined : ANY_FIELDS;
    return { place, shared: [], schema, value: others.length === 0 ? "input" : value };
  }
  if (args.length === 0) return { place, shared: [], schema: "v.object({})" };
  if (others.length === 0) return { place, shared: plain, schema: place, value: "input" };
  const files = optionalObject(
    args.map((arg) => [arg.wire, arg.file && fileCode(arg, "upload()")]),
  );
  const schema = files ? `v.looseObject(${files})` : ANY_FIELDS;
  if (plain.length < 2) return { place, shared: [], schema, value: wired(args) };
  const value = wired(others, `...v.parse(${place}, input),`);
  return { place, shared: plain, schema, value };
}

function argumentCode({ api, write }: Drafting, arg: Argument, left: string[]): string {
  if (arg.file) return fileCode(arg, "fileData()", arg.description || "The file");
  const code = inputCode(api, arg, arg.added);
  left.push(...code.left);
  const sizes = write ? /^(limit|per_page|page_size)$/ : SIZE;
  if (sizes.test(arg.name) && code.type === "v.number()" && arg.place !== "path") {
    const { minimum, maximum } = forms(api, arg.schema)[0]!;
    const size = Math.max(Math.min(PAGE_SIZE, Number(maximum) || PAGE_SIZE), Number(minimum) || 1);
    // A null would ask for the API's own page size, which may have no bound.
    if (!write || arg.added || arg.required)
      return `v.optional(${piped({ ...code, nullable: false })}, ${size})`;
  }
  const usual = arg.place === "path" ? undefined : arg.schema?.default;
  if (arg.required)
    return usual === undefined ? piped(code) : `v.optional(${piped(code)}, ${literal(usual)})`;
  // Some clients send null for each argument that the model leaves out, which would clear the field.
  return `v.optional(${piped({ ...code, nullable: code.nullable && arg.added !== undefined })})`;
}

/** The mask for an operation that is no list. */
export function defineMaskCode(drafting: Drafting, request: Request, answer: Answer): MaskCode {
  const { api, operation } = drafting;
  const notes: string[] = [];
  const args = chooseArguments(drafting, request.fields, (taken) => MOST_ARGUMENTS - taken, notes);
  const parts = PLACES.flatMap((place) => {
    const here = args.filter((arg) => arg.place === place);
    return here.length > 0 || place === request.requiredBody ? partOf(api, place, here) : [];
  });

  const left: string[] = [];
  const entries = (list: Argument[]): string =>
    object(list.map((arg): Entry => [arg.name, argumentCode(drafting, arg, left)]));
  const sharing = parts.filter(({ shared }) => shared.length > 0);
  const declarations = sharing.map(
    ({ place, shared }) => `const ${place} = v.object(${entries(shared)});`,
  );
  const models = args.filter(isModels);
  const own = models.filter((arg) => !sharing.some(({ shared }) => shared.includes(arg)));
  const members = [
    ...(own.length > 0 ? [entries(own).slice(1, -1)] : []),
    ...sharing.map(({ place }) => `...${place}.entries`),
  ];
  const alone = own.length === 0 && sharing.length === 1;
  if (left.length > 0) notes.push(`Nested members left out (see --add): ${some(left, 12)}.`);

  const result = resultCode(drafting, answer, notes);
  const system = optionalObject(args.map((arg) => [arg.name, arg.system]));
  const options = object([
    ["name", literal(operation.tool)],
    ["version", '"0.1.0"'],
    ["description", literal(descriptionOf(drafting, args))],
    ["input", alone ? sharing[0]!.place : `v.object({ ${members.join(", ")} })`],
    ["system", system],
    ["output", result.output],
    ["show", result.show],
    ["render", result.render],
    ["uses", "{ request }"],
    [
      "errors",
      models.some(({ place }) => place === "path") ? `{ request: ${NOT_FOUND} }` : undefined,
    ],
  ]);
  const context = [models.length > 0 && "input", system && "system", "call"].filter(Boolean);
  const sent = optionalObject(parts.map(({ place, value }) => [place, value])) ?? "";
  return {
    declarations: [...declarations, ...(result.declarations ?? [])],
    parts: parts.map(({ place, schema }) => [place, schema]),
    answer: [["response", result.response]],
    mask: `defineMask(${options}).run(${result.run(`{ ${context.join(", ")} }`, `call.request(${sent})`)})`,
    fields: args,
    shown: result.shown ?? [],
    arguments: models,
    prose: result.prose,
    collection: false,
    notes,
  };
}
