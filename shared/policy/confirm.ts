import type { Arguments, Call, Mask } from "../mask/types.ts";
import { MaskError } from "../util/errors.ts";
import { printable } from "../util/printable.ts";
import { redactText } from "../util/redact.ts";
import { taintWarning } from "./taint.ts";

/** Asks for a person's approval where the outermost mask needs one, before it runs. */
export async function confirm(mask: Mask, args: Arguments, call: Call): Promise<void> {
  const { taint } = call.slots;
  const warning = taint?.mode === "confirm" ? await taintWarning(mask, call, taint) : undefined;
  if (!mask.confirm && !warning) return;
  if (!call.approve) throw unapproved("this caller cannot ask for it");
  const exact = `${mask.name} ${JSON.stringify(args.input, spellOut, 2)}`;
  const parts = [warning, mask.confirm?.(args, call), exact].filter(Boolean);
  const question = printable(redactText(parts.join("\n\n"), call.secrets));
  if ((await call.approve(question, call)) !== true) {
    throw new MaskError(
      "unapproved",
      {},
      "The user did not approve this. Do not retry unless they ask.",
    );
  }
  call.cleared = warning !== undefined;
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
