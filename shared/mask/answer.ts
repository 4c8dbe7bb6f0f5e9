import { isRecord } from "../schema/json-schema.ts";
import { DEFAULT_BUDGET, draft, fit } from "./budget.ts";
import { callFailure, runCall } from "./pipeline.ts";
import type { ToolResult } from "./result.ts";
import type { Call, Mask } from "./types.ts";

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
    for (let pageLimit: number | undefined; ;) {
      const outcome = await runCall(mask, args, call, pageLimit);
      const whole = draft(mask, outcome, budget);
      const lists = whole.size > budget && mask.paged ? listsOf(outcome.output) : [];
      const oneRow =
        pageLimit === 1 || (lists.length > 0 && lists.every(({ length }) => length <= 1));
      if (lists.length === 0 || oneRow || mask.effect === "write")
        return { output: outcome.output, result: fit(mask, outcome, whole, budget, oneRow) };
      const fewer = rowsWithin(lists[0]!, whole.size - budget, whole.size);
      pageLimit = Math.min(fewer, (pageLimit ?? Infinity) - 1);
    }
  } catch (thrown) {
    throw callFailure(thrown, call, budget);
  }
}

/** The largest first, since that holds the rows. */
function listsOf(output: unknown): unknown[][] {
  const lists = Object.values(isRecord(output) ? output : {}).filter(Array.isArray);
  return lists.sort((a, b) => JSON.stringify(b).length - JSON.stringify(a).length);
}

/** How many rows are left when `excess` of a result's `size` is taken from their end. */
function rowsWithin(rows: unknown[], excess: number, size: number): number {
  const sizes = rows.map((row) => JSON.stringify(row).length + 1);
  const total = sizes.reduce((sum, one) => sum + one, 0);
  // A render may be shorter than JSON. The tenth to spare is for a cursor that is new or longer.
  let room = (total - excess * Math.max(1, total / size)) * 0.9;
  return Math.max(
    1,
    sizes.findIndex((one) => (room -= one) < 0),
  );
}
