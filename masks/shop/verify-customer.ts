import { defineMask, rateLimit, savedValue } from "toolmask";
import * as v from "valibot";
import { shop } from "./upstream.ts";

export const customer = savedValue({
  name: "shop_customer",
  schema: v.string(),
  missing: "No customer is verified. Call verify_customer first.",
  keepMs: 30 * 60_000,
});

export const limited = rateLimit({ binding: "REFUND_LIMIT" });

const verify = shop.post("/support/verifications", {
  effect: "read",
  body: v.object({ email: v.string(), code: v.string() }),
  response: v.object({ id: v.string() }),
});

export const verifyCustomer = defineMask({
  name: "verify_customer",
  version: "1.0.0",
  description: "Checks who the customer is. Refunds then work for that customer, for 30 minutes.",
  input: v.object({
    email: v.pipe(v.string(), v.trim(), v.maxLength(254)),
    code: v.pipe(
      v.string(),
      v.regex(/^\d{6}$/, "Pass the six digits of the support code."),
      v.description("Support code, from the customer's account page"),
    ),
  }),
  output: v.object({ verified: v.literal(true) }),
  uses: { verify },
  saves: { customer },
  guards: [limited],
  errors: {
    verify: { 404: "The email and the code do not match. Ask the customer to check both." },
  },
}).run(async ({ input, call, save }) => {
  save.customer((await call.verify({ body: input })).id);
  return { verified: true };
});
