import { readFileSync, statSync } from "node:fs";
import { parse } from "jsonc-parser";
import type { ParseError } from "jsonc-parser";
import { isRecord, load, MaskError, parseJson } from "../../../shared/tooling.ts";
import type { JsonSchema } from "../../../shared/tooling.ts";
import { inferSchema } from "./infer-schema.ts";
import { cellSchema, elementSchema } from "./text-schema.ts";

/** One real answer. Only its type and schema are kept. */
export interface Sample {
  /** Empty for an answer with no body. */
  type: string;
  schema: JsonSchema;
  /** For JSON. */
  data?: unknown;
  headers?: Headers;
}

/** A Worker's own default. */
export const MAX_BYTES = 8 * 1024 * 1024;
const FILE = /^(image|audio|video)\/|^application\/(pdf|zip|vnd\.openxml)/;
const FAILED = "it reports a failure, not a result";

type Parsers = Awaited<ReturnType<typeof load.sample>>;

export function reasonOf(error: unknown): string {
  const reason =
    error instanceof MaskError ? (error.facts.detail ?? error.message) : (error as Error).message;
  return reason.replace(/\.$/, "");
}

/** An example from an API's docs may have comments and trailing commas. Other text stays as it is. */
function plainJson(text: string): string {
  if (parseJson(text) !== undefined) return text;
  const errors: ParseError[] = [];
  const data: unknown = parse(text.replace(/^```.*$/gm, ""), errors, { allowTrailingComma: true });
  return errors.length === 0 && data !== undefined ? JSON.stringify(data) : text;
}

/** Reads an answer that was saved, with or without the headers that `curl -i` puts above it. */
export async function sampleFile(path: string): Promise<Sample> {
  try {
    if (statSync(path).size > MAX_BYTES) throw new Error("it is larger than 8 MiB");
    const bytes = readFileSync(path);
    const head = /^(HTTP\/[\d.]+ (\d+).*\r?\n(?:.+\r?\n)*\r?\n)+/.exec(
      bytes.toString("latin1", 0, 65_536),
    );
    if (head && !head[2]!.startsWith("2")) throw new Error(`it is an answer of HTTP ${head[2]}`);
    const lines = [...(head?.[1] ?? "").matchAll(/^([\w-]+):([ -~]*)/gm)];
    const headers = new Headers(lines.map(([, name, value]): [string, string] => [name!, value!]));
    const named = /\.[ct]sv$/i.test(path)
      ? "text/csv"
      : /\.json$/i.test(path)
        ? "application/json"
        : "";
    const type = headers.get("content-type") ?? named;
    return { ...(await readSample(bytes.subarray(head?.[0].length), type, plainJson)), headers };
  } catch (error) {
    // oxlint-disable-next-line preserve-caught-error
    throw new Error(`Cannot use ${path} as a sample: ${reasonOf(error)}.`);
  }
}

/** Tells the format by the content, since servers and file names often claim another. */
export async function readSample(
  bytes: Buffer<ArrayBuffer>,
  declared: string,
  tidy = (text: string): string => text,
): Promise<Sample> {
  const parsers = await load.sample();
  const start = bytes.toString("latin1", 0, 1024);
  const type = parsers.typeOf(start, declared);
  const isBinary =
    start.includes("\0") && !/^(\xFF\xFE|\xFE\xFF|(?:[ -~]\0|\0[ -~]){2})/.test(start);
  if (FILE.test(type) || isBinary) return { type, schema: { type: "string", format: "binary" } };
  const response = new Response(bytes, { headers: { "content-type": declared } });
  const text = tidy((await parsers.decodeXml(response, MAX_BYTES))!);
  if (text.includes("\0")) throw new Error("it is not UTF-8 text. Save it as UTF-8");
  if (!text.trim()) return { type: "", schema: {} };
  if (parsers.isPage(text)) throw new Error("it is a web page, perhaps a login page");
  if (/^\s*</.test(text)) return xmlSample(parsers.readXml(text));
  if (parseJson(text) !== undefined) return jsonSample(parsers, parsers.parseExact(text));
  if (/[/+]json$/.test(type) || (/^\s*[[{]/.test(text) && !/json/.test(type)))
    throw new Error("it is not valid JSON");
  return (
    csvSample(parsers, text, /csv|tab-separated/.test(type)) ?? {
      type: "text/plain",
      schema: { type: "string" },
    }
  );
}

function jsonSample(parsers: Parsers, data: unknown): Sample {
  if (isRecord(data)) {
    const fields = Object.keys(data).filter((name) => !/^(ok|success|status|errors?)$/.test(name));
    if (parsers.usualVerdict(data, fields)) throw new Error(FAILED);
  }
  // A field that a draft names is data, and these must stay signs of failure.
  const isSign = ([name, value]: [string, unknown]): boolean =>
    /^errors?$/.test(name) ||
    (/^(ok|success|status)$/.test(name) && /^(true|ok|success)$/i.test(String(value)));
  const entries = isRecord(data) ? Object.entries(data).filter((entry) => !isSign(entry)) : [];
  const schema = inferSchema(entries.length > 0 ? Object.fromEntries(entries) : data);
  return { type: "application/json", schema, data };
}

function xmlSample(document: object): Sample {
  const [name, root] = Object.entries(document)[0]!;
  if (/^(errors?|fault)(_?response)?$/i.test(name)) throw new Error(FAILED);
  return { type: "application/xml", schema: { ...elementSchema(name, [root]), xml: { name } } };
}

function csvSample(parsers: Parsers, text: string, isDeclared: boolean): Sample | undefined {
  const tables = parsers.DELIMITERS.map((delimiter) => {
    const rows = parsers.firstRows(text, delimiter).filter((row) => row.join("").trim());
    const byWidth = [...Map.groupBy(rows, (row) => row.length).values()];
    const usual =
      byWidth.toSorted((a, b) => b.length - a.length || b[0]!.length - a[0]!.length)[0] ?? [];
    // A spreadsheet pads its title to the table's width.
    const filled = (row: string[]): number => row.filter((cell) => cell.trim()).length;
    const most = Math.max(...usual.map(filled));
    // A header may start with # too. Were it passed over, a row's values would become names.
    const isComment = ([first]: string[]): boolean => /^#\s*\S+\s+\S|^##/.test(first!);
    const table = usual.slice(usual.findIndex((row) => filled(row) > most / 2 && !isComment(row)));
    return { table, width: table[0]?.length ?? 0, isEven: byWidth.length === 1 };
  });
  const best = tables
    .filter(({ width }) => width > 1)
    .toSorted((a, b) => b.table.length - a.table.length || b.width - a.width)[0];
  if (!isDeclared && !(best?.isEven && best.table.length > 1)) return undefined;
  const [header = [], ...rows] = (best ?? tables[0]!).table;
  const names = header.map((name) => name.trim());
  if (
    names.some((name) => /.@./.test(name)) ||
    names.filter((name) => /^[\d.:/-]+$/.test(name) && !/^(19|20)\d\d$/.test(name)).length > 0
  )
    throw new Error("its first row holds data. A table needs a header that names its columns");
  const columns = names.flatMap((name, at) =>
    name && names.indexOf(name) === names.lastIndexOf(name)
      ? [
          [
            name,
            cellSchema(
              name,
              rows.map((row) => row[at]!),
            ),
          ],
        ]
      : [],
  );
  const items = { type: "object", properties: Object.fromEntries(columns) } as const;
  return { type: "text/csv", schema: { type: "array", items } };
}
