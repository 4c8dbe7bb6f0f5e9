import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../shared/tooling.ts";
import { isToml, parseClientFile } from "../connect/parse-client-file.ts";
import { patchJsonc } from "../connect/patch-jsonc.ts";
import { tomlEdits } from "./edit-toml.ts";

type Settings = Record<string, unknown>;

/** What stands under these keys, one inside the other. */
export function settingAt(settings: unknown, keys: string[]): unknown {
  return keys.reduce(
    (at, key) => (isRecord(at) && Object.hasOwn(at, key) ? at[key] : undefined),
    settings,
  );
}

function changed(settings: unknown, [key, ...rest]: string[], value: unknown): Settings {
  const inner = rest.length > 0 ? changed(settingAt(settings, [key!]), rest, value) : value;
  const next = { ...(settings as Settings), [key!]: inner };
  if (inner === undefined) delete next[key!];
  return next;
}

function means(path: string, text: string, settings: Settings): boolean {
  try {
    // The parsers give objects with no prototype, and a clone has the usual one.
    const found = structuredClone(parseClientFile(path, text));
    return isDeepStrictEqual(found, structuredClone(settings));
  } catch {
    return false;
  }
}

/**
 * The text of a TOML or JSON file with one setting changed, or removed if `value` is undefined.
 * Comments and layout stay, and the result is read back to see that nothing else has changed.
 */
export function withSetting(path: string, file: string, keys: string[], value: unknown): string {
  const text = file.replace(/^\uFEFF/, "");
  const settings = changed(parseClientFile(path, text), keys, value);
  const edits = isToml(path)
    ? tomlEdits(text, settings, keys, value)
    : [patchJsonc(text, settings)];
  for (const edited of edits) {
    if (means(path, edited, settings)) return file.slice(0, file.length - text.length) + edited;
  }
  throw new Error(`${keys.join(".")} cannot be edited safely in ${path}. Has it a key twice?`);
}
