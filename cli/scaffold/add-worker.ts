import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { parseClientFile } from "../connect/parse-client-file.ts";
import { withSetting } from "../project/edit-config.ts";
import { editFile } from "../project/edit-vars.ts";
import { placeOf } from "../project/place.ts";
import { readTextFile } from "../read-text-file.ts";

export interface Addition {
  configPath: string;
  /** The Worker that serves the mask. It is made unless the configuration has it. */
  worker: string;
  /** The mask's file, absolute or from the project's root, and the name that it is exported by. */
  mask: { file: string; exportName: string; isList?: boolean };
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

/** The configuration as it is written, which may have no Worker yet. */
export function readTables(path: string): {
  name?: string;
  env?: Record<string, Table>;
  [key: string]: unknown;
} {
  return parseClientFile(path, readTextFile(path));
}

export function checkWorkerName(worker: string): void {
  if (!/^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$/.test(worker)) {
    throw new Error(
      `"${worker}" cannot name a Worker. Use up to 63 lower-case letters, digits and dashes, starting with a letter.`,
    );
  }
}

/** Throws if `addToWorker` would, so that a command can stop before it has written anything. */
export function checkWorker(configPath: string, worker: string): Table | undefined {
  const { env = {} } = readTables(configPath);
  if (Object.hasOwn(env, worker)) return env[worker];
  checkWorkerName(worker);
  const twin = Object.keys(env).find((key) => env[key]?.name === worker);
  if (twin)
    throw new Error(
      `${placeOf(configPath, twin)} is already named "${worker}". Choose another Worker name.`,
    );
  if (existsSync(join(dirname(configPath), `workers/${worker}.ts`))) {
    throw new Error(
      `workers/${worker}.ts exists, but ${configPath} has no ${placeOf(configPath, worker)}. Add that, or choose another Worker name.`,
    );
  }
  return undefined;
}

/** Writes a new Worker's entry and its table, which ends in `settings`, and names the two files. */
export function createWorker(
  configPath: string,
  worker: string,
  source: string,
  settings: object,
): string[] {
  const root = dirname(configPath);
  const main = `workers/${worker}.ts`;
  editFile(configPath, (text) => {
    // These are inherited, and the new Worker would take another's traffic or schedule.
    const { route, routes, triggers } = readTables(configPath);
    const edited = withSetting(configPath, text, ["env", worker], {
      name: worker,
      main,
      ...settings,
      ...((route ?? routes) ? { routes: [] } : {}),
      ...(triggers ? { triggers: { crons: [] } } : {}),
    });
    mkdirSync(join(root, "workers"), { recursive: true });
    writeFileSync(join(root, main), source, { flag: "wx" });
    return edited;
  });
  return [main, relative(root, configPath)];
}

const USAGE = { name: "USAGE", class_name: "UsageObject" };

/** As `createWorker`, for one that serves masks. It counts usage, unless the project's others all do without. */
export async function createServingWorker(
  configPath: string,
  worker: string,
  source: string,
  settings: object,
): Promise<string[]> {
  const others = Object.values(readTables(configPath).env ?? {});
  const counts = ({ durable_objects }: Table): boolean | undefined =>
    durable_objects?.bindings?.some(({ class_name }) => class_name === USAGE.class_name);
  const counting =
    (others.length === 0 || others.some(counts)) &&
    (await import("./edit-entry.ts")).withUsage(source);
  if (!counting) return createWorker(configPath, worker, source, settings);
  return createWorker(configPath, worker, counting, {
    ...settings,
    durable_objects: { bindings: [USAGE] },
    migrations: [{ tag: "v1", new_sqlite_classes: [USAGE.class_name] }],
  });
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
  const item = mask.isList ? `...${mask.exportName}` : mask.exportName;

  if (!existing) {
    const serve = `export default serve({ name: "${worker}", masks: [${item}] });`;
    const source = `import { serve } from "toolmask";\n${importLine}\n\n${serve}\n`;
    const settings = Object.keys(vars).length > 0 ? { vars } : {};
    return { changed: await createServingWorker(configPath, worker, source, settings), todo: [] };
  }

  const unset = Object.entries(vars).filter(([name]) => !Object.hasOwn(existing.vars ?? {}, name));
  for (const [name, value] of unset) {
    const keys = ["env", worker, "vars", name];
    editFile(configPath, (text) => withSetting(configPath, text, keys, value));
  }
  const { withMask } = await import("./edit-entry.ts");
  const added = editOrAsk(
    root,
    main,
    (text) => withMask(text, mask.exportName, from, item),
    `In ${main}, add ${item} to the masks of serve(), with:\n  ${importLine}`,
  );
  if (unset.length > 0) added.changed.push(relative(root, configPath));
  return added;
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
