import type { ToolResult } from "../../mask/result.ts";
import type { Operation } from "../../mask/types.ts";

/** A third party's tool, as its lock file has it. */
export interface ToolDefinition {
  readonly title?: string;
  readonly description?: string;
  readonly inputSchema: object;
  readonly outputSchema?: object;
  readonly annotations?: { readonly [hint: string]: unknown };
  readonly icons?: unknown;
  readonly _meta?: unknown;
}

export interface PinnedTool<Input = never, Data = unknown> extends Operation<Input, ToolResult> {
  readonly tool: string;
  readonly definition: ToolDefinition;
  /** For inference only: what its output schema declares. */
  readonly "~data"?: Data;
}
