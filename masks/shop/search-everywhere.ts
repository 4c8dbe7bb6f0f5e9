import { combine, defineMask } from "toolmask";
import type { Label, Mask } from "toolmask";
import * as v from "valibot";
import { OrderState, shop } from "./upstream.ts";

const Words = v.object({
  text: v.pipe(
    v.string(),
    v.minLength(2),
    v.maxLength(100),
    v.description("A word or phrase to look for"),
  ),
});

function search(what: string, description: string, fields: v.ObjectEntries, labels: Label[]): Mask {
  const Matches = v.array(v.object(fields));
  return defineMask({
    name: `search_${what}`,
    version: "1.0.0",
    description,
    input: Words,
    output: v.object({ matches: Matches }),
    uses: { find: shop.get(`/search/${what}`, { query: Words, response: Matches, labels }) },
  }).run(async ({ input, call }) => ({ matches: await call.find({ query: input }) }));
}

export const searches = {
  orders: search(
    "orders",
    "The 10 latest orders of a product.",
    { id: v.string(), status: OrderState, product: v.string() },
    ["private"],
  ),
  products: search(
    "products",
    "Up to 10 catalogue entries by name, with stock.",
    { sku: v.string(), name: v.string(), stock: v.number() },
    ["private"],
  ),
  questions: search(
    "questions",
    "The 10 newest visitor messages that hold a phrase.",
    { id: v.number(), text: v.string() },
    ["untrusted"],
  ),
};

export const searchEverywhere = combine(
  {
    name: "search_everywhere",
    description: "Look for a word in orders, products and visitors' questions at once.",
    parallel: true,
    steps: Object.keys(searches).map((name) => ({
      name,
      mask: name,
      arguments: { text: { from: "input.text" } },
      optional: true,
      merge: "matches",
    })),
  },
  searches,
);
