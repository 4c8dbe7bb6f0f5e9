import { mcpTools } from "../bridge/local.ts";
import { explain } from "../explain.ts";
import { some } from "../import/text.ts";
import { printable } from "../printable.ts";
import type { Project, Worker } from "../project/config.ts";
import { loadWorker } from "../project/load.ts";
import type { Offer } from "./offer.ts";
import type { Change } from "./update.ts";

export interface Usage {
  tool: string;
  /** The mask and its Worker. */
  by: string;
}

/** Which masks call which tools of an upstream, under the lock file as it is now. */
export async function usageOf(project: Project, users: Worker[], name: string): Promise<Usage[]> {
  const found = users.map(async (worker) => {
    const loaded = await loadWorker(project, worker).catch((error: unknown) =>
      console.error(
        printable(`warning: the masks of ${worker.name} are unknown: ${explain(error)}`),
      ),
    );
    return (loaded?.served?.masks ?? []).flatMap((mask) =>
      mcpTools(mask)
        .filter(({ server }) => server.options.name === name)
        .map(({ tool }) => ({ tool, by: `${mask.name} (Worker ${worker.name})` })),
    );
  });
  return (await Promise.all(found)).flat();
}

/** A name could otherwise forge lines of the report. */
export function oneLine(text: string): string {
  return printable(text).replaceAll("\n", "\\n");
}

function describe({ text, breaking, values }: Change): string[] {
  const side = (sign: string, value: unknown): string[] =>
    value === undefined ? [] : [`      ${sign} ${JSON.stringify(value)}`];
  const head = `    ${breaking ? "BREAKING " : ""}${text}`;
  return [head, ...side("-", values?.before), ...side("+", values?.after)];
}

export function report(changes: Change[], usage: Usage[]): string[] {
  const groups = [...Map.groupBy(changes, ({ tool }) => tool)];
  const lines = groups.flatMap(([tool, own]) => {
    const masks = new Set(usage.flatMap((use) => ((tool ?? use.tool) === use.tool ? use.by : [])));
    const verb = own.some(({ breaking }) => breaking) ? "breaks" : "still works";
    const effect = masks.size > 0 ? `${verb}: ${[...masks].join(", ")}` : "no mask uses it";
    return [`  ${tool ?? "the server"}`, ...own.flatMap(describe), `    ${effect}`];
  });
  return lines.map(oneLine);
}

/** Names what a server has beside tools, which are all that a Worker serves. */
export function leftOut({ resources = [], prompts = [] }: Offer): string[] {
  const line = (kind: string, names: string[], more = ""): string[] =>
    names.length > 0 ? [oneLine(`  Its ${kind} are left out: ${some(names, 10)}.${more}`)] : [];
  return [
    ...line("resources", resources, " A link to one reaches the model as text."),
    ...line("prompts", prompts),
  ];
}
