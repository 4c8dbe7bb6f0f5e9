import type * as v from "valibot";
import { invalid } from "../../../util/errors.ts";
import { readText } from "../../../util/read-text.ts";
import { redactText } from "../../../util/redact.ts";
import type { ResponseFormat } from "../options.ts";
import { checked, isPage, refusing, Unreadable } from "./document.ts";
import { readCsv } from "./read-csv.ts";
import { wantedOf } from "./wanted.ts";

export interface CsvOptions {
  /** Default: the comma, semicolon, tab or bar under which the header has the schema's columns. */
  delimiter?: string;
  /** For an answer that declares none. Default: UTF-8. */
  charset?: string;
}

/** For `response`: a table with a header row, as a list of the columns that `schema` names. */
export function csv<Schema extends v.GenericSchema<readonly object[], unknown>>(
  schema: Schema,
  { delimiter, charset }: CsvOptions = {},
): ResponseFormat<v.InferOutput<Schema>> {
  const row = wantedOf([schema]).item;
  if (!row?.fields.size)
    invalid("csv", "name the columns in use, as in v.array(v.object({ id: v.string() })).");
  return {
    kind: "format",
    accept: "text/csv, text/tab-separated-values;q=0.9, */*;q=0.1",
    decode: (response, maxBytes) => {
      const headers = new Headers(response.headers);
      // The first charset in the header counts.
      if (charset) headers.append("content-type", `;charset=${charset}`);
      return readText(response, maxBytes, headers);
    },
    reader: (name, options) =>
      refusing(name, options, ({ text }, call) => {
        if (isPage(text)) throw new Unreadable("a page in place of CSV, perhaps a login page");
        // A delimiter could cut a secret in two.
        const rows = readCsv(redactText(text, call.secrets), row, delimiter);
        return checked(name, schema, rows, call);
      }),
  };
}
