import { defineMask, http } from "toolmask";
import { stub, testMask } from "toolmask/testing";
import * as v from "valibot";

const Order = v.object({ total: v.number() });
const shop = http({ name: "shop", baseUrl: "https://shop.example.com", labels: [] });
const total = defineMask({
  name: "total",
  version: "1.0.0",
  description: "An order's total.",
  input: v.object({ id: v.string() }),
  output: Order,
  uses: { order: shop.get("/orders/{id}", { response: Order }) },
}).run(({ input, call }) => call.order({ path: input }));

const stubs = [stub(total.uses.order, ({ path }) => ({ total: Number(path.id) }))];
(await testMask(total, { id: "1" }, { stubs })).output?.total satisfies number | undefined;
// @ts-expect-error The answer has the operation's type.
stub(total.uses.order, () => ({ total: "1" }));
// @ts-expect-error So has the input.
stub(total.uses.order, ({ path }) => ({ total: Number(path.other) }));
// @ts-expect-error Only operations are stubbed.
stub(total, () => ({ total: 1 }));
