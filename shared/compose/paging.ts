import { decode, encode } from "jose/base64url";
import * as v from "valibot";
import { fail, invalid } from "../util/errors.ts";
import { roughSize } from "../util/rough-size.ts";

const decoder = new TextDecoder();
const BAD_CURSOR = "Pass next_cursor exactly as it came, or leave it out to start again.";

export interface PagingOptions<Position> {
  /** What a cursor holds. The model can read and forge it, so it is checked like any input. */
  position: v.GenericSchema<Position>;
  /** Default: 20. */
  limit?: number;
  /** Default: 100. */
  max?: number;
  /** The most characters of JSON in a page. Default: 30,000. */
  room?: number;
  /** The most characters in a cursor. Default: 1,000. */
  longest?: number;
}

export interface Page<Item> {
  items: Item[];
  has_more: boolean;
  next_cursor?: string;
}

export interface Paging<Position> {
  input: {
    limit: v.OptionalSchema<v.GenericSchema<number>, number>;
    cursor: v.OptionalSchema<v.GenericSchema<string, Position>, undefined>;
  };
  output: typeof OUTPUT;
  /** Takes up to `limit + 1` items: the extra one shows that there is more. */
  page<Item>(items: Item[], limit: number, position: (last: Item) => Position): Page<Item>;
}

const OUTPUT = { has_more: v.boolean(), next_cursor: v.optional(v.string()) };

function read(cursor: string): unknown {
  try {
    return JSON.parse(decoder.decode(decode(cursor)));
  } catch {
    return undefined;
  }
}

export function paging<Position>(options: PagingOptions<Position>): Paging<Position> {
  const { position, max = 100, limit = Math.min(20, max), room = 30_000, longest = 1000 } = options;
  if (!Number.isInteger(limit) || !Number.isInteger(max) || limit < 1 || limit > max)
    invalid("paging", "`limit` and `max` must be whole numbers, with 1 ≤ limit ≤ max.");
  const range = `Use a whole number from 1 to ${max}.`;
  const count = v.pipe(
    v.number(),
    v.description(`Default ${limit}, at most ${max}`),
    v.integer(range),
    v.minValue(1, range),
    v.maxValue(max, range),
  );
  const cursor = v.pipe(
    v.string(),
    v.description("next_cursor of the page before"),
    v.rawTransform(({ dataset, addIssue, NEVER }) => {
      const held = dataset.value.length <= longest ? read(dataset.value) : undefined;
      const parsed = v.safeParse(position, held);
      if (held !== undefined && parsed.success) return parsed.output;
      addIssue({ message: BAD_CURSOR });
      return NEVER;
    }),
  );
  return {
    // The marks let the pipeline ask for a shorter page when this one is over the size budget.
    input: {
      limit: Object.assign(v.optional(count, limit), { paging: "limit" }),
      cursor: Object.assign(v.optional(cursor), { paging: "cursor" }),
    },
    output: OUTPUT,
    page(all, asked, positionOf) {
      let items = all.slice(0, asked);
      // Ending the page here saves the second read that the size budget would ask for.
      while (items.length > 1 && roughSize(items) * 6 > room && JSON.stringify(items).length > room)
        items = items.slice(0, Math.floor(items.length * 0.75));
      if (items.length === all.length) return { items, has_more: false };
      const next_cursor = encode(JSON.stringify(positionOf(items.at(-1)!)));
      if (next_cursor.length > longest)
        fail("The values that this list is sorted by are too long to page by. Sort by another.");
      return { items, has_more: true, next_cursor };
    },
  };
}
