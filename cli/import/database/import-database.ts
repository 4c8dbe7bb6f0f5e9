import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { quote } from "shlex";
import { packageManager } from "../../packages.ts";
import { printable } from "../../printable.ts";
import { addDevVars, devVarsFile } from "../../project/dev-vars.ts";
import { settingAt, withSetting } from "../../project/edit-config.ts";
import { editFile } from "../../project/edit-vars.ts";
import { addToWorker, checkWorker } from "../../scaffold/add-worker.ts";
import type { Added } from "../../scaffold/add-worker.ts";
import { printChanges, writeMissing } from "../../scaffold/files.ts";
import { ensureProject } from "../../scaffold/init.ts";
import { installedAt } from "../../scaffold/installed-at.ts";
import { track } from "../../scaffold/track.ts";
import { fileState, stamped, writeDraft } from "../write.ts";
import { printTables } from "./choose.ts";
import { exploreCode, exportName, tenantHeader, testCode } from "./code.ts";
import type { Names } from "./code.ts";
import type { DatabaseOptions } from "./options.ts";
import { planDraft } from "./plan.ts";
import { reportOn, skippedLines } from "./report.ts";
import { d1Identity, NO_ID, readSource } from "./sources.ts";
import type { Source } from "./sources.ts";

type Entry = Source["entry"];

/** Writes the draft, its Worker, its test and its secret. */
async function save(
  configPath: string,
  source: Source,
  names: Names,
  code: string,
): Promise<Added> {
  const { name, worker, binding } = names;
  const { bindings, entry, secrets } = source;
  const root = dirname(configPath);
  const file = `masks/${name}/explore.ts`;
  const bound = (settingAt(checkWorker(configPath, worker), [bindings]) ?? []) as Entry[];
  const twin = bound.find((one) => one.binding === binding);
  if (twin && d1Identity(twin) !== d1Identity(entry))
    throw new Error(`${binding} is another database in ${worker}. Pass another --worker.`);
  if (fileState(join(root, file)) === "edited") {
    throw new Error(
      `${file} has been edited, so nothing was written. Compare it with --print, or pass another --name.`,
    );
  }

  const kept = devVarsFile(configPath, worker);
  const todo = Object.entries(secrets)
    .filter(([secret, value]) => (kept.values[secret] || value) !== value)
    .map(
      ([secret]) => `${kept.file} has another ${secret}, which calls use. See that it is right.`,
    );
  const changed = [...addDevVars(configPath, worker, secrets), file];
  writeDraft(join(root, file), code);
  const mask = { file, exportName: exportName(name), isList: true };
  const added = await addToWorker({ configPath, worker, mask });
  if (!twin) {
    const keys = ["env", worker, bindings];
    editFile(configPath, (text) => withSetting(configPath, text, keys, [...bound, entry]));
    changed.push(relative(root, configPath));
  }
  if ((twin ?? entry).id === NO_ID) {
    todo.push(
      `Before you deploy, run \`npx wrangler hyperdrive create ${name} --connection-string=<url>\` for a role that can only read, and put its id in place of ${NO_ID}.`,
    );
  }
  const test = { [`test/${name}-explore.test.ts`]: testCode(names, installedAt(root)) };
  const tracked = await track(configPath, []);
  return {
    changed: [...changed, ...added.changed, ...writeMissing(root, test), ...tracked.changed],
    todo: [...added.todo, ...tracked.todo, ...todo],
  };
}

export async function importDatabase(from: string, options: DatabaseOptions): Promise<void> {
  const source = await readSource(from, options);
  const { name, driver, tables, schema, entry } = source;
  if (tables.length === 0) throw new Error("The database has no tables.");
  if (options.list) return printTables(tables);
  const plan = await planDraft(tables, options, schema);
  if (plan.drafts.length === 0)
    throw new Error(printable(["No table can be drafted.", ...skippedLines(plan)].join("\n")));
  const names = { name, driver, binding: entry.binding, worker: options.worker ?? name };
  const code = stamped(exploreCode(plan, names));
  if (options.print) {
    console.log(code);
    return console.error(printable(reportOn(plan, names).join("\n")));
  }

  const project = ensureProject(options.config);
  const saved = await save(project.configPath, source, names, code);
  const header = plan.tenant ? ` -H '${tenantHeader(plan.tenant)}: <value>'` : "";
  const root = dirname(project.configPath);
  const isReady = existsSync(join(root, installedAt(root)));
  printChanges([...project.changed, ...saved.changed], [...project.todo, ...saved.todo]);
  const report = [
    "",
    ...reportOn(plan, names),
    "",
    `No value was looked at, so read masks/${name}/explore.ts for what the model must not see. Next:`,
    ...(isReady ? [] : [`  ${packageManager()} install`]),
    `  npx toolmask connect ${quote(names.worker)} --client claude-code --stdio --write${header}`,
  ];
  console.log(printable(report.join("\n")));
}
