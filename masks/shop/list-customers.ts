import { defineMask } from "toolmask";
import * as v from "valibot";
import { shop } from "./upstream.ts";

// Names no field that a customer writes, such as the name: that would make it "untrusted".
const Customers = v.array(
  v.object({ id: v.string(), country: v.string(), payment_plan: v.string() }),
);

const getCustomers = shop.get("/support/customers", { response: Customers });

export const listCustomers = defineMask({
  name: "list_customers",
  version: "1.0.0",
  description: "The 50 newest customers, with their country and payment plan.",
  input: v.object({}),
  output: v.object({ customers: Customers }),
  uses: { getCustomers },
}).run(async ({ call }) => ({ customers: await call.getCustomers() }));
