import { createHash } from "node:crypto";
import { isRecord } from "../../shared/tooling.ts";
import { printable } from "../printable.ts";
import { follow, Refusal } from "./openapi.ts";
import type { Description, OperationObject } from "./openapi.ts";
import { capital, sentences, snake, some, words } from "./text.ts";

const METHODS = /^(get|head|options|post|put|patch|delete|trace)$/;
const VERBS =
  /^(get|list|search|create|add|edit|update|set|delete|remove|check|merge|download|upload)$/;

export interface Operation extends OperationObject {
  /** The operationId, or else the method and path. */
  id: string;
  /** The tool's name, unique in the description. */
  tool: string;
  method: string;
  path: string;
  summary: string;
}

export function listOperations(api: Description): Operation[] {
  const all = Object.entries(api.paths ?? {}).flatMap(([path, given]) => {
    if (path.startsWith("x-")) return [];
    const item = pathItem(api, path, given);
    return Object.entries(item).flatMap(([method, found]): Operation[] => {
      if (!METHODS.test(method) || !isRecord(found)) return [];
      const own = found as OperationObject;
      const named = String(own.operationId ?? "").trim();
      return [
        {
          ...own,
          id: named || `${method.toUpperCase()} ${path}`,
          tool: toolName(words(named), method, path, "get" in item),
          method,
          path,
          summary: sentences(own.summary, 200) || sentences(own.description, 0),
          servers: own.servers?.length ? own.servers : item.servers,
          parameters: [item.parameters ?? [], own.parameters ?? []].flat(),
        },
      ];
    });
  });
  const rename = (name: (operation: Operation) => string): void => {
    for (const same of Map.groupBy(all, ({ tool }) => tool).values()) {
      if (same.length > 1) for (const operation of same) operation.tool = name(operation);
    }
  };
  rename(({ id, method }) => fit(words(id), method));
  rename(({ tool, method, path }) => {
    const hash = createHash("sha256").update(`${method} ${path}`).digest("hex");
    return `${snake(tool.slice(0, 41))}_${hash.slice(0, 6)}`;
  });
  return all;
}

function pathItem<Item extends object>(api: Description, path: string, item: Item): Item {
  try {
    return follow(api, item);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    console.error(`warning: ${sentences(`${path} is left out: ${error.message}`, 500)}`);
    return {} as Item;
  }
}

/** Verb first and no word twice: issueGetIssue is get_issue, GetCustomersCustomer get_customer. */
function toolName(named: string[], method: string, path: string, readable: boolean): string {
  const fromPath = words(path).filter((word) => !/^(api|v\d+)$/.test(word));
  let parts = named.length > 0 ? named : [method, ...fromPath];
  const [noun = "", verb = "", ...rest] = parts;
  if (VERBS.test(verb) && !VERBS.test(noun) && noun !== method) {
    const repeated = rest.some((word) => word.startsWith(noun.replace(/s$/, "")));
    parts = [verb, ...(repeated ? [] : [noun]), ...rest];
  }
  if (parts[0] === "post" && readable) parts[0] = path.endsWith("}") ? "update" : "create";
  return fit(
    parts.filter((word, at) => word !== `${parts[at + 1]}s`),
    method,
  );
}

/** With two words, no name is a reserved word or that of another generated file. */
function fit(parts: string[], method: string): string {
  const whole = parts.length > 1 && /^[a-z]/.test(parts[0]!) ? parts : [method, ...parts];
  const name = whole.length > 1 ? whole.join("_") : `${method}_root`;
  return name.length > 48 ? snake(name.slice(0, 49).replace(/_[^_]{0,20}$|.$/, "")) : name;
}

export function route({ method, path }: Operation): string {
  return `${method.toUpperCase()} ${path}`;
}

/** Those that hold every word, with matches in the name first. */
export function search(all: Operation[], query: string): Operation[] {
  const wanted = query.toLowerCase().split(/\s+/);
  const holds = (...texts: unknown[]): boolean =>
    wanted.every((word) => texts.join(" ").toLowerCase().includes(word));
  return all
    .filter((one) => holds(one.id, one.tool, route(one), one.summary, one.tags))
    .toSorted((a, b) => Number(holds(b.id)) - Number(holds(a.id)));
}

export function findOperation(all: Operation[], id: string): Operation {
  const exact = all.filter((one) => one.id === id);
  const found = exact.length
    ? exact
    : all.filter((one) =>
        [one.id, one.tool, route(one)].some((name) => name.toLowerCase() === id.toLowerCase()),
      );
  if (found.length === 1) return found[0]!;
  if (found.length > 1) {
    throw new Error(
      `"${id}" names several operations. Pass one of: ${printable(some(found.map(route)))}.`,
    );
  }
  const near = search(all, words(id).join(" ")).map((one) => one.id);
  const hint =
    near.length > 0 ? `Near it: ${printable(some(near, 5))}.` : "Find one with --search.";
  throw new Error(`No operation "${id}". ${hint}`);
}

export function describeOperation(operation: Operation): string {
  const close = (text: string): string => capital(text.replace(/(?<=[^.!?。])$/, "."));
  const summary = close(operation.summary);
  const more = close(sentences(operation.description, 200));
  const repeats = more.toLowerCase().startsWith(summary.slice(0, -1).toLowerCase());
  const text = repeats ? more || summary : `${summary} ${more}`.trim();
  return (
    text || `${capital(operation.tool.replaceAll("_", " "))} (${sentences(route(operation), 200)}).`
  );
}

/** The operations with a tag, without those that are deprecated. */
export function withTag(all: Operation[], tag: string): Operation[] {
  const tagsOf = ({ tags }: Operation): string[] => [tags ?? []].flat().map(String);
  const found = all.filter((one) =>
    tagsOf(one).some((own) => own.toLowerCase() === tag.toLowerCase()),
  );
  if (found.length > 0) return found.filter(({ deprecated }) => !deprecated);
  const known = some([...new Set(all.flatMap(tagsOf))]);
  throw new Error(printable(`No operation has the tag "${tag}". The tags are: ${known}.`));
}
