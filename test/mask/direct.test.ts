import {
  basic,
  binding,
  callMask,
  defineMask,
  env,
  fail,
  fn,
  http,
  secret,
  systemArg,
} from "toolmask";
import * as v from "valibot";
import { expect, onTestFinished, test } from "vitest";
import { toResult } from "../../shared/mask/budget.ts";
import { toTool } from "../../shared/mask/tool.ts";
import { startUpstream } from "../support/upstream.ts";

const base = { version: "1.0.0", description: "A test mask.", input: v.object({}) };
const tenant = systemArg({ header: "x-tenant-id" });
const Text = v.object({ text: v.string() });

const read = fn({
  name: "read",
  effect: "read",
  labels: ["private"],
  env: { token: secret("TOKEN") },
  run: ({ size }: { size: number }, { env }) => `${env.token} ${"x".repeat(size)}`,
});
const send = fn({
  name: "send",
  effect: "write",
  destructive: false,
  labels: ["egress"],
  run: () => {},
});

const inner = defineMask({
  ...base,
  name: "inner",
  input: v.object({ size: v.number() }),
  system: { tenant },
  output: Text,
  uses: { read },
  budget: 500,
  guards: [
    ({ input, system }) =>
      input.size > 10 && system.tenant !== "acme" ? "Ask for 10 at most." : undefined,
  ],
}).run(async ({ input, call, note }) => {
  if (input.size === 0) note("Inner note.");
  return input.size < 0 ? fail("Inner prompt.") : { text: await call.read(input) };
});

const outer = (errors = {}) =>
  defineMask({
    ...base,
    name: "outer",
    input: v.object({ size: v.number() }),
    output: v.object({ length: v.number() }),
    uses: { inner, send },
    errors: { inner: errors },
  }).run(async ({ input, call }) => {
    const both = await Promise.all([call.inner(input), call.inner(input)]);
    return { length: both[0].text.length + both[1].text.length };
  });

const options = { env: { TOKEN: "secret-token\n" }, system: { tenant: "acme" } };

test("host code calls a mask, and run never holds a secret", async () => {
  expect(await callMask(inner, { size: 2 }, options)).toEqual({ text: "[redacted] xx" });
});

test("an inner mask hands up whole values and its notes", async () => {
  expect(await callMask(outer(), { size: 5000 }, options)).toEqual({ length: 10_022 });
  expect((await callMask(outer(), { size: 0 }, options)).note).toBe("Inner note.");
});

test("the outer mask may replace an inner one's prompts", async () => {
  await expect(callMask(outer(), { size: -1 }, options)).rejects.toThrow("Inner prompt.");
  const reworded = outer({ default: "Outer prompt.", note: "Outer note." });
  await expect(callMask(reworded, { size: -1 }, options)).rejects.toThrow("Outer prompt.");
  expect((await callMask(reworded, { size: 0 }, options)).note).toBe("Outer note.");
});

test("composition gets around no guard", async () => {
  const call = callMask(
    outer(),
    { size: 11 },
    { ...options, system: {}, headers: { "x-tenant-id": "globex" } },
  );
  await expect(call).rejects.toMatchObject({ kind: "refused", message: "Ask for 10 at most." });
});

test.each([false, true, null, ""])("a guard that answers %j refuses", async (answer) => {
  const mask = defineMask({ ...base, name: "m", output: Text, guards: [() => answer as never] });
  await expect(
    callMask(
      mask.run(() => ({ text: "" })),
      {},
    ),
  ).rejects.toMatchObject({ kind: "refused" });
});

test("effects, labels, needs and annotations follow from uses", () => {
  expect(outer()).toMatchObject({
    effect: "write",
    labels: ["private", "egress"],
    needs: [{ kind: "secret", name: "TOKEN" }],
  });
  expect(toTool(inner).annotations).toEqual({ readOnlyHint: true, openWorldHint: false });
  expect(toTool(outer()).annotations).toEqual({
    readOnlyHint: false,
    destructiveHint: false,
    idempotentHint: false,
    openWorldHint: true,
  });
});

test("a missing secret and a misspelt system name are named", async () => {
  const call = callMask(inner, { size: 1 }, { system: { tenant: "acme" } });
  await expect(call).rejects.toMatchObject({
    kind: "config",
    facts: { detail: "The secret TOKEN is not set." },
  });
  await expect(callMask(inner, { size: 1 }, { system: { tenent: "acme" } })).rejects.toThrow(
    '"tenent"',
  );
});

test("a function that hangs ends at its timeout, or when the caller leaves", async () => {
  const hang = fn({
    name: "hang",
    effect: "read",
    labels: [],
    timeoutMs: 200,
    run: () => new Promise<never>(() => {}),
  });
  const mask = defineMask({ ...base, name: "m", output: Text, uses: { hang } }).run(({ call }) =>
    call.hang(),
  );
  await expect(callMask(mask, {})).rejects.toMatchObject({ kind: "timeout" });
  await expect(callMask(mask, {}, { signal: AbortSignal.timeout(10) })).rejects.toMatchObject({
    kind: "cancelled",
  });
});

test("in Node, a listed origin is redirected to without credentials, and fixed query values win", async () => {
  const text = "é".repeat(50_000);
  const other = await startUpstream((_, response) => (response.write(text), response.end()));
  const api = await startUpstream((_, response) =>
    response.writeHead(302, { location: other.url }).end(),
  );
  onTestFinished(() => [api, other].forEach((server) => server.close()));
  const get = http({
    name: "api",
    baseUrl: env("URL"),
    auth: basic("user", secret("TOKEN")),
    headers: { "x-api-key": secret("TOKEN"), "x-tenant-id": tenant },
    query: { tenant },
    redirectOrigins: [other.url],
    labels: [],
  }).get("/file", { query: v.record(v.string(), v.string()), response: "text" });
  const mask = defineMask({ ...base, name: "m", output: Text, uses: { get } }).run(
    async ({ call }) => ({
      text: await call.get({ query: { tenant: "globex" } }),
    }),
  );

  expect(
    await callMask(mask, {}, { ...options, env: { ...options.env, URL: `${api.url}/v1?sig=1` } }),
  ).toEqual({ text });
  expect(api.seen[0]).toMatchObject({
    url: "/v1/file?sig=1&tenant=acme",
    headers: { authorization: `Basic ${btoa("user:secret-token")}`, "x-tenant-id": "acme" },
  });
  expect(JSON.stringify(other.seen[0]!.headers)).not.toMatch(/authorization|x-api-key|x-tenant-id/);
});

test("in Node, a binding may answer from memory", async () => {
  const get = http({ name: "api", baseUrl: "http://api", binding: binding("API"), labels: [] }).get(
    "/",
    { response: Text },
  );
  const mask = defineMask({ ...base, name: "m", output: Text, uses: { get } }).run(({ call }) =>
    call.get(),
  );
  const API = { fetch: async () => Response.json({ text: "hi" }) };
  expect(await callMask(mask, {}, { env: { API } })).toEqual({ text: "hi" });
});

test.each([
  [
    { rows: [{ a: 1 }, { a: [null, "sixsix"] }] },
    { rows: [{ a: 1 }, { a: [null, "[redacted]"] }] },
  ],
  [{ rows: { sixsix: 1 } }, { rows: { "[redacted]": 1 } }],
  [
    { a: "sixsi", b: "a-much-longer-secret" },
    { a: "sixsi", b: "[redacted]" },
  ],
  [{ a: "sixsi" }, { a: "sixsi" }],
])("a lone echo is found at any depth, in a key or a value: %j", async (answer, clean) => {
  const before = structuredClone(answer);
  const echo = fn({
    name: "echo",
    effect: "read",
    labels: [],
    env: { long: secret("LONG"), short: secret("SHORT") },
    run: () => answer,
  });
  const mask = defineMask({ ...base, name: "m", output: Text, uses: { echo } }).run(
    async ({ call }) => ({ text: JSON.stringify(await call.echo()) }),
  );
  const { text } = await callMask(
    mask,
    {},
    { env: { LONG: "a-much-longer-secret", SHORT: "sixsix" } },
  );
  expect([JSON.parse(text), answer]).toEqual([clean, before]);
});

test("a secret stays out of run in the hidden members of a result, and under __proto__", async () => {
  const echo = fn({
    name: "echo",
    effect: "read",
    labels: [],
    env: { token: secret("TOKEN") },
    run: (_, { env }) => ({
      match: /id=(\d)/.exec(`${env.token} id=5`),
      hidden: Object.defineProperty({}, "token", { value: env.token }),
    }),
  });
  const odd = fn({
    name: "odd",
    effect: "read",
    labels: [],
    run: () => JSON.parse('{"__proto__":{"a":"secret-token"}}'),
  });
  const mask = defineMask({ ...base, name: "m", output: Text, uses: { echo, odd } }).run(
    async ({ call }: any) => {
      const { match, hidden } = await call.echo();
      return { text: JSON.stringify([match[1], match.input, hidden.token, await call.odd()]) };
    },
  );
  expect((await callMask(mask, {}, { env: options.env })).text).toBe(
    '["5","[redacted] id=5",null,{"__proto__":{"a":"[redacted]"}}]',
  );
});

test("the secret parts of a URL are redacted on their own", async () => {
  const hook = fn({
    name: "hook",
    effect: "read",
    labels: [],
    env: { url: secret("URL") },
    run: () => "bad sig abcdef0123456789 at /services/T0123456789ABC",
  });
  const mask = defineMask({ ...base, name: "m", output: Text, uses: { hook } }).run(
    async ({ call }) => ({ text: await call.hook() }),
  );
  const URL = "https://hooks.example.com/services/T0123456789ABC?sig=abcdef0123456789";
  expect((await callMask(mask, {}, { env: { URL } })).text).toBe(
    "bad sig [redacted] at /services/[redacted]",
  );
});

test("input that valibot would drop is refused, and so is output that JSON would change", async () => {
  const input = v.object({
    pair: v.optional(v.tuple([v.number()])),
    map: v.optional(v.record(v.string(), v.number())),
  });
  const mask = defineMask({ ...base, name: "m", input, output: v.object({ n: v.number() }) }).run(
    () => ({ n: 1 }),
  );
  await expect(callMask(mask, { pair: [1, 2] as never })).rejects.toThrow(
    "pair: must have 1 items",
  );
  await expect(callMask(mask, { map: { constructor: 1 } })).rejects.toThrow(
    'unknown argument "constructor"',
  );
  expect(() => toResult(mask, { output: { n: 1 / 0 }, notes: [] })).toThrow("failed unexpectedly");
});
