/** An HTTP refusal for the host, in the form that MCP clients print. */
export function refusal(status: number, message: string, headers?: HeadersInit): Response {
  const body = { jsonrpc: "2.0", error: { code: -32000, message }, id: null };
  return Response.json(body, { status, headers });
}
