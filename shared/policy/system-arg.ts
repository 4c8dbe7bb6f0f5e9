import * as v from "valibot";
import { env as variable, readSetting } from "../mask/setting.ts";
import type { Setting } from "../mask/setting.ts";
import type { Call, SystemArg } from "../mask/types.ts";
import { repair } from "../schema/repair.ts";
import { check, problemText, valibotShape } from "../schema/shape.ts";
import { invalid, MaskError } from "../util/errors.ts";
import { addSecret } from "../util/secrets.ts";

export interface SystemArgOptions<Schema extends v.GenericSchema = v.GenericSchema> {
  header?: string;
  /** The claim that supplies it. Default: the header without `x-` and `-id`, such as `tenant`. */
  claim?: string;
  /** A Worker variable's name, or a `secret()`, that supplies it in place of the request. */
  env?: string | Setting;
  /** Any caller may set it, as it says nothing of who is acting. */
  harmless?: boolean;
  /** Default: text of up to 256 characters. */
  schema?: Schema;
}

const TEXT = v.pipe(v.string(), v.maxLength(256));
const CREDENTIALS = /^(authorization|proxy-authorization|cookie)$/;

export function systemArg<Schema extends v.GenericSchema = v.GenericSchema<string>>(
  options: SystemArgOptions<Schema>,
): SystemArg<v.InferOutput<Schema>> {
  const setting = typeof options.env === "string" ? variable(options.env) : options.env;
  const isSecret = setting?.kind === "secret";
  const env = setting?.name;
  const { harmless = false, schema = isSecret ? v.string() : TEXT } = options;
  const header = options.header?.toLowerCase();
  const claim = options.claim ?? header?.replace(/^x-|-id$/g, "").replaceAll("-", "_");
  const source = header ? `header ${header}` : claim ? `claim ${claim}` : `${setting?.kind} ${env}`;
  const owner = `systemArg (${source})`;
  if (Boolean(env) === Boolean(claim)) invalid(owner, "set `header` or `claim`, or else `env`.");
  if (header && !/^[\w-]+$/.test(header)) invalid(owner, "`header` is not a header name.");
  if (header && CREDENTIALS.test(header)) invalid(owner, "the caller's credentials never go on.");
  const shape = valibotShape(schema, "input", owner);

  const arg: SystemArg = {
    kind: "system",
    header,
    claim,
    identity: !harmless && !env,
    needs: setting
      ? [{ ...setting, optional: setting.optional ?? !check(schema, undefined).problems }]
      : [],
    resolve(call) {
      const given = call.given?.get(arg);
      const found = setting ? (given ?? fromEnv(setting, call)) : fromRequest(arg, call, given);
      if (isSecret && typeof given === "string") addSecret(call.secrets, given);
      const repaired = repair(found === "" ? undefined : found, shape.json);
      const { value, problems = repaired.problems } = shape.check(repaired.value);
      if (problems.length === 0) return value;
      const state = repaired.value === undefined ? "missing" : "not valid";
      const detail = `The ${source} is ${state}: ${problems.map(problemText).join("; ")}`;
      if (env) throw new MaskError("config", { detail });
      const fix =
        header && (call.caller.host || harmless)
          ? "The host must send it"
          : `The caller's key or token needs the claim "${claim}"`;
      throw new MaskError(
        "system",
        { detail },
        `The ${source} is ${state}. ${fix}; the model cannot.`,
      );
    },
  };
  return arg as SystemArg<v.InferOutput<Schema>>;
}

function fromEnv(setting: Setting, { env }: Call): unknown {
  if (setting.kind === "secret") return readSetting({ ...setting, fallback: "" }, env);
  return env[setting.name] ?? setting.fallback;
}

/** A claim binds every caller. Without one, only a host is believed about identity. */
function fromRequest(arg: SystemArg, { caller, headers }: Call, given: unknown): unknown {
  const { header, claim = "" } = arg;
  const sent = given ?? ((header && headers.get(header)) || undefined);
  if (Object.hasOwn(caller.claims, claim)) {
    const claimed = caller.claims[claim];
    if (sent === undefined || sent === claimed || sent === JSON.stringify(claimed)) return claimed;
    throw new MaskError(
      "forbidden",
      {},
      `The ${header ? `header ${header}` : "value"} contradicts the caller's claim "${claim}".`,
    );
  }
  if (sent === undefined || caller.host || !arg.identity) return sent;
  throw new MaskError(
    "forbidden",
    {},
    `Only a caller with the scope toolmask:host may send the header ${header}. Other callers need the claim "${claim}".`,
  );
}
