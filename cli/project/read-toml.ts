import { parse } from "@decimalturn/toml-patch";
import { readTextFile } from "../read-text-file.ts";

export function readToml(path: string): Record<string, unknown> {
  const text = readTextFile(path);
  try {
    return parse(text);
  } catch (cause) {
    throw new Error(`${path} is not valid TOML`, { cause });
  }
}
