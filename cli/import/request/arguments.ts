import { quote } from "shlex";
import { bareType, inputCode, piped, sendsNull } from "../code/input-code.ts";
import { forms } from "../forms.ts";
import { Refusal } from "../openapi.ts";
import type { Description } from "../openapi.ts";
import type { Operation } from "../operations.ts";
import { isSensitive, namesOwner } from "../sensitive.ts";
import { literal, object, requireUsable, some } from "../text.ts";
import type { Connection } from "../upstream.ts";
import { parseSource, parseValue } from "./choices.ts";
import type { Choice } from "./choices.ts";
import { repeatedCredential } from "./credential.ts";
import type { Field } from "./field.ts";
import { offerable } from "./offered.ts";

const MAX_ARGUMENTS = 100;

/** One operation, and what the user has said about it. */
export interface Drafting {
  api: Description;
  /** With the tool's final name. */
  operation: Operation;
  link: Connection;
  write: boolean;
  chosen: Map<Field, Choice>;
  picks: string[];
}

/** A field that the draft sends. The model sets it, unless it has `fixed` or `system`. */
export interface Argument extends Field {
  fixed?: { value: unknown };
  /** The code of its system argument. */
  system?: string;
  /** The secret that --inject fills it from. */
  secret?: string;
  /** The nested members that --add names. */
  added?: string[][];
}

export const isModels = ({ fixed, system }: Argument): boolean => !fixed && !system;

/** `room` says how many optional fields may join these arguments of the model's. */
export function chooseArguments(
  drafting: Drafting,
  fields: Field[],
  room: (taken: number) => number,
  notes: string[],
  fits: (field: Field) => boolean = () => true,
): Argument[] {
  const { api, operation, link, write, chosen } = drafting;
  const secretOf = (field: Field): string | null | undefined =>
    chosen.has(field) ? undefined : repeatedCredential(api, link, field);
  const spare = fields.filter((field) => secretOf(field) === null);
  if (spare.length > 0)
    notes.push(
      `Not sent, since it repeats the credential: ${some(spare.map(({ name }) => name))}.`,
    );
  const open = fields.filter((field) => !spare.includes(field));
  const first = open.filter(
    (field) => field.required || (chosen.get(field)?.how ?? "omit") !== "omit",
  );
  if (first.length > MAX_ARGUMENTS) throw new Refusal(`it has over ${MAX_ARGUMENTS} arguments.`);
  const settled = new Map(
    first.map((field) => [field, argumentOf(drafting, field, secretOf(field), notes)]),
  );

  const rest = open.filter((field) => !chosen.has(field));
  const most = Math.max(0, room([...settled.values()].filter(isModels).length));
  for (const field of offerable(api, operation, rest, write).filter(fits).slice(0, most))
    settled.set(field, field);
  const left = rest.filter((field) => !settled.has(field)).map(({ name }) => name);
  if (left.length > 0) notes.push(`Left out (see --add, --fix and --inject): ${some(left)}.`);
  return open.flatMap((field) => settled.get(field) ?? []);
}

function argumentOf(
  { api, operation, chosen }: Drafting,
  field: Field,
  secret: string | null | undefined,
  notes: string[],
): Argument {
  const { name, wire } = field;
  requireUsable(wire);
  if (field.place === "headers" && !/^[\w!#$%&'*+.^`|~-]+$/.test(wire))
    throw new Refusal(`"${wire}" is not a header name.`);
  if (secret) {
    notes.push(`${name} repeats the credential, so it is filled from the secret ${secret}.`);
    return { ...field, system: `systemArg({ env: secret(${literal(secret)}) })` };
  }
  const all = forms(api, field.schema);
  const choice = chosen.get(field);
  const nullable = sendsNull(api, field, field.schema);
  const fixed = (value: unknown): Argument => ({ ...field, fixed: { value } });
  if (choice?.how === "fix" && choice.value === "null" && nullable) return fixed(null);
  if (choice?.how === "fix") return fixed(parseValue(name, all, choice.value));
  if (!choice && all.length === 1 && all[0]!.enum?.length === 1 && !nullable)
    return fixed(all[0]!.enum[0]);

  const seen = { type: all[0]?.type, enum: all[0]?.enum, description: field.description };
  if (choice ? choice.how === "inject" : isSensitive(operation.tool, name, seen)) {
    const [kind, from] = parseSource(name, choice?.value);
    if (kind === "secret") {
      notes.push(`${name} comes from the secret ${from}, not from the model.`);
      return { ...field, secret: from, system: `systemArg({ env: secret(${literal(from)}) })` };
    }
    const why = choice
      ? ""
      : ` It looks like identity or a secret; --add ${quote(name)} overrules that.`;
    notes.push(`${name} comes from the ${kind} ${from}, not from the model.${why}`);
    const code = { ...inputCode(api, field), nullable: false };
    const schema = bareType(code) === "v.string()" ? undefined : piped(code, false);
    const options = object([
      [kind, literal(from)],
      ["schema", schema],
    ]);
    return { ...field, system: `systemArg(${options})` };
  }
  if (!choice && namesOwner(name))
    notes.push(`The model may name any ${name}. To prevent that, use --fix or --inject.`);
  return { ...field, added: choice?.paths };
}
