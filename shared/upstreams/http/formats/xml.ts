import type * as v from "valibot";
import { isRecord } from "../../../schema/json-schema.ts";
import { findOpenShape } from "../../../schema/schema-parts.ts";
import { invalid } from "../../../util/errors.ts";
import { parseJson } from "../../../util/json.ts";
import { decodeBody, readBody } from "../../../util/read-text.ts";
import { failure } from "../failure.ts";
import type { Reader, ReadOptions, ResponseFormat } from "../options.ts";
import { MAX_ENVELOPE, successCheck } from "../response.ts";
import { checked, isPage, refusing, Unreadable } from "./document.ts";
import { readXml } from "./read-xml.ts";
import { wantedOf } from "./wanted.ts";
import type { Wanted } from "./wanted.ts";

/** For `response`: an XML document, as the elements and attributes that `schema` names. */
export function xml<Schema extends v.GenericSchema<object, unknown>>(
  schema: Schema,
): ResponseFormat<v.InferOutput<Schema>> {
  const wanted = wantedOf([schema]);
  if (wanted.fields.size === 0)
    invalid("xml", "name the root element, as in v.object({ feed: v.object({ … }) }).");
  const open = findOpenShape(schema);
  if (open)
    invalid("xml", `only the schema can tell one item from a list, so it cannot have ${open}.`);
  return {
    kind: "format",
    accept: "application/xml, text/xml;q=0.9, */*;q=0.1",
    decode: decodeXml,
    errorBody,
    reader(name, options) {
      const requireSuccess = xmlSuccessCheck(name, options, wanted);
      return refusing(name, options, (answer, call) => {
        const { text } = answer;
        if (isPage(text) && !wanted.fields.has("html"))
          throw new Unreadable("a page in place of XML, perhaps a login page");
        requireSuccess(answer, call);
        return checked(name, schema, /\S/.test(text) ? readXml(text, wanted) : {}, call);
      });
    },
  };
}

/** A byte order mark comes first, then the header's charset, then the document's own declaration. */
export async function decodeXml(response: Response, maxBytes: number): Promise<string | undefined> {
  const bytes = await readBody(response, maxBytes);
  if (!bytes) return undefined;
  const start = String.fromCharCode(...bytes.subarray(0, 200));
  // A declaration that reads as ASCII is wrong about UTF-16, as those of .NET often are.
  const declared = /^\s*<\?xml\s[^>]*encoding\s*=\s*["'](?!utf-?16)([\w.:-]+)/i.exec(start)?.[1];
  const headers = new Headers(response.headers);
  if (declared) headers.append("content-type", `;charset=${declared}`);
  return decodeBody(bytes, response, headers);
}

/** An XML API may refuse in JSON too. */
function errorBody(text: string): unknown {
  try {
    return parseJson(text) ?? readXml(text);
  } catch {
    return undefined;
  }
}

/** Makes the function that throws if a 2xx document reports a failure, by the rules for JSON. */
function xmlSuccessCheck(name: string, options: ReadOptions, { fields }: Wanted): Reader<void> {
  const requireSuccess = successCheck(name, options);
  return (answer, call) => {
    const { text } = answer;
    const document = text.length <= MAX_ENVELOPE && /^\s*</.test(text) && errorBody(text);
    if (!isRecord(document)) return;
    if (options.failed) return requireSuccess(document, [], answer, call);
    const [root = "", content] = Object.entries(document)[0] ?? [];
    const members = isRecord(content) ? content : {};
    const known = fields.get(root)?.fields;
    const isFault = isRecord(members.Body) && "Fault" in members.Body;
    if (known ? isFault && !known.get("Body")?.fields.has("Fault") : /error|fault/i.test(root))
      throw failure(name, answer, options.readable, call, { uncertain: true }, errorBody);
    const lower = Object.entries(members).map(([key, value]) => [
      key.toLowerCase(),
      typeof value === "string" && /^(true|false)$/i.test(value) ? /^t/i.test(value) : value,
    ]);
    const named = [...(known?.keys() ?? [])].map((key) => key.replace(/^@/, "").toLowerCase());
    requireSuccess(Object.fromEntries(lower), named, answer, call);
  };
}
