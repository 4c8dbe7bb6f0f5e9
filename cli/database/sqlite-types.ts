import type { CatalogColumn } from "./catalog.ts";

const EPOCH = /unixepoch|strftime\s*\(\s*'%s'/i;
const ISO_TIME = /^\(?(current_timestamp|datetime\s*\(|strftime\s*\(\s*'(%Y-%m-%d|%F)[T ]%[HT])/i;

/**
 * SQLite stores any value in any column, so this goes by the declared type and the default.
 * Where they leave a doubt it gives text, which every value can be read as.
 */
export function sqliteType(
  declared: string,
  byDefault: string | null,
): Pick<CatalogColumn, "type" | "caveat"> {
  const is = (pattern: RegExp): boolean => pattern.test(declared);
  const scale = /^(?:dec|numeric)\w*\s*\(\s*\d+\s*(?:,\s*(1[0-8]|\d)\s*)?\)/i.exec(declared);
  if (is(/blob|binary/i)) return {};
  if (is(/^bool/i)) return { type: "boolean" };
  if (is(/^json/i)) return { type: "json" };
  if (is(/big\s*int|^int8/i)) return { type: "bigint" };
  if (is(/int(eger|\d*)\b(?<!point)/i)) return { type: "integer" };
  if (is(/^(datetime|timestamp)/i))
    return { type: EPOCH.test(byDefault ?? "") ? "integer" : "timestamp" };
  if (is(/^date$/i)) return { type: "date" };
  if (scale) return { type: `decimal(${scale[1] ?? 0})` };
  if (is(/real|floa|doub|^dec|^num/i)) return { type: "real" };
  if (ISO_TIME.test(byDefault ?? "")) return { type: "timestamp" };
  if (is(/^(any)?$/i)) return { type: "text", caveat: "of no stated type, so read as text" };
  return { type: "text" };
}
