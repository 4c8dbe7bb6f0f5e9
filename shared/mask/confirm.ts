import type { Call } from "./call.ts";
import { MaskError } from "./errors.ts";
import type { Arguments, Mask } from "./mask.ts";
import { taintWarning } from "./taint.ts";

/** Asks for a person's approval where the outermost mask needs one, before it runs. */
export async function confirm(mask: Mask, args: Arguments, call: Call): Promise<void> {
  const { taint } = call.slots;
  const warning = taint?.mode === "confirm" ? await taintWarning(mask, call, taint) : undefined;
  if (!mask.confirm && !warning) return;
  if (!call.approve) throw unapproved("this caller cannot ask for it");
  // Invisible characters are spelt out, so that the person sees all that they approve.
  const question = [
    warning,
    mask.confirm?.(args, call),
    `${mask.name} ${JSON.stringify(args.input, null, 2)}`,
  ]
    .filter(Boolean)
    .join("\n\n")
    .replace(/[^\P{C}\n]/gu, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`);
  if ((await call.approve(question, call)) !== true) {
    throw new MaskError(
      "unapproved",
      {},
      "The user did not approve this. Do not retry unless they ask.",
    );
  }
  call.cleared = warning !== undefined;
}

export function unapproved(reason: string): MaskError {
  return new MaskError(
    "unapproved",
    {},
    `This needs a person's approval, but ${reason}. Tell the user.`,
  );
}
