import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { emptyProject, expectTypes, recordingApi, serveDrafts } from "./support.ts";
import { listen, toolmask, write } from "../project.ts";

const desk = (url = "https://desk.example.com") => `
openapi: 3.1.0
info: { title: Desk API }
servers: [{ url: "${url}/{v}", variables: { v: { default: v2 } } }]
security: [{ key: [] }]
paths:
  /tickets:
    get:
      operationId: ticketList
      description: "<p>Lists [tickets](https://example.com).</p><p>More.</p>"
      parameters:
        - { name: X-Tenant-Id, in: header, required: true, schema: { type: string } }
        - { name: state, in: query, schema: { enum: [open, closed] } }
        - { name: tags, in: query, explode: false, schema: { type: array, items: { type: string } } }
        - { name: perPage, in: query, schema: { type: integer, maximum: 10 } }
        - { name: team, in: query, schema: { type: integer } }
      responses:
        200: { content: { application/json: { schema: { type: array, items: { $ref: "#/components/schemas/Ticket" } } } } }
  /tickets/{id}:
    parameters: [{ name: id, in: path, description: Ticket number, schema: { type: integer } }]
    get:
      operationId: getTicket
      summary: Read one ticket
      responses:
        200: { content: { application/json: { schema: { $ref: "#/components/schemas/Ticket" } } } }
    delete:
      responses: { 204: { description: Gone } }
components:
  securitySchemes: { key: { type: apiKey, in: header, name: X-Api-Key } }
  schemas:
    Ticket:
      required: [id, title]
      properties:
        id: { type: integer }
        title: { type: [string, "null"] }
        state: { enum: [open, closed] }
        email: { type: string }
        parent: { $ref: "#/components/schemas/Ticket" }
`;

const closed = expect.stringContaining("will ask the user first: this conversation has read");
const run = (root: string, line: string) => toolmask(root, ["import", ...line.split(" ")]);
const read = (root: string, path: string) => readFileSync(join(root, path), "utf8");

test("lists and searches operations, and writes nothing", async () => {
  const root = emptyProject({ "desk.yaml": desk() });
  expect((await run(root, "desk.yaml")).stdout.trim().split("\n")).toHaveLength(3);
  expect(JSON.parse((await run(root, "desk.yaml --search LISTS --json")).stdout)).toMatchObject([
    { id: "ticketList", tool: "list_ticket", summary: "Lists tickets." },
  ]);
  const missed = await run(root, "desk.yaml -o ticket");
  expect(missed).toMatchObject({ code: 1, stderr: expect.stringContaining("Near it: ticketList") });
  expect((await run(root, "desk.yaml --add state")).code).toBe(2);
  expect(existsSync(join(root, "masks"))).toBe(false);
});

test("drafts pass check, and send and return what was chosen", async () => {
  const ticket = {
    id: 7,
    title: null,
    state: "unheard of",
    email: "a@example.com",
    parent: { id: 1, title: "x" },
  };
  const { url, seen } = await recordingApi((path) => (path.includes("?") ? [ticket] : ticket));
  const root = emptyProject({ "desk.yaml": desk(url), ".dev.vars": "DESK_KEY=the-desk-key" });
  const options =
    "--add tags,perPage --fix state=open --inject team=header:x-team --pick id,parent.id";
  const first = await run(root, `desk.yaml -o ticketList ${options}`);
  expect(first.stdout).toContain("x_tenant_id comes from the header x-tenant-id");
  expect(first.stdout).toContain("Set DESK_KEY");
  await run(root, "desk.yaml -o getTicket");
  const write = await run(root, "desk.yaml -o delete_tickets_id --name delete");
  expect(write.stdout).toContain("audience: ({ path }) => `tickets/${path.id}`.");
  expect(await toolmask(root, ["check"])).toMatchObject({ code: 0 });
  await expectTypes(root);

  const { call, tools } = await serveDrafts(root, { "x-tenant-id": "acme", "x-team": "4" });
  const list = tools.find(({ name }) => name === "list_ticket");
  expect(Object.keys(list.inputSchema.properties)).toEqual(["tags", "per_page"]);
  expect((await call("delete", { id: 7 })).structuredContent).toEqual({ done: true });
  expect(seen.pop()).toMatchObject({ method: "DELETE", url: "/v2/tickets/7" });
  const listed = await call("list_ticket", { tags: ["a", "b"] });
  expect(listed.structuredContent).toEqual({ items: [{ id: 7, parent: { id: 1 } }], note: closed });
  expect(seen.pop()).toMatchObject({
    url: "/v2/tickets?state=open&tags=a,b&perPage=10&team=4",
    headers: { "x-api-key": "the-desk-key", "x-tenant-id": "acme" },
  });
  const one = await call("get_ticket", { id: 7 });
  expect(one.structuredContent).toEqual({
    id: 7,
    title: null,
    state: "unheard of",
    parent: { title: "x" },
  });
});

test("replaces an unedited draft, and never an edited file", async () => {
  const root = emptyProject({ "desk.yaml": `\ufeff${desk().replaceAll("\n", "\r\n")}` });
  const [mask, upstream] = ["masks/desk/get-ticket.ts", "masks/desk/upstream.ts"];
  await run(root, "desk.yaml -o getTicket");
  const own = `${read(root, upstream)}// mine\n`;
  write(root, { [mask]: read(root, mask).replaceAll("\n", "\r\n"), [upstream]: own });
  expect((await run(root, "desk.yaml -o getTicket --pick email")).code).toBe(0);
  expect(read(root, mask)).toContain("email");

  const edited = read(root, mask).replace("Read one", "Show one");
  write(root, { [mask]: edited });
  const refused = await run(root, "desk.yaml -o ticketList -o getTicket");
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${mask} has been edited`),
  });
  expect([read(root, mask), read(root, upstream)]).toEqual([edited, own]);
  expect(readdirSync(join(root, "masks/desk"))).toHaveLength(2);
});

test("reads 2.0 from a URL, with its host, token word and list formats", async () => {
  const list = (name: string, place: string, collectionFormat?: string) => {
    return {
      name,
      in: place,
      required: true,
      type: "array",
      items: { type: "string" },
      collectionFormat,
    };
  };
  const parameters = [
    list("a", "query"),
    list("b", "query", "tsv"),
    list("c", "query", "multi"),
    list("d", "formData"),
  ];
  const { url, seen } = await recordingApi(() => ({
    swagger: "2.0",
    info: { title: "Old" },
    basePath: "/api",
    consumes: ["application/x-www-form-urlencoded"],
    securityDefinitions: {
      bot: { type: "apiKey", in: "header", name: "Authorization", description: "A bot token" },
    },
    security: [{ bot: [] }],
    paths: { "/tags": { put: { operationId: "setTags", parameters, responses: { 204: {} } } } },
  }));
  const root = emptyProject({ ".dev.vars": "OLD_TOKEN=the-old-token" });
  await run(root, `${url}/swagger.json -o setTags`);
  const { call } = await serveDrafts(root);
  await call("set_tags", { a: ["1", "2"], b: ["1", "2"], c: ["1", "2"], d: ["1", "2"] });
  expect(seen.pop()).toMatchObject({
    url: "/api/tags?a=1,2&b=1%092&c=1&c=2",
    body: "d=1,2",
    headers: { authorization: "Bot the-old-token" },
  });
});

const described = (operation: object, schemas = {}, path = "/x") =>
  JSON.stringify({
    openapi: "3.0.3",
    info: { title: "../T" },
    servers: [{ url: "https://api.example.com" }],
    paths: { [path]: { post: { operationId: "doIt", ...operation } } },
    components: { schemas },
  });
const json = (schema: object) => ({ required: true, content: { "application/json": { schema } } });
const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });

test("a description's text stays text", async () => {
  const odd = "a\"b'c`d ${process.exit(9)} */ \\ open( </script>";
  const fields = Object.fromEntries(
    [odd, "class", "note", "1", "a\u2028b"].map((name) => [
      name,
      { enum: [odd, "\u2029\n"], description: odd },
    ]),
  );
  const operation = {
    operationId: "../../../export",
    summary: `${odd}\u2028\u202e end`,
    requestBody: json({ properties: fields, required: Object.keys(fields) }),
    responses: { 200: json({ properties: { ...fields, ["__proto__"]: { type: "string" } } }) },
  };
  const { url, seen } = await recordingApi(() => ({ note: "n", class: "c", 1: "left out" }));
  const root = emptyProject({ "t.json": described(operation, {}, "/`${x}") });
  const imported = await run(root, `t.json -o ../../../export --base-url ${url} --pick note,class`);
  expect(imported.stdout).toContain("It is private, untrusted and egress");
  expect(readdirSync(join(root, "masks/t"))).toEqual(["post-export.ts", "upstream.ts"]);
  await expectTypes(root);
  const { call, tools } = await serveDrafts(root);
  const [{ description, inputSchema }] = tools;
  expect(description).toBe(`A${odd.slice(1)} end.`);
  const input = Object.fromEntries(inputSchema.required.map((name: string) => [name, odd]));
  expect((await call("post_export", { ...input, x: "1" })).structuredContent).toEqual({
    result: { note: "n", class: "c" },
    note: closed,
  });
  expect(await call("post_export", { ...input, x: "1" })).toMatchObject({ isError: true });
  expect(seen[0]!.url).toBe("/%60$1");
  expect(JSON.parse(seen[0]!.body)).toEqual(
    Object.fromEntries(Object.keys(fields).map((name) => [name, odd])),
  );
});

test("recursive and huge schemas give small code", async () => {
  const names = Array.from({ length: 30 }, (_, index) => `f${index}`);
  const Node = {
    required: names,
    properties: Object.fromEntries(names.map((name) => [name, ref("Node")])),
  };
  const wide = Object.fromEntries(
    Array.from({ length: 5000 }, (_, at) => [`w${at}`, { type: "string" }]),
  );
  const requestBody = json({ required: ["tree"], properties: { tree: ref("Node"), ...wide } });
  const root = emptyProject({
    "t.json": described({ requestBody, responses: { 200: json(ref("Node")) } }, { Node }),
  });
  expect((await run(root, "t.json -o doIt")).code).toBe(0);
  expect(read(root, "masks/t/do-it.ts").split("\n").length).toBeLessThan(200);
  await expectTypes(root);
});

test("never fetches a remote reference", async () => {
  let requests = 0;
  const url = await listen((_, response) => response.end(String(++requests)));
  const root = emptyProject({
    "t.json": described({ requestBody: json({ $ref: `${url}/a.json` }) }),
  });
  expect((await run(root, "t.json -o doIt")).stderr).toContain(
    `${url}/a.json, and other files are never fetched`,
  );
  expect(requests).toBe(0);
});

const count = { parameters: [{ name: "n", in: "query", schema: { type: "integer" } }] };
const doubling = Object.fromEntries(
  Array.from({ length: 40 }, (_, at) => [
    `S${at}`,
    { allOf: [ref(`S${(at + 1) % 40}`), ref(`S${(at + 1) % 40}`)] },
  ]),
);

test.for([
  ["<!doctype html>", "", "it is a web page"],
  ["name: x", "", "no OpenAPI description"],
  ["openapi: 4.0.0", "", "version 4.0.0"],
  ["openapi: 3.0.0\na: &a [*a]", "", "nested more than 200"],
  [described({ requestBody: json(ref("S0")) }, doubling), "", "combines too many"],
  [described({ requestBody: json(ref("Gone")) }), "", "Gone, which does not exist"],
  [described({ requestBody: json({ type: "object" }) }), " --variant 2", "its body has no form 2"],
  [described(count), " --add n.m", 'n has no member "m"'],
  [
    described({ parameters: [{ name: "__proto__", in: "query", required: true }] }),
    "",
    "JavaScript reserves",
  ],
  [described({}, {}, "/a/../b"), "", "its path must"],
  [described(count), " --fix n=1.5", "does not fit"],
  [described(count), " --fix n=9007199254740993", "would be rounded"],
  [described(count), " --add m", 'no argument "m". It has: n.'],
  [described({}).replace("https://api.example.com", "/v1"), "", "Pass --base-url"],
])("refusal %# names its cause and writes nothing", async ([text, options, cause]) => {
  const root = emptyProject({ api: text! });
  expect(await run(root, `api -o doIt${options}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(cause!),
  });
  expect(existsSync(join(root, "masks"))).toBe(false);
});

test("a tag imports its operations, and says which it passed over", async () => {
  const operation = (operationId: string, more = {}) => ({
    get: { operationId, tags: ["Tickets"], ...more },
  });
  const paths = {
    "/{team}/a": operation("getFirst"),
    "/b": operation("getSecond"),
    "/c": operation("getOld", { deprecated: true }),
    "/d": operation("getBroken", { responses: { 200: json(ref("Gone")) } }),
    "/token": operation("getToken"),
    "/e": operation("getOther", { tags: ["Other"] }),
  };
  const root = emptyProject({ "t.json": JSON.stringify({ ...JSON.parse(described({})), paths }) });
  const { stdout } = await run(root, "t.json --tag tickets --fix team=blue");
  expect(readdirSync(join(root, "masks/t"))).toEqual([
    "get-first.ts",
    "get-second.ts",
    "upstream.ts",
  ]);
  expect(read(root, "masks/t/get-first.ts")).toContain('team: "blue"');
  expect(stdout).toContain("get_second\n  It has no team, so it is not confined by that.");
  expect(stdout).toMatch(
    /Cannot draft getBroken: it refers to .*\nCannot draft getToken: it may give a secret/,
  );
  expect((await run(root, "t.json --tag none")).stderr).toContain("The tags are: Tickets, Other.");
});
