import { collection } from "toolmask";
import { byOffset, paged, shop } from "./upstream.ts";

export const listCustomers = collection(shop.get("/support/customers", paged), {
  name: "list_customers",
  version: "2.0.0",
  description: "Lists or counts the customers, newest first.",
  pages: byOffset,
  key: "id",
  // Names no field that a customer writes, such as the name: that would make it "untrusted".
  columns: {
    id: "text",
    country: "text",
    payment_plan: "text",
    created_at: "timestamp",
  },
  show: ["id", "country", "payment_plan"],
});
