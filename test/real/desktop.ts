import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished } from "vitest";

/** A client that knows the Worker's URL and nothing else. */
export function desktop(
  url: string,
  version: string,
  browse: (to: URL) => Promise<URLSearchParams>,
  redirect: string,
) {
  const saved: Record<string, any> = {};
  const asked: URL[] = [];
  const authProvider: any = {
    redirectUrl: redirect,
    clientMetadata: {
      client_name: "Desktop",
      redirect_uris: [redirect],
      token_endpoint_auth_method: "none",
    },
    redirectToAuthorization: (to: URL) => void asked.push(to),
  };
  for (const name of ["clientInformation", "tokens", "codeVerifier", "discoveryState"]) {
    authProvider[name] = () => saved[name];
    authProvider[`save${name[0]!.toUpperCase()}${name.slice(1)}`] = (value: unknown) =>
      void (saved[name] = value);
  }
  let transport: any;
  return {
    saved,
    async connect() {
      const info = { name: "test", version: "1.0.0" };
      const old = version === "1.x";
      const client: any = old
        ? new Client1(info)
        : new Client(info, { versionNegotiation: { mode: "auto" } });
      transport = new (old ? Transport1 : StreamableHTTPClientTransport)(new URL(url), {
        authProvider,
      });
      onTestFinished(() => client.close());
      await client.connect(transport);
      return async (name: string, args = {}) => {
        const { structuredContent, content } = await client.callTool({ name, arguments: args });
        return structuredContent ?? content[0].text;
      };
    },
    /** Gives the scopes that the client asked for. */
    async signIn() {
      const to = asked.pop()!;
      const answer = await browse(to);
      await transport.finishAuth(version === "1.x" ? answer.get("code") : answer);
      return to.searchParams.get("scope");
    },
  };
}
