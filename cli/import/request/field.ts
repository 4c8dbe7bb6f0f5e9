import { joinPath } from "../../../shared/tooling.ts";
import type { JsonSchema, Style } from "../../../shared/tooling.ts";

export type Place = "path" | "query" | "headers" | "cookies" | "body" | "form";

/** A parameter, a field of the body, or the whole body. */
export interface Field {
  /** As the model sees it. */
  name: string;
  /** As the API spells it. Empty for a whole body. */
  wire: string;
  place: Place;
  /** The path of the object in the body that holds it, as `variables` does in GraphQL. */
  within?: string[];
  required: boolean;
  schema: JsonSchema | undefined;
  description?: string;
  style?: Style;
  /** It is sent as JSON text. */
  json?: boolean;
  /** It is part of a JSON merge patch, where a null removes any field. */
  merged?: boolean;
  /** It is uploaded. */
  file?: "one" | "many";
  deprecated?: boolean;
  /** Some of the body's chosen forms require it. */
  needed?: boolean;
}

export interface Request {
  fields: Field[];
  /** The body, when it is sent even with no field. */
  requiredBody?: Place;
  contentType?: string;
}

const STYLES = /^(form|(space|pipe|tab)Delimited|deepObject|simple|label|matrix)$/;

export function styleOf(given: Style & { "x-tab-delimited"?: unknown } = {}): Style | undefined {
  if (given["x-tab-delimited"]) return { style: "tabDelimited" };
  const style = STYLES.test(given.style ?? "") ? given.style : undefined;
  const explode = typeof given.explode === "boolean" ? given.explode : undefined;
  return style === undefined && explode === undefined ? undefined : { style, explode };
}

/** Where a field is in the operation's input, as in `query.page`. */
export const inputPath = ({ place, within = [], wire }: Field): string =>
  joinPath([place, ...within, wire]);
