import type { PinnedTool, ToolDefinition } from "../upstreams/mcp/pinned-tool.ts";
import { countTokens } from "../util/count-tokens.ts";
import { found } from "./finding.ts";
import type { CheckedToolset, Finding } from "./finding.ts";

export interface ToolTokens {
  worker: string;
  tool: string;
  masked: number;
  /** Those of the pinned tools under it. An HTTP operation or a function has no raw definition. */
  raw?: number;
}

const USUAL_BUDGET = 1000;

/** Counts what model APIs are sent of a tool: its name, description and input schema. */
export function definitionTokens(
  name: string,
  { description, inputSchema }: ToolDefinition,
): number {
  return countTokens(JSON.stringify({ name, description, inputSchema }));
}

export function toolTokens({ name: worker, tools, masks }: CheckedToolset): ToolTokens[] {
  const operations = new Map(masks?.map((mask) => [mask.name, mask.operations]));
  return tools.map((tool) => {
    const pinned = (operations.get(tool.name) ?? []).filter(
      (operation): operation is PinnedTool => "definition" in operation,
    );
    const raw = pinned.reduce((sum, one) => sum + definitionTokens(one.tool, one.definition), 0);
    return {
      worker,
      tool: tool.name,
      masked: definitionTokens(tool.name, tool),
      ...(raw > 0 && { raw }),
    };
  });
}

/** A budget that the project states is an error to pass. The usual one only warns. */
export function toolBudget({ worker, tool, masked }: ToolTokens, budget?: number): Finding[] {
  if (masked <= (budget ?? USUAL_BUDGET)) return [];
  const message = `It takes ${masked} tokens; the budget is ${budget ?? USUAL_BUDGET}.`;
  const fix = "Shorten its descriptions, or hide arguments that the agent does not need.";
  return [found("tokens", message, fix, { worker, tool, level: budget ? "error" : "warning" })];
}

export function totalBudget(rows: ToolTokens[], budget = Infinity): Finding[] {
  const total = rows.reduce((sum, { masked }) => sum + masked, 0);
  if (total <= budget) return [];
  const { tool, masked } = rows.reduce((most, row) => (row.masked > most.masked ? row : most));
  const message = `Its tools take ${total} tokens; the budget is ${budget}.`;
  return [found("tokens", message, `Drop or shorten tools. The largest is ${tool}, at ${masked}.`)];
}
