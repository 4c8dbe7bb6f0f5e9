import { CONVERSATION_HEADER } from "../../shared/tooling.ts";
import type { Header, Server } from "./server.ts";

const quote = (text: string): string => JSON.stringify(text);

const isConversation = ([name, value]: [string, Header]): boolean =>
  name === CONVERSATION_HEADER && typeof value !== "string";

function headersCode({ headers }: Server, indent: string): string {
  const lines = Object.entries(headers).map(([name, value]) => {
    if (typeof value === "string") return `${quote(name)}: ${quote(value)}`;
    if (isConversation([name, value])) return `${quote(name)}: conversationId`;
    const read = `process.env.${value.variable} ?? ""`;
    return `${quote(name)}: ${value.prefix ? `\`${value.prefix}\${${read}}\`` : read}`;
  });
  return `{\n${lines.map((line) => `${indent}  ${line},\n`).join("")}${indent}}`;
}

function parameters(servers: Server[]): string {
  const asked = servers.some(({ headers }) => Object.entries(headers).some(isConversation));
  return asked ? "conversationId: string" : "";
}

export function openaiAgents(servers: Server[]): string {
  const each = servers.map(
    (server) => `    new MCPServerStreamableHttp({
      name: ${quote(server.name)},
      url: ${quote(server.url)},
      timeout: ${server.timeoutMs},
      clientSessionTimeoutSeconds: 30,
      requestInit: {
        headers: ${headersCode(server, "        ")},
      },
    }),\n`,
  );
  return `import { MCPServerStreamableHttp } from "@openai/agents";

/** Pass the servers to \`new Agent({ mcpServers })\`, and close() each at the end. */
export async function connect(${parameters(servers)}): Promise<MCPServerStreamableHttp[]> {
  const servers = [
${each.join("")}  ];
  await Promise.all(servers.map((server) => server.connect()));
  return servers;
}`;
}

export function langchain(servers: Server[]): string {
  const each = servers.map(
    (server) => `      ${quote(server.name)}: {
        url: ${quote(server.url)},
        defaultToolTimeout: ${server.timeoutMs},
        headers: ${headersCode(server, "        ")},
      },\n`,
  );
  return `import { MCPAdapter } from "@langchain/mcp-adapters";

/** Pass \`await adapter.listTools()\` to \`createAgent\`, and close() the adapter at the end. */
export function connect(${parameters(servers)}): MCPAdapter {
  return new MCPAdapter({
    // Descriptions and errors refer to tools by their own names.
    prefixToolNameWithServerName: false,
    servers: {
${each.join("")}    },
  });
}`;
}

export function sdk(servers: Server[]): string {
  const each = servers.map(
    (server) =>
      `    ${quote(server.name)}: await open(${quote(server.url)}, ${headersCode(server, "    ")}),\n`,
  );
  const names = servers.map(({ name }) => quote(name)).join(" | ");
  return `import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

/** Pass it as the second argument of callTool(), so that the slowest tool can finish. */
export const callOptions = { timeout: ${Math.max(...servers.map(({ timeoutMs }) => timeoutMs))} };

async function open(url: string, headers: Record<string, string>): Promise<Client> {
  const client = new Client(
    { name: "my-agent", version: "1.0.0" },
    { versionNegotiation: { mode: "auto" } },
  );
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  return client;
}

/** A client for each Worker. close() each at the end. */
export async function connect(${parameters(servers)}): Promise<Record<${names}, Client>> {
  return {
${each.join("")}  };
}`;
}
