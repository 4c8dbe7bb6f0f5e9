import { printable } from "../printable.ts";
import { draftMask } from "./draft.ts";
import type { Draft, DraftOptions } from "./draft.ts";
import { Refusal } from "./openapi.ts";
import type { Description } from "./openapi.ts";
import { listOperations } from "./operations.ts";
import type { Operation } from "./operations.ts";
import { readUpstream } from "./upstream.ts";
import type { Upstream } from "./upstream.ts";

export interface DraftingOptions extends DraftOptions {
  api?: string;
  auth?: string;
}

export interface Drafted {
  upstream: Upstream;
  drafts: Draft[];
}

/** Drafts these operations of a description. It touches no file. */
export function draftOperations(
  api: Description,
  chosen: Operation[],
  options: DraftingOptions = {},
): Drafted {
  const upstream = readUpstream(api, listOperations(api), options);
  return { upstream, drafts: [...new Set(chosen)].map((one) => draft(upstream, one, options)) };
}

function draft(upstream: Upstream, operation: Operation, options: DraftOptions): Draft {
  try {
    return draftMask(upstream, operation, options);
  } catch (error) {
    const lead = `Cannot draft ${operation.id}`;
    if (error instanceof Refusal) throw new Refusal(printable(`${lead}: ${error.message}`));
    throw new Error(printable(`${lead}: its description is not valid OpenAPI`), { cause: error });
  }
}
