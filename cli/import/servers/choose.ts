import { count, load } from "../../../shared/tooling.ts";
import { leftOut, oneLine } from "../../pin/report.ts";
import { camel, kebab, sentences, some } from "../text.ts";
import type { Named, Opened } from "./open-server.ts";
import type { Listed } from "./server-list.ts";

const { definitionTokens } = await load.toolTokens();

/** The tools to keep of each server, by its name. "*" stands for all. */
export type Choice = Map<string, string[]>;

export const costOf = ({ offer }: Opened, tools = [...offer.tools.keys()]): number =>
  tools.reduce((sum, tool) => sum + definitionTokens(tool, offer.tools.get(tool)!), 0);

/** Gives each server a name for files and code, which depends on no other server but a namesake. */
export function withSlugs(servers: Listed[]): Named[] {
  const taken = new Set<string>();
  return servers.map((server) => {
    const base = kebab(server.name)
      .slice(0, 40)
      .replace(/^(?![a-z])/, "server-")
      .replace(/-$/, "");
    let slug = base;
    // As names in code, db-2 and db2 are the same.
    for (let n = 2; taken.has(camel(slug)); n++) slug = `${base}-${n}`;
    taken.add(camel(slug));
    return { ...server, slug };
  });
}

/** Reads `server.tool` and `server`. Either name may have dots of its own. */
export function parseKeep(keep: string[], servers: Named[]): Choice {
  const names = servers
    .flatMap((server) => [server.name, server.slug].map((name) => ({ name, server })))
    .toSorted((a, b) => b.name.length - a.name.length);
  const choice: Choice = new Map();
  for (const text of keep) {
    const found = names.find(({ name }) => `${text}.`.startsWith(`${name}.`));
    if (!found) {
      const known = some(servers.map(({ name }) => name));
      throw new Error(oneLine(`--keep ${text} names no server. The file has: ${known}.`));
    }
    const tool = text === found.name ? "*" : text.slice(found.name.length + 1);
    choice.set(found.server.name, [...(choice.get(found.server.name) ?? []), tool]);
  }
  return choice;
}

const heading = (server: Opened): string =>
  oneLine(
    `${server.name}: ${count(server.offer.tools.size, "tool")}, ${count(costOf(server), "token")}`,
  );

function rowsOf(server: Opened): { tool: string; tokens: number; summary: string }[] {
  return [...server.offer.tools].map(([tool, { description }]) => {
    const text = sentences(description, 0);
    const summary = text.length > 60 ? `${text.slice(0, 60).replace(/ \S*$/, "")}...` : text;
    return { tool, tokens: costOf(server, [tool]), summary };
  });
}

export function printTools(servers: Opened[], json = false): void {
  if (json) {
    const rows = servers.flatMap((one) => rowsOf(one).map((row) => ({ server: one.name, ...row })));
    return console.log(JSON.stringify(rows, null, 2).split("\n").map(oneLine).join("\n"));
  }
  for (const server of servers) {
    const rows = rowsOf(server).map((row) => ({ ...row, tool: `${server.name}.${row.tool}` }));
    const width = Math.min(48, Math.max(...rows.map(({ tool }) => tool.length)));
    const lines = rows.map(({ tool, tokens, summary }) =>
      oneLine(`  ${tool.padEnd(width)} ${String(tokens).padStart(6)}  ${summary}`.trimEnd()),
    );
    console.log([heading(server), ...lines, ...leftOut(server.offer)].join("\n"));
  }
}

export async function pickTools(servers: Opened[]): Promise<Choice> {
  const { groupMultiselect, isCancel } = await import("@clack/prompts");
  const groups = servers.map((server) => [
    heading(server),
    rowsOf(server).map(({ tool, tokens, summary }) => ({
      value: { server: server.name, tool },
      label: oneLine(`${tool} (${tokens})`),
      hint: summary,
    })),
  ]);
  const picked = await groupMultiselect<{ server: string; tool: string }>({
    message: "Which tools does the agent need? Space ticks one, and Enter goes on.",
    options: Object.fromEntries(groups),
  });
  if (isCancel(picked)) throw new Error("Cancelled. Nothing was written.");
  const byServer = Map.groupBy(picked, ({ server }) => server);
  return new Map([...byServer].map(([server, own]) => [server, own.map(({ tool }) => tool)]));
}

export async function askFor(variable: string, server: string): Promise<string | undefined> {
  const { isCancel, password } = await import("@clack/prompts");
  const value = await password({ message: oneLine(`${variable}, for ${server} (Enter skips it)`) });
  if (isCancel(value)) throw new Error("Cancelled. Nothing was written.");
  return value || undefined;
}
