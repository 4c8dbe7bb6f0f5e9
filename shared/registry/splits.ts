import type { Tool } from "../mask/tool.ts";
import type { ServerConfig } from "../server/config.ts";
import type { ChooseConfig } from "../server/serve.ts";
import { conversationId, listedId } from "../state/chat.ts";
import { sha256 } from "../util/sha256.ts";
import type { Toolset } from "./records.ts";

interface Split {
  /** The tool's place in the toolset. */
  index: number;
  seed: string;
  percent: number;
  /** The model reads the same of both versions, so a call may take another than its list had. */
  alike: boolean;
  sameOutput: boolean;
}

function same(one: Tool, other: Tool, ...members: (keyof Tool)[]): boolean {
  return members.every((member) => JSON.stringify(one[member]) === JSON.stringify(other[member]));
}

/** Chooses each request's versions. `build` makes the config that serves the given ones. */
export function splitter(
  agent: string,
  tools: Toolset["tools"],
  build: (refs: string[]) => ServerConfig,
): ChooseConfig {
  const configOf = (moved: (index: number) => boolean): ServerConfig =>
    build(tools.map(({ use, split }, index) => (split && moved(index) ? split.use : use)));
  const [before, after] = [configOf(() => false).tools, configOf(() => true).tools];
  const splits = tools.flatMap(({ use, split }, index): Split[] => {
    if (!split) return [];
    const alike = same(before[index]!, after[index]!, "name", "description", "inputSchema");
    const sameOutput = same(before[index]!, after[index]!, "outputSchema");
    return [{ index, seed: split.seed ?? use, percent: split.percent, alike, sameOutput }];
  });
  /** A client checks results against its list, and its calls may yet name a conversation. */
  const forEitherOutput = (config: ServerConfig): ServerConfig => ({
    ...config,
    tools: config.tools.map((tool, at) =>
      splits.some(({ index, sameOutput }) => index === at && !sameOutput)
        ? { ...tool, outputSchema: undefined }
        : tool,
    ),
  });

  const configs = new Map<string, ServerConfig>();
  return async (source) => {
    const { caller } = source;
    const [named, chat] = [listedId(source), conversationId(source)];
    const moved: number[] = [];
    for (const { index, seed, percent, alike } of splits) {
      // Without the percentage, so that conversations on the new version stay when it is raised.
      const hash = await sha256(JSON.stringify([agent, caller.id, alike ? chat : named, seed]));
      if (parseInt(hash.slice(0, 8), 16) % 100 < percent) moved.push(index);
    }
    const key = `${moved.join()} ${named === null}`;
    if (!configs.has(key)) {
      const config = configOf((index) => moved.includes(index));
      configs.set(key, named === null ? forEitherOutput(config) : config);
    }
    return configs.get(key)!;
  };
}
