import type { Tool } from "../mask/tool.ts";
import type { Mask } from "../mask/types.ts";
import type { McpTool } from "../upstreams/mcp/options.ts";
import { found } from "./finding.ts";
import type { CheckedToolset, Finding } from "./finding.ts";
import { placesUnder } from "./places.ts";
import { keyWords } from "./words.ts";

/** Tools whose names, or whose descriptions, come to the same key words. */
export function collisions({ tools }: CheckedToolset): Finding[] {
  const first = new Map<string, string>();
  const earlier = (part: string, text: string, tool: string): string | undefined => {
    const words = [...keyWords(text)];
    // Order is meaning in "celsius to fahrenheit".
    const key = [part, ...(/(^|[\W_])to[\W_]/i.test(text) ? words : words.sort())].join();
    const other = first.get(key);
    if (words.length > 0 && other === undefined) first.set(key, tool);
    return other;
  };
  return tools.flatMap(({ name: tool, description }) => {
    const named = earlier("name", tool, tool);
    const described = earlier("description", description, tool);
    if (named) {
      const fix = "Rename one to say how they differ, or merge them.";
      return found("collision", `Its name means the same as ${named}.`, fix, { tool });
    }
    if (!described) return [];
    const message = `Its description has the same key words as that of ${described}.`;
    return found("collision", message, "Say in each when to choose it.", { tool });
  });
}

/** The tools of the MCP servers under these masks, served or not. */
export function upstreamToolNames(masks: readonly Mask[]): string[] {
  const operations = masks.flatMap((mask) => mask.operations) as Partial<McpTool>[];
  const servers = new Set(operations.map(({ server }) => server));
  return [...servers].flatMap((server) => Object.keys(server?.tools ?? {}));
}

/** A tool's prose, and the names in its schemas, which prose may mention freely. */
function vocabulary(tool: Tool): { prose: string; names: unknown[] } {
  const [inputs, outputs] = [tool.inputSchema, tool.outputSchema ?? {}].map((schema) =>
    placesUnder({ path: "", schema }, schema).map((place) => place.schema),
  );
  return {
    prose: [tool, ...inputs!].map(({ description }) => description ?? "").join("\n"),
    names: [...inputs!, ...outputs!].flatMap((schema) => [
      ...Object.keys(schema.properties ?? {}),
      ...(schema.enum ?? []),
      schema.const,
    ]),
  };
}

// One plain word, such as "search", is too often just a word.
const NAME = /(?<![\w/.-])[a-z][a-z\d]*(?:[_-][a-z\d]+)+(?![\w/-])/gi;
const CALLED = /\b(call|calling|use|using|run) (the )?[`'"]?$/i;
const VERB = /^(get|list|read|search|find|create|add|update|delete|fetch|send|set|verify)_/;

/** Prose that sends the model to a tool that is not there. `known` are tools that exist elsewhere. */
export function unservedMentions(toolset: CheckedToolset, known: ReadonlySet<string>): Finding[] {
  const texts = toolset.tools.map((tool) => ({ tool: tool.name, ...vocabulary(tool) }));
  const fine = new Set(texts.flatMap(({ tool, names }) => [tool, ...names]));
  const all = [...texts, { tool: undefined, prose: toolset.instructions ?? "" }];
  return all.flatMap(({ tool, prose }) => {
    const missing = [...prose.matchAll(NAME)].filter(({ 0: name, index }) => {
      if (fine.has(name)) return false;
      const before = prose.slice(Math.max(0, index - 20), index);
      const after = prose.slice(index + name.length, index + name.length + 10);
      const called = CALLED.test(before) && (VERB.test(name) || /call/i.test(before));
      return known.has(name) || (name.includes("_") && (called || /^[`'"]? tool\b/.test(after)));
    });
    return [...new Set(missing.map(([name]) => name))].map((name) =>
      found(
        "unserved-tool",
        `${tool ? "It mentions" : "Its instructions mention"} ${name}, which this Worker does not serve.`,
        "Reword the text, or serve that tool too.",
        { tool },
      ),
    );
  });
}
