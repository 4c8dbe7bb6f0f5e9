// Checked by `tsc` alone: each @ts-expect-error fails the check if its line compiles.
import { binding, callMask, defineMask, fn, http, secret, systemArg } from "toolmask";
import * as v from "valibot";
import { expectTypeOf } from "vitest";

const api = http({ name: "api", baseUrl: "https://api.example.com", labels: [] });
const Item = v.object({ id: v.number(), state: v.picklist(["open", "closed"]) });
const item = api.get("/repos/{repo}/items/{id}", {
  query: v.object({ full: v.optional(v.boolean()) }),
  response: Item,
});
const create = api.post("/items", {
  body: v.object({ title: v.string() }),
  response: Item,
  full: true,
});
const count = fn({
  name: "count",
  effect: "read",
  labels: [],
  env: { token: secret("TOKEN"), store: binding<Map<string, number>>("STORE") },
  run: (key: string, { env }) => env.store.get(env.token + key) ?? 0,
});

const builder = defineMask({
  name: "item",
  version: "1.0.0",
  description: "One item.",
  input: v.object({
    id: v.pipe(v.string(), v.transform(Number)),
    limit: v.optional(v.number(), 5),
  }),
  system: { tenant: systemArg({ header: "x-tenant-id" }) },
  output: v.object({ state: v.picklist(["open", "closed"]) }),
  uses: { item, create, count },
  guards: [({ input, system }) => (input.id > system.tenant.length ? "No." : undefined)],
  errors: { item: { 404: ({ input }) => `No item ${input.id.toFixed()}.` } },
  render: ({ state }) => state.toUpperCase(),
});

const mask = builder.run(async (context) => {
  const { input, system, call } = context;
  expectTypeOf(input).toEqualTypeOf<{ id: number; limit: number }>();
  expectTypeOf(system).toEqualTypeOf<{ tenant: string }>();
  expectTypeOf(await call.item({ path: { repo: "a", id: 1 } })).toEqualTypeOf<
    v.InferOutput<typeof Item>
  >();
  expectTypeOf((await call.create({ body: { title: "a" } })).body.id).toBeNumber();
  expectTypeOf(await call.count("a")).toBeNumber();
  // @ts-expect-error a path parameter is missing
  await call.item({ path: { repo: "a" } });
  // @ts-expect-error no such query parameter
  await call.item({ path: { repo: "a", id: 1 }, query: { ful: true } });
  // @ts-expect-error this operation has no body
  await call.item({ path: { repo: "a", id: 1 }, body: {} });
  // @ts-expect-error the body is required
  await call.create();
  // @ts-expect-error the function takes a string
  await call.count();
  // @ts-expect-error not in `uses`
  await call.remove();
  // @ts-expect-error `run` gets no environment
  expectTypeOf(context.env);
  return { state: "open" };
});

// @ts-expect-error not a value of the enum
builder.run(() => ({ state: "merged" }));
// @ts-expect-error a field of `output` is missing
builder.run(() => ({}));

const base = {
  name: "m",
  version: "1.0.0",
  description: "D.",
  input: v.object({ a: v.string() }),
  output: v.object({}),
};
defineMask({ ...base, uses: { mask } }).run(async ({ call }) => {
  // @ts-expect-error an inner mask takes the input side of its schema
  await call.mask({ id: 1 });
  return call.mask({ id: "1" });
});
// @ts-expect-error an example must match `input`
defineMask({ ...base, examples: [{ a: 1 }] });
// @ts-expect-error prompts for something that is not used
defineMask({ ...base, uses: { item }, errors: { other: {} } });
// @ts-expect-error a guard answers with a prompt, not a boolean
defineMask({ ...base, guards: [() => false] });
// @ts-expect-error `output` must be an object
defineMask({ ...base, output: v.string() });
// @ts-expect-error `labels` is required
http({ name: "api", baseUrl: "https://api.example.com" });
// @ts-expect-error a misspelt option
api.get("/a", { response: Item, timeout: 1 });

expectTypeOf(await callMask(mask, { id: "1" })).toExtend<{
  state: "open" | "closed";
  note?: string;
}>();
// @ts-expect-error a direct call is typed by `input`
await callMask(mask, { id: 1 });
// @ts-expect-error and by `system`
await callMask(mask, { id: "1" }, { system: { tenant: 1 } });
