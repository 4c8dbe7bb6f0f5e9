import {
  addSecret,
  bearer,
  isRecord,
  load,
  redact,
  redactError,
  secret,
} from "../../shared/tooling.ts";
import type { LockedTool, McpUpstream } from "../../shared/tooling.ts";
import { bridgeOptions, startBridge } from "../bridge/bridge.ts";
import { newKey } from "../project/keys.ts";
import { readTextFile } from "../read-text-file.ts";
import { asLoggedIn } from "./log-in.ts";

const { mcp } = await load.mcp();
const { listTools } = await load.listTools();

/** What an upstream offers now. */
export interface Offer {
  tools: Map<string, LockedTool>;
  /** These three are unknown for a saved answer. */
  sessions?: boolean;
  resources?: string[];
  prompts?: string[];
}

const FIELDS = "title description inputSchema outputSchema annotations icons _meta".split(" ");
const MAX_DEPTH = 100;

function tooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth > MAX_DEPTH || Object.values(value).some((part) => tooDeep(part, depth + 1));
}

export function definitions(listed: unknown[]): Offer["tools"] {
  // A key without rights often gets an empty list, which must not wipe the lock file.
  if (listed.length === 0) throw new Error("The list has no tools.");
  const tools: Offer["tools"] = new Map();
  for (const [index, tool] of listed.entries()) {
    if (!isRecord(tool) || typeof tool.name !== "string" || !isRecord(tool.inputSchema)) {
      throw new Error(`Tool ${index + 1} of the list lacks a name or an inputSchema.`);
    }
    const name = JSON.stringify(tool.name);
    if (tools.has(tool.name)) throw new Error(`The list has two tools named ${name}.`);
    if (tooDeep(tool)) throw new Error(`The tool ${name} is nested over ${MAX_DEPTH} deep.`);
    const kept = FIELDS.flatMap((field) => (tool[field] == null ? [] : [[field, tool[field]]]));
    // Servers mark every ordinary tool too, which would be noise in the lock file.
    if (isRecord(tool.execution) && tool.execution.taskSupport === "required")
      kept.push(["execution", { taskSupport: "required" }]);
    tools.set(tool.name, Object.fromEntries(kept) as LockedTool);
  }
  return tools;
}

export function savedOffer(file: string): Offer {
  let saved: unknown;
  try {
    saved = JSON.parse(readTextFile(file));
  } catch (cause) {
    throw new Error(`${file} cannot be read as JSON in UTF-8`, { cause });
  }
  const answer = isRecord(saved) ? (saved.result ?? saved) : saved;
  const listed = isRecord(answer) ? answer.tools : answer;
  if (!Array.isArray(listed)) throw new Error(`${file} must hold a list of tools, or { tools }.`);
  if (isRecord(answer) && answer.nextCursor) {
    throw new Error(`${file} has a nextCursor, so it is only one page. Join the pages first.`);
  }
  return { tools: definitions(listed) };
}

export async function liveOffer(
  root: string,
  upstream: McpUpstream,
  vars: Record<string, unknown>,
  headers = new Headers(),
): Promise<Offer> {
  const { name, stdio, binding, lock, timeoutMs, maxBytes } = upstream.options;
  if (!stdio) {
    if (binding) throw new Error("Only a Worker can use its binding. Pin it with --from <file>.");
    const given = Object.entries(process.env).filter(([, value]) => value);
    const env = { ...vars, ...Object.fromEntries(given) };
    // A description or an error may quote the server's own URL or key, and the lock file is committed.
    const secrets = new Set<string>();
    const { tools, ...server } = await asLoggedIn(upstream, env, (signedIn, env) => {
      const { url, headers: sent = {}, auth } = signedIn.options;
      for (const value of [url, ...Object.values(sent), ...(auth?.values ?? [])]) {
        const found = typeof value === "object" && value.kind === "secret" && env[value.name];
        if (typeof found === "string") addSecret(secrets, found);
      }
      return listTools(signedIn, { env, headers }).catch((error: unknown) => {
        throw redactError(error, secrets);
      });
    });
    const others = redact(server, secrets);
    return {
      tools: definitions(tools.map((tool) => (tooDeep(tool) ? tool : redact(tool, secrets)))),
      ...others,
    };
  }
  const key = newKey();
  let cause: string | undefined;
  const { url, close } = await startBridge({
    ...bridgeOptions(root, upstream, vars, () => {}),
    log: (line) => void (cause ??= line),
    stateful: false,
    key,
  });
  try {
    const auth = bearer(secret("KEY"));
    const local = mcp({ name, url, auth, lock, labels: [], timeoutMs, maxBytes });
    const { tools, ...server } = await listTools(local, { env: { KEY: key }, headers });
    return { ...server, tools: definitions(tools), sessions: false };
  } catch (error) {
    throw cause ? new Error(cause) : error;
  } finally {
    await close();
  }
}
