import { isRecord } from "../../../shared/tooling.ts";
import { readTextFile } from "../../read-text-file.ts";
import { curlOptions } from "./curl-options.ts";
import type { Option } from "./curl-options.ts";
import { shellWords } from "./shell-words.ts";

export type Pair = [name: string, value: string];

/** Stands for a file that is uploaded. Its content is never read. */
export const FILE = Symbol("file");

export interface Body {
  type: string;
  /** JSON, a form's fields, text, or a file. */
  value: unknown;
}

/** The request that a curl command makes. */
export interface CurlRequest {
  method: string;
  origin: string;
  /** As it was written, with any placeholders. */
  path: string;
  query: Pair[];
  /** By lower-case name, without Content-Type. */
  headers: Map<string, string>;
  /** For HTTP Basic. */
  login?: [user: string, password: string];
  body?: Body;
  /** The values of the shell variables that it names. */
  variables: Map<string, string>;
  notes: string[];
}

const FORM = "application/x-www-form-urlencoded";
const HEADERS: Record<string, string> = { "user-agent": "user-agent", cookie: "cookie" };
const OVERRIDE = /^(_method|x-(http-)?method(-override)?)$/i;
// A browser or curl adds these to one request, and they say nothing to the API.
const PASSING =
  /^(sec-|if-|accept-(encoding|language)$|x-(b3|datadog)-|(host|connection|content-length|cache-control|pragma|priority|referer|dnt|te|expect|upgrade-insecure-requests|trace(parent|state)|baggage|sentry-trace|(x-)?(request-id|idempotency-key))$)/;

const halves = (text: string, mark: string): Pair => {
  const at = text.indexOf(mark);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
};

export function readCommand(text: string, env: Record<string, string | undefined>): CurlRequest {
  const { args, variables, input } = shellWords(text, env);
  const options = curlOptions(args);
  const all = (name: string): string[] =>
    options.flatMap(([key, value]) => (key === name ? value : []));
  const has = (name: string): boolean => all(name).length > 0;
  const file = (path: string): string => {
    if (path !== "-") return readTextFile(path);
    if (input !== undefined) return input;
    throw new Error("The command reads its body from a pipe. Put the body in the command.");
  };

  const { url, path } = readUrl(all("url"));
  const headers = readHeaders(options);
  const type = headers.get("content-type") ?? (has("json") ? "application/json" : undefined);
  headers.delete("content-type");
  const data = options.filter(([name]) => /^(data|json)/.test(name));
  const joined = (): string => data.map((one) => dataText(one, file)).join(has("json") ? "" : "&");
  const inQuery = all("url-query").map((one) => dataText(["data-urlencode", one], file));
  if (has("get")) inQuery.push(joined());

  let body: Body | undefined;
  const fields = options.filter(([name]) => name.startsWith("form"));
  const isUpload =
    data.length === 1 && data[0]![0] === "data-binary" && /^@(?!-$)/.test(data[0]![1]);
  if (fields.length > 0)
    body = { type: "multipart/form-data", value: grouped(fields.map(formField)) };
  else if (has("upload-file") || (isUpload && type && !/json|urlencoded|graphql/i.test(type)))
    body = { type: type ?? "application/octet-stream", value: FILE };
  else if (data.length > 0 && !has("get")) body = readBody(joined(), type);

  const sends = body ?? (data.length > 0 && !has("get"));
  const usual = has("head") ? "HEAD" : has("upload-file") ? "PUT" : sends ? "POST" : "GET";
  const method = (all("request").at(-1) ?? usual).toUpperCase();
  if (!/^(GET|HEAD|OPTIONS|POST|PUT|PATCH|DELETE)$/.test(method))
    throw new Error("A draft sends only GET, HEAD, OPTIONS, POST, PUT, PATCH and DELETE.");
  if (body && /^(GET|HEAD)$/.test(method))
    throw new Error(`A Worker cannot send a ${method} with a body. Use -G, or -X POST and --read.`);

  const query = [url.search, ...inQuery].flatMap((part) => [...new URLSearchParams(part)]);
  const [, meant = "GET"] = [...headers, ...query].find(([name]) => OVERRIDE.test(name)) ?? [];
  if (/^(GET|HEAD|OPTIONS)$/.test(method) && !/^(GET|HEAD)$/i.test(meant))
    throw new Error(
      `This ${method} overrides its method, so it may be no read. Name the real one with -X.`,
    );

  const inUrl = url.username && decodeURIComponent(`${url.username}:${url.password}`);
  const login = all("user").at(-1) ?? inUrl;
  return {
    method,
    origin: url.origin,
    path,
    query,
    headers,
    // With no colon, curl asks for the password.
    login: login ? halves(login.includes(":") ? login : `${login}:{PASSWORD}`, ":") : undefined,
    body,
    variables,
    notes: has("insecure") ? ["-k is left out: a Worker always checks the certificate."] : [],
  };
}

function readUrl(urls: string[]): { url: URL; path: string } {
  if (urls.length !== 1)
    throw new Error(
      `The command has ${urls.length} URLs. Paste one request, with each value in quotes.`,
    );
  const given = urls[0]!.trim();
  const unset = /^(?:\w+:\/\/)?(?:[^/?]*@)?[^/?@]*?\{+(\w+)\}[^/?@]*(?:[/?]|$)/.exec(given)?.[1];
  if (unset) throw new Error(`${unset} has no value, so the API's address is not known. Set it.`);
  const url = URL.parse(/^\w+:\/\//.test(given) ? given : `http://${given}`);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error("The command has no http:// or https:// URL.");
  return { url, path: url.pathname.replace(/%(7B|7D|3C|3E)/gi, (one) => decodeURIComponent(one)) };
}

function readHeaders(options: Option[]): Map<string, string> {
  const headers = new Map<string, string>();
  const add = (name: string, value: string): void => {
    const before = headers.get(name);
    if (!value || PASSING.test(name)) return;
    headers.set(name, before ? `${before}${name === "cookie" ? ";" : ","} ${value}` : value);
  };
  for (const [option, text] of options) {
    if ((option === "cookie" && !/[={]/.test(text)) || (option === "header" && text[0] === "@"))
      throw new Error(`The command reads a ${option} from a file. Put it in the command.`);
    if (option === "oauth2-bearer") add("authorization", `Bearer ${text}`);
    else if (Object.hasOwn(HEADERS, option)) add(HEADERS[option]!, text);
    else if (option === "header") {
      const [name, value] = halves(text.replace(/^([\w-]+);$/, "$1:"), ":");
      if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name.trim()) || !/[:;]/.test(text))
        throw new Error("A header of the command is not written as Name: value.");
      add(name.trim().toLowerCase(), value.trim());
    }
  }
  return headers;
}

function dataText([option, text]: Option, file: (path: string) => string): string {
  if (option === "data-urlencode") {
    const [, name, mark, rest = text] =
      /^([^=]*)(=)(.*)$/s.exec(text) ?? /^([^@]*)(@)(.*)$/s.exec(text) ?? [];
    return `${name ? `${name}=` : ""}${encodeURIComponent(mark === "@" ? file(rest) : rest)}`;
  }
  if (option === "data-raw" || !text.startsWith("@")) return text;
  const content = file(text.slice(1));
  return /^data(-ascii)?$/.test(option) ? content.replace(/[\r\n]/g, "") : content;
}

function formField([option, text]: Option): [string, unknown] {
  const [name, value] = halves(text, "=");
  if (option === "form-string") return [name, value];
  if (value.startsWith("@")) return [name, FILE];
  return [
    name,
    value.startsWith("<") ? "" : value.replace(/;type=.*$/s, "").replace(/^"(.*)"$/s, "$1"),
  ];
}

/** Fields by name. One that repeats, or ends in [], is a list. */
export function grouped(pairs: [string, unknown][]): Record<string, unknown> {
  return Object.fromEntries(
    [...Map.groupBy(pairs, ([name]) => name)].map(([name, same]) => {
      const values = same.map(([, value]) => value);
      return [name, values.length > 1 || name.endsWith("[]") ? values : values[0]];
    }),
  );
}

function readBody(text: string, given: string | undefined): Body | undefined {
  if (text === "") return undefined;
  // curl calls any body a form, and many APIs read JSON all the same.
  const isJson =
    /json/i.test(given ?? "") || (/^\s*[[{]/.test(text) && (given ?? FORM).startsWith(FORM));
  if (isJson) {
    const type = /json/i.test(given ?? "")
      ? given!.replace(/;\s*charset=.*/i, "")
      : "application/json";
    if (/ndjson|jsonl/i.test(type)) return { type, value: text };
    try {
      return { type, value: JSON.parse(text) };
    } catch {
      // The parser's message quotes the text, which may hold a secret.
      throw new Error("The command's body is not valid JSON. Check its quotes and variables.");
    }
  }
  const boundary = /^multipart\/form-data;\s*boundary=/i.test(given ?? "");
  if (boundary) return { type: "multipart/form-data", value: grouped(multipartFields(text)) };
  if (given && !given.startsWith(FORM)) return { type: given, value: text };
  if (!/^[^\s=]+=/.test(text)) return { type: "text/plain", value: text };
  return { type: FORM, value: grouped([...new URLSearchParams(text)]) };
}

/** A browser copies a form with its boundaries, and without the content of its files. */
function multipartFields(text: string): [string, unknown][] {
  const part =
    /^content-disposition: form-data; name="([^"]*)"(; filename)?.*\r?\n(?:.+\r?\n)*\r?\n(.*)/gim;
  return [...text.matchAll(part)].map(([, name, isFile, value]) => [name!, isFile ? FILE : value]);
}

export function fieldsOf(body: Body | undefined): Record<string, unknown> {
  return isRecord(body?.value) ? body.value : {};
}
