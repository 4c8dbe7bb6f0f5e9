import type { Arguments, Call, Mask } from "../mask/types.ts";
import { MaskError } from "../util/errors.ts";
import { printable } from "../util/printable.ts";
import { redactText } from "../util/redact.ts";
import { forecast } from "./forecast.ts";
import type { Warning } from "./forecast.ts";
import { mayAskForTaint } from "./taint-rules.ts";

export const NOT_APPROVED = "The user did not approve this. Do not retry unless they ask.";

/** What a person is asked. No part has a secret or an invisible character. */
export interface ApprovalQuestion {
  /** All the parts as one text. */
  text: string;
  tool: string;
  /** What the conversation has read that this call could pass on. */
  warning?: string;
  /** The mask's `confirm`. */
  prompt?: string;
  /** As JSON. */
  arguments: string;
}

declare module "../mask/types.ts" {
  interface MaskDefinition {
    /** Throws what a mask under it is sure to refuse with, so that nobody is asked in vain. */
    readonly precheck?: (args: Arguments, call: Call) => Promise<void>;
  }
  interface CallSource {
    /** Puts a question to a person. */
    approve?: (question: ApprovalQuestion, call: Call) => boolean | Promise<boolean>;
    /** The page where a person sees this call's conversation, if anyone could sign in there. */
    link?: (call: Call) => Promise<string | undefined>;
  }
}

/** Asks for a person's approval where the outermost mask needs one, before it runs. */
export async function confirm(mask: Mask, args: Arguments, call: Call): Promise<void> {
  if (!mask.confirm && !mayAskForTaint(mask, call.slots.taint)) return;
  // Written out now, since `run` may have changed them by the time of the question.
  const json = JSON.stringify(args.input, spellOut, 2);
  const ask = async (warning?: Warning): Promise<void> => {
    await askPerson(mask, args, call, json, warning?.text);
    call.cleared = warning?.taint;
  };
  const warning = await forecast(mask, args, call, ask);
  if (mask.confirm || warning) await ask(warning);
}

/** Throws unless a person approves. */
async function askPerson(
  mask: Mask,
  args: Arguments,
  call: Call,
  json: string,
  warning?: string,
): Promise<void> {
  await mask.precheck?.(args, call);
  if (!call.approve) throw unapproved("this caller cannot ask for it");
  const shown = (text?: string): string | undefined =>
    text && printable(redactText(text, call.secrets));
  const parts = {
    tool: mask.name,
    warning: shown(warning),
    prompt: shown(mask.confirm?.(args, call)),
    arguments: shown(json)!,
  };
  const exact = `${parts.tool} ${parts.arguments}`;
  const text = [parts.warning, parts.prompt, exact].filter(Boolean).join("\n\n");
  if ((await call.approve({ text, ...parts }, call)) !== true)
    throw new MaskError("unapproved", {}, NOT_APPROVED);
}

/** A transform may make values that JSON would show as `{}`, and so leave out of the approval. */
export function spellOut(_key: string, value: unknown): unknown {
  if (value instanceof Set || value instanceof Map) return [...value];
  return typeof value === "bigint" || value instanceof RegExp ? String(value) : value;
}

export function unapproved(reason: string): MaskError {
  return new MaskError(
    "unapproved",
    {},
    `This needs a person's approval, but ${reason}. Tell the user.`,
  );
}
