import type { Command } from "commander";
import { CONVERSATION_HEADER } from "../../shared/tooling.ts";
import type { Tool } from "../../shared/tooling.ts";
import { agentOption, mcpUrl, parseUrl, projectCommand } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";
import { printable } from "../printable.ts";
import type { LoadedWorker } from "../project/load.ts";

function describeTool({ name, description, inputSchema, outputSchema }: Tool): string {
  const { properties = {}, required = [] } = inputSchema as {
    properties?: Record<string, { description?: string; type?: string | string[] }>;
    required?: string[];
  };
  const lines = Object.entries(properties).map(([argument, { description, type, ...limits }]) => {
    const head = `${argument}${required.includes(argument) ? "" : "?"}:`;
    const kind = type === undefined ? "" : [type].flat().join(" | ");
    const rest = Object.keys(limits).length > 0 && JSON.stringify(limits);
    return [head, kind, rest, description && `- ${description}`].filter(Boolean).join(" ");
  });
  const returns = Object.keys(outputSchema?.properties ?? {});
  if (returns.length > 0) lines.push(`returns ${returns.join(", ")}`);
  return [`  ${name}`, ...(description?.split("\n") ?? []), ...lines].join("\n    ");
}

type Options = ProjectOptions & { json?: boolean; agent?: string; url?: URL };

function printTools(title: string, tools: Tool[], json?: boolean): void {
  const text = [title, ...tools.map(describeTool)].join("\n");
  console.log(printable(json ? JSON.stringify({ [title]: tools }, null, 2) : text));
}

async function listUrl(url: URL, { agent, json }: Options): Promise<void> {
  const { deployedHeaders, withClient } = await import("../client.ts");
  const { tools } = await withClient(mcpUrl(url, agent), deployedHeaders(), (client) =>
    client.listTools(),
  );
  printTools(agent ?? url.origin + url.pathname, tools as Tool[], json);
}

/** An agent's tools are in the registry, so only its gateway can list them. */
async function listAgent(
  worker: string | undefined,
  { config, agent, json }: Options,
): Promise<void> {
  const { withRegistry } = await import("../registry/remote.ts");
  const { withClient } = await import("../client.ts");
  const { tools } = await withRegistry({ config, worker }, ({ base, key }) => {
    const headers = { authorization: `Bearer ${key}`, [CONVERSATION_HEADER]: "toolmask-list" };
    return withClient(mcpUrl(base, agent), headers, (client) => client.listTools());
  });
  printTools(agent!, tools as Tool[], json);
}

function describeWorker({ name, served }: LoadedWorker): string {
  if (!served) return `${name} (a plain Worker, with no tools)`;
  if (!served.registry)
    return [`${name} (auth: ${served.auth})`, ...served.tools.map(describeTool)].join("\n");
  const head = `${name} (a gateway: add --agent <name> for an agent's tools). Its base masks:`;
  return [head, ...served.masks.map((mask) => `  ${mask.name}@${mask.version}`)].join("\n");
}

async function list(names: string[], options: Options, command: Command): Promise<void> {
  if (options.url) {
    if (names.length > 0) command.error("error: name Workers, or pass --url.");
    return listUrl(options.url, options);
  }
  if (options.agent !== undefined) {
    if (names.length > 1) command.error("error: --agent goes with one gateway.");
    return listAgent(names[0], options);
  }
  const { selectWorkers } = await import("../project/config.ts");
  const { loadWorkers } = await import("../project/load.ts");
  const { skimProject } = await import("../project/skim-project.ts");
  const project = skimProject(options.config);
  const workers = await loadWorkers(project, selectWorkers(project, names));
  if (options.json) {
    const tools = workers.flatMap(({ name, served }) =>
      served && !served.registry ? [[name, served.tools]] : [],
    );
    return console.log(JSON.stringify(Object.fromEntries(tools), null, 2));
  }
  console.log(workers.map(describeWorker).join("\n\n"));
}

export function addList(program: Command): void {
  projectCommand(program, "list [worker...]", "list", "list stock-price --json")
    .description("Show the tools of the Workers (default: all) as the model sees them")
    .addOption(agentOption())
    .option("--url <url>", "ask a deployed Worker, with the key in TOOLMASK_KEY", parseUrl)
    .option("--json", "print each Worker's tools exactly as tools/list returns them")
    .action(list);
}
