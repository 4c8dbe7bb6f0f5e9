import { env, serve } from "toolmask";
import { oauth, signIn } from "toolmask/oauth";
import { findProducts } from "../masks/shop/find-products.ts";
import { myOrders } from "../masks/shop/my-orders.ts";

export default serve({
  name: "storefront",
  masks: [findProducts, myOrders],
  auth: "public",
  oauth: signIn({
    outside: oauth({ issuer: env("OAUTH_ISSUER", ""), resource: env("OAUTH_RESOURCE", "") }),
  }),
});
