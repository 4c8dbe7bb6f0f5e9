import { basename, dirname, relative, sep } from "node:path";
import { watch } from "chokidar";
import { localBridges } from "../bridge/local.ts";
import { explain } from "../explain.ts";
import { readProject } from "../project/config.ts";
import { watchedFolders } from "../project/custom-build.ts";
import { contentChanges } from "./content-changes.ts";
import type { Runtime } from "./runtime.ts";
import { prepareSession } from "./session.ts";
import type { Session, SessionOptions } from "./session.ts";
import { announceDev, LOCAL_KEY_FILE, withdrawDev } from "./state.ts";
import { printSummary } from "./summary.ts";

const SETTINGS = /^(\.dev\.vars|\.env|tsconfig.*\.json$|toolmask\.(toml|contracts\.json)$)/;
const SOURCES = /\.([cm]?[jt]sx?|json)$/;
// One save is often several writes.
const SETTLE_MS = 100;

/** Nothing that the checker finds, or fails on, stops the server. */
async function printFindings({ workers }: Session, configPath: string): Promise<void> {
  try {
    // The tokenizer is slow to load, so it waits until the Workers serve.
    const { passesCheck } = await import("../check/gate.ts");
    const names = workers.map(({ name }) => name);
    await passesCheck(readProject(configPath), names, workers);
  } catch (error) {
    console.error(`warning: The tools were not checked: ${explain(error)}`);
  }
}

/** Serves the project until the process ends, and reloads it on change. Returns its origin. */
export async function serveProject(
  given: SessionOptions,
  { port: firstPort, verbose, announceIn }: { port: number; verbose: boolean; announceIn?: string },
): Promise<string> {
  const options = { ...given, bridges: localBridges(given.log), countsUsage: true };
  const { configPath } = options;
  const root = dirname(configPath);
  let session = await prepareSession(options);
  let runtime: Runtime | undefined = await session
    .start({ migrations: true, port: firstPort })
    .catch(async (error: unknown) => {
      await options.bridges.close();
      throw error;
    });
  const { origin } = runtime;
  const port = Number(new URL(origin).port);
  announceDev(root, runtime, announceIn);
  // Miniflare answers signals by stopping workerd and exiting.
  process.on("exit", () => withdrawDev(root, announceIn));

  let broken = false;
  let configChanged = false;
  // The inputs of a Worker with a [build] command are what that writes, so its watch_dir counts.
  const sources = (): string[] =>
    session.workers.flatMap(({ config, inputs }) => (config.build.command ? [] : inputs));
  const folders = (): string[] => session.workers.flatMap(watchedFolders);
  const hasChanged = contentChanges();

  function isSourceChange(path: string): boolean {
    if (folders().some((folder) => (path + sep).startsWith(folder + sep))) return hasChanged(path);
    // The file that repairs a failed build may be one that no build has read yet.
    const mayRepair = SOURCES.test(path) && hasChanged(path);
    return sources().includes(path) || (broken && mayRepair);
  }

  async function replace(next: Session, migrations: boolean): Promise<void> {
    await runtime?.close();
    runtime = undefined;
    runtime = await next.start({ migrations, port });
    announceDev(root, runtime, announceIn);
    session = next;
  }

  async function reload(): Promise<void> {
    try {
      // A migration is applied only once, so a half-written one must not run on any save.
      await replace(await prepareSession(options), configChanged);
      broken = configChanged = false;
      watcher.add([...sources(), ...folders()]);
      printSummary(session, origin, verbose);
      console.log("Reloaded.");
      await printFindings(session, configPath);
    } catch (error) {
      broken = true;
      console.error(`error: ${explain(error)}`);
      if (!runtime) await replace(session, false).catch((error) => console.error(explain(error)));
      console.error(runtime ? "Still serving the last working version." : "Waiting for a change.");
    }
  }

  const ignored = (path: string): boolean =>
    relative(root, path)
      .split(sep)
      .some((part) => part === "node_modules" || (/^\.\w/.test(part) && !SETTINGS.test(part)));
  const watcher = watch([root, ...sources(), ...folders()], { ignoreInitial: true, ignored });
  let timer: NodeJS.Timeout | undefined;
  let queue = Promise.resolve();
  watcher.on("error", (error) => console.error(`warning: ${explain(error)}`));
  watcher.on("all", (_event, path) => {
    configChanged ||= path === configPath;
    const setting =
      path === configPath || (dirname(path) === root && SETTINGS.test(basename(path)));
    if (!setting && !isSourceChange(path)) return;
    clearTimeout(timer);
    timer = setTimeout(() => {
      queue = queue.then(reload);
    }, SETTLE_MS);
  });
  await new Promise<void>((ready) => watcher.once("ready", ready));

  printSummary(session, origin, verbose);
  console.log(`Ready. Send "Authorization: Bearer <key>", with the key in ${LOCAL_KEY_FILE}.`);
  console.log("That key also signs you in on the page where you approve calls.");
  queue = queue.then(() => printFindings(session, configPath));
  return origin;
}
