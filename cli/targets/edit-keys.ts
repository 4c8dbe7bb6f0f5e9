import { isDeepStrictEqual } from "node:util";
import { parse, patch, stringify } from "@decimalturn/toml-patch";

interface Document {
  targets: Record<string, { workers?: Record<string, { keys?: unknown }> }>;
}

function means(toml: string, document: Document): boolean {
  try {
    return isDeepStrictEqual(parse(toml), parse(stringify(document)));
  } catch {
    return false;
  }
}

/** Sets a Worker's keys in the text of toolmask.toml. Comments and layout stay. */
export function setKeys(toml: string, target: string, worker: string, keys: string): string {
  const document: Document = parse(toml);
  ((document.targets[target]!.workers ??= {})[worker] ??= {}).keys = keys;
  const end = toml.includes("\r\n") ? "\r\n" : "\n";
  const header = `[targets.${target}.workers.${worker}]`;
  const table = `${header}${end}keys = ${keys.includes("'") ? JSON.stringify(keys) : `'${keys}'`}${end}`;
  // toml-patch would add an inline table, which the user could not extend, so it comes last.
  const edited =
    [toml.replace(header + end, () => table), toml.trimEnd() + end + end + table].find((text) =>
      means(text, document),
    ) ?? patch(toml, document);
  if (means(edited, document)) return edited;
  throw new Error(`Cannot edit the keys of ${worker}. Write its settings under ${header}.`);
}
