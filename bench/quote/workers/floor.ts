import { peer, price } from "../peer.ts";

/** The job with no MCP or validation. */
export default peer(async (request, context) => {
  const { symbol } = await request.json();
  return Response.json(await price("stock_price", symbol, context));
});
