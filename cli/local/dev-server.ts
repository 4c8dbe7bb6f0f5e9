import { basename, dirname, relative, sep } from "node:path";
import { watch } from "chokidar";
import { localBridges } from "../bridge/local.ts";
import { explain } from "../explain.ts";
import { readProject } from "../project/config.ts";
import { hasUrl } from "./router.ts";
import type { Runtime } from "./runtime.ts";
import { prepareSession } from "./session.ts";
import type { Session, SessionOptions } from "./session.ts";
import { announceDev, APPROVER_KEY_FILE, LOCAL_KEY_FILE, withdrawDev } from "./state.ts";

const SETTINGS = /^(\.dev\.vars|\.env|tsconfig.*\.json$|toolmask\.(toml|contracts\.json)$)/;
const SOURCES = /\.([cm]?[jt]sx?|json)$/;
// One save is often several writes.
const SETTLE_MS = 100;

function printUrls({ workers, warnings }: Session, origin: string): void {
  const width = Math.max(...workers.map(({ name }) => name.length));
  for (const { name, served } of workers.filter(hasUrl)) {
    const paths = served?.registry
      ? [
          `registry/  (the workbench; approve with the key in ${APPROVER_KEY_FILE})`,
          "agents/<agent>/mcp",
        ]
      : [served ? "mcp" : ""];
    for (const path of paths) console.log(`  ${name.padEnd(width)}  ${origin}/${name}/${path}`);
  }
  // The local key is a host's, and a host must name the conversation.
  if (workers.some(({ served }) => served?.slots.taint)) {
    console.log(
      'A Worker with state also needs "x-conversation-id: <any id>". `toolmask connect` sets it.',
    );
  }
  for (const warning of warnings) console.error(`warning: ${warning}`);
}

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
export async function serveProject(given: SessionOptions, firstPort: number): Promise<string> {
  const options = { ...given, bridges: localBridges(given.log) };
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
  announceDev(root, runtime);
  // Miniflare answers signals by stopping workerd and exiting.
  process.on("exit", () => withdrawDev(root));

  let broken = false;
  let configChanged = false;
  const sources = (): string[] => session.workers.flatMap(({ inputs }) => inputs);

  async function replace(next: Session, migrations: boolean): Promise<void> {
    await runtime?.close();
    runtime = undefined;
    runtime = await next.start({ migrations, port });
    announceDev(root, runtime);
    session = next;
  }

  async function reload(): Promise<void> {
    try {
      // A migration is applied only once, so a half-written one must not run on any save.
      await replace(await prepareSession(options), configChanged);
      broken = configChanged = false;
      watcher.add(sources());
      printUrls(session, origin);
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
  const watcher = watch([root, ...sources()], { ignoreInitial: true, ignored });
  let timer: NodeJS.Timeout | undefined;
  let queue = Promise.resolve();
  watcher.on("error", (error) => console.error(`warning: ${explain(error)}`));
  watcher.on("all", (_event, path) => {
    configChanged ||= path === configPath;
    const setting =
      path === configPath || (dirname(path) === root && SETTINGS.test(basename(path)));
    // The file that repairs a failed build may be one that no build has read yet.
    if (!setting && !sources().includes(path) && !(broken && SOURCES.test(path))) return;
    clearTimeout(timer);
    timer = setTimeout(() => {
      queue = queue.then(reload);
    }, SETTLE_MS);
  });
  await new Promise<void>((ready) => watcher.once("ready", ready));

  printUrls(session, origin);
  console.log(`Ready. Send "Authorization: Bearer <key>", with the key in ${LOCAL_KEY_FILE}.`);
  queue = queue.then(() => printFindings(session, configPath));
  return origin;
}
