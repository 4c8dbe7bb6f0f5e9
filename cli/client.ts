import { createHash, randomUUID } from "node:crypto";
import {
  Client,
  StreamableHTTPClientTransport,
  type CallToolResult,
} from "@modelcontextprotocol/client";
import manifest from "../package.json" with { type: "json" };
import { CONVERSATION_HEADER, load } from "../shared/tooling.ts";
import { mcpUrl } from "./arguments.ts";
import { localKey } from "./local/state.ts";

export interface Call {
  worker: string;
  agent?: string;
  tool: string;
  input: Record<string, unknown>;
  headers?: Headers;
  approve?: Approve;
}

/** Answers a Worker's question. Without it, the Worker gives a link to its page. */
export type Approve = (question: string) => Promise<boolean>;

// Above any upstream's own timeout, which is the one that should speak.
export const TIMEOUT_MS = 10 * 60_000;

export async function refusalIn(response: Response): Promise<Error> {
  const body: { error?: { message?: string } } | null = await response.json().catch(() => null);
  return new Error(`HTTP ${response.status}. ${body?.error?.message ?? response.statusText}`);
}

/** Connects on first use. `failure` words the error, whose cause says what went wrong. */
export function connection(
  url: URL,
  headers: Headers | Record<string, string>,
  failure: string,
  approve?: Approve,
): {
  use: <Result>(action: (client: Client) => Promise<Result>) => Promise<Result>;
  close: () => Promise<void>;
} {
  const client = new Client(
    { name: "toolmask", version: manifest.version },
    {
      versionNegotiation: { mode: "auto" },
      capabilities: approve && { elicitation: { form: {} } },
    },
  );
  if (approve)
    client.setRequestHandler("elicitation/create", async ({ params }) => ({
      action: "accept",
      content: { approve: await approve(params.message) },
    }));
  // The SDK drops the body of a refusal, which is where a Worker says what is wrong.
  let refusal: Error | undefined;
  let connected: Promise<void> | undefined;
  const transport = new StreamableHTTPClientTransport(url, {
    // A followed redirect would take the identity headers to another server.
    requestInit: { headers, redirect: "error" },
    async fetch(target, init) {
      const response = await fetch(target, init);
      if (init?.method === "POST")
        refusal = response.ok ? undefined : await refusalIn(response.clone());
      return response;
    },
  });
  return {
    async use(action) {
      try {
        await (connected ??= client.connect(transport));
        return await action(client);
      } catch (cause) {
        throw new Error(failure, { cause: refusal ?? cause });
      }
    },
    async close() {
      // A server that cannot end its session will let it expire.
      await transport.terminateSession().catch(() => undefined);
      await client.close();
    },
  };
}

export function withClient<Result>(
  url: URL,
  headers: Record<string, string>,
  action: (client: Client) => Promise<Result>,
  approve?: Approve,
): Promise<Result> {
  const advice = "authorization" in headers ? "" : " (no key was sent: set TOOLMASK_KEY)";
  const failure = `The call to ${url.origin}${url.pathname} failed${advice}`;
  const { use, close } = connection(url, headers, failure, approve);
  return use(action).finally(close);
}

function callTool(
  url: URL | string,
  call: Call,
  defaults: Record<string, string>,
): Promise<CallToolResult> {
  const headers = { ...defaults, ...Object.fromEntries(call.headers ?? []) };
  return withClient(
    mcpUrl(url, call.agent),
    headers,
    (client) =>
      client.callTool({ name: call.tool, arguments: call.input }, { timeout: TIMEOUT_MS }),
    call.approve,
  );
}

/** Calls with one seed share a session. On a public Worker the id must be unguessable. */
function conversation(seed: string): Record<string, string> {
  const id = createHash("sha256").update(`conversation ${seed}`).digest("hex").slice(0, 32);
  return { [CONVERSATION_HEADER]: `toolmask-call-${id}` };
}

/** The only use of the local key. These go to the local runtime alone. */
export function localHeaders(root: string): Record<string, string> {
  return { ...conversation(localKey(root)), authorization: `Bearer ${localKey(root)}` };
}

export function deployedHeaders(): Record<string, string> {
  const key = process.env.TOOLMASK_KEY?.trim();
  return {
    ...conversation(key ? key + process.cwd() : randomUUID()),
    ...(key && { authorization: `Bearer ${key}` }),
  };
}

export function callLocal(root: string, origin: string, call: Call): Promise<CallToolResult> {
  const url = new URL(`${origin}/${call.worker}/mcp`);
  return callTool(url, call, { ...localHeaders(root), "x-toolmask-raw": "1" });
}

export function callDeployed(url: URL, call: Call): Promise<CallToolResult> {
  return callTool(url, call, deployedHeaders());
}

/** Prints what the model reads, and on stderr its size beside the upstream's. */
export async function printResult(result: CallToolResult, asJson = false): Promise<void> {
  const text = result.content
    .map((block) => (block.type === "text" ? block.text : `[${block.type}]`))
    .join("\n");
  console.log(asJson ? JSON.stringify(result, null, 2) : text);
  const bodies = result._meta?.["toolmask/raw"];
  if (result.isError || !Array.isArray(bodies) || bodies.length === 0) return;
  const { countTokens } = await load.tokens();
  const raw = bodies.reduce((sum: number, body: string) => sum + countTokens(body), 0);
  console.error(`tokens (estimated): ${raw} raw, ${countTokens(text)} trimmed`);
}
