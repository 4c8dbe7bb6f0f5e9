import { expect, test } from "vitest";
import { baseUrl } from "../../../cli/import/servers.ts";
import { content, flag, get, integer, list, post, query, record, text } from "./describe.ts";
import { draftsOf, tried } from "./in-process.ts";

const Made = record({ id: text });
const made = () => ({ id: "1" });

test("harmless optional arguments are offered, each named once, and the rest are reported", async () => {
  const fields = {
    headline: text,
    due: { ...text, nullable: true },
    is_admin: flag,
    password: text,
    old: { ...text, deprecated: true },
    lane: text,
  };
  const { input, notes, draft, call, seen } = await tried(post(record(fields), Made), made, {
    omit: ["lane"],
  });
  expect(Object.keys(input)).toEqual(["headline", "due"]);
  expect(notes).toContain("--inject): is_admin, password, old.");
  expect(draft.code.match(/headline/g)).toHaveLength(1);
  await call({ headline: "Hi", due: null });
  expect(seen[0]!.body).toBe('{"headline":"Hi"}');
});

test("--add reaches a member at any depth, with what its parents require", async () => {
  const others = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`m${at}`, text]));
  const deep = list(
    record({ ...others, geo: record({ point: record({ zipCode: text, lat: text }) }) }),
  );
  const paths = post(
    record({
      a: text,
      b: text,
      c: text,
      shipping: record({ ...others, name: text, stops: deep }, ["name"]),
    }),
    Made,
  );
  const { call, seen, notes } = await tried(paths, made, {
    add: ["shipping.stops.geo.point.zipCode", "shipping.m11"],
  });
  const shipping = { name: "Ana", m11: "x", stops: [{ geo: { point: { zipCode: "007" } } }] };
  await call({ shipping });
  expect(JSON.parse(seen[0]!.body)).toEqual({ shipping });
  expect(await call({ shipping: { ...shipping, m0: "x" } })).toMatchObject({ isError: true });
  expect(notes).toContain("Nested members left out (see --add): shipping.m0,");
});

const Card = record({ kind: { const: "card" }, last4: text }, ["kind", "last4"]);
const Bank = record({ kind: { const: "bank" }, branch: text }, ["kind", "branch"]);

test.for<[object, object, object]>([
  [{}, { last4: "1" }, { kind: "card", last4: "1" }],
  [{ add: ["branch"] }, { branch: "b" }, { kind: "bank", branch: "b" }],
  [{ fix: ["kind=bank"] }, { branch: "b" }, { kind: "bank", branch: "b" }],
  [{ add: ["last4", "branch"] }, { kind: "bank", branch: "b" }, { kind: "bank", branch: "b" }],
  [{ variant: 3 }, { body: ["a"] }, ["a"]],
])("%j chooses among the forms of a body", async ([options, args, sent]) => {
  const { call, seen } = await tried(
    post({ oneOf: [Card, Bank, list(text)] }, Made),
    made,
    options,
  );
  await call(args);
  expect(JSON.parse(seen[0]!.body)).toEqual(sent);
});

test("the command names a body's other forms", () => {
  const [draft] = draftsOf(post({ oneOf: [Card, Bank] }, Made)).drafts;
  expect(draft!.notes[0]).toContain(
    "1 (kind=card, last4), 2 (kind=bank, branch). The draft sends 1.",
  );
});

test("arguments of one name or one type are told apart", async () => {
  const Place = { ...text, description: "A city" };
  const requestBody = content(record({ name: text, from: Place, to: Place }));
  const { input, call, seen } = await tried({ "/trips/{name}": { put: { requestBody } } }, made);
  expect(Object.entries<any>(input).map(([name, { description }]) => [name, description])).toEqual([
    ["name", "The name of the trip"],
    ["new_name", "The new name"],
    ["from", "From: A city"],
    ["to", "To: A city"],
  ]);
  await call({ name: "old", new_name: "new", to: "Oslo" });
  expect(seen[0]).toMatchObject({ url: "/trips/old", body: '{"to":"Oslo","name":"new"}' });
});

test("a file or text is sent as the body, or in a form", async () => {
  const file = { name: "a.txt", text: "Hello" };
  const sent = async (type: string, schema: object, args: object) => {
    const { call, seen } = await tried(
      post({}, Made, { requestBody: content(schema, type) }),
      made,
    );
    await call(args);
    return seen[0]!;
  };
  expect(await sent("image/png", {}, { file })).toMatchObject({
    body: "Hello",
    headers: { "content-type": "image/png" },
  });
  expect(await sent("text/csv", {}, { body: "a,b" })).toMatchObject({
    body: "a,b",
    headers: { "content-type": "text/csv" },
  });
  const form = record({ file: { ...text, format: "binary" }, title: text });
  const { body } = await sent("multipart/form-data", form, { file, title: "Mine" });
  expect(body).toMatch(/filename="a.txt"[^]*Hello[^]*name="title"\s+Mine/);
});

const secured = (schemes: object) => ({
  security: Object.keys(schemes).map((name) => ({ [name]: [] })),
  components: { securitySchemes: schemes },
});
const bearer = secured({ oauth: { type: "oauth2" } });
const inHeader = { type: "apiKey", in: "header", name: "X-Api-Key" };
const required = (name: string, place: string, description?: string) => ({
  name,
  in: place,
  required: true,
  description,
});

test.for<[object, object, string, object]>([
  [
    bearer,
    required("token", "query", "Authentication token."),
    "/tickets",
    { authorization: "Bearer the-desk-token" },
  ],
  [
    bearer,
    required("token", "header", "Authentication token."),
    "/tickets",
    { token: "the-desk-token" },
  ],
  [secured({ inHeader }), required("api_key", "query"), "/tickets?api_key=the-desk-key", {}],
  [
    secured({ inHeader, inUrl: { ...inHeader, in: "query", name: "api_key" } }),
    required("api_key", "query"),
    "/tickets",
    { "x-api-key": "the-desk-key" },
  ],
])("repeated credential %# comes from the secret", async ([security, parameter, url, headers]) => {
  const { call, seen, input } = await tried(
    get(list(Made), { parameters: [parameter] }),
    () => [],
    {},
    security,
  );
  await call();
  expect(seen).toMatchObject([{ url, headers }]);
  expect(JSON.stringify(input)).not.toMatch(/token|api_key/);
});

test("a body's token for another service is not filled with the credential", () => {
  const paths = post(record({ auth_token: text }, ["auth_token"]), Made);
  expect(draftsOf(paths, {}, bearer).drafts[0]!.code).not.toContain("DESK_TOKEN");
});

test("servers count on the description, a path and an operation", () => {
  const at = (url: string) => ({ servers: [{ url }] });
  const paths = {
    "/a": { ...at("https://api.example.com/v1"), get: { servers: [] }, delete: {} },
    "/b": { get: at("https://files.example.com/up") },
    "/c": { get: at("/v2") },
  };
  const urls = (options = {}, rest = {}) => {
    const { upstream, drafts } = draftsOf(paths, options, rest);
    const own = drafts.map(({ code }) => /_URL", "(.*?)"/.exec(code)?.[1]);
    return [baseUrl(upstream, (options as any).baseUrl), ...own.slice(1)];
  };
  expect(urls()).toEqual([
    "https://api.example.com/v1",
    undefined,
    "https://files.example.com/up",
    "https://api.example.com/v2",
  ]);
  expect(urls({}, at("https://example.com")).slice(0, 2)).toEqual([
    "https://example.com",
    "https://api.example.com/v1",
  ]);
  expect(urls({ baseUrl: "http://127.0.0.1:1" })).toEqual([
    "http://127.0.0.1:1/v1",
    undefined,
    "http://127.0.0.1:1/up",
    "http://127.0.0.1:1/v2",
  ]);
});

test("of several operations, each takes the options that name its arguments", () => {
  const paths = { ...get(Made, { parameters: query({ team: integer }) }), ...get(Made, {}, "/me") };
  const codes = draftsOf(paths, { fix: ["team=4"] }).drafts.map(({ code }) =>
    code.includes("team: 4"),
  );
  expect(codes).toEqual([true, false]);
  expect(() => draftsOf(paths, { fix: ["tema=4"] })).toThrow(
    'none of the operations has an argument "tema"',
  );
});
