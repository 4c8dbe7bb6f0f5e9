import type { Call } from "../../mask/types.ts";
import { spellOut } from "../../policy/confirm.ts";
import type { ApprovalQuestion } from "../../policy/confirm.ts";
import { identityOf } from "../../policy/identity.ts";
import type { ServerConfig } from "../../server/config.ts";
import { CAPABILITIES_KEY } from "../../server/mcp-request.ts";
import { sha256 } from "../../util/sha256.ts";
import type { Objects } from "../address.ts";
import { chatOf } from "../chat.ts";
import { showsForms } from "../session-id.ts";
import type { Decision } from "./approvals.ts";
import { askByRetry, replyInRetry } from "./ask-by-retry.ts";
import type { Retry } from "./ask-by-retry.ts";
import { askElsewhere } from "./ask-elsewhere.ts";
import { askOnStream } from "./ask-on-stream.ts";
import type { AskingStream } from "./ask-on-stream.ts";

/** Asks in the client if it can ask, and otherwise leaves the question for a person to find. */
export function approver(
  config: ServerConfig,
  objects: Objects,
  endpoint: () => string,
  retry: Retry,
  stream?: AskingStream,
): NonNullable<Call["approve"]> {
  return async (question, call) => {
    const ask = objects.asker(call, objects.addressOf(call));
    // Workers share a conversation, and two may have the same name and tools.
    const server = `${config.info.name} at ${endpoint()}`;
    const { version } = config.byName.get(question.tool)!;
    const digest = await digestOf([server, version], question, call);
    const capabilities = call.meta?.[CAPABILITIES_KEY];
    let reply = capabilities ? await replyInRetry(retry, digest, call) : undefined;
    if (!reply) {
      const decision = await ask<Decision | null>("takeDecision", [digest]);
      if (decision) return decision === "approved";
      if (stream) reply = await askOnStream(question.text, call, stream);
      else if (showsForms(capabilities)) await askByRetry(question.text, digest, call);
    }
    // A call that has written gets no link, since its repeat would write again.
    if (reply === "yes" || reply === "no" || call.wrote) {
      // An earlier link must not approve the call a second time, or against this answer.
      await ask("dropApproval", [digest]);
      return reply === "yes";
    }
    throw await askElsewhere(
      config,
      ask,
      { question, digest, server, asked: Boolean(reply) },
      call,
    );
  };
}

/**
 * An approval is for the words, and for the values behind them that the person never sees. It is
 * not for one MCP session, since a client may have started again by the time of the retry.
 */
function digestOf(tool: string[], question: ApprovalQuestion, call: Call): Promise<string> {
  const { kind, prefix } = chatOf(call);
  const place = [...tool, kind === "named" ? prefix : ""];
  const values = [identityOf(call), [...call.system.values()], [...(call.saved ?? [])]];
  return sha256(JSON.stringify([question.text, place, values], spellOut));
}
