import { defineMask, serve } from "toolmask";
import { DESCRIPTION, PRICE } from "../quote/job.ts";
import { input, output } from "../quote/schemas.ts";

const quote = defineMask({
  name: "quote",
  version: "1.0.0",
  description: DESCRIPTION,
  input: input(),
  output: output(),
}).run(() => PRICE);

/** A real MCP server that costs little, so that the rows differ by what the proxies cost. */
export default serve({ masks: [quote], auth: "public", audit() {} });
