import { checkedAudience } from "../../mask/audience.ts";
import { recordRaw } from "../../mask/call.ts";
import { checkedCache, effectTraits, requireLabels } from "../../mask/operation.ts";
import { resultText } from "../../mask/result.ts";
import type { ToolResult } from "../../mask/result.ts";
import { env, secret } from "../../mask/setting.ts";
import type { Need } from "../../mask/setting.ts";
import type { Call, None, SystemArgs } from "../../mask/types.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";
import { jsonShape } from "../../schema/json-shape.ts";
import { problemText } from "../../schema/shape.ts";
import { withDeadline } from "../../util/deadline.ts";
import { invalid, MaskError } from "../../util/errors.ts";
import { bearer, connectionTraits, connectionValues } from "../connection.ts";
import type { Value } from "../connection.ts";
import type { Settings } from "../fn.ts";
import type { Lock, McpOptions, McpTool, McpUpstream } from "./options.ts";
import { callInSession } from "./session.ts";

/** A third-party MCP server. Its operations are the tools of its lock file, and no others. */
export function mcp<
  const Pinned extends Lock,
  Env extends Settings = None,
  System extends SystemArgs = None,
>(given: McpOptions<Pinned, Env, System>): McpUpstream<Pinned> {
  const options = withAddress(given as unknown as McpOptions);
  const { lock, setup } = options;
  const owner = `mcp ${options.name}`;
  requireLabels(owner, options.labels);
  if (lock?.format !== 1)
    invalid(owner, "`lock` must be a lock file of format 1. Run: toolmask pin");
  const stateful = options.stateful ?? Boolean(setup ?? options.stdio ?? lock.sessions);
  if (setup && !stateful)
    invalid(owner, "`setup` runs once per session, so `stateful` cannot be false.");
  // Before the first pin the lock is empty, and the upstream must still load.
  const unknown = Object.keys(options.tools ?? {}).find((name) => !lock.tools[name]);
  if (unknown && Object.keys(lock.tools).length > 0)
    invalid(owner, `\`tools.${unknown}\` is not in the lock file.`);

  const tools: Record<string, McpTool> = {};
  const { system, needs } = connectionTraits(options, { url: options.url });
  const shared = {
    system: { ...setup?.system, ...system },
    needs: [
      ...needs,
      ...Object.values<Settings[string]>(setup?.env ?? {}),
      ...stdioSecrets(options),
    ],
  };
  const server: McpUpstream = { kind: "mcp", options, stateful, system: shared.system, tools };
  // Not the bridge's address and key, which `dev` makes anew each time.
  const account = [
    options.name,
    given.url,
    ...connectionValues(given),
    ...(given.stdio?.args ?? []),
    ...Object.values<Value | Need>({ ...given.stdio?.env, ...setup?.env, ...setup?.system }),
  ];
  for (const name of Object.keys(lock.tools)) {
    const settings = { ...options, ...options.tools?.[name] };
    const audience = checkedAudience(`${owner} ${name}`, settings, account);
    tools[name] = { ...shared, ...pinnedTool(server, name), audience };
  }
  return server as unknown as McpUpstream<Pinned>;
}

function withAddress(options: McpOptions): McpUpstream["options"] {
  const { name, url, stdio, auth } = options;
  if (url) return { ...options, url, auth: auth?.forServer?.({ ...options, url }) ?? auth };
  if (!stdio) invalid(`mcp ${name}`, "set `url`, or `stdio` for a server that is a command.");
  const prefix = `${name.toUpperCase().replace(/\W+/g, "_")}_BRIDGE`;
  return { ...options, url: env(`${prefix}_URL`), auth: auth ?? bearer(secret(`${prefix}_KEY`)) };
}

/** Only the bridge must have them, but a Worker that has them too removes them from every answer. */
function stdioSecrets({ stdio }: McpOptions): Need[] {
  return [...(stdio?.args ?? []), ...Object.values(stdio?.env ?? {})].flatMap((value) =>
    typeof value !== "string" && value.kind === "secret" ? { ...value, optional: true } : [],
  );
}

/** The server with the credential of one tool. */
function withScopes(server: McpUpstream, tool: string): McpUpstream {
  const { name, auth, tools } = server.options;
  const scopes = tools?.[tool]?.upstreamScopes;
  if (!scopes) return server;
  if (!auth?.scoped)
    invalid(`mcp ${name} ${tool}`, '`upstreamScopes` needs a credential from "toolmask/oauth".');
  return { ...server, options: { ...server.options, auth: auth.scoped(scopes) } };
}

function pinnedTool(server: McpUpstream, tool: string): Omit<McpTool<unknown>, "system" | "needs"> {
  const scoped = withScopes(server, tool);
  const { options } = scoped;
  const definition = options.lock.tools[tool]!;
  const hints = definition.annotations ?? {};
  const own = options.tools?.[tool] ?? {};
  const name = `${options.name} ${tool}`;
  const timeoutMs = own.timeoutMs ?? options.timeoutMs ?? 60_000;
  const effect = own.effect ?? (hints.readOnlyHint === true ? "read" : "write");
  const input = jsonShape(definition.inputSchema as JsonSchema);
  return {
    kind: "operation",
    name,
    upstream: options.name,
    tool,
    definition,
    server,
    timeoutMs,
    route: options,
    stateful: server.stateful || Boolean(options.auth?.connections),
    reportsProgress: true,
    labels: own.labels ?? options.labels,
    cache: checkedCache(name, effect, own),
    ...effectTraits(effect, {
      idempotent: own.idempotent ?? (hints.idempotentHint === true || undefined),
      destructive: own.destructive ?? hints.destructiveHint !== false,
    }),
    async invoke(given: unknown, call: Call): Promise<ToolResult> {
      const { value, problems } = input.check(given);
      if (problems)
        throw new MaskError(
          "input",
          {},
          `The arguments are not valid: ${problems.slice(0, 30).map(problemText).join("; ")}`,
        );
      const result = await withDeadline(name, timeoutMs, call, (signal) =>
        callInSession({ server: scoped, call, signal, timeoutMs }, tool, value),
      );
      recordRaw(call, resultText(result));
      return result;
    },
  };
}
