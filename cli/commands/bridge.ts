import { InvalidArgumentError, type Command } from "commander";
import { secret } from "../../shared/tooling.ts";
import { parsePort, projectCommand } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";
import type { BridgeOptions } from "../bridge/bridge.ts";

interface Options extends ProjectOptions {
  port: number;
  host: string;
  maxSessions?: number;
  idle?: number;
  shared?: boolean;
  env?: string[];
  worker?: string;
}

type Target = Omit<BridgeOptions, "key"> & { keyName: string };

const KEY_VARIABLE = "TOOLMASK_BRIDGE_KEY";
const MIN_KEY_LENGTH = 24;

function parseCount(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Pass a whole number from 1 to 999999.");
}

async function commandTarget([command, ...args]: string[], options: Options): Promise<Target> {
  const { resolveLaunch } = await import("../bridge/launch.ts");
  const env = Object.fromEntries((options.env ?? []).map((name) => [name, secret(name)]));
  return {
    launch: () => resolveLaunch(process.cwd(), { command: command!, args, env }, {}),
    stateful: !options.shared,
    log: console.error,
    keyName: KEY_VARIABLE,
  };
}

async function upstreamTarget(name: string, options: Options): Promise<Target> {
  const { findUpstreams, openProject, settingsOf, workersUsing } =
    await import("../pin/find-upstreams.ts");
  const { bridgeOptions } = await import("../bridge/bridge.ts");
  const { keySetting } = await import("../bridge/local.ts");
  const project = openProject(options.config);
  const { upstream, lockPath } = (await findUpstreams(project, [name]))[0]!;
  if (!upstream.options.stdio) throw new Error(`${name} has no \`stdio\`, so it needs no bridge.`);
  const vars = settingsOf(project, await workersUsing(project, lockPath), options.worker);
  const keyName = keySetting(upstream).name;
  return { ...bridgeOptions(project.root, upstream, vars, console.error), keyName };
}

async function bridge(words: string[], options: Options, command: Command): Promise<void> {
  // Commander drops the separator.
  const isCommand = process.argv.at(-words.length - 1) === "--";
  if (!isCommand && (words.length > 1 || options.shared || options.env)) {
    command.error(
      "error: name one upstream, or put a command after --. --shared and --env go with a command.",
    );
  }
  const { keyName, ...target } = await (isCommand
    ? commandTarget(words, options)
    : upstreamTarget(words[0]!, options));
  const key = process.env[keyName]?.trim() ?? "";
  if (key.length < MIN_KEY_LENGTH || /[^!-~]/.test(key)) {
    throw new Error(
      `Set ${keyName} in the environment to a random key of at least ${MIN_KEY_LENGTH} ASCII characters, as from: openssl rand -hex 32`,
    );
  }
  // A setting that is missing should stop it now, and not at the first call.
  target.launch();
  const { startBridge } = await import("../bridge/bridge.ts");
  const { exitOnSignals } = await import("../bridge/processes.ts");
  exitOnSignals();
  const { host, port, maxSessions } = options;
  const idleMs = options.idle ? options.idle * 1000 : target.idleMs;
  const { url } = await startBridge({ ...target, key, host, port, maxSessions, idleMs });
  console.log(`Ready at ${url}. It speaks plain HTTP, so put a tunnel or a TLS proxy in front.`);
}

export function addBridge(program: Command): void {
  projectCommand(
    program,
    "bridge <upstream...>",
    "bridge files",
    "bridge -- mcp-server-filesystem /srv",
  )
    .usage("[options] <upstream> | [options] -- <command> [args...]")
    .description("Serve a stdio MCP server over HTTP, behind a key, for a deployed Worker")
    .option("-p, --port <port>", "the port, or 0 for a free one", parsePort, 8788)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--max-sessions <count>", "the most processes at once (default: 16)", parseCount)
    .option("--idle <seconds>", "end a process after this long without a call", parseCount)
    .option("--worker <name>", "take variables from this Worker (default: the first that uses it)")
    .option("--shared", "with a command: one process for all callers, and no sessions")
    .option("--env <name...>", "with a command: secrets to pass on from the environment")
    .action(bridge);
}
