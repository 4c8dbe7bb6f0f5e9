import type { Server, ServerOptions } from "@modelcontextprotocol/server";
import type { RestOffer } from "../mask/answer.ts";
import type { ToolResult } from "../mask/result.ts";
import { uniqueNeeds } from "../mask/setting.ts";
import type { Env, Need } from "../mask/setting.ts";
import { toTool } from "../mask/tool.ts";
import type { Tool } from "../mask/tool.ts";
import type { Call, Caller, CallSource, Mask, Operation, Slots } from "../mask/types.ts";
import { fillSlots } from "../policy/slots.ts";
import type { SlotOptions } from "../policy/slots.ts";
import { checkLabels } from "../policy/taint-rules.ts";
import { invalid } from "../util/errors.ts";
import type { ApprovalRequest } from "./approval.ts";
import type { AuditedRequest, AuditRecord } from "./audit-record.ts";
import type { Sdk } from "./sdk/load.ts";

/** A request whose caller is not known yet. */
export interface Arrival {
  config: ServerConfig;
  request: Request;
  env: Env;
}

export interface OAuthSlot {
  readonly needs: readonly Need[];
  /** The caller of a token that `verify` has seen lately. */
  known?(token: string, at: Arrival): Caller | undefined;
  /** The caller that a token stands for, or why it is not valid. Throws when it cannot decide. */
  verify(token: string, at: Arrival): Promise<Caller | string>;
  /** The URL of the Worker's RFC 9728 metadata, for challenges. Empty while sign-in is off. */
  metadataUrl(at: Arrival): string;
  metadata(at: Arrival): Response | Promise<Response>;
  /** Hears that a caller is about to be told to ask for more scopes. */
  steppingUp?(source: CallSource): Promise<void>;
  /** Adds how to sign in for each tool. That is the Worker's matter, and no part of a mask's contract. */
  listed(tools: readonly Tool[], config: ServerConfig): readonly Tool[];
  /** Puts the refusal of a call in the form that its client understands. */
  refused(
    refusal: Response,
    text: string,
    call: { id?: unknown; params?: { _meta?: object } },
  ): Response;
}

export interface TelemetrySlot {
  readonly needs: readonly Need[];
  /** Watches one operation, with the policy checks before it. */
  operation(operation: Operation, call: Call, run: () => Promise<unknown>): Promise<unknown>;
  record(record: AuditRecord, audited: AuditedRequest): void;
}

export interface UsageSlot {
  readonly needs: readonly Need[];
  /** Counts a call, and completes its audit record. It never throws. */
  call(
    config: ServerConfig,
    record: AuditRecord,
    mask: Mask,
    args: unknown,
    call: Call,
    result: ToolResult,
  ): void;
  /** Counts a call of a tool that is not there, and gives the name to record. */
  unknownTool(config: ServerConfig, name: string, source: CallSource): string;
  /** Answers `/usage`. */
  answer(config: ServerConfig, request: Request, source: CallSource): Promise<Response>;
}

export interface RunsSlot {
  readonly needs: readonly Need[];
  /** The tools that follow a run, for clients without tasks. */
  readonly masks: readonly Mask[];
  /** An SDK server that also has the tasks extension. */
  server(sdk: Sdk, config: ServerConfig, options: ServerOptions, source: CallSource): Server;
  /** Stands in for `callTool`, for a long mask. */
  call(
    this: void,
    config: ServerConfig,
    mask: Mask,
    args: unknown,
    call: Call,
  ): Promise<ToolResult>;
}

export interface RestSlot {
  /** The tool that reads the rest of a cut result. */
  readonly mask: Mask;
  offer(mask: Mask, args: unknown, call: Call): RestOffer;
}

export interface RegistrySlot {
  readonly needs: readonly Need[];
  mount(config: ServerConfig): {
    agent(name: string, request: Request, source: CallSource): Promise<Response>;
    api(request: Request, source: CallSource): Promise<Response>;
    /** The workbench's files, which hold no data and so need no caller. */
    page(request: Request): Promise<Response>;
  };
}

export interface ServeOptions extends SlotOptions {
  masks: readonly Mask[];
  /** The server's name, as clients show it. Default: "toolmask". */
  name?: string;
  /** Guidance for the model on the tools as a set. */
  instructions?: string;
  /** Default: "keys", which refuses everyone until `TOOLMASK_API_KEYS` lists a key. */
  auth?: "keys" | "public";
  /** `signIn()` or `oauth()`, from "toolmask/oauth": also admits people who have signed in. */
  oauth?: OAuthSlot;
  /** `otel()`, from "toolmask/otel": exports traces, metrics and audit records. */
  telemetry?: TelemetrySlot;
  /** `usage()`, from "toolmask/usage": counts how agents fare with each tool. */
  usage?: UsageSlot;
  /** `longRuns()`, from "toolmask/smart/durable": runs the masks that are `long`. */
  runs?: (options: ServeOptions) => RunsSlot;
  /** `readRest()`: adds a tool that pages through or searches the rest of a cut result. */
  rest?: (options: ServeOptions) => RestSlot;
  /** `registry()`, from "toolmask/registry": serves agents' toolsets over the masks, and no `/mcp`. */
  registry?: RegistrySlot;
  /** With `state`, 2025-era clients get a session id that tells their chats apart. Default: true. */
  mcpSessions?: boolean;
  /** Hears of each call that waits for a person outside the client. It may return a link of its own. */
  onApproval?: (request: ApprovalRequest, env: Env) => string | void | Promise<string | void>;
  /** The web origins that may call it. Default: none. */
  origins?: readonly string[];
  /** Default: 4 MiB. */
  maxRequestBytes?: number;
  /** The most characters that a result may have, for masks that set none. Default: 40,000. */
  budget?: number;
  /** Takes each audit record. Default: one JSON line on the console. */
  audit?: (record: AuditRecord) => void;
  /** Adds the model's arguments to each audit record. */
  auditArguments?: boolean;
}

/** What a Worker serves, worked out once an isolate. */
export interface ServerConfig extends ServeOptions {
  readonly auth: "keys" | "public";
  readonly info: { name: string; version: string };
  /** Set when it is one agent's toolset in a gateway. */
  readonly agent?: string;
  /** `instructions` as their author wrote them, without the lines on taint. */
  readonly ownInstructions?: string;
  readonly byName: ReadonlyMap<string, Mask>;
  readonly tools: readonly Tool[];
  readonly needs: readonly Need[];
  readonly slots: Slots;
  readonly longRuns?: RunsSlot;
  readonly restSlot?: RestSlot;
  /** All that its masks need. */
  readonly scopes: readonly string[];
  /** What a first sign-in asks for: the scopes of the mask that needs the fewest. */
  readonly signInScopes: string;
  /** Taint can close some of its tools. */
  readonly closable: boolean;
}

export function serverConfig(options: ServeOptions): ServerConfig {
  const { name = "toolmask", auth = "keys" } = options;
  const longRuns = options.runs?.(options);
  const offered = longRuns ? [...options.masks, ...longRuns.masks] : options.masks;
  // A gateway adds it to each toolset, and not to the masks that editors choose from.
  const restSlot = options.registry ? undefined : options.rest?.(options);
  const masks = restSlot ? [...offered, restSlot.mask] : offered;
  if (auth !== "keys" && auth !== "public") invalid("serve", '`auth` must be "keys" or "public".');
  if (options.budget !== undefined && !(options.budget >= 500)) {
    invalid("serve", "`budget` must be at least 500 characters.");
  }
  if (options.onApproval && !options.state)
    invalid("serve", '`onApproval` needs `state: conversations()`, from "toolmask/state".');
  for (const origin of options.origins ?? []) {
    if (URL.parse(origin)?.origin === origin) continue;
    invalid(
      "serve",
      `\`origins\` has "${origin}". Write it like https://app.example.com, with no path.`,
    );
  }
  const byName = new Map<string, Mask>();
  masks.forEach((mask, index) => {
    if (mask?.kind !== "mask") {
      invalid("serve", `\`masks[${index}]\` is no mask. Does its defineMask() end in .run()?`);
    }
    // A gateway keeps the old versions that toolsets pin.
    const key = options.registry ? `${mask.name}@${mask.version}` : mask.name;
    if (byName.has(key)) invalid("serve", `two masks are named ${key}. Rename one.`);
    if (mask.long && options.registry)
      invalid(
        "serve",
        `${mask.name} is long, and a gateway serves no long runs. Give it a Worker of its own.`,
      );
    if (mask.long && !longRuns)
      invalid(
        "serve",
        `${mask.name} is long. Pass \`runs: longRuns()\`, from "toolmask/smart/durable".`,
      );
    byName.set(key, mask);
  });
  const { state, oauth, registry, telemetry } = options;
  const needs = uniqueNeeds(
    [...masks, state, oauth, registry, longRuns, telemetry, options.usage].flatMap(
      (part) => part?.needs ?? [],
    ),
  );
  const slots: Slots = {
    ...fillSlots("serve", masks, options, needs),
    around:
      telemetry && ((operation, _input, call, run) => telemetry.operation(operation, call, run)),
    invoke: masks
      .flatMap((mask) => mask.operations)
      .find(({ cache }) => cache)
      ?.cache!.slot(masks, state),
  };
  checkLabels("serve", masks, options.taint);
  return {
    ...options,
    instructions:
      [options.instructions, state?.tracking.outlook(slots.taint!, masks)]
        .filter(Boolean)
        .join("\n\n") || undefined,
    ownInstructions: options.instructions,
    masks,
    longRuns,
    restSlot,
    auth,
    info: { name, version: offered.length === 1 ? offered[0]!.version : "1.0.0" },
    byName,
    tools: masks.map(toTool),
    needs,
    slots,
    scopes: [...new Set(masks.flatMap((mask) => mask.scopes))],
    signInScopes: options.oauth
      ? (
          options.masks.map((mask) => mask.scopes).sort((a, b) => a.length - b.length)[0] ?? []
        ).join(" ")
      : "",
    closable:
      slots.taint?.mode === "enforce" &&
      slots.taint.rules.some(({ forbid }) => masks.some((mask) => mask.labels.includes(forbid))),
  };
}

export function capabilitiesOf(
  config: ServerConfig,
  legacy: boolean,
): { tools: { listChanged?: boolean } } {
  return { tools: legacy && config.closable ? { listChanged: true } : {} };
}
