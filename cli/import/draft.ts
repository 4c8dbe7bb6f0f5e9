import { asks, readAnswer } from "./answer/answer.ts";
import { collectionCode } from "./code/collection-code.ts";
import { defineMaskCode } from "./code/define-mask-code.ts";
import { wireOptions } from "./code/operation-code.ts";
import { Refusal } from "./openapi.ts";
import type { Operation } from "./operations.ts";
import { findField, HOWS, readChoices } from "./request/choices.ts";
import type { Choices } from "./request/choices.ts";
import type { Field } from "./request/field.ts";
import { readRequest } from "./request/parameters.ts";
import { ownServer } from "./servers.ts";
import { camel, literal, object } from "./text.ts";
import { authFor, connection, variable } from "./upstream.ts";
import type { Upstream } from "./upstream.ts";

export interface DraftOptions extends Choices {
  name?: string;
  pick?: string[];
  baseUrl?: string;
  /** A POST changes nothing. */
  read?: boolean;
}

export interface Draft {
  tool: string;
  /** The name that the mask is exported under. */
  exported: string;
  code: string;
  write: boolean;
  collection: boolean;
  /** Those that the model sets, beside a collection's own. */
  arguments: Pick<Field, "name" | "place" | "within" | "wire">[];
  /** The paths in the answer of what is returned unasked. */
  shown: string[][];
  secrets: string[];
  notes: string[];
}

const LIBRARY =
  "basic bearer bytes collection csv defaultFields defineMask env fileData http lenient open secret showFile systemArg upload xml".split(
    " ",
  );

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
  const used = LIBRARY.filter((name) =>
    new RegExp(`(?<![\\w.])${name}\\(|render: ${name}\\b`).test(text),
  );
  return `import { ${used.join(", ")} } from "toolmask";`;
}

export function draftUpstream(upstream: Upstream): string {
  const { code } = connection(upstream, upstream.auth);
  return `${imports(code)}

// A description cannot say who may read or write the data. Remove a label that does not apply.
export const api = ${code};
`;
}

/** Of options for several operations, those that name one of these fields. They are added to `used`. */
function applying(fields: Field[], options: Choices, used: Set<string>): Choices {
  const lists = HOWS.map(
    (how) => [how, options[how]?.filter((one) => findField(fields, one))] as const,
  );
  for (const option of lists.flatMap(([, list]) => list ?? [])) used.add(option);
  return Object.fromEntries(lists);
}

/**
 * One file with the operation and its mask. Throws a Refusal that names the cause. With `used`, an
 * option for an argument that the operation lacks is passed over.
 */
export function draftMask(
  upstream: Upstream,
  given: Operation,
  options: DraftOptions = {},
  used?: Set<string>,
): Draft {
  const { api } = upstream;
  const operation = { ...given, tool: options.name ?? given.tool };
  const { method, tool } = operation;
  const path = checkedPath(operation);
  const notes = operation.deprecated ? ["The API marks this operation as deprecated."] : [];
  const reads = /^(get|head|options)$/.test(method);
  if (options.read && !reads && method !== "post")
    throw new Refusal(`--read is for a POST, and a ${method.toUpperCase()} changes data.`);
  const write = !reads && !options.read;

  const auth = authFor(upstream, operation);
  const url = ownServer(upstream, operation, options.baseUrl);
  const server =
    url === undefined ? undefined : { url, variable: variable(upstream.name, tool, "url") };
  if (server)
    notes.push(`Its calls, and their secrets, go to ${url}, unless ${server.variable} is set.`);
  const link = connection(upstream, auth, server);
  const own = server !== undefined || auth !== upstream.auth;

  const request = readRequest(api, operation, link.taken, options, notes);
  const chosen = readChoices(
    request.fields,
    used ? applying(request.fields, options, used) : options,
  );
  const lacking = [...(options.fix ?? []), ...(options.inject ?? [])]
    .filter((option) => !findField(request.fields, option))
    .map((option) => option.split("=")[0]!);
  if (lacking.length > 0)
    notes.push(`It has no ${lacking.join(" or ")}, so it is not confined by that.`);
  const drafting = { api, operation, link, write, chosen, picks: options.pick ?? [] };
  const answer = readAnswer(api, operation, !write || asks(operation));
  const made =
    (write ? undefined : collectionCode(drafting, request, answer)) ??
    defineMaskCode(drafting, request, answer);
  notes.push(...made.notes);
  if (write && asks(operation)) notes.push("If this POST changes nothing, import it with --read.");
  if (write) notes.push(egressNote(path), ...(made.prose ? [ALL_LABELS] : []));

  const sendsBody = made.parts.some(([place]) => /body|form/.test(place));
  const labels = ["private", ...(made.prose ? ["untrusted"] : []), "egress"];
  const settings = object([
    ...made.parts,
    ["contentType", request.contentType && sendsBody ? literal(request.contentType) : undefined],
    ...wireOptions(api, made.fields),
    ...made.answer,
    ["effect", write || reads ? undefined : '"read"'],
    ["labels", write ? literal(labels) : undefined],
  ]);
  const exported =
    /[A-Z]/.test(camel(tool)) && !LIBRARY.includes(camel(tool))
      ? camel(tool)
      : `${camel(tool)}Mask`;
  const body = [
    ...(own ? [`const api = ${link.code};`] : []),
    ...made.declarations,
    `const request = api.${method}(${literal(path)}, ${settings});`,
    `export const ${exported} = ${made.mask};`,
  ].join("\n\n");
  const head = [imports(body), 'import * as v from "valibot";'];
  if (!own) head.push('import { api } from "./upstream.ts";');
  return {
    tool,
    exported,
    code: `${head.join("\n")}\n\n${body}\n`,
    write,
    collection: made.collection,
    arguments: made.arguments.map(({ name, place, within, wire }) => ({
      name,
      place,
      within,
      wire,
    })),
    shown: made.shown,
    secrets: [...link.secrets, ...made.fields.flatMap(({ secret }) => secret ?? [])],
    notes,
  };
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
