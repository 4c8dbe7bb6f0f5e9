import * as v from "valibot";
import { isRecord } from "../schema/json-schema.ts";
import { parseJson } from "../util/json.ts";
import { Literal, mapping, Rule, Scalar, section, Words } from "./rule.ts";

const MAX_STEPS = 100;

const rules = { output: v.optional(mapping(Rule)), output_text: v.optional(Rule) };

const CallStep = section({ call: Words, arguments: v.optional(mapping(Literal), {}), ...rules });

const JSON_TEXT = `must be JSON in single quotes, such as '{"state": "open"}'.`;

// A pack names no host and no key, so one that an editor stored cannot choose where a request goes.
const RequestStep = v.pipe(
  section({
    request: v.pipe(
      Scalar,
      v.regex(
        /^(GET|POST|PUT|PATCH|DELETE) \/[^\s#]*$/,
        'must be a method and a path with no spaces, such as "GET /issues/7".',
      ),
      v.check(
        (line) => !/^[^?]*[/\\](\.|%2e){2}([/\\?]|$)/i.test(line),
        'must stay under the URL of --upstream. Remove the "..".',
      ),
    ),
    // A pack's scalars have no types, and there is no schema here to give them any.
    body: v.optional(
      v.pipe(
        v.string(JSON_TEXT),
        v.check((text) => parseJson(text) !== undefined, JSON_TEXT),
      ),
    ),
    status: v.optional(Rule),
    ...rules,
  }),
  v.check(
    ({ request, body }) => body === undefined || !request.startsWith("GET"),
    "is a GET, which takes no body.",
  ),
);

const NoStep = v.never('must start with "call:" or "request:".');
const Step = v.lazy((given) => {
  if (!isRecord(given)) return NoStep;
  return "call" in given ? CallStep : "request" in given ? RequestStep : NoStep;
});

const LIST = 'must be a list of steps, such as "- call: read_issue".';
export const Steps = v.array(Step, LIST);

const Checks = v.pipe(
  v.array(
    v.pipe(
      Step,
      v.check(
        (step) =>
          Object.keys(step.output ?? {}).length > 0 || "output_text" in step || "status" in step,
        'tests nothing. Add "output" or "output_text".',
      ),
    ),
    LIST,
  ),
  v.nonEmpty("is an empty list. Add a step."),
);

const STEP_COUNT = `must be a whole number from 1 to ${MAX_STEPS}.`;

export const Task = v.pipe(
  section({
    name: Words,
    user: Words,
    setup: v.optional(Steps),
    answer: v.optional(Rule),
    state: v.optional(Checks),
    unchanged: v.optional(Checks),
    max_steps: v.optional(
      v.pipe(
        Scalar,
        v.regex(/^[1-9]\d*$/, STEP_COUNT),
        v.transform(Number),
        v.maxValue(MAX_STEPS, STEP_COUNT),
      ),
    ),
  }),
  v.check(
    ({ answer, state }) => Boolean(answer ?? state),
    'would be done with no work. Add "answer" or "state".',
  ),
);

export type Task = v.InferOutput<typeof Task>;
/** What `eval` itself does to set the upstream up, or to read its state. */
export type Step = v.InferOutput<typeof Step>;

/** Every step of a pack, with its place there. */
export function stepsOf(pack: {
  setup?: Step[];
  tasks?: Task[];
}): { path: (string | number)[]; step: Step }[] {
  const under = (steps: Step[] = [], ...path: (string | number)[]): ReturnType<typeof stepsOf> =>
    steps.map((step, at) => ({ path: [...path, at], step }));
  return [
    ...under(pack.setup, "setup"),
    ...(pack.tasks ?? []).flatMap((task, index) =>
      (["setup", "state", "unchanged"] as const).flatMap((key) =>
        under(task[key], "tasks", index, key),
      ),
    ),
  ];
}
