import { binding, http, systemArg } from "toolmask";
import * as v from "valibot";

export const tenant = systemArg({ header: "x-tenant-id" });

export const shop = http({
  name: "shop",
  // The binding decides where a request goes, so this host is never looked up.
  baseUrl: "https://shop.invalid",
  binding: binding("SHOP"),
  headers: { "x-tenant-id": tenant },
  labels: ["private"],
});

/** The options of a read that a collection pages through with `byOffset`. */
export const paged = { query: v.object({ offset: v.number() }), response: v.unknown() };
export const byOffset = { by: "offset", argument: "query.offset" } as const;

export const OrderState = v.picklist([
  "pending",
  "paid",
  "shipped",
  "delivered",
  "cancelled",
  "refunded",
]);

// Names no field that a customer writes, such as the address: that would make it "untrusted".
export const getOrder = shop.get("/orders/{id}", {
  response: v.object({
    status: OrderState,
    carrier: v.nullable(v.string()),
    tracking_number: v.nullable(v.string()),
    expected_on: v.nullable(v.string()),
    items: v.array(v.object({ name: v.string(), quantity: v.number() })),
  }),
});
