import { cors } from "hono/cors";
import { Hono } from "hono/tiny";
import type { Context } from "hono";
import type { Env } from "../mask/setting.ts";
import type { Caller, CallSource } from "../mask/types.ts";
import { SESSION_HEADER } from "../policy/conversation.ts";
import { toMaskError } from "../util/errors.ts";
import type { ErrorKind } from "../util/errors.ts";
import { audit } from "./audit.ts";
import { authenticator } from "./authenticate.ts";
import { serverConfig } from "./config.ts";
import type { ServeOptions, ServerConfig } from "./config.ts";
import { parseRequest, readMcpRequest } from "./mcp-request.ts";
import type { McpRequest } from "./mcp-request.ts";
import { originAllowed } from "./origin.ts";
import { deny, refusal } from "./refusal.ts";
import { withRequestText } from "./request-body.ts";
import { answerWithSdk } from "./sdk/answer.ts";
import { shortcut } from "./shortcut.ts";

export interface Served {
  fetch(request: Request, env?: object, context?: unknown): Response | Promise<Response>;
  /** What the Worker serves and needs, for the CLI to read. */
  readonly toolmask: ServerConfig;
}

export type Bindings = { Bindings: Env };
type Answer = (request: Request, source: CallSource) => Promise<Response>;
/** Lets a request through to `answer` once its origin and its caller are known to be good. */
export type Gate = (
  answer: Answer,
  ownOrigin?: boolean,
) => (c: Context<Bindings>) => Response | Promise<Response>;

// What a Worker with state adds to the server.
declare module "../policy/conversation.ts" {
  interface StateSlot {
    /** Runs around the answer to each MCP request, for its session and its approvals. */
    around(
      config: ServerConfig,
      mcpRequest: McpRequest,
      answer: () => Response | Promise<Response>,
    ): Promise<Response>;
    addRoutes(config: ServerConfig, app: Hono<Bindings>, gate: Gate): void;
  }
}

const STATUS: Partial<Record<ErrorKind, number>> = {
  forbidden: 403,
  system: 400,
  input: 400,
  too_large: 413,
};
// Outside a Worker, work goes on by itself.
const NO_CONTEXT = { waitUntil(): void {} };

/** Picks the config by a request's `_meta`. */
export type ChooseConfig = (source: CallSource) => Promise<ServerConfig>;

export function answerMcp(
  usual: ServerConfig,
  request: Request,
  source: CallSource,
  choose?: ChooseConfig,
): Promise<Response> {
  const { maxRequestBytes = 4 * 1024 * 1024 } = usual;
  return withRequestText(request, source.headers, maxRequestBytes, async (text) => {
    const config = choose
      ? await choose({ ...source, meta: parseRequest(text)?.params?._meta })
      : usual;
    const mcpRequest = readMcpRequest(
      config,
      request,
      choose ? { ...source, slots: config.slots } : source,
      text,
    );
    if (mcpRequest instanceof Response) {
      if (mcpRequest.headers.has("www-authenticate")) await config.oauth?.steppingUp?.(source);
      return mcpRequest;
    }
    const answer = (): Response | Promise<Response> =>
      shortcut(config, mcpRequest) ?? answerWithSdk(config, mcpRequest);
    return config.state ? config.state.around(config, mcpRequest, answer) : answer();
  });
}

/** A Worker that serves masks at `/mcp`. */
export function serve(options: ServeOptions): Served {
  const config = serverConfig(options);
  const { oauth, state } = config;
  const authenticate = authenticator(config);
  const app = new Hono<Bindings>();

  const gate: Gate =
    (answer, ownOrigin = false) =>
    (c) => {
      const { env } = c;
      const request = c.req.raw;
      const { headers, signal } = request;
      const waitUntil = (work: Promise<unknown>): void => c.executionCtx.waitUntil(work);
      const origin = headers.get("origin");
      if (
        origin !== null &&
        !originAllowed(
          origin,
          request.url,
          ownOrigin ? [new URL(request.url).origin] : config.origins,
        )
      ) {
        return deny(
          config,
          { request, env, waitUntil },
          403,
          "This Origin is not allowed. List it in serve({ origins }).",
          { outcome: "origin" },
        );
      }
      const enter = (caller: Caller | Response): Response | Promise<Response> => {
        if (caller instanceof Response) return caller;
        const raw =
          env.TOOLMASK_LOCAL === true && caller.host && headers.has("x-toolmask-raw")
            ? []
            : undefined;
        return answer(request, {
          env,
          caller,
          headers,
          slots: config.slots,
          signal,
          waitUntil,
          raw,
        });
      };
      const verdict = authenticate(request, env, waitUntil, headers);
      return verdict instanceof Promise ? verdict.then(enter) : enter(verdict);
    };

  const registry = config.registry?.mount(config);
  if (registry) {
    app.all("/agents/:name/mcp", (c) =>
      gate((request, source) => registry.agent(c.req.param("name"), request, source))(c),
    );
    // The workbench calls it from the Worker's own origin, and a page gains nothing without a key.
    app.all(
      "/registry/api/*",
      gate((request, source) => registry.api(request, source), true),
    );
    app.get("/registry/*", (c) => registry.page(c.req.raw));
  } else
    app.all(
      "/mcp",
      gate((request, source) => answerMcp(config, request, source)),
    );
  // `toolmask dev` fills the slot after construction, so it is read for each request.
  app.get("/usage", (c) =>
    config.usage
      ? gate((request, source) => config.usage!.answer(config, request, source))(c)
      : c.notFound(),
  );
  if (state) {
    const manage: Answer = async (request, source) => {
      const response = await state.manage(request, source);
      if (request.method === "DELETE")
        audit(config, { event: "reset", caller: source.caller.id, outcome: "ok" }, source);
      return response;
    };
    app.on(["GET", "DELETE"], "/conversation", gate(manage));
    state.addRoutes(config, app, gate);
  }
  const { connections } = config.slots;
  connections?.addRoutes(config, app, gate);
  const parts = [connections?.account, state?.account, oauth?.account].filter(
    (part) => part !== undefined,
  );
  parts[0]?.addPage(parts, config, app, gate);
  if (oauth)
    app.get("/.well-known/oauth-protected-resource/*", (c) =>
      oauth.metadata({ config, request: c.req.raw, env: c.env }),
    );
  app.notFound(() =>
    refusal(
      404,
      `Not found. The MCP endpoint is ${registry ? "/agents/<name>/mcp, or --agent <name> on the command line" : "/mcp"}.`,
    ),
  );
  app.onError((error, c) => {
    const { kind, message, facts } = toMaskError(error);
    const status = STATUS[kind] ?? 500;
    const waitUntil = (work: Promise<unknown>): void => c.executionCtx.waitUntil(work);
    return deny(config, { request: c.req.raw, env: c.env, waitUntil }, status, message, {
      outcome: kind,
      detail: facts.detail,
    });
  });

  // Only for allowed origins. It is an app of its own, so that other requests pass no middleware.
  const withCors = new Hono<Bindings>()
    .use(cors({ origin: (origin) => origin, exposeHeaders: ["www-authenticate", SESSION_HEADER] }))
    .all("*", (c) => app.fetch(c.req.raw, c.env, c.executionCtx));

  return {
    fetch(request, env = {}, context) {
      const origin = request.headers.get("origin");
      const allowed = origin !== null && originAllowed(origin, request.url, config.origins);
      return (allowed ? withCors : app).fetch(
        request,
        env as Env,
        (context ?? NO_CONTEXT) as never,
      );
    },
    toolmask: config,
  };
}
