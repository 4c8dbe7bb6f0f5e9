import { addSecret, redactText } from "../../shared/tooling.ts";
import { printable } from "../printable.ts";

/** The end of what a server printed beside its messages, for when it fails. */
export interface Output {
  add(text: string): void;
  /** A server may log its arguments, and only the Worker knows which of them are secrets. */
  hide(args: unknown): void;
  /** A sentence to append to an error, or nothing. */
  quote(): string;
}

const KEPT = 16_000;
const SHOWN = 2000;
const MAX_HIDDEN = 200;

export function serverOutput(secrets: ReadonlySet<string>): Output {
  const sent = new Set<string>();
  let kept = "";
  const hide = (value: unknown): void => {
    if (typeof value === "object" && value !== null) Object.values(value).forEach(hide);
    else if (typeof value === "string" && value.length <= KEPT) addSecret(sent, value);
    while (sent.size > MAX_HIDDEN) sent.delete(sent.values().next().value!);
  };
  return {
    // Redacted before it is cut, so that a cut cannot leave half a secret.
    add: (text) => void (kept = redactText(kept + text, secrets.union(sent)).slice(-KEPT)),
    hide,
    quote() {
      const said = printable(kept.slice(-SHOWN).trim());
      return said && ` It wrote:\n${said}`;
    },
  };
}
