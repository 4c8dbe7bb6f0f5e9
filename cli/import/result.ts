import { isJsonType } from "../../shared/tooling.ts";
import { forms, isFile, properties } from "./forms.ts";
import { follow, Refusal } from "./openapi.ts";
import type { Description } from "./openapi.ts";
import type { Operation } from "./operations.ts";
import { HANDLES, pickCode } from "./pick.ts";
import { snake, some } from "./text.ts";

/** The code for what comes back. */
export interface Result {
  shared?: string;
  response?: string;
  output: string;
  /** The function that makes the output, given its parameter and the call. */
  run: (context: string, call: string) => string;
  /** It holds more than ids and statuses. */
  prose: boolean;
}

const DONE: Result = {
  output: "v.object({ done: v.boolean() })",
  run: (context, call) => `async (${context}) => { await ${call}; return { done: true }; }`,
  prose: false,
};

function under(name: string, schema: string): Pick<Result, "output" | "run"> {
  return {
    output: `v.object({ ${name}: ${schema} })`,
    run: (context, call) => `async (${context}) => ({ ${name}: await ${call} })`,
  };
}

export function readResult(
  api: Description,
  operation: Operation,
  picks: string[],
  write: boolean,
  notes: string[],
): Result {
  const successes = Object.entries(operation.responses ?? {})
    .filter(([status]) => status.startsWith("2"))
    .map(([, response]) => follow(api, response).content ?? {});
  if (successes.length === 0)
    successes.push(follow(api, operation.responses?.default ?? {}).content ?? {});
  const content = successes.find((one) => Object.keys(one).length > 0) ?? {};
  const types = Object.keys(content);
  const schema = content[types.find(isJsonType) ?? "*/*"]?.schema;
  const all = schema ? forms(api, schema) : [];

  if (!schema || all.some(isFile) || operation.method === "head") {
    if (picks.length > 0) throw new Refusal("--pick: its response has no described fields.");
    const empty = types.length === 0 && operation.responses?.[204];
    if (write || empty || operation.method === "head") return DONE;
    const textual = types.some((type) => isJsonType(type) || /^text\/|xml|yaml|^\*/.test(type));
    if (all.some(isFile) || (types.length > 0 && !textual)) {
      throw new Refusal(`it returns a file (${some(types)}), and only JSON and text are read.`);
    }
    notes.push("The response has no described fields, so all of it reaches the model, as text.");
    return { response: '"text"', ...under("text", "v.string()"), prose: true };
  }

  const { code, paths } = pickCode(api, schema, picks, write);
  const handle = (path: string): boolean => HANDLES.includes(snake(path.split(".").at(-1)!));
  const prose = !write || (!paths.every(handle) && /v\.(string|unknown)\(/.test(code));
  if (write && picks.length === 0 && (paths.length === 0 || paths.includes(""))) return DONE;
  if (code.includes("open(v.unknown())")) {
    notes.push("The description names no fields where the draft has open(), so all of them pass.");
  }
  if (!paths.includes("")) notes.push(`Returns (see --pick): ${some(paths)}.`);
  const base = { shared: `const Result = ${code};`, response: "Result", prose };
  if (code.startsWith("v.array(")) {
    // Go and others send null for an empty list.
    return { ...base, response: "v.nullish(Result, [])", ...under("items", "Result") };
  }
  // The output's own `note` is reserved.
  const noted = properties(all).has("note") && paths.some((path) => /^note(\.|$)/.test(path));
  if (!code.startsWith("v.object(") || noted) {
    return { ...base, response: "v.nullish(Result)", ...under("result", "v.nullish(Result)") };
  }
  return { ...base, output: "Result", run: (context, call) => `(${context}) => ${call}` };
}
