import { toJsonSchema } from "@valibot/to-json-schema";
import { binding, narrow, serve } from "toolmask";
import { mcp } from "toolmask/mcp";
import { BASE_URL, DESCRIPTION } from "../quote/job.ts";
import { input, output } from "../quote/schemas.ts";

const quote = {
  description: DESCRIPTION,
  inputSchema: toJsonSchema(input()),
  outputSchema: toJsonSchema(output()),
};
const quotes = mcp({
  name: "quotes",
  url: `${BASE_URL}/mcp`,
  binding: binding("UPSTREAM"),
  lock: { format: 1, tools: { quote } },
  labels: [],
});

export default serve({ masks: [narrow(quotes.tools.quote, { name: "stock_price" })] });
