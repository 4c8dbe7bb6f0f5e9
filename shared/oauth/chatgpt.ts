import type { OAuthSlot } from "../server/config.ts";

/** ChatGPT offers a sign-in for one tool only if the tool declares it, and its error asks for it. */
export const forChatGpt: Pick<OAuthSlot, "listed" | "refused"> = {
  listed: (tools, { auth, byName }) =>
    tools.map((tool) => {
      const { scopes, listing } = byName.get(tool.name)!;
      const open = auth === "public" && scopes.length === 0 ? [{ type: "noauth" }] : [];
      const securitySchemes = [...open, { type: "oauth2", scopes }];
      // A client that keeps only the fields of MCP still has `_meta`.
      return {
        ...tool,
        securitySchemes,
        _meta: { ...(listing?._meta as object), securitySchemes },
      };
    }),

  refused(refusal, text, { id, params }) {
    const challenge = refusal.headers.get("www-authenticate");
    const keys = Object.keys(params?._meta ?? {});
    // Every other client needs the HTTP status.
    if (!challenge || !keys.some((key) => key.startsWith("openai/"))) return refusal;
    const error = challenge.includes(" error=") ? "" : ', error="insufficient_scope"';
    const asks = `${challenge}${error}, error_description="Sign in to use this tool."`;
    const result = {
      resultType: "complete",
      content: [{ type: "text", text }],
      isError: true,
      _meta: { "mcp/www_authenticate": [asks] },
    };
    return Response.json({ jsonrpc: "2.0", id, result });
  },
};
