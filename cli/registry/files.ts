import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type * as v from "valibot";
import { parse, stringify } from "yaml";
import { check, load, problemText } from "../../shared/tooling.ts";
import type { Pack } from "../../shared/tooling.ts";
import { keepDigits } from "../arguments.ts";
import { explain } from "../explain.ts";
import { readTextFile } from "../read-text-file.ts";

const { AgentName, Ref, Spec, Toolset } = await load.records();

const MAX_FILE = 32 * 1024 * 1024;

const { parsePack } = await load.packParser();

export interface Kind<Value> {
  folder: string;
  extension: string;
  name: v.GenericSchema<string>;
  read: (path: string) => Value;
  print: (value: Value) => string;
}

function valid<Value>(schema: v.GenericSchema<unknown, Value>, given: unknown): Value {
  const { value, problems } = check(schema, given);
  if (problems) throw new Error(problems.slice(0, 10).map(problemText).join("; "));
  return value;
}

function readText(path: string): string {
  if (statSync(path).size > MAX_FILE) throw new Error(`It is over ${MAX_FILE} bytes.`);
  return readTextFile(path);
}

/** For the files that people edit, where JSON.parse alone would change a value in silence. */
function parseEdited(text: string): unknown {
  const value: unknown = JSON.parse(text, keepDigits);
  // YAML's parser refuses two equal keys, as after a bad merge.
  parse(text.replaceAll(/[\t\r]/g, " "));
  return value;
}

export function readJson<Value>(
  path: string,
  schema: v.GenericSchema<unknown, Value>,
  read: (text: string) => unknown = JSON.parse,
): Value {
  try {
    return valid(schema, read(readText(path)));
  } catch (cause) {
    throw new Error(`${path} cannot be read`, { cause });
  }
}

export function printJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

const json = <Value>(
  folder: string,
  name: Kind<Value>["name"],
  schema: v.GenericSchema<unknown, Value>,
): Kind<Value> => ({
  folder,
  name,
  extension: ".json",
  read: (path) => readJson(path, schema, parseEdited),
  print: printJson,
});

export const SPECS = json("specs", Ref, Spec);
export const AGENTS = json("agents", AgentName, Toolset);
export const PACKS: Kind<Pack> = {
  folder: "packs",
  name: Ref,
  extension: ".yaml",
  read: (path) => parsePack(readTextFile(path), path).pack,
  print: (pack) => stringify(pack),
};

/** The name is checked, since it may come from a server. */
export function pathOf<Value>(dir: string, kind: Kind<Value>, name: string): string {
  return join(dir, kind.folder, valid(kind.name, name) + kind.extension);
}

export function save(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export interface Files {
  specs: Map<string, v.InferOutput<typeof Spec>>;
  packs: Map<string, Pack>;
  agents: Map<string, v.InferOutput<typeof Toolset>>;
}

/** Reads every file, and throws with all their faults. A misnamed one is a fault, lest it be passed over. */
export function readFiles(dir: string): Files {
  const faults: string[] = [];
  function readAll<Value>(kind: Kind<Value>): Map<string, Value> {
    const folder = join(dir, kind.folder);
    const values = new Map<string, Value>();
    for (const file of existsSync(folder) ? readdirSync(folder).sort() : []) {
      if (/^\.|\.md$|~$/.test(file)) continue;
      const path = join(folder, file);
      const name = file.slice(0, -kind.extension.length);
      const wrong = file.endsWith(kind.extension)
        ? check(kind.name, name).problems?.[0]?.message
        : `must end in ${kind.extension}`;
      try {
        if (wrong) throw new Error(`${path}: its name ${wrong}.`);
        values.set(name, kind.read(path));
      } catch (error) {
        faults.push(explain(error));
      }
    }
    return values;
  }
  const files = { specs: readAll(SPECS), packs: readAll(PACKS), agents: readAll(AGENTS) };
  if (faults.length > 0) throw new Error(faults.join("\n"));
  return files;
}
