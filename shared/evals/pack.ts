import * as v from "valibot";
import { isRecord } from "../schema/json-schema.ts";
import type { Checked, Problem } from "../schema/shape.ts";
import { Literal, mapping, Rule, Scalar, section, some, Words } from "./rule.ts";
import { Steps, Task } from "./task.ts";

const MAX_CASES = 2000;
const MAX_DEPTH = 32;

const CallTurn = v.pipe(
  section({
    call: Words,
    arguments: v.optional(mapping(Literal), {}),
    result: v.optional(Literal),
    error: v.optional(Words),
  }),
  v.check(
    ({ result, error }) => result === undefined || !error,
    "has both result and error. Keep one.",
  ),
);
const UserTurn = section({ user: Words });
const AssistantTurn = section({ assistant: Words });
const NoTurn = v.never('must start with "user:", "assistant:" or "call:".');
const Turn = v.lazy((given) => {
  if (!isRecord(given)) return NoTurn;
  if ("call" in given) return CallTurn;
  return "user" in given ? UserTurn : "assistant" in given ? AssistantTurn : NoTurn;
});

const Conversation = v.pipe(
  v.array(Turn, 'must be a list of turns, such as "- user: Hello".'),
  v.check(
    (turns) => "user" in (turns[0] ?? {}) && !("assistant" in turns.at(-1)!),
    "must start with the user, and end with the user or a call.",
  ),
);

const expectation = {
  conversation: v.optional(Conversation),
  tool: some(Words),
  may_call: v.optional(some(Words)),
  arguments: v.optional(mapping(Rule)),
  output: v.optional(mapping(Rule)),
  output_text: v.optional(Rule),
  answer: v.optional(Rule),
};
const Expectation = section(expectation);
const Skip = v.literal("skip", 'must be "skip", or indented lines with a tool.');

const Case = v.pipe(
  section({
    name: Words,
    user: v.optional(Words),
    ...expectation,
    against: v.optional(mapping(v.lazy((given) => (isRecord(given) ? Expectation : Skip)))),
  }),
  v.check(
    ({ user, conversation }) => !user !== !conversation,
    'needs either "user" or "conversation".',
  ),
  v.transform(({ user, conversation, ...rest }) => ({
    ...rest,
    conversation: conversation ?? [{ user: user! }],
  })),
);

const HeaderValue = v.pipe(Scalar, v.regex(/^[ -~]+$/, "must be one line of plain ASCII text."));
const Wording = section({ description: v.optional(Words), arguments: v.optional(mapping(Words)) });

const Pack = section({
  worker: Words,
  agent: v.optional(v.pipe(Scalar, v.regex(/^[\w-]+$/, "must be letters, digits and hyphens."))),
  instructions: v.optional(Words),
  headers: v.optional(
    v.pipe(
      mapping(HeaderValue),
      v.check(
        (all) => Object.keys(all).every((name) => /^[\w-]+$/.test(name)),
        "has a bad name. Use letters, digits and hyphens.",
      ),
      v.check(
        (all) =>
          !Object.keys(all).some((name) =>
            /^(authorization|cookie|x-api-key|x-conversation-id)$/i.test(name),
          ),
        "must hold no key or conversation id. Set TOOLMASK_KEY, or pass -H.",
      ),
    ),
  ),
  wordings: v.optional(mapping(mapping(Wording))),
  cases: v.optional(
    v.pipe(
      v.array(Case, 'must be a list. Start each case with "- name:".'),
      v.maxLength(MAX_CASES, `has over ${MAX_CASES} cases. Split the pack.`),
    ),
    [],
  ),
  // These have no default, since a stored pack must equal itself when it is read again.
  setup: v.optional(Steps),
  tasks: v.optional(
    v.pipe(
      v.array(Task, 'must be a list. Start each task with "- name:".'),
      v.maxLength(MAX_CASES, `has over ${MAX_CASES} tasks. Split the pack.`),
    ),
  ),
});

export type Pack = v.InferOutput<typeof Pack>;
export type Case = Pack["cases"][number];
export type Turn = Case["conversation"][number];
export type Expectation = v.InferOutput<typeof Expectation>;

function tooDeep(value: unknown, room: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return room === 0 || Object.values(value).some((item) => tooDeep(item, room - 1));
}

/** Validates a pack that is already data. Reading its output again gives the same pack. */
export function readPack(data: unknown): Checked<Pack> {
  if (tooDeep(data, MAX_DEPTH))
    return { problems: [{ path: [], message: `is nested over ${MAX_DEPTH} deep.` }] };
  const { success, output, issues } = v.safeParse(Pack, data, { abortPipeEarly: true });
  if (!success) {
    return {
      problems: issues.map(({ path = [], message }) => ({
        path: path.map(({ key }) => key),
        message,
      })),
    };
  }
  const seen = new Set<string>();
  const problems: Problem[] = (["cases", "tasks"] as const).flatMap((key) =>
    (output[key] ?? []).flatMap(({ name }, index) =>
      seen.size < seen.add(name).size
        ? []
        : { path: [key, index, "name"], message: "is used twice. Rename one." },
    ),
  );
  if (seen.size === 0) problems.push({ path: [], message: 'is empty. Add "cases" or "tasks".' });
  else if (output.setup && !output.tasks?.length)
    problems.push({ path: ["setup"], message: 'runs only before tasks. Add "tasks".' });
  return problems.length > 0 ? { problems } : { value: output };
}

/** The case as it applies to a rival's tools. The answer is the same whichever tools give it. */
export function caseFor(one: Case, rival?: string): Case | undefined {
  const { against = {}, ...own } = one;
  if (rival === undefined || !Object.hasOwn(against, rival)) return own;
  const other = against[rival]!;
  if (other === "skip") return undefined;
  const { conversation = one.conversation, answer = one.answer } = other;
  return { ...other, name: one.name, conversation, answer };
}
