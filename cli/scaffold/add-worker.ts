import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { editFile } from "../project/edit-vars.ts";
import { readToml } from "../project/read-toml.ts";
import { readTextFile } from "../read-text-file.ts";
import { appended } from "./files.ts";

export interface Addition {
  configPath: string;
  /** The Worker that serves the mask. It is made unless wrangler.toml has it. */
  worker: string;
  /** The mask's file, absolute or from the project's root, and the name that it is exported by. */
  mask: { file: string; exportName: string };
  /** Variables that the mask needs. */
  vars?: Record<string, string>;
}

export interface Added {
  /** The files that were written, from the project's root. */
  changed: string[];
  /** What is left for the user to add. */
  todo: string[];
}

export interface Table {
  name?: string;
  main?: string;
  vars?: object;
  durable_objects?: { bindings?: { class_name?: string; script_name?: string }[] };
}

/** wrangler.toml as it is written, which may have no Worker yet. */
export const readTables: (path: string) => {
  name?: string;
  env?: Record<string, Table>;
  [key: string]: unknown;
} = readToml;

/** Throws if `addToWorker` would, so that a command can stop before it has written anything. */
export function checkWorker(configPath: string, worker: string): Table | undefined {
  const { env = {} } = readTables(configPath);
  if (Object.hasOwn(env, worker)) return env[worker];
  if (!/^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$/.test(worker)) {
    throw new Error(
      `"${worker}" cannot name a Worker. Use up to 63 lower-case letters, digits and dashes, starting with a letter.`,
    );
  }
  const twin = Object.keys(env).find((key) => env[key]?.name === worker);
  if (twin)
    throw new Error(`[env.${twin}] is already named "${worker}". Choose another Worker name.`);
  if (existsSync(join(dirname(configPath), `workers/${worker}.ts`))) {
    throw new Error(
      `workers/${worker}.ts exists, but ${configPath} has no [env.${worker}]. Add that table, or choose another Worker name.`,
    );
  }
  return undefined;
}

/** Writes a new Worker's entry and its table, which ends in `settings`, and names the two files. */
export function createWorker(
  configPath: string,
  worker: string,
  source: string,
  settings: string,
): string[] {
  const root = dirname(configPath);
  const main = `workers/${worker}.ts`;
  editFile(configPath, (toml) => {
    mkdirSync(join(root, "workers"), { recursive: true });
    writeFileSync(join(root, main), source, { flag: "wx" });
    // These are inherited, and the new Worker would take another's traffic or schedule.
    const { route, routes, triggers } = readTables(configPath);
    const own =
      ((route ?? routes) ? "routes = []\n" : "") + (triggers ? "triggers = { crons = [] }\n" : "");
    return appended(
      toml,
      `\n[env.${worker}]\nname = "${worker}"\nmain = "${main}"\n${settings}${own}`,
    );
  });
  return [main, relative(root, configPath)];
}

/** Has a Worker serve a mask. It never replaces a file. */
export async function addToWorker({
  configPath,
  worker,
  mask,
  vars = {},
}: Addition): Promise<Added> {
  const root = dirname(configPath);
  const existing = checkWorker(configPath, worker);
  const main = existing?.main ?? `workers/${worker}.ts`;
  const entry = resolve(root, main);
  const path = relative(dirname(entry), resolve(root, mask.file)).replaceAll(sep, "/");
  const from = path.startsWith("../") ? path : `./${path}`;
  const importLine = `import { ${mask.exportName} } from ${JSON.stringify(from)};`;
  const pairs = (names: string[]): string[] =>
    names.map((name) => `${name} = ${JSON.stringify(vars[name])}`);

  if (!existing) {
    const settings = pairs(Object.keys(vars)).join(", ");
    const serve = `export default serve({ name: "${worker}", masks: [${mask.exportName}] });`;
    const source = `import { serve } from "toolmask";\n${importLine}\n\n${serve}\n`;
    const changed = createWorker(
      configPath,
      worker,
      source,
      settings && `vars = { ${settings} }\n`,
    );
    return { changed, todo: [] };
  }

  const unset = Object.keys(vars).filter((name) => !Object.hasOwn(existing.vars ?? {}, name));
  const todo = pairs(unset).map((pair) => `Add ${pair} to the vars of [env.${worker}].`);
  const { withMask } = await import("./edit-entry.ts");
  const added = editOrAsk(
    root,
    main,
    (text) => withMask(text, mask.exportName, from),
    `In ${main}, add ${mask.exportName} to the masks of serve(), with:\n  ${importLine}`,
  );
  return { changed: added.changed, todo: [...added.todo, ...todo] };
}

/** Edits a file. Where `change` gives nothing, `todo` asks the user to. */
export function editOrAsk(
  root: string,
  file: string,
  change: (text: string) => string | undefined,
  todo: string,
): Added {
  const path = resolve(root, file);
  const text = existsSync(path) ? readTextFile(path) : undefined;
  const edited = text === undefined ? undefined : change(text);
  if (edited === undefined) return { changed: [], todo: [todo] };
  if (edited === text) return { changed: [], todo: [] };
  editFile(path, (current) => change(current) ?? current);
  return { changed: [relative(root, path)], todo: [] };
}
