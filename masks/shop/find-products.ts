import { binding, defineMask, env, http } from "toolmask";
import * as v from "valibot";

// Anyone may call this, so the tenant is the Worker's own and no caller's.
const catalogue = http({
  name: "catalogue",
  baseUrl: "https://shop.invalid/storefront",
  binding: binding("SHOP"),
  headers: { "x-tenant-id": env("SHOP_TENANT") },
  labels: [],
});

const SHOWN = 20;
const product = { name: v.string(), price_cents: v.number(), currency: v.string() };

export const findProducts = defineMask({
  name: "find_products",
  version: "1.0.0",
  description: "Price and availability of products. If `more`, use a longer name.",
  input: v.object({
    name: v.pipe(v.string(), v.maxLength(100), v.description("Part of a product's name")),
  }),
  output: v.object({
    products: v.array(v.object({ ...product, in_stock: v.boolean() })),
    more: v.boolean(),
  }),
  uses: {
    search: catalogue.get("/products", {
      query: v.object({ name: v.string() }),
      response: v.array(v.object({ ...product, stock: v.number() })),
    }),
  },
}).run(async ({ input, call }) => {
  const found = await call.search({ query: input });
  const products = found.map(({ stock, ...rest }) => ({ ...rest, in_stock: stock > 0 }));
  return { products: products.slice(0, SHOWN), more: found.length > SHOWN };
});
