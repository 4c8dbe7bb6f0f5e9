import { isRecord } from "../schema/json-schema.ts";
import { jsonLength } from "../util/json-length.ts";
import { cutDraft, DEFAULT_BUDGET, draft, finish, rowsThatFit } from "./budget.ts";
import type { Cuts, Offers } from "./budget.ts";
import { callFailure, runCall } from "./pipeline.ts";
import type { Presentation, ToolResult } from "./result.ts";
import type { Call, Mask } from "./types.ts";

const MAX_READS = 4;

export interface Answer {
  output: unknown;
  result: ToolResult;
  /** The size that the result had, if it was cut. */
  cutFrom?: number;
}

/** Offers the model the rest of one call's result. It is asked only after a cut. */
export interface RestOffer {
  /** The most characters that an offer takes. */
  room(): number;
  make(whole: Presentation, cuts: Cuts, budget: number): Promise<Offers>;
}

/** The outermost call for a model: its result and its error fit the size budget. */
export async function answerCall(
  mask: Mask,
  args: unknown,
  call: Call,
  workerBudget = DEFAULT_BUDGET,
  rest?: RestOffer,
): Promise<Answer> {
  const budget = mask.budget ?? workerBudget;
  try {
    // Only the mask can make the cursor for a shorter page, so it runs again with a lower limit.
    for (let reads = 1, pageLimit: number | undefined; ; reads++) {
      const outcome = await runCall(mask, args, call, pageLimit);
      const { output } = outcome;
      const whole = draft(mask, outcome, budget);
      if (whole.size <= budget) return { output, result: finish(mask, whole) };
      const offerRoom = rest?.room() ?? 0;
      const page = mask.paged && rowsOf(output, pageLimit ?? call.pageSize!);
      const left = page && rowsThatFit(mask, whole, ...page, budget, offerRoom);
      const losesNoRow = page ? Number(left) >= page[1].length : false;
      if (!left || losesNoRow || reads === MAX_READS || mask.effect === "write") {
        const cuts = cutDraft(mask, outcome, whole, budget, losesNoRow, offerRoom);
        const offers = await rest?.make(whole.shown, cuts, budget);
        return { output, result: finish(mask, whole, cuts, offers), cutFrom: whole.size };
      }
      pageLimit = left;
    }
  } catch (thrown) {
    throw callFailure(thrown, call, budget);
  }
}

/** The field that holds a page's rows: the largest list if it is within `limit`, or one of that length. */
function rowsOf(output: unknown, limit: number): [name: string, rows: unknown[]] | undefined {
  const lists = Object.entries(isRecord(output) ? output : {})
    .filter((member): member is [string, unknown[]] => Array.isArray(member[1]))
    .sort(([, a], [, b]) => jsonLength(b) - jsonLength(a));
  const [largest] = lists;
  if (largest && largest[1].length <= limit) return largest;
  return lists.find(([, list]) => list.length === limit);
}
