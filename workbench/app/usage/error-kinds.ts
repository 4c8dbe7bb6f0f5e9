import type { Count } from "../../../shared/usage/types.ts";
import type { ErrorKind } from "../../../shared/util/errors.ts";
import { whole } from "../ui/format.ts";

const WORDS: Record<string, string> = {
  input: "wrong arguments",
  refused: "refused by a guard",
  limited: "too many calls",
  tainted: "closed to the conversation",
  asking: "waiting for approval",
  unapproved: "not approved",
  failed: "the tool said no",
  system: "a system value missing",
  forbidden: "not allowed to the caller",
  status: "the service's error",
  rejected: "refused by the service",
  timeout: "too slow",
  unreachable: "the service is down",
  response: "an unreadable answer",
  too_large: "too large an answer",
  cancelled: "cancelled",
  state: "no conversation state",
  config: "a wrong set-up",
  internal: "a fault in the tool",
} satisfies Record<ErrorKind, string>;

export const inWords = (errors: Count[]): string =>
  errors.map(({ name, count }) => `${whole(count)} × ${WORDS[name] ?? name}`).join(", ");
