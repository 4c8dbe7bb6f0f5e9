import { binding, defineMask, http, systemArg, type Label, type Mask } from "toolmask";
import type { Credential } from "toolmask";
import * as v from "valibot";
import { BASE_URL, DESCRIPTION } from "./job.ts";
import type { Price } from "./job.ts";
import { input, output } from "./schemas.ts";

const quotes = http({
  name: "quotes",
  baseUrl: BASE_URL,
  binding: binding("UPSTREAM"),
  headers: { "x-tenant-id": systemArg({ header: "x-tenant-id" }) },
  labels: [],
});

export function priceMask(name: string): Mask<{ symbol: string }, Price> {
  return labelledMask(name, []);
}

export function labelledMask(
  name: string,
  labels: Label[],
  audience?: (input: { path: { symbol: string | number } }) => string,
  auth?: Credential,
): Mask<{ symbol: string }, Price> {
  return defineMask({
    name,
    version: "1.0.0",
    description: DESCRIPTION,
    input: input(),
    output: output(),
    uses: {
      get: quotes.get("/quotes/{symbol}", {
        response: v.object({ quote: output() }),
        labels,
        audience,
        auth,
      }),
    },
  }).run(async ({ input, call }) => (await call.get({ path: { symbol: input.symbol } })).quote);
}
