import { isRecord } from "../schema/json-schema.ts";
import { jsonLength } from "../util/json-length.ts";
import { DEFAULT_BUDGET, draft, fit, rowsThatFit } from "./budget.ts";
import { callFailure, runCall } from "./pipeline.ts";
import type { ToolResult } from "./result.ts";
import type { Call, Mask } from "./types.ts";

const MAX_READS = 4;

export interface Answer {
  output: unknown;
  result: ToolResult;
}

/** The outermost call for a model: its result and its error fit the size budget. */
export async function answerCall(
  mask: Mask,
  args: unknown,
  call: Call,
  workerBudget = DEFAULT_BUDGET,
): Promise<Answer> {
  const budget = mask.budget ?? workerBudget;
  try {
    // Only the mask can make the cursor for a shorter page, so it runs again with a lower limit.
    for (let reads = 1, pageLimit: number | undefined; ; reads++) {
      const outcome = await runCall(mask, args, call, pageLimit);
      const { output } = outcome;
      const whole = draft(mask, outcome, budget);
      const page = whole.size > budget && mask.paged && rowsOf(output, pageLimit ?? call.pageSize!);
      const left = page && rowsThatFit(mask, whole, ...page, budget);
      const losesNoRow = page ? Number(left) >= page[1].length : false;
      if (!left || losesNoRow || reads === MAX_READS || mask.effect === "write")
        return { output, result: fit(mask, outcome, whole, budget, losesNoRow) };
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
