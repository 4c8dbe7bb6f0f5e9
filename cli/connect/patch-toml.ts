import { parse, stringify } from "@decimalturn/toml-patch";
import { patched } from "../project/edit-toml.ts";
import { appended } from "../scaffold/files.ts";
import type { ServerEntry } from "./client-files.ts";

type Servers = Record<string, ServerEntry>;

// A server is a [table], and its headers are inline.
const FORMAT = { inlineTableStart: 2 };

/** With no bare [list] header, which a file may have only once. */
export function tomlTables(list: string, servers: Servers): string {
  return stringify({ [list]: servers }, FORMAT).replace(`[${list}]\n\n`, "");
}

/** Changes TOML text so that `list` holds these servers. Comments and layout stay. */
export function patchToml(text: string, list: string, servers: Servers): string {
  const settings = parse(text);
  const old: Servers = settings[list] ?? {};
  // toml-patch would write a new server as one long line, which only an inline list calls for.
  const isInline = new RegExp(`^\\s*["']?${list}["']?\\s*=`, "m").test(text);
  const { changed = [], added } = Object.groupBy(Object.entries(servers), ([name]) =>
    isInline || Object.hasOwn(old, name) ? "changed" : "added",
  );
  if (changed.length > 0)
    text = patched(text, { ...settings, [list]: Object.fromEntries(changed) }, FORMAT);
  if (!added) return text;
  return appended(text, (text.trim() && "\n") + tomlTables(list, Object.fromEntries(added)));
}
