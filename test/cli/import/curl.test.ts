import { existsSync } from "node:fs";
import { join } from "node:path";
import { callMask } from "toolmask";
import { expect, test } from "vitest";
import { toolmask } from "../project.ts";
import { committedText, PRIVATE, project, TICKET, typed } from "./curl-support.ts";
import { answering } from "./in-process.ts";
import { emptyProject } from "./support.ts";

test("what cannot be drafted is refused, and nothing is written", async () => {
  const { url, seen } = await answering(({ pathname }) => {
    if (pathname === "/away") return Response.redirect("http://127.0.0.1:1/");
    return pathname === "/login"
      ? typed("<html>Sign in", "text/html")
      : new Response("hidden", { status: 401 });
  });
  const { root, draft } = project();
  await expect(draft(`curl ${url}/a -d a=1`)).rejects.toThrow(/POST.*not sent.*--sample/);
  await expect(draft(`curl -G ${url}/graphql -d 'query=mutation{a}'`)).rejects.toThrow("not sent");
  await expect(draft(`curl ${url}/a -H "x-key: $NO_SUCH_KEY"`)).rejects.toThrow(
    "no value for x-key",
  );
  expect(seen).toEqual([]);
  await expect(draft(`curl ${url}/a?key=hidden-0123456789`)).rejects.toThrow(
    /^(?!.*hidden).*HTTP 401/,
  );
  await expect(draft(`curl ${url}/login`)).rejects.toThrow("login page");
  await expect(draft(`curl -L ${url}/away`)).rejects.toThrow("leads to http://127.0.0.1:1");
  expect(existsSync(join(root, "masks"))).toBe(false);
});

test("a second command keeps the API's address, credential and secret", async () => {
  const { draft, secrets, printed } = project();
  const get = (url: string, header: string) =>
    draft(`curl https://${url} -H '${header}'`, {}, TICKET);
  await get("api.desk.test/a", "Authorization: Bearer <token>");
  expect(printed()).toContain("Set DESK_TOKEN in .dev.vars");
  await get("api.desk.test/b", "Authorization: Bearer first");
  await get("api.desk.test/c", "Authorization: Bearer second");
  expect(secrets()).toEqual({ DESK_TOKEN: "first" });
  expect(printed()).toContain("has another DESK_TOKEN");
  await expect(get("api.desk.test/v2/a", "Authorization: Bearer first")).rejects.toThrow("--name");
  await expect(get("other.desk.test/d", "Authorization: Bearer first")).rejects.toThrow("--api");
  await expect(get("api.desk.test/e", "x-key: first")).rejects.toThrow("other credentials");
});

test("a sample mends a description, whose other fields are kept", async () => {
  const schema = {
    properties: {
      id: { type: "integer" },
      requester: { type: "string" },
      state: { type: "string" },
    },
  };
  const get = {
    operationId: "getTicket",
    responses: { 200: { content: { "application/json": { schema } } } },
  };
  const root = emptyProject({
    "api.json": JSON.stringify({ openapi: "3.1.0", paths: { "/ticket": { get } } }),
    "answer.json": JSON.stringify(TICKET),
  });
  const { stdout } = await toolmask(
    root,
    "import api.json -o getTicket --sample answer.json --print".split(" "),
  );
  expect(stdout).toMatch(/subject: v\..*state: v\..*requester: v\.object/s);
  expect(stdout).not.toMatch(PRIVATE);
});

test.each(["header", "body"])("a list reads on by the link in its answer's %s", async (place) => {
  const { url } = await answering(({ searchParams }) => {
    const isLast = searchParams.has("cursor");
    const next = isLast ? null : "https://api.desk.test/tickets?cursor=hidden";
    const rows = [{ ...TICKET, id: isLast ? 2 : 1 }];
    if (place === "body") return { next, results: rows };
    return Response.json(rows, { headers: next ? { link: `<${next}>; rel="next"` } : {} });
  });
  const { root, draft } = project();
  await draft(`curl ${url}/tickets`);
  const { listTickets } = await import(join(root, "masks/local/list-tickets.ts"));
  expect(await callMask(listTickets, {}, { env: { LOCAL_URL: url } })).toMatchObject({ total: 2 });
  expect(committedText(root)).not.toMatch(PRIVATE);
});

const LOGIN = { session: { user: { name: "hidden", api_key: "hidden-key" } }, text: "hidden" };
const SENT = { session: { user: { name: "n", api_key: "hidden-key" } }, text: "t" };
const query =
  "query Send($session: Session!, $text: String!) { send(s: $session, t: $text) { id } }";

test.each([
  ["JSON", LOGIN, SENT],
  ["GraphQL", { query, variables: LOGIN }, { query, variables: SENT }],
])("a secret deep in a %s body is sent from .dev.vars", async (_, body, sent) => {
  const { url, seen } = await answering(() => TICKET);
  const { root, draft, secrets, printed } = project();
  const command = `curl ${url}/send -A 'app (hidden@a.test)' --json '${JSON.stringify(body)}'`;
  await draft(command, { name: "send_it", read: true }, TICKET);
  const { sendIt } = await import(join(root, "masks/local/send-it.ts"));
  await callMask(sendIt, { name: "n", text: "t" }, { env: { LOCAL_URL: url, ...secrets() } });
  expect(JSON.parse(seen[0]!.body)).toEqual(sent);
  expect(seen[0]!.headers["user-agent"]).toBe("app (hidden@a.test)");
  expect(committedText(root) + printed()).not.toMatch(PRIVATE);
});

test.each([
  `curl a.test --json '{"calls":[{"token":"hidden"}]}'`,
  `KEY=hidden curl a.test -H 'content-type: text/xml' -d "<a>$KEY</a>"`,
])("a secret that the model would have to write is refused: %s", (command) =>
  expect(project().draft(command, {}, TICKET)).rejects.toThrow(/^(?!.*hidden).*holds a secret/),
);

test.each([
  ["?page=0", "page", 0],
  ["?page=1", "page", 1],
  ["", "page", 0],
  ["", "start", 0],
  ["?startIndex=1", "startIndex", 1],
])("a list from /tickets%s has each row once", async (search, name, first) => {
  const { url } = await answering(({ searchParams }) => {
    const at = Math.max(0, Number(searchParams.get(name) ?? first) - first);
    const rows = [{ subject: "a" }, { subject: "b" }, { subject: "c" }].slice(at, at + 1);
    const link = `</tickets?${name}=${at + first + 1}>; rel="next"`;
    return Response.json(rows, { headers: at < 2 ? { link } : {} });
  });
  const { root, draft } = project();
  await draft(`curl ${url}/tickets${search}`);
  const { listTickets } = await import(join(root, "masks/local/list-tickets.ts"));
  const { rows } = (await callMask(listTickets, {}, { env: { LOCAL_URL: url } })) as any;
  expect(rows).toEqual([["a"], ["b"], ["c"]]);
});

test("a program or a field's name is no secret, though it is called code or key", async () => {
  const { root, draft } = project();
  const body = { code: "print(1 + 2 + 3 + 4)", filters: [{ key: "customer_country_name" }] };
  await draft(`curl a.test/run --json '${JSON.stringify(body)}'`, { read: true }, TICKET);
  expect(committedText(root)).toMatch(/code: v\..*key: v\./s);
});
