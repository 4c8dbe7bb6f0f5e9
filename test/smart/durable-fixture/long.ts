import { bearer, defineMask, env, fn, http, rateLimit, secret, serve, systemArg } from "toolmask";
import type { Label } from "toolmask";
import { ask, longRuns, wait } from "toolmask/smart/durable";
import { workflow } from "toolmask/smart/workflow";
import { conversations } from "toolmask/state";
import * as v from "valibot";

const api = http({
  name: "api",
  baseUrl: env("API_URL"),
  auth: bearer(secret("API_TOKEN")),
  headers: { "x-tenant-id": systemArg({ header: "x-tenant-id" }) },
  labels: [],
});
const Text = v.object({ text: v.string() });
const get = (labels: Label[]) => api.get("/{name}", { response: Text, labels, retries: 0 });
const post = (labels: Label[]) => api.post("/{name}", { response: Text, labels });
const at = (name: string) => ({ path: { name } });
const base = { version: "1.0.0", description: "For tests.", input: v.object({}), output: Text };
const long = { ...base, long: true };

const report = fn({
  name: "report",
  effect: "read",
  labels: [],
  progress: true,
  run: (message: string, { progress }) => (progress({ progress: 1, message }), new Date(5)),
});

const job = defineMask({
  ...long,
  name: "job",
  input: v.object({ ms: v.optional(v.number(), 0), stray: v.optional(v.boolean()) }),
  guards: [({ input }) => (input.ms < 0 ? "Time runs forwards." : undefined)],
  uses: { get: get([]), post: post([]), wait, report },
}).run(async ({ input, call }) => {
  const [first, missing] = await Promise.all([
    call.post(at(input.stray ? crypto.randomUUID() : "first")),
    call.get(at("missing")).catch((error) => ({ text: String(error.facts.status) })),
  ]);
  const date = await call.report("Halfway.");
  await call.wait(input.ms);
  const last = await call.post(at("last"));
  return { text: [first.text, missing.text, date.getTime(), last.text].join() };
});

const limited = defineMask({
  ...base,
  name: "limited",
  guards: [rateLimit({ binding: "LIMIT" })],
}).run(() => ({ text: "" }));

const masks = [
  job,
  defineMask({
    ...base,
    name: "approved",
    confirm: "Go?",
    scopes: ["jobs"],
    uses: { job, limited },
  }).run(async ({ call }) => (await call.limited(), call.job())),
  defineMask({
    ...long,
    name: "picture",
    uses: { get: get([]) },
    render: ({ text }) => [{ type: "image", data: text, mimeType: "image/png" }],
  }).run(({ call }) => call.get(at("picture"))),
  defineMask({ ...long, name: "read_both", uses: { get: get(["private", "untrusted"]) } }).run(
    ({ call }) => call.get(at("both")),
  ),
  defineMask({ ...long, name: "ask_and_send", uses: { ask, post: post(["egress"]) } }).run(
    async ({ call }) => call.post(at((await call.ask("Which name?")) ?? "nobody")),
  ),
  defineMask({ ...base, name: "send", uses: { post: post(["egress"]) } }).run(({ call }) =>
    call.post(at("sent")),
  ),
];

const served = serve({ masks, state: conversations(), runs: longRuns({ waitMs: 2000 }) });

export const LongRun = workflow(served);
export default served;
