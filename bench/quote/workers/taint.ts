import { serve } from "toolmask";
import { ConversationObject as Store, conversations } from "toolmask/state";
import type { Env } from "../job.ts";
import { labelledMask } from "../mask.ts";

declare const TRACKING: "none" | "label" | "audience";
/** The round trip to the store, and that to the upstream. */
declare const DELAY_MS: number;

const delay = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, DELAY_MS));

class DistantStore extends Store {
  override async fetch(request: Request): Promise<Response> {
    await delay();
    return super.fetch(request);
  }
}

export const ConversationObject = DELAY_MS ? DistantStore : Store;

const worker = serve({
  masks: [
    labelledMask(
      "stock_price",
      TRACKING === "none" ? [] : ["private"],
      TRACKING === "audience" ? ({ path }) => `stock ${path.symbol}` : undefined,
    ),
  ],
  state: TRACKING === "none" ? undefined : conversations(),
});

const distant = {
  fetch(request: Request, env: Env, context: unknown): Response | Promise<Response> {
    const UPSTREAM: Env["UPSTREAM"] = {
      fetch: (url, init) => delay().then(() => env.UPSTREAM.fetch(url, init)),
    };
    return worker.fetch(request, { ...env, UPSTREAM }, context);
  },
};

export default DELAY_MS ? distant : worker;
