import type * as v from "valibot";
import type { AudienceOptions } from "../../mask/audience.ts";
import type { EffectOptions } from "../../mask/operation.ts";
import type { Setting } from "../../mask/setting.ts";
import type { Call, Effect, Label, None, Operation } from "../../mask/types.ts";
import type { CacheOption } from "../cache-option.ts";
import type { ConnectionOptions, Credential, Value } from "../connection.ts";
import type { Style } from "./styles.ts";

/** Set for a whole upstream, and changed for one operation. */
export interface Limits {
  /** For all attempts together, bodies included. Default: 10,000. */
  timeoutMs?: number;
  /** The largest response, after decompression. Default: 8 MiB. */
  maxBytes?: number;
  /** Further attempts of an idempotent call. Default: 2. */
  retries?: number;
  /** Other origins that a GET may be redirected to, with no credentials. Default: none. */
  redirectOrigins?: readonly string[];
  /** The fields of an error body that the model may read, as dotted paths. */
  readable?: string | readonly string[];
  /**
   * Spots a failure inside a 2xx body: answer with its code, or `true`. Default: the fields `ok`,
   * `success`, `status`, `error` and `errors`, unless `response` names them.
   */
  failed?: (body: Record<string, unknown>) => string | boolean | undefined;
  /** Spots, by its headers, an answer that ignored a bad credential. It then counts as a 401. */
  unauthorized?: (headers: Headers) => boolean;
}

export interface HttpOptions extends ConnectionOptions, Limits {
  name: string;
  baseUrl: string | Setting;
  /** Sent with every request. */
  query?: Readonly<Record<string, Value>>;

  labels: readonly Label[];
  /** Of each operation that names none. */
  audience?: string;
  realm?: AudienceOptions["realm"];
}

type Fields = v.GenericSchema<
  Record<string, unknown> | undefined,
  Record<string, unknown> | undefined
>;

export interface Incoming {
  status: number;
  headers: Headers;
  text: string;
}

export type ReadOptions = Limits & Pick<OperationOptions, "response">;
export type Reader<Result = unknown> = (answer: Incoming, call: Call) => Result;

/** A kind of answer beside JSON. It brings its parser with it, so that other Workers carry none. */
export interface ResponseFormat<Result = unknown> {
  readonly kind: "format";
  /** The request's Accept header. */
  readonly accept: string;
  /** The body of a success, or `undefined` past `maxBytes`. */
  readonly decode: (response: Response, maxBytes: number) => Promise<string | undefined>;
  readonly reader: (name: string, options: ReadOptions) => Reader<Result>;
  /** The fields of an error's body, for `readable`. Default: its JSON. */
  readonly errorBody?: (text: string) => unknown;
}

export function formatOf(response: OperationOptions["response"]): ResponseFormat | undefined {
  return typeof response === "object" && response.kind === "format" ? response : undefined;
}

export interface OperationOptions extends RequestOptions, AudienceOptions {}

interface RequestOptions extends Limits, EffectOptions, CacheOption {
  /** Default: each `{name}` of the path is a string or a number. */
  path?: Fields;
  query?: Fields;
  headers?: Fields;
  cookies?: Fields;
  /** Sent as JSON. Bytes, and a string under another `contentType`, are sent as they are. */
  body?: v.GenericSchema;
  /** Sent as `application/x-www-form-urlencoded`. */
  form?: Fields;
  /** In place of `application/json`, for a `body`. A `form` with files is "multipart/form-data". */
  contentType?: string;
  /** OpenAPI's `style` and `explode`, by place and name. */
  styles?: Partial<
    Record<"path" | "query" | "headers" | "cookies" | "form", Readonly<Record<string, Style>>>
  >;
  /** The path values that may hold slashes, and whether those are sent as `/` or as `%2F`. */
  slashes?: Readonly<Record<string, "keep" | "encode">>;
  /** Names the JSON fields in use, or is "text", csv(), xml() or bytes(). Without it the body is dropped. */
  response?: v.GenericSchema | "text" | ResponseFormat;
  /** Returns `{ status, headers, body }` in place of the body. */
  full?: boolean;
  /** Default: "read" for GET, HEAD and OPTIONS. */
  effect?: Effect;
  /** In place of the upstream's. */
  labels?: readonly Label[];
  /** In place of the upstream's. */
  auth?: Credential;
  /** What an OAuth credential asks for, in place of its own `scopes`. */
  upstreamScopes?: readonly string[];
}

export interface FullResponse<Body> {
  status: number;
  /** With lower-case names. */
  headers: Record<string, string | undefined>;
  body: Body;
}

type PathNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Name | PathNames<Rest>
  : never;

type Part<Options, Key extends string> =
  Options extends Record<Key, infer Schema extends v.GenericSchema>
    ? None extends v.InferInput<Schema>
      ? { [K in Key]?: v.InferInput<Schema> }
      : undefined extends v.InferInput<Schema>
        ? { [K in Key]?: v.InferInput<Schema> }
        : { [K in Key]: v.InferInput<Schema> }
    : { [K in Key]?: never };

type PathPart<Path, Options> = Options extends { path: v.GenericSchema }
  ? Part<Options, "path">
  : [PathNames<Path>] extends [never]
    ? { path?: never }
    : { path: Record<PathNames<Path>, string | number> };

type Input<Path, Options> = PathPart<Path, Options> &
  Part<Options, "query"> &
  Part<Options, "headers"> &
  Part<Options, "cookies"> &
  Part<Options, "body"> &
  Part<Options, "form">;

type Body<Options> = Options extends { response: infer Schema }
  ? Schema extends v.GenericSchema
    ? v.InferOutput<Schema>
    : Schema extends ResponseFormat<infer Result>
      ? Result
      : string
  : undefined;

interface Schemas<Path, Query, Headers, Cookies, Body, Form> {
  path: Path;
  query: Query;
  headers: Headers;
  cookies: Cookies;
  body: Body;
  form: Form;
}

/** The schemas of the parts are inferred by themselves too, since `Options` cannot type its own member. */
export type DefineOperation = <
  const Path extends string,
  const Options extends RequestOptions = None,
  PathSchema = undefined,
  Query = undefined,
  Headers = undefined,
  Cookies = undefined,
  Content = undefined,
  Form = undefined,
>(
  path: Path,
  options?: Options &
    Record<Exclude<keyof Options, keyof OperationOptions>, never> &
    Partial<Schemas<PathSchema, Query, Headers, Cookies, Content, Form>> &
    AudienceOptions<
      NoInfer<Input<Path, Schemas<PathSchema, Query, Headers, Cookies, Content, Form>>>
    >,
) => Operation<
  Input<Path, Options>,
  Options extends { full: true } ? FullResponse<Body<Options>> : Body<Options>
>;
