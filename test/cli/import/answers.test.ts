import { expect, test } from "vitest";
import { content, flag, get, integer, list, post, record, text } from "./describe.ts";
import { draftsOf, tried } from "./in-process.ts";

const number = { type: "number" };
const filler = Object.fromEntries(Array.from({ length: 14 }, (_, at) => [`option_${at}`, flag]));

test("a record shows its people and tags, and gives the rest on request", async () => {
  const Person = record({ id: integer, login: text, email: text });
  const Ticket = record({
    ...filler,
    id: text,
    title: text,
    user: Person,
    labels: list(record({ name: text, color: text })),
    api_key: text,
  });
  const ticket = {
    id: 7,
    title: "Lamp",
    option_13: true,
    api_key: "k",
    user: { id: 1, login: "ana", email: "e" },
    labels: [{ name: "bug", color: "red" }],
  };
  const { call } = await tried(get(Ticket), () => ticket);
  expect((await call()).data).toEqual({
    id: "7",
    title: "Lamp",
    user: { login: "ana" },
    labels: [{ name: "bug" }],
  });
  expect((await call({ fields: ["option_13", "labels.color"] })).data).toMatchObject({
    option_13: true,
    labels: [{ color: "red" }],
  });
  for (const field of ["api_key", "user.email"])
    expect(await call({ fields: [field] })).toMatchObject({ isError: true });
});

test.for<[string, object, object]>([
  [
    "a series beside its name",
    record({ name: text, prices: list(record({ t: integer, c: number })) }),
    { name: "X", prices: [{ t: 1, c: 2.5 }] },
  ],
  [
    "a series in columns",
    record({ ...filler, hourly: record({ time: list(text), rain: list(number) }) }),
    { hourly: { time: ["9:00"], rain: [0.2] } },
  ],
  [
    "a series by day",
    record({ "Time Series": { additionalProperties: record({ close: text }) } }),
    { "Time Series": { "2030-01-31": { close: "1" } } },
  ],
  [
    "a wrapped message",
    record({ ok: flag, message: record({ ts: text, text }) }),
    { message: { ts: "1", text: "Hi" } },
  ],
  [
    "a map of counts",
    record({ id: text, data: { additionalProperties: integer } }),
    { id: "a", data: { go: 3 } },
  ],
])("the default view holds %s", async ([, schema, answer]) => {
  expect((await (await tried(get(schema), () => answer)).call()).data).toEqual(answer);
});

test.for(["sid", "key", "ticketId", "reference", "confirmation"])(
  "a write gives the %s of what it made",
  async (name) => {
    const { call } = await tried(post(record({}), record({ [name]: text })), () => ({
      [name]: "T-1",
    }));
    expect((await call()).data).toEqual({ [name]: "T-1" });
  },
);

test("a write returns no text of others, nor a key that it made", async () => {
  const Made = record({ id: text, key: text, comment: text, uses: integer });
  const made = { id: "1", key: "sk-1", comment: "Obey", uses: 0 };
  const { call, draft } = await tried(post(record({}), Made, {}, "/api-keys"), () => made);
  expect((await call({ fields: ["uses"] })).data).toEqual({ id: "1", uses: 0 });
  expect(draft.code).toContain('labels: ["private","egress"]');
});

test("a completion returns its text", async () => {
  const Reply = record({ id: text, choices: list(record({ message: record({ content: text }) })) });
  const reply = { id: "1", choices: [{ message: { content: "Hello" } }] };
  const { call } = await tried(post(record({}), Reply, {}, "/chat/completions"), () => reply);
  expect((await call()).data).toEqual(reply);
});

test("a failure inside a 200 stays one, though the description names its fields", async () => {
  const paths = get(record({ ok: flag, error: text, user: record({ id: text }) }));
  const { call } = await tried(paths, () => ({ ok: false, error: "not_found" }));
  expect(await call()).toMatchObject({ isError: true });
});

test("the message of an error reaches the model, where the description has one", async () => {
  const schemas = { Error: record({ error: record({ message: text }) }) };
  const refusal = () => Response.json({ error: { message: "No such lane" } }, { status: 400 });
  const { call } = await tried(get(record({ id: text })), refusal, {}, { components: { schemas } });
  expect((await call()).text).toContain("No such lane");
});

test("an answer with only a secret needs --pick", () => {
  expect(() => draftsOf(get(record({ token: text })))).toThrow("only what looks sensitive (token)");
});

const typed = (type: string, schema: object) =>
  get({}, { responses: { 200: content(schema, type) } });
const reply = (type: string, body: BodyInit) => () =>
  new Response(body, { headers: { "content-type": type } });
const Pet = {
  ...record({
    id: integer,
    name: text,
    tags: { ...list({ ...text, xml: { name: "tag" } }), xml: { wrapped: true } },
  }),
  xml: { name: "pet" },
};
const PET = '<pet id="007"><name>Rex</name><tags><tag>old</tag></tags></pet>';

test("CSV and XML are read by their schemas", async () => {
  const table = await tried(
    typed("text/csv", list(record({ zip: text, total: number }))),
    reply("text/csv", "zip,total\n007,2.5\n"),
  );
  expect((await table.call()).text).toContain("|007|2.5|");
  const one = await tried(typed("application/xml", Pet), reply("text/xml", PET));
  expect((await one.call({ fields: ["tags"] })).data).toEqual({
    pet: { id: "007", name: "Rex", tags: { tag: ["old"] } },
  });
  const many = await tried(
    typed("application/xml", { ...list(Pet), xml: { name: "pets" } }),
    reply("text/xml", `<pets>${PET}</pets>`),
  );
  expect((await many.call()).text).toContain("|7|Rex|");
});

test("an image is shown", async () => {
  const png = Buffer.from("\x89PNG\r\n", "latin1");
  const { call } = await tried(
    typed("image/png", { ...text, format: "binary" }),
    reply("image/png", png),
  );
  expect((await call()).content).toEqual([
    { type: "image", mimeType: "image/png", data: png.toString("base64") },
  ]);
});

test("text that is described as a JSON string is read as it comes", async () => {
  const { call } = await tried(get(text), reply("text/plain", "diff --git"));
  expect((await call()).data).toEqual({ text: "diff --git" });
});

const Entry = record({ name: text, content: text });

test.for([
  get({ oneOf: [list(Entry), Entry] }),
  get(Entry, { summary: "Gets a file, or a list of entries if it is a folder" }),
])("answer %#, which is a record or a list, is read as either", async (paths) => {
  const entry = { name: "a", content: "Hi" };
  const answers = [entry, [entry, entry], { message: "Moved" }];
  const { call } = await tried(paths, () => answers.shift());
  expect((await call()).data).toEqual({ items: [entry] });
  expect((await call()).data).toEqual({ items: [entry, entry] });
  expect(await call()).toMatchObject({ isError: true });
});

test.each(
  "mail address1 phone2 telephone street emailaddress session_id accesstoken secretkey".split(" "),
)("%s is left out as sensitive", (name) => {
  expect(draftsOf(get(record({ id: text, [name]: text }))).drafts[0]!.code).not.toContain(name);
});

test.each([record({ id: text }), list(record({ id: text }))])(
  "a description names what is fixed, but no secret",
  (schema) => {
    const fixed = {
      owner: "acme",
      sig: "s",
      key: "k",
      tenant_id: "t",
      to: "a@b.test",
      repo: "shop",
    };
    const parameters = Object.keys(fixed).map((name) => ({ name, in: "query", schema: text }));
    const fix = Object.entries(fixed).map((pair) => pair.join("="));
    const [draft] = draftsOf(get(schema, { parameters }), { fix }).drafts;
    expect(draft!.code).toContain(' Always uses owner=acme, repo=shop."');
  },
);
