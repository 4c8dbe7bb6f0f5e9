import type { Tool } from "../mask/tool.ts";
import type { CallSource } from "../mask/types.ts";
import { isRecord } from "../schema/json-schema.ts";
import { callTool } from "./call-tool.ts";
import { capabilitiesOf } from "./config.ts";
import type { ServerConfig } from "./config.ts";
import { withEvents } from "./event-stream.ts";
import { listTools } from "./listing.ts";
import { CAPABILITIES_KEY, VERSION_KEY } from "./mcp-request.ts";
import type { McpRequest } from "./mcp-request.ts";
import { reportProgress } from "./progress.ts";
import { refusal } from "./refusal.ts";

// Answers ordinary, well-formed traffic exactly as the SDK would, and declines all else. It must
// never hold behaviour of its own: without it, only speed and the framing of an answer change.

const MODERN = "2026-07-28";
const LEGACY: unknown[] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const RESERVED = "io.modelcontextprotocol/";
// workerd copies a Headers faster than it reads a record.
const JSON_HEADERS = { headers: new Headers({ "content-type": "application/json" }) };

type Test = (value: unknown) => boolean;

const text: Test = (value) => typeof value === "string";
const flag: Test = (value) => typeof value === "boolean";
const token: Test = (value) => text(value) || Number.isSafeInteger(value);
const each =
  (test: Test): Test =>
  (value) =>
    isRecord(value) && Object.values(value).every(test);
const list =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);

/** An object with the `required` members, and none but those in `tests`. */
function only(tests: Record<string, Test>, ...required: string[]): Test {
  const members = new Map(Object.entries(tests));
  return (value) => {
    if (!isRecord(value)) return false;
    let missing = required.length;
    for (const key in value) {
      if (!members.get(key)?.(value[key])) return false;
      if (required.includes(key)) missing--;
    }
    return missing === 0;
  };
}

const empty = only({});
const settings = each(each((value) => text(value) || flag(value) || list(text)(value)));
const icon = only(
  {
    src: text,
    mimeType: text,
    sizes: list(text),
    theme: (value) => value === "light" || value === "dark",
  },
  "src",
);
const clientInfo = only(
  {
    name: text,
    version: text,
    title: text,
    description: text,
    websiteUrl: text,
    icons: list(icon),
  },
  "name",
  "version",
);
const capabilities = only({
  roots: only({ listChanged: flag }),
  sampling: only({ tools: empty, context: empty }),
  elicitation: only({ form: only({ applyDefaults: flag }), url: empty }),
  experimental: settings,
  extensions: settings,
});
const ENVELOPE: Record<string, Test> = {
  [VERSION_KEY]: (value) => value === MODERN,
  [`${RESERVED}clientInfo`]: clientInfo,
  [CAPABILITIES_KEY]: capabilities,
};

const envelope = only(
  { jsonrpc: (value) => value === "2.0", id: token, method: text, params: isRecord },
  "jsonrpc",
  "method",
);
const plain = only({ _meta: isRecord });
const initialize = only(
  { protocolVersion: (value) => LEGACY.includes(value), capabilities, clientInfo },
  "protocolVersion",
  "capabilities",
  "clientInfo",
);
const toolCall = only(
  {
    name: text,
    arguments: (value) => isRecord(value) && !Object.hasOwn(value, "__proto__"),
    _meta: isRecord,
  },
  "name",
);

interface Message {
  id?: string | number;
  method: string;
  params?: {
    name?: string;
    arguments?: unknown;
    protocolVersion?: string;
    _meta?: Record<string, unknown>;
  };
}

/** The protocol era, when the headers and `_meta` agree on one beyond doubt. */
function eraOf(
  headers: CallSource["headers"],
  { method, params }: Message,
): "legacy" | "modern" | undefined {
  const version = headers.get("mcp-protocol-version");
  const meta = params?._meta;
  if (meta !== undefined && !isRecord(meta)) return undefined;
  for (const key in meta) {
    const fits = key.startsWith(RESERVED)
      ? version === MODERN && ENVELOPE[key]?.(meta[key])
      : key !== "progressToken" || token(meta[key]);
    if (!fits) return undefined;
  }
  const named = headers.get("mcp-method");
  if (version !== MODERN)
    return named === null && (version === null || LEGACY.includes(version)) ? "legacy" : undefined;
  const complete = meta?.[VERSION_KEY] && meta[CAPABILITIES_KEY];
  return complete && named === method && headers.get("mcp-name") === (params!.name ?? null)
    ? "modern"
    : undefined;
}

const listed = new WeakMap<readonly Tool[], string>();

function toolsJson(tools: readonly Tool[]): string {
  if (!listed.has(tools)) listed.set(tools, JSON.stringify(tools));
  return listed.get(tools)!;
}

export function shortcut(
  config: ServerConfig,
  mcpRequest: McpRequest,
): Response | Promise<Response> | undefined {
  const { request, source, target } = mcpRequest;
  const { headers } = source;
  const verb = request.method;
  if (verb === "GET") return refusal(405, "Method not allowed.", { allow: "POST" });
  const accept = headers.get("accept") ?? "";
  const ordinary =
    verb === "POST" &&
    /^application\/json(; ?charset=utf-8)?$/i.test(headers.get("content-type") ?? "") &&
    accept.includes("application/json") &&
    accept.includes("text/event-stream") &&
    envelope(mcpRequest.message);
  const era = ordinary && eraOf(headers, mcpRequest.message as Message);
  if (!era) return undefined;

  const { id, method, params = {} } = mcpRequest.message as Message;
  const legacy = era === "legacy";
  if (id === undefined) {
    return legacy && method === "notifications/initialized" && empty(params)
      ? new Response(null, { status: 202 })
      : undefined;
  }
  const stamp = (meta?: object): object => ({
    resultType: "complete",
    _meta: { ...meta, "io.modelcontextprotocol/serverInfo": config.info },
  });
  const uncached = (): object => ({ ...stamp(), ttlMs: 0, cacheScope: "private" });
  const reply = (result: object): Response =>
    new Response(JSON.stringify({ jsonrpc: "2.0", id, result }), JSON_HEADERS);

  if (method === "tools/call") {
    if (!target || target.mask.long || !toolCall(params)) return undefined;
    const answer = (): Promise<Response> =>
      callTool(config, target.mask, params.arguments, target.call).then((result) => {
        const question = target.call.interruption as object | undefined;
        if (question) return reply({ ...stamp(), ...question });
        return reply(legacy ? result : Object.assign(result, stamp(result._meta)));
      });
    if (!mcpRequest.streams) return answer();
    // Real clients ask for progress on every call, and most calls never report any.
    return withEvents((events) => {
      reportProgress(target.call, (notification) => events.send(notification));
      return answer();
    });
  }
  if (method === "tools/list" && plain(params)) {
    const rest = legacy ? "}" : `,${JSON.stringify(uncached()).slice(1)}`;
    const head = `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{"tools":`;
    return listTools(config, source, legacy).then(
      (tools) => new Response(`${head}${toolsJson(tools)}${rest}}`, JSON_HEADERS),
    );
  }
  const about = {
    capabilities: capabilitiesOf(config, legacy),
    instructions: config.instructions || undefined,
  };
  if (!legacy) {
    const discovers = method === "server/discover" && plain(params) && !config.longRuns;
    return discovers ? reply({ supportedVersions: [MODERN], ...about, ...uncached() }) : undefined;
  }
  if (method === "ping" && plain(params)) return reply({});
  if (method !== "initialize" || !initialize(params)) return undefined;
  return reply({ protocolVersion: params.protocolVersion, serverInfo: config.info, ...about });
}
