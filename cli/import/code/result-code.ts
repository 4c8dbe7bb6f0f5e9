import { joinPath } from "../../../shared/tooling.ts";
import { asks, topicOf } from "../answer/answer.ts";
import type { Answer } from "../answer/answer.ts";
import { isEntity, leavesOf } from "../answer/leaves.ts";
import type { Leaf } from "../answer/leaves.ts";
import { pickedLeaves } from "../answer/picks.ts";
import { holdsProse } from "../answer/value.ts";
import type { Value } from "../answer/value.ts";
import { isReceipt, madeBy, recordView, writeView } from "../answer/views.ts";
import type { View } from "../answer/views.ts";
import { Refusal } from "../openapi.ts";
import type { Drafting } from "../request/arguments.ts";
import { literal, some } from "../text.ts";
import { schemaCode, shownPaths } from "./schema-code.ts";

/** The code for what comes back. */
export interface Result {
  declarations?: string[];
  response?: string;
  output: string;
  show?: string;
  shown?: string[][];
  render?: string;
  /** The function that makes the output, given its parameter and the call. */
  run: (context: string, call: string) => string;
  /** It holds more than ids and statuses. */
  prose: boolean;
}

const OPEN = "The description names no fields where the draft has open(), so all of them pass.";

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

/** Named in `response`, these would count as data, and a failure inside a 200 would pass. */
function isVerdict({ name, group }: Leaf): boolean {
  if (group.path.length > 0 || isEntity(group) || group.value.wrappers.length > 0) return false;
  const wraps = ["data", "result", "results"].some((key) => group.value.members().has(key));
  return /^(ok|success|errors?)$/.test(name) || (name === "status" && wraps);
}

/** Says which fields no call can get. */
export function noteLeftOut(
  all: Leaf[],
  { allowed }: View,
  withheld: string[],
  notes: string[],
): void {
  const left = all.filter((leaf) => !allowed.includes(leaf));
  const names = left.map(({ path }) => (path.length > 1 ? `${path[0]}.*` : path[0]!));
  if (withheld.length > 0)
    notes.push(`Withheld, since they look sensitive (see --pick): ${some(withheld, 12)}.`);
  if (left.length > 0) notes.push(`Not returned (see --pick): ${some([...new Set(names)], 12)}.`);
}

function viewOf(drafting: Drafting, value: Value, notes: string[]): View & { prose: boolean } {
  const { operation, write, picks } = drafting;
  const topic = topicOf(operation);
  const tells = (leaves: Leaf[]): boolean =>
    leaves.some(
      (leaf) => (leaf.value.type === "string" || holdsProse(leaf.value)) && !isReceipt(leaf),
    );
  if (picks.length > 0) {
    const picked = pickedLeaves(value, picks, topic);
    return { allowed: picked, shown: picked, prose: tells(picked) };
  }
  const { all: found, withheld } = leavesOf(value, topic);
  const data = found.filter((leaf) => !isVerdict(leaf));
  const all = data.length > 0 || write ? data : found;
  const answers = asks(operation) || (operation.method === "post" && madeBy(all).length === 0);
  const receipt = write && !answers;
  const view = receipt ? writeView(all) : recordView(all);
  noteLeftOut(all, view, withheld, notes);
  if (all.length === 0 && !write) {
    const has = withheld.length > 0 ? `only what looks sensitive (${some(withheld)})` : "no fields";
    throw new Refusal(`its answer has ${has}. Name what the model may read with --pick.`);
  }
  return { ...view, prose: !receipt && tells(view.allowed) };
}

const whole: Result["run"] = (context, call) => `(${context}) => ${call}`;

/** For an answer with no fields. */
function bareResult(value: Value, notes: string[]): Result {
  const { code } = schemaCode(value, []);
  if (value.type === "open") notes.push(OPEN);
  const [wrapper] = value.wrappers;
  const single = value.type === "open" ? code : "v.union([v.string(), v.number(), v.boolean()])";
  return {
    declarations: [`const Result = ${wrapper ? `lenient(${code})` : `v.nullish(${single})`};`],
    ...wrapping(wrapper === "list"),
    prose: holdsProse(value),
  };
}

function wrapping(isList: boolean): Pick<Result, "response" | "output" | "run"> {
  // Go and others send null for an empty list.
  if (isList) return { response: "v.nullish(Result, [])", ...under("items", "Result") };
  return { response: "Result", ...under("result", "Result") };
}

function dataResult(
  drafting: Drafting,
  { value, format }: Answer & { kind: "data" },
  notes: string[],
): Result {
  const view = viewOf(drafting, value, notes);
  const { allowed, shown, prose } = view;
  if (allowed.length === 0) return DONE;
  if (shown.some((leaf) => leaf.value.type === "open")) notes.push(OPEN);
  const paths = value.wrappers.includes("map") ? undefined : shownPaths(view);
  const returned = some((paths ?? allowed.map(({ path }) => path)).map(joinPath));
  notes.push(`It returns ${returned}${paths ? ", and the other fields on request" : ""}.`);

  const { code, declarations } = schemaCode(value, allowed, format !== undefined);
  const isList = value.wrappers[0] === "list";
  // The output's own `note` is reserved.
  const isOutput = value.wrappers.length === 0 && allowed.every(({ path }) => path[0] !== "note");
  const outer = isOutput ? [] : [isList ? "items" : "result"];
  const named = paths?.map((path) => literal(joinPath([...outer, ...path])));
  return {
    declarations: [...declarations, `const Result = ${format ? code : `lenient(${code})`};`],
    ...(isOutput ? { response: "Result", output: "Result", run: whole } : wrapping(isList)),
    ...(format && { response: `${format}(Result)` }),
    show: named && `defaultFields(${named.join(", ")})`,
    shown: shown.map(({ path }) => path),
    prose,
  };
}

export function resultCode(drafting: Drafting, answer: Answer, notes: string[]): Result {
  const { operation, write, picks } = drafting;
  if (answer.kind === "data" && answer.value.type === "object")
    return dataResult(drafting, answer, notes);
  if (picks.length > 0) throw new Refusal("--pick: its response has no described fields.");
  if (answer.kind === "data") {
    // A bare value in answer to a POST is what was made, or its id.
    const made = operation.method === "post" && answer.value.type !== "open";
    return !write || made || asks(operation) ? bareResult(answer.value, notes) : DONE;
  }
  if (answer.kind === "file") {
    const response = `bytes(${answer.types.map(literal).join(", ")})`;
    return { response, output: "fileData()", render: "showFile", run: whole, prose: true };
  }
  if (answer.kind === "nothing") return DONE;
  notes.push("The response has no described fields, so all of it reaches the model, as text.");
  return { response: '"text"', ...under("text", "v.string()"), prose: true };
}
