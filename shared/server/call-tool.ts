import { answerCall } from "../mask/answer.ts";
import { textSize } from "../mask/result.ts";
import type { ToolResult } from "../mask/result.ts";
import type { Call, Mask } from "../mask/types.ts";
import { isSmall } from "../schema/is-small.ts";
import { toMaskError } from "../util/errors.ts";
import type { MaskError } from "../util/errors.ts";
import { redact } from "../util/redact.ts";
import type { AuditRecord } from "./audit-record.ts";
import { audit, scrubDetail } from "./audit.ts";
import type { ServerConfig } from "./config.ts";

/** Runs one tool call for a model and writes its audit record. It never throws. */
export async function callTool(
  config: ServerConfig,
  mask: Mask,
  args: unknown,
  call: Call,
): Promise<ToolResult> {
  const started = Date.now();
  const record: AuditRecord = {
    event: "call",
    mask: mask.name,
    version: mask.version,
    caller: call.caller.id,
    outcome: "ok",
  };
  let result: ToolResult;
  try {
    const rest = config.restSlot?.offer(mask, args, call);
    const answer = await answerCall(mask, args, call, config.budget, rest);
    result = answer.result;
    if (answer.cutFrom) record.cutFrom = answer.cutFrom;
    if (call.detail) record.detail = scrubDetail(call.detail, args, call);
  } catch (thrown) {
    const error = toMaskError(thrown);
    record.outcome = error.kind;
    if (error.facts.detail) {
      record.ref = crypto.randomUUID().slice(0, 8);
      record.detail = scrubDetail(error.facts.detail, args, call);
    }
    result = errorResult(error, record.ref);
  }
  if (call.taint) {
    record.taint = call.taint;
    call.listChanged?.();
  }
  record.ms = Date.now() - started;
  record.operations = call.operations;
  if (call.cached) record.cached = call.cached;
  record.rawSize = call.rawSize;
  record.size = textSize(result.content);
  // Arguments that failed validation may be nested too deep to write out.
  if (config.auditArguments && (record.outcome !== "input" || isSmall(args)))
    record.arguments = redact(args, call.secrets);
  config.usage?.call(config, record, mask, args, call, result);
  audit(config, record, call);
  if (call.waiting) result._meta = { ...result._meta, "toolmask/approval": call.waiting };
  if (call.connecting) result._meta = { ...result._meta, "toolmask/connection": call.connecting };
  if (call.raw) result._meta = { ...result._meta, "toolmask/raw": redact(call.raw, call.secrets) };
  return result;
}

export function errorResult({ message: prompt }: MaskError, ref?: string): ToolResult {
  return {
    content: [{ type: "text", text: ref ? `${prompt} (ref ${ref})` : prompt }],
    isError: true,
  };
}
