import { forms, isScalar } from "../forms.ts";
import type { Description } from "../openapi.ts";
import type { Argument } from "../request/arguments.ts";
import type { Field, Place } from "../request/field.ts";
import { literal, literals, optionalObject } from "../text.ts";
import type { Entry } from "../text.ts";

/** A part of a request whose fields the mask names, and so has checked. */
export const ANY_FIELDS = "v.looseObject({})";

export const PLACES: Place[] = ["path", "query", "headers", "cookies", "body", "form"];

/** A draft's mask, and what its operation needs. */
export interface MaskCode {
  /** What stands before the operation. */
  declarations: string[];
  /** The operation's options for the parts of the request, and for the answer. */
  parts: Entry[];
  answer: Entry[];
  /** The mask, made over the operation `request`. */
  mask: string;
  /** All that is sent. */
  fields: Argument[];
  /** The paths in the answer of what is returned unasked. */
  shown: string[][];
  /** Those that the model sets. */
  arguments: Field[];
  /** The answer holds more than ids and statuses. */
  prose: boolean;
  collection: boolean;
  notes: string[];
}

/** Only what differs from the place's default, and only where it changes what is sent. */
function styleCode(
  api: Description,
  { place, style: given, schema, json }: Field,
): string | undefined {
  if (!given || json || place === "body") return undefined;
  const usual = place === "path" || place === "headers" ? "simple" : "form";
  const { style = usual, explode = style === "form" } = given;
  if (forms(api, schema).every(isScalar) && style !== "label" && style !== "matrix")
    return undefined;
  const differs = style !== "deepObject" && explode !== (style === "form");
  return optionalObject(
    literals({
      style: style === usual ? undefined : style,
      explode: differs ? explode : undefined,
    }),
  );
}

/** The operation's options that say how these fields are written. */
export function wireOptions(api: Description, fields: Field[]): Entry[] {
  const styles = PLACES.map((place): Entry => {
    const here = fields.filter((field) => field.place === place);
    return [place, optionalObject(here.map((field) => [field.wire, styleCode(api, field)]))];
  });
  const files = fields.filter(
    ({ place, name }) => place === "path" && /^(file_?)?path$/.test(name),
  );
  return [
    ["styles", optionalObject(styles)],
    ["slashes", optionalObject(files.map(({ wire }) => [wire, literal("keep")]))],
  ];
}

export const NOT_FOUND = '{ 404: "Nothing was found. Check the arguments." }';
