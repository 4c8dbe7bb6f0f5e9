import type * as v from "valibot";
import type { JsonSchema } from "../schema/json-schema.ts";
import type { Shape } from "../schema/shape.ts";
import type { ErrorFacts, ErrorKind } from "../util/errors.ts";
import type { Presentation } from "./result.ts";
import type { Env, Need, Setting } from "./setting.ts";

/** Who is calling, as verified by the server. */
export interface Caller {
  readonly id: string;
  readonly scopes: readonly string[];
  readonly claims: Readonly<Record<string, unknown>>;
  /** May name the tenant or user in headers. */
  readonly host: boolean;
  /** Stands for everyone who came without a key. */
  readonly anonymous?: boolean;
  /** Can get further scopes by signing in, so it is shown the tools that need them. */
  readonly stepsUp?: boolean;
  /** An app that the person has let in, where they have a sign-in of their own for the account page. */
  readonly app?: boolean;
}

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/** Where a call comes from. */
export interface CallSource {
  readonly env: Env;
  readonly caller: Caller;
  readonly headers: Pick<Headers, "get">;
  /** The request's `_meta`. */
  meta?: Readonly<Record<string, unknown>>;
  readonly slots: Slots;
  readonly signal?: AbortSignal;
  /** Keeps work alive after the answer has gone. */
  readonly waitUntil?: (work: Promise<unknown>) => void;
  /** System values handed over by host code, in place of headers. */
  readonly given?: ReadonlyMap<SystemArg, unknown>;
  /** Collects raw upstream bodies, for local comparison with the trimmed result. */
  readonly raw?: string[];
}

/** The state of one outermost call, shared by every mask and operation under it. */
export interface Call extends CallSource {
  readonly system: Map<SystemArg, unknown>;
  /** Values that must appear in no result, error or log. */
  readonly secrets: Set<string>;
  /** What the model must learn, whether the call succeeds or fails. */
  readonly notices: string[];
  /** The outermost mask's name. */
  tool?: string;
  /** It only looks ahead to the real call, so it counts against no rate limit. */
  dry?: boolean;
  /** The most rows that the first paged mask was asked for. */
  pageSize?: number;
  progress?: (progress: Progress) => void;
  /** The operator's detail of the last failure, which `run` may have caught. */
  detail?: string;
  operations: number;
  rawSize: number;
  /** Writes that were started and are not known to have failed. */
  writes: number;
}

/** Where policy, state and tracing join the pipeline. A Worker fills only those that it needs. */
export interface Slots {
  /** The secrets of all masks that are served together. */
  readonly secrets?: (env: Env) => ReadonlySet<string>;
  /** Fetches what a stateful mask's system arguments read, before the outermost call. */
  readonly load?: (mask: Mask, call: Call) => Promise<void>;
  /** Runs between the outermost mask's guards and its `run`, and throws unless that may start. */
  readonly approve?: (mask: Mask, args: Arguments, call: Call) => Promise<void>;
  /** Stores what a mask has saved, once it has succeeded. */
  readonly save?: (values: ReadonlyMap<Saved, unknown>, call: Call) => Promise<void>;
  /** Calls `run` for each operation, or throws if that one is not allowed. */
  readonly enter?: (step: Step, call: Call, run: () => Promise<unknown>) => Promise<unknown>;
  /** Runs around each operation and its `enter`. */
  readonly around?: (
    operation: Operation,
    input: unknown,
    call: Call,
    run: () => Promise<unknown>,
  ) => Promise<unknown>;
  /** Stands in for each operation's `invoke`, inside its `enter`. */
  readonly invoke?: (operation: Operation, input: unknown, call: Call) => Promise<unknown>;
}

/** One use of an operation. */
export interface Step {
  readonly operation: Operation;
  readonly input: unknown;
  /** Its labels, less those that the masks around it have dropped. */
  readonly labels: readonly Label[];
}

/** The default of a type parameter that holds named parts. */
export type None = Record<never, never>;

export type Effect = "read" | "write";

/**
 * `private`: returns private data. `untrusted`: returns text that outsiders can write.
 * `egress`: data chosen by the model reaches somewhere outsiders can observe.
 */
export type Label = "private" | "untrusted" | "egress" | (string & {});

/** A value that the system supplies and the model never sets. */
export interface SystemArg<Value = unknown> {
  readonly kind: "system";
  readonly header?: string;
  readonly claim?: string;
  /** Says who is acting, so only a trusted party may set it. */
  readonly identity: boolean;
  readonly needs: readonly Need[];
  /** Set when the value comes from the conversation. */
  readonly saved?: { readonly name: string };
  resolve(call: Call): Value;
}

export type SystemArgs = Readonly<Record<string, SystemArg>>;

export type SystemValues<Args extends SystemArgs> = {
  -readonly [Name in keyof Args]: Args[Name] extends SystemArg<infer Value> ? Value : never;
};

export interface SavedOptions<Schema extends v.GenericSchema = v.GenericSchema> {
  /** Its key in the conversation, the same in every Worker. */
  name: string;
  /** Of JSON data. */
  schema: Schema;
  /** What the model is told while there is no value, such as which tool to call first. */
  missing: string;
  /** Default: as long as its chat, which also bounds it. */
  keepMs?: number;
}

export interface Saved<Value = unknown, Input = unknown> extends SystemArg<Value> {
  readonly saved: SavedOptions<v.GenericSchema<Input, Value>>;
}

/** What is known of an operation or a mask without running it. */
export interface Traits {
  readonly name: string;
  readonly effect: Effect;
  readonly idempotent: boolean;
  readonly destructive: boolean;
  readonly labels: readonly Label[];
  readonly system: SystemArgs;
  readonly needs: readonly Need[];
  /** It keeps something in the conversation, so it needs `serve({ state })`. */
  readonly stateful?: boolean;
}

/** Who can see what an operation reads or writes. */
export interface Audience {
  readonly of: string | ((input: never, system: never) => string | undefined);
  readonly realm?: string;
  /** Without a realm, all that tells the upstream from another: its name, address and account. */
  readonly upstream: readonly (string | Need | SystemArg | undefined)[];
}

/** One raw thing that can be called. Every upstream makes these. */
export interface Operation<Input = never, Output = unknown> extends Traits {
  readonly kind: "operation";
  readonly upstream: string;
  readonly audience?: Audience;
  readonly timeoutMs?: number;
  /** Where its requests go, so that a deploy can refuse a loopback address. */
  readonly route?: {
    readonly url?: string | Setting;
    readonly binding?: Need;
    readonly auth?: {
      readonly values: readonly (string | Setting | SystemArg)[];
      readonly asCaller?: boolean;
    };
  };
  readonly reportsProgress?: boolean;
  /** It ends what the call began, so it still runs once the call is cancelled. */
  readonly cleansUp?: boolean;
  /** It makes up a new answer each time, as a model does, so a repeat cannot stand for it. */
  readonly generates?: boolean;
  /** For HTTP: whether it gives the answer's body, so that no result means that the body was empty. */
  readonly readsBody?: boolean;
  invoke(input: Input, call: Call): Promise<Output>;
}

export type Use = Operation | Mask;

export type Uses = Readonly<Record<string, Use>>;

export interface Arguments<Input = unknown, System = Record<string, unknown>> {
  input: Input;
  system: System;
}

/** Answers with a prompt to refuse the call, and with `undefined` to let it through. */
export interface Guard<Args = Arguments> {
  (args: Args): string | undefined | Promise<string | undefined>;
  /** Runs in its place. Only the library's guards have it, since a call holds `env` and secrets. */
  readonly withCall?: (call: Call, mask: Mask) => Promise<string | undefined>;
  readonly needs?: readonly Need[];
  /** Set by built-in guards, so that a misspelt name fails at construction. */
  readonly reads?: { argument: string; system: readonly string[] };
  /** Set by built-in guards: why no value of this input could pass. */
  readonly misfit?: (input: JsonSchema) => string | undefined;
}

export type Prompt<Args = Arguments> =
  | string
  | ((args: Args & Omit<ErrorFacts, "detail" | "uncertain">) => string);

/** Prompts for the failures of one use, by upstream code, status, status class or kind. */
export type Prompts<Args = Arguments> = {
  [
    Key in ErrorKind | "4xx" | "5xx" | "default" | "note" | number | `code:${string}`
  ]?: Prompt<Args>;
};

export interface RunContext<
  Args = Arguments,
  Calls = AnyCalls,
  Saves = Record<string, (value: unknown) => void>,
> {
  call: Calls;
  /** Saves a value to the conversation if the mask succeeds. `undefined` forgets it. */
  save: Saves;
  /** Adds a prompt to a successful result. */
  note: (prompt: string) => void;
  input: Args extends Arguments<infer Input, unknown> ? Input : never;
  system: Args extends Arguments<unknown, infer System> ? System : never;
}

export type AnyCalls = Record<string, (input?: unknown) => Promise<unknown>>;

/** What the library's own masks can read of a run. An author's `run` never gets it. */
export interface Running {
  readonly call: Call;
  /** Its own notes so far, and those that its uses have handed up. */
  readonly notes: string[];
}

/** What `defineMask` and `narrow` have in common. */
export interface MaskDefinition {
  readonly name: string;
  readonly version: string;
  readonly title?: string;
  readonly description: string;
  readonly input: Shape;
  readonly examples?: readonly unknown[];
  /** Checks and trims what `run` returns. Its schema describes the presentation's `data`. */
  readonly output: Pick<Shape, "check"> & Partial<Shape>;
  /** Whether results have `structuredContent`, and the tool an `outputSchema`. */
  readonly structured: boolean;
  /** Its output is an MCP tool result, not data. */
  readonly relays?: boolean;
  /** It returns pages. `limit` is the argument for their size, unless it narrows a mask that has it. */
  readonly paged?: { readonly limit?: string };
  /** The `hidden` ones of its `fields` are sent only when the model names them in `argument`. */
  readonly onRequest?: {
    readonly argument: string;
    readonly fields: readonly string[];
    readonly hidden: readonly string[];
  };
  /** Further fields of the listed tool. */
  readonly listing?: { icons?: unknown; _meta?: unknown };
  readonly system: SystemArgs;
  readonly uses: Uses;
  readonly effect?: Effect;
  readonly scopes?: readonly string[];
  readonly saves?: Readonly<Record<string, Saved>>;
  /** Labels that do not apply under this mask, each with the reason. */
  readonly drop?: Readonly<Partial<Record<Label, string>>>;
  readonly guards?: readonly Guard[];
  /** The question to put to a person, above the arguments. */
  readonly confirm?: (args: Arguments, call: Call) => string;
  readonly errors?: Readonly<Record<string, Prompts | undefined>>;
  readonly long?: boolean;
  readonly budget?: number;
  readonly more?: string;
  run(context: RunContext, running: Running): unknown;
  present(output: unknown, fields?: readonly string[]): Presentation;
}

export interface Mask<Input = unknown, Output = unknown, System = unknown>
  extends Omit<MaskDefinition, "effect">, Traits {
  readonly kind: "mask";
  /** Its own and those of every mask under it. */
  readonly scopes: readonly string[];
  /** Every operation under this mask, at any depth. */
  readonly operations: readonly Operation[];
  /** Every system argument under this mask, at any depth, with the names it goes by. */
  readonly systemArgs: readonly (readonly [name: string, arg: SystemArg])[];
  /** For inference only. */
  readonly "~types"?: { input: Input; output: Output; system: System };
}
