import { basic, binding, http, secret } from "toolmask";
import { mcp } from "toolmask/mcp";
import { clientCredentials } from "toolmask/oauth";
import { model, userMessage } from "toolmask/smart";
import { agent } from "toolmask/smart/agent";
import * as v from "valibot";
import { expect, onTestFinished, test, vi } from "vitest";
import { lock } from "../mcp/fixture/lock.ts";
import { startUpstream } from "../../support/upstream.ts";
import { answer, run, upstream } from "./support.ts";

const common = { name: "api", labels: [] };
const url = upstream.url;
const api = http({ ...common, baseUrl: url, readable: "message" });
const get = api.get("/", { response: v.unknown() });
const auth = clientCredentials({ tokenUrl: url, clientId: "a", clientSecret: secret("KEY") });
const env = { KEY: "the-client-secret" };

const UPSTREAMS = {
  http: () => run(get),
  mcp: () => run(mcp({ ...common, url, lock }).tools.count),
  oauth: () => run(api.get("/", { auth }), {}, env),
  agent: () => run(agent({ ...common, url }).poll, { id: "1" }),
  model: () =>
    run(model({ ...common, model: "openai-compatible:a", baseUrl: url }), {
      messages: [userMessage("Hi")],
    }),
};

test.for(Object.entries(UPSTREAMS))("%s sends a User-Agent", async ([, ask]) => {
  answer(403);
  await ask();
  expect(new Set(upstream.seen.map(({ headers }) => headers["user-agent"]))).toEqual(
    new Set(["toolmask"]),
  );
});

test.for([
  ["errors.1.message", "It said: Late"],
  ["errors.message", 'It said: ["Early","Late"]'],
  ["errors.code", undefined],
  ["", undefined],
])("the readable path %j follows lists as other paths do", async ([readable, said]) => {
  answer(422, JSON.stringify({ errors: [{ message: "Early" }, { message: "Late" }] }));
  const ask = http({ ...common, baseUrl: url, readable: [readable!] }).get("/");
  const { error } = await run(ask);
  expect(/It said: \S+/.exec(error!.message)?.[0]).toBe(said);
});

test("an upstream's own User-Agent wins, and another origin gets the default", async () => {
  const other = await startUpstream();
  onTestFinished(other.close);
  answer(302, "", { location: other.url });
  const headers = { "User-Agent": "mine" };
  await run(http({ ...common, baseUrl: url, headers, redirectOrigins: [other.url] }).get("/"));
  const agents = [...upstream.seen, ...other.seen].map((seen) => seen.headers["user-agent"]);
  expect(agents).toEqual(["mine", "toolmask"]);
});

test.for(Object.entries(UPSTREAMS))("%s names Cloudflare's error 1042", async ([, ask]) => {
  for (const body of ["error code: 1042", { error_code: 1042, cloudflare_error: true }]) {
    answer(404, body);
    const { error } = await ask();
    expect(error).toMatchObject({
      kind: "config",
      facts: { detail: expect.stringMatching(/1042.*service binding/) },
    });
    expect(error?.facts.status).toBeUndefined();
  }
});

const bytes = (status: number, text: string, headers = {}) =>
  upstream.reply((_, response) =>
    response.writeHead(status, headers).end(Buffer.from(text, "latin1")),
  );

test.for([
  ['"Málaga"', {}, /not valid UTF-8/],
  ['"a"', { "content-type": "text/plain; charset=klingon" }, /charset klingon/],
  ["not gzip at all", { "content-encoding": "gzip" }, /compression is broken/],
  ["not brotli at all", { "content-encoding": "br" }, /compression is broken/],
] as const)("%s with %j names its cause, and is not retried", async ([text, headers, cause]) => {
  for (const ask of [UPSTREAMS.http, UPSTREAMS.model]) {
    bytes(200, text, headers);
    expect((await ask()).error?.message).toMatch(cause);
    expect(upstream.seen).toHaveLength(1);
  }
});

test("a body that is not used may be any bytes, and still shows a failure", async () => {
  bytes(200, "%PDF\xff\xfe");
  expect((await run(api.post("/"))).error).toBeUndefined();
  bytes(200, '{"ok":false,"error":"caído"}');
  expect((await run(api.post("/"))).error?.kind).toBe("rejected");
  bytes(404, "Página");
  expect((await run(get)).error?.facts.status).toBe(404);
  bytes(422, '{"message":"Málaga"}', { "content-type": "application/json; charset=latin1" });
  expect((await run(get)).error?.message).toContain("It said: Málaga");
});

test("a HEAD of a file over the size limit is a success", async () => {
  answer(200, "", { "content-length": 2 ** 30 });
  expect((await run(api.head("/"))).error).toBeUndefined();
});

test("a Worker that has used up its subrequests says so, and does not retry", async () => {
  const fetch = vi.fn<() => Promise<never>>().mockRejectedValue(new Error("Too many subrequests."));
  const bound = http({ ...common, baseUrl: url, binding: binding("API") });
  const { error } = await run(bound.get("/"), {}, { API: { fetch } });
  expect(error?.message).toContain("more requests than one call may make");
  expect(fetch).toHaveBeenCalledOnce();
});

test("a transform in `response` cannot cut a secret in two", async () => {
  answer(200, { echo: env.KEY });
  const echo = v.pipe(
    v.string(),
    v.transform((text) => text.slice(0, 12)),
  );
  const cut = api.get("/", { auth: basic("a", secret("KEY")), response: v.object({ echo }) });
  expect(await run(cut, {}, env)).toEqual({ got: { echo: "[redacted]" } });
});
