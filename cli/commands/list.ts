import type { Command } from "commander";
import { projectCommand, type ProjectOptions } from "../arguments.ts";
import type { Tool } from "../../shared/index.ts";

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

async function list(names: string[], options: ProjectOptions & { json?: boolean }): Promise<void> {
  const { readProject, selectWorkers } = await import("../project/config.ts");
  const { loadWorkers } = await import("../project/load.ts");
  const project = readProject(options.config);
  const workers = await loadWorkers(project, selectWorkers(project, names));
  if (options.json) {
    const tools = workers.flatMap(({ name, served }) => (served ? [[name, served.tools]] : []));
    return console.log(JSON.stringify(Object.fromEntries(tools), null, 2));
  }
  const sections = workers.map(({ name, served }) =>
    served
      ? [`${name} (auth: ${served.auth})`, ...served.tools.map(describeTool)].join("\n")
      : `${name} (a plain Worker, with no tools)`,
  );
  console.log(sections.join("\n\n"));
}

export function addList(program: Command): void {
  projectCommand(program, "list [worker...]", "list", "list stock-price --json")
    .description("Show the tools of the Workers (default: all) as the model sees them")
    .option("--json", "print each Worker's tools exactly as tools/list returns them")
    .action(list);
}
