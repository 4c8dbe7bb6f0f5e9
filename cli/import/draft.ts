import { chooseArguments } from "./arguments.ts";
import type { Argument, Choices } from "./arguments.ts";
import { Refusal } from "./openapi.ts";
import { route } from "./operations.ts";
import type { Operation } from "./operations.ts";
import { readRequest } from "./parameters.ts";
import type { Place } from "./parameters.ts";
import { readResult } from "./result.ts";
import { camel, capital, literal, object, sentences } from "./text.ts";
import type { Entry } from "./text.ts";
import { authFor, connection, serverUrl, variable } from "./upstream.ts";
import type { Upstream } from "./upstream.ts";

export interface DraftOptions extends Choices {
  name?: string;
  pick?: string[];
  baseUrl?: string;
}

export interface Draft {
  tool: string;
  /** The name that the mask is exported under. */
  exported: string;
  code: string;
  write: boolean;
  secrets: string[];
  /** The variables that it needs beside the shared ones. */
  vars: Record<string, string>;
  notes: string[];
}

const PLACES: Place[] = ["path", "query", "headers", "cookies", "body", "form"];
const LIBRARY = ["basic", "bearer", "defineMask", "env", "http", "open", "secret", "systemArg"];

const ALL_LABELS =
  "It is private, untrusted and egress by itself, since it returns text, so its first call closes the next. Remove a label that does not apply.";

function egressNote(path: string): string {
  // Every parameter, since leaving one out would join places that are apart.
  const place = /^\/((?:[\w./-]*\{[a-z_]\w*\})+)[^{]*$/i.exec(path)?.[1];
  const audience = place
    ? `({ path }) => \`${place.replaceAll("{", "${path.")}\``
    : '"<who can see it>"';
  return `It is labelled egress, so it closes once a conversation has read private and untrusted data. With \`taint: { mode: "confirm" }\`, which a new Worker gets, the user is then asked. To let data go back where it came from unasked, give this operation and the reads the same audience, as in audience: ${audience}. If no outsider sees what it writes, remove the label.`;
}

/** Code without its string literals, so that a description's words are not taken for names. */
const bare = (code: string): string => code.replace(/"(?:[^"\\]|\\.)*"/g, '""');

function imports(code: string): string {
  const text = bare(code);
  const used = LIBRARY.filter((name) => new RegExp(`(?<![\\w.])${name}\\(`).test(text));
  return `import { ${used.join(", ")} } from "toolmask";`;
}

export function draftUpstream(upstream: Upstream): string {
  const { code } = connection(upstream, upstream.auth, variable(upstream.name, "url"));
  return `${imports(code)}

// A description cannot say who may read or write the data. Remove a label that does not apply.
export const api = ${code};
`;
}

/** One file with the typed operation and its mask. Throws a Refusal that names the cause. */
export function draftMask(
  upstream: Upstream,
  operation: Operation,
  options: DraftOptions = {},
): Draft {
  const { api } = upstream;
  const { method } = operation;
  const path = checkedPath(operation);
  const tool = options.name ?? operation.tool;
  const notes = operation.deprecated ? ["The API marks this operation as deprecated."] : [];

  const auth = authFor(upstream, operation);
  const ownUrl =
    !options.baseUrl && operation.servers?.length
      ? serverUrl(operation.servers, api.url)
      : undefined;
  const moved = ownUrl !== undefined && ownUrl !== serverUrl(api.servers, api.url);
  const urlVariable = variable(upstream.name, moved ? tool : "", "url");
  const link = connection(upstream, auth, urlVariable);
  const own = moved || auth !== upstream.auth;

  const { fields, requiredBody, contentType } = readRequest(api, operation, link.taken, notes);
  const args = chooseArguments(api, tool, fields, options, notes);
  const write = !/^(get|head|options)$/.test(method);
  const result = readResult(api, operation, options.pick ?? [], write, notes);

  if (write) notes.push(egressNote(path), ...(result.prose ? [ALL_LABELS] : []));

  const places = PLACES.filter(
    (place) => place === requiredBody || args.some((arg) => arg.place === place),
  );
  const byPlace = (
    code: (arg: Argument) => string | undefined,
    wrap = (text: string): string => text,
  ): Entry[] =>
    places.map((place) => {
      const here = args.filter((arg) => arg.place === place);
      if (here[0]?.wire === "") return [place, code(here[0])];
      return [place, wrap(object(here.map((arg) => [arg.wire, code(arg)])))];
    });
  const entries = (key: "input" | "system"): string =>
    object(args.map((arg) => [arg.name, arg[key]]));
  const filled = (code: string): string | undefined => (code === object([]) ? undefined : code);
  const slashes = args.filter(
    ({ place, name }) => place === "path" && /^(file_?)?path$/.test(name),
  );

  const settings = object([
    ...byPlace(
      (arg) => (arg.json ? "v.optional(v.string())" : arg.sent),
      (text) => `v.object(${text})`,
    ),
    [
      "contentType",
      contentType && places.some((place) => /body|form/.test(place))
        ? literal(contentType)
        : undefined,
    ],
    ["styles", filled(object(byPlace(styleCode, (text) => filled(text)!)))],
    ["slashes", filled(object(slashes.map(({ wire }) => [wire, '"keep"'])))],
    ["response", result.response],
    [
      "labels",
      write ? literal(["private", ...(result.prose ? ["untrusted"] : []), "egress"]) : undefined,
    ],
  ]);
  const values = object(byPlace((arg) => (arg.json ? `JSON.stringify(${arg.value})` : arg.value)));
  const context = [...(["input", "system"] as const).filter((key) => filled(entries(key))), "call"];
  const missing = args.some((arg) => arg.place === "path" && arg.input);
  const mask = object([
    ["name", literal(tool)],
    ["version", '"0.1.0"'],
    ["description", literal(describe(operation))],
    ["input", `v.object(${entries("input")})`],
    ["system", filled(entries("system"))],
    ["output", result.output],
    ["uses", "{ request }"],
    [
      "errors",
      missing ? '{ request: { 404: "Nothing was found. Check the arguments." } }' : undefined,
    ],
  ]);

  const exported =
    /[A-Z]/.test(camel(tool)) && !LIBRARY.includes(camel(tool))
      ? camel(tool)
      : `${camel(tool)}Mask`;
  const body = [
    own && `const api = ${link.code};`,
    ...args.map((arg) => arg.shared),
    result.shared,
    `const request = api.${method}(${literal(path)}, ${settings});`,
    `export const ${exported} = defineMask(${mask}).run(${result.run(`{ ${context.join(", ")} }`, `call.request(${filled(values) ?? ""})`)});`,
  ]
    .filter(Boolean)
    .join("\n\n");
  const head = [imports(body), 'import * as v from "valibot";'];
  if (!own) head.push('import { api } from "./upstream.ts";');
  const code = `${head.join("\n")}\n\n${body}\n`;
  const vars = moved ? { [urlVariable]: ownUrl } : {};
  return { tool, exported, code, write, secrets: link.secrets, vars, notes };
}

function checkedPath({ method, path }: Operation): string {
  if (method === "trace") throw new Refusal("a Worker cannot send TRACE.");
  // A fragment only tells two operations on one path apart.
  const sent = path.replace(/#.*/s, "");
  if (!/^\/[^?\\\p{Cc}]*$/u.test(sent) || /\/(\.|%2e){1,2}(\/|$)/i.test(sent)) {
    throw new Refusal('its path must start with / and hold no query, backslash or "..".');
  }
  if (/[{}]/.test(sent.replace(/\{[^{}]+\}/g, "")))
    throw new Refusal("its path has a stray brace.");
  return sent;
}

/** Only what differs from the place's default, and only where it changes what is sent. */
function styleCode({ place, style: given, sent, json }: Argument): string | undefined {
  if (!given || json || place === "body") return undefined;
  const usual = place === "path" || place === "headers" ? "simple" : "form";
  const { style = usual, explode = style === "form" } = given;
  const scalar = /^(v\.optional\()?v\.(string|number|boolean|picklist)\(/.test(sent);
  if (scalar && style !== "label" && style !== "matrix") return undefined;
  const differs = style !== "deepObject" && explode !== (style === "form");
  if (style === usual && !differs) return undefined;
  return object([
    ["style", style === usual ? undefined : literal(style)],
    ["explode", differs ? literal(explode) : undefined],
  ]);
}

function describe(operation: Operation): string {
  const close = (text: string): string => capital(text.replace(/(?<=[^.!?。])$/, "."));
  const summary = close(operation.summary);
  const more = close(sentences(operation.description, 200));
  const repeats = more.toLowerCase().startsWith(summary.slice(0, -1).toLowerCase());
  const text = repeats ? more || summary : `${summary} ${more}`.trim();
  return (
    text || `${capital(operation.tool.replaceAll("_", " "))} (${sentences(route(operation), 200)}).`
  );
}
