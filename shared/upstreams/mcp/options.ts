import type { AudienceOptions } from "../../mask/audience.ts";
import type { EffectOptions } from "../../mask/operation.ts";
import type { ToolResult } from "../../mask/result.ts";
import type { Setting } from "../../mask/setting.ts";
import type { Effect, Label, None, SystemArgs } from "../../mask/types.ts";
import type { Infer } from "../../schema/infer.ts";
import type { CacheOption } from "../cache-option.ts";
import type { ConnectionOptions } from "../connection.ts";
import type { FnContext, Settings } from "../fn.ts";
import type { PinnedTool, ToolDefinition } from "./pinned-tool.ts";

/** What `toolmask pin` writes. */
export interface Lock {
  readonly format: 1;
  /** The server handed out a session when it was pinned. */
  readonly sessions?: boolean;
  /** The server listed resources when it was pinned. A Worker does not serve them. */
  readonly resources?: boolean;
  readonly tools: { readonly [name: string]: LockedTool };
}

export interface LockedTool extends ToolDefinition {
  /** Pinned only for a tool that runs as a task or not at all. */
  readonly execution?: { readonly taskSupport?: string };
}

export interface ToolOptions<Input = never>
  extends EffectOptions, CacheOption, AudienceOptions<Input> {
  /** Default: "read" if the pinned tool has `readOnlyHint`. */
  effect?: Effect;
  labels?: readonly Label[];
  timeoutMs?: number;
  /** What to ask the upstream's authorization server for. */
  upstreamScopes?: readonly string[];
}

declare module "../connection.ts" {
  interface Credential {
    /** The credential that `mcp()` uses in its place, for one that asks the server how to sign in. */
    forServer?(this: void, options: McpUpstream["options"]): Credential;
  }
}

export interface Setup<
  Pinned extends Lock = Lock,
  Env extends Settings = Settings,
  System extends SystemArgs = SystemArgs,
> {
  env?: Env;
  system?: System;
  run(
    context: FnContext<Env, System> & {
      /** Every pinned tool, served or not. */
      call: {
        [Name in keyof Pinned["tools"]]: (
          input: ArgumentsOf<Pinned["tools"][Name]>,
        ) => Promise<ToolResult>;
      };
      /** Treats a value that the step has learnt, such as a session token, as a secret. */
      hide: (value: string) => void;
    },
  ): Promise<unknown>;
}

export interface McpOptions<
  Pinned extends Lock = Lock,
  Env extends Settings = None,
  System extends SystemArgs = None,
> extends ConnectionOptions {
  name: string;
  /** With `stdio`, the default is the variable `<NAME>_BRIDGE_URL`, and its key `<NAME>_BRIDGE_KEY`. */
  url?: string | Setting;
  lock: Pinned;
  labels: readonly Label[];
  /** Of each tool that names none. */
  audience?: string;
  realm?: AudienceOptions["realm"];
  /** How `toolmask dev`, `pin` and `bridge` start it, for a server that speaks stdio. */
  stdio?: {
    command: string;
    args?: readonly (string | Setting)[];
    env?: Readonly<Record<string, string | Setting>>;
    /** From the project's root, which is the default. */
    cwd?: string;
  };
  /** One session per conversation. Default: true with `stdio`, `setup` or a server that has sessions. */
  stateful?: boolean;
  /** A session is closed after this long without a call. Default: 10 minutes. */
  idleMs?: number;
  /** Runs once per session, before the agent's first call. */
  setup?: Setup<NoInfer<Pinned>, Env, System>;
  tools?: {
    readonly [Name in keyof NoInfer<Pinned>["tools"]]?: ToolOptions<
      ArgumentsOf<NoInfer<Pinned>["tools"][Name]>
    >;
  };
  /** Default: 60,000, which includes any set-up. */
  timeoutMs?: number;
  /** The largest reply. Default: 16 MiB. */
  maxBytes?: number;
}

export interface McpTool<Input = never, Data = unknown> extends PinnedTool<Input, Data> {
  readonly server: McpUpstream;
}

export interface McpUpstream<Pinned extends Lock = Lock> {
  readonly kind: "mcp";
  readonly options: McpOptions & { url: string | Setting };
  readonly stateful: boolean;
  /** What its connection and its set-up step read. */
  readonly system: SystemArgs;
  readonly tools: {
    readonly [Name in keyof Pinned["tools"]]: McpTool<
      ArgumentsOf<Pinned["tools"][Name]>,
      DataOf<Pinned["tools"][Name]>
    >;
  };
}

type ArgumentsOf<Definition extends ToolDefinition> = Infer<Definition["inputSchema"]>;

type DataOf<Definition> = Definition extends {
  outputSchema: infer Schema extends { type: "object" };
}
  ? Infer<Schema>
  : unknown;
