import { readFileSync } from "node:fs";

export type Era = "2025" | "2026";

/** The clients whose requests were recorded, with the protocol era of each. */
export const CLIENTS = { "claude-code": "2026", codex: "2025", "gemini-cli": "2025" } as const;

export type ClientName = keyof typeof CLIENTS;

export const CLIENT_NAMES = Object.keys(CLIENTS) as ClientName[];

interface ClientRequest {
  headers: Record<string, string>;
  body: { id?: unknown; method: string; params?: object };
}

const RECORDING = new URL("../../../shared/data/clients/requests.json", import.meta.url);

/** What a client sends from connecting to its first call, with that call aimed at `tool`. */
export function requestsOf(client: ClientName, tool: string, args: object): ClientRequest[] {
  const all = JSON.parse(readFileSync(RECORDING, "utf8")) as Record<string, ClientRequest[]>;
  const [, requests] = Object.entries(all).find(([name]) => name.startsWith(`${client} `))!;
  const { headers, body } = requests.find((request) => request.body.method === "tools/call")!;
  if (headers["mcp-name"]) headers["mcp-name"] = tool;
  Object.assign(body.params!, { name: tool, arguments: args });
  return requests;
}
