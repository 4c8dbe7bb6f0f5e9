import { CONVERSATION_HEADER } from "../../shared/tooling.ts";

export const KEY = "TOOLMASK_KEY";

/** A header's value: fixed text, or an environment variable after a prefix. */
export type Header = string | { prefix?: string; variable: string };

export interface Server {
  name: string;
  url: string;
  headers: Record<string, Header>;
  timeoutMs: number;
}

export interface Client {
  /** What to do with the output. */
  advice: string;
  /** It is code, so its caller names each conversation. */
  code?: boolean;
  print(servers: Server[]): string;
}

/** These clients expand `${...}` in any value, and have no way to escape it. */
function plain(text: string, what: string): string {
  if (!text.includes("${")) return text;
  throw new Error(`The ${what} has "\${", which this client would read as a variable.`);
}

function jsonFile(
  servers: Server[],
  reference: (variable: string) => string,
  more: (server: Server) => object = () => ({}),
): string {
  const entries = servers.map((server) => {
    const headers = Object.entries(server.headers).map(([name, value]) => [
      name,
      typeof value === "string"
        ? plain(value, `header ${name}`)
        : (value.prefix ?? "") + reference(value.variable),
    ]);
    const url = plain(server.url, "URL");
    return [server.name, { ...more(server), url, headers: Object.fromEntries(headers) }];
  });
  return JSON.stringify({ mcpServers: Object.fromEntries(entries) }, null, 2);
}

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

function openaiAgents(servers: Server[]): string {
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

function langchain(servers: Server[]): string {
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

export const CLIENTS = {
  "claude-code": {
    advice: "Merge it into .mcp.json.",
    // With no default, an unset variable would be sent as its own name. A Worker ignores an empty header.
    print: (servers) =>
      jsonFile(
        servers,
        (variable) => (variable === KEY ? `\${${KEY}}` : `\${${variable}:-}`),
        ({ timeoutMs }) => ({ type: "http", timeout: timeoutMs }),
      ),
  },
  cursor: {
    advice: "Merge it into .cursor/mcp.json.",
    print: (servers) => jsonFile(servers, (variable) => `\${env:${variable}}`),
  },
  "openai-agents": {
    advice: "Save it as a .ts file. It needs @openai/agents.",
    code: true,
    print: openaiAgents,
  },
  langchain: {
    advice: "Save it as a .ts file. It needs @langchain/mcp-adapters 2.",
    code: true,
    print: langchain,
  },
} satisfies Record<string, Client>;
