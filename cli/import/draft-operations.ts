import { printable } from "../printable.ts";
import { topicOf } from "./answer/answer.ts";
import { draftMask } from "./draft.ts";
import type { Draft, DraftOptions } from "./draft.ts";
import { Refusal } from "./openapi.ts";
import type { Description } from "./openapi.ts";
import { listOperations } from "./operations.ts";
import type { Operation } from "./operations.ts";
import { HOWS } from "./request/choices.ts";
import { readUpstream } from "./upstream.ts";
import type { Upstream } from "./upstream.ts";

const GIVES_SECRET = /^(token|secret|password|credentials?)$/;

export interface DraftingOptions extends DraftOptions {
  api?: string;
  auth?: string;
}

export interface Drafted {
  upstream: Upstream;
  drafts: Draft[];
  /** Why each operation that has no draft was passed over. */
  skipped: string[];
}

/**
 * Drafts these operations of a description, and those of `others` that can be drafted. It touches no
 * file. Of several operations, each takes the options that name one of its arguments.
 */
export function draftOperations(
  api: Description,
  chosen: Operation[],
  options: DraftingOptions = {},
  others: Operation[] = [],
): Drafted {
  const upstream = readUpstream(api, listOperations(api), options);
  const all = [...new Set([...chosen, ...others])];
  const used = all.length > 1 ? new Set<string>() : undefined;
  const skipped: string[] = [];
  const drafts = all.flatMap((operation) => {
    try {
      if (!chosen.includes(operation) && GIVES_SECRET.test(topicOf(operation).at(-1) ?? ""))
        throw new Refusal("it may give a secret. To draft it, name it with --operation.");
      return draftMask(upstream, operation, options, used);
    } catch (error) {
      const lead = `Cannot draft ${operation.id}`;
      if (!(error instanceof Refusal))
        throw new Error(printable(`${lead}: its description is not valid OpenAPI`), {
          cause: error,
        });
      const message = printable(`${lead}: ${error.message}`);
      if (chosen.includes(operation)) throw new Refusal(message);
      skipped.push(message);
      return [];
    }
  });
  if (drafts.length === 0) throw new Error(["No operation can be drafted.", ...skipped].join("\n"));
  for (const how of used ? HOWS : []) {
    const unused = options[how]?.find((option) => !used!.has(option))?.split("=")[0];
    if (unused) throw new Error(`--${how}: none of the operations has an argument "${unused}".`);
  }
  return { upstream, drafts, skipped };
}
