import * as v from "valibot";
import { definitionTokens } from "../check/tokens.ts";
import { startCall } from "../mask/call.ts";
import { resultText } from "../mask/result.ts";
import type { ToolResult } from "../mask/result.ts";
import { toTool } from "../mask/tool.ts";
import { callTool } from "../server/call-tool.ts";
import { countTokens } from "../util/count-tokens.ts";
import type { RegistryContext } from "./context.ts";
import { Ref, Refused, Spec } from "./records.ts";
import { draftMask, storedMask } from "./versions.ts";

export const Trial = v.object({
  tool: v.lazy((given) => (typeof given === "string" ? Ref : Spec)),
  arguments: v.optional(v.unknown()),
  write: v.optional(v.boolean()),
});

export interface Tried {
  result: ToolResult;
  /** Of the result. */
  tokens: number;
  definitionTokens: number;
  /** The upstreams' answers. They hold what masks hide, so only a local host gets them. */
  raw: string[] | null;
  rawTokens: number | null;
}

/** Calls a stored version or a draft for real, as the caller. */
export async function tryTool(
  context: RegistryContext,
  { tool, write, arguments: args }: v.InferOutput<typeof Trial>,
): Promise<Tried> {
  const { config, source } = context;
  const mask = await (typeof tool === "string"
    ? storedMask(context, tool)
    : draftMask(context, tool));
  if (mask.effect === "write" && !write)
    throw new Refused(409, `${mask.name} changes real data. To run it, send "write": true.`);
  const local = source.env.TOOLMASK_LOCAL === true && source.caller.host;
  const result = await callTool(
    config,
    mask,
    args,
    startCall({ ...source, raw: local ? [] : undefined }),
  );
  const raw = local ? (result._meta!["toolmask/raw"] as string[]) : null;
  return {
    result,
    tokens: countTokens(resultText(result)),
    definitionTokens: definitionTokens(mask.name, toTool(mask)),
    raw,
    rawTokens: raw && countTokens(raw.join("\n")),
  };
}
