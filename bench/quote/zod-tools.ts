import * as z from "zod";
import { DESCRIPTION, SYMBOL, SYMBOL_HELP } from "./job.ts";
import { NAMES } from "./peer.ts";

/** Both SDKs make a server for each request, so the schemas are made once, here. */
export const tools = NAMES.map((name) => ({
  name,
  config: {
    description: DESCRIPTION,
    inputSchema: z.object({ symbol: z.string().regex(SYMBOL).describe(SYMBOL_HELP) }),
    outputSchema: z.object({ symbol: z.string(), price: z.number(), currency: z.string() }),
  },
}));
