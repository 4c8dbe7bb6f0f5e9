import { defineMask } from "toolmask";
import * as v from "valibot";
import { database } from "./database.ts";

const setPlan = database.write(
  "UPDATE customers SET payment_plan = :plan WHERE tenant_id = :tenant AND id = :customer_id",
  { params: { customer_id: "text", plan: "text" }, maxRows: 1, idempotent: true },
);

const Plan = v.picklist(["monthly", "quarterly", "annual"]);

export const updatePaymentPlan = defineMask({
  name: "update_payment_plan",
  version: "1.0.0",
  description: "Move one customer to another payment plan.",
  input: v.object({
    customer_id: v.pipe(v.string(), v.description("Such as c1"), v.maxLength(64)),
    plan: Plan,
  }),
  output: v.object({ customer_id: v.string(), plan: Plan }),
  uses: { setPlan },
  errors: {
    setPlan: {
      "code:no_rows": ({ input }) =>
        `No customer ${input.customer_id}, so nothing was changed. Ask the user to check the id.`,
    },
  },
}).run(async ({ input, call }) => {
  await call.setPlan(input);
  return input;
});
