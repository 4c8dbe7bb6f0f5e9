import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { countTokens } from "../../../shared/util/count-tokens.ts";
import { HOST_KEY, HOST_KEYS } from "../../support/clients.ts";
import { startWorkers } from "../../support/workers.ts";
import { checkout, listen, tempProject, toolmask, write } from "../project.ts";
import { hello, readNote, sample } from "../sample.ts";

test("with no dev running, boots what it needs and shows raw against trimmed tokens", async () => {
  const root = tempProject(sample);
  const { code, stdout, stderr } = await toolmask(root, ["call", ...readNote]);
  expect({ code, stdout }).toEqual({ code: 0, stdout: hello });
  const body = "A long body <|endoftext|> that the mask leaves out";
  const raw = countTokens(JSON.stringify({ id: "1", tenant: "acme", title: "Hello", body }));
  expect(stderr).toContain(`${raw} raw, ${countTokens(hello.trim())} trimmed`);
  expect(statSync(join(root, ".toolmask/local-key")).mode & 0o777).toBe(0o600);
  expect(readFileSync(join(root, "wrangler.toml"), "utf8")).toBe(sample["wrangler.toml"]);
});

test.each([
  [["notes", "read_note", '{"id":"1"}', "-H", "x-tenant-id: globex"], "No such note."],
  [["notes", "read_note", '{"id":"1"}'], "x-tenant-id is missing"],
  [["notes", "read_notes"], "read_notes"],
  [["store", "read_note"], "plain Worker"],
])("a failed call exits 1: %j", async (args, message) => {
  const { code, stdout, stderr } = await toolmask(tempProject(sample), ["call", ...args]);
  expect(stdout + stderr).toContain(message);
  expect(code).toBe(1);
});

test("--url calls with TOOLMASK_KEY, and a key from `key add` works until it is revoked", async () => {
  const root = tempProject(sample);
  const added = await toolmask(root, ["key", "add", "bot", "notes", "--claim", "tenant=acme"]);
  const TOOLMASK_KEY = added.stdout.trim();
  const deployed = async () => {
    const config = join(root, "wrangler.toml");
    const workers = await startWorkers({ config, vars: { STORE_TOKEN: "open-sesame" } });
    onTestFinished(workers.close);
    return workers.url("notes");
  };
  const call = (url: string, env = {}) =>
    toolmask(root, ["call", "notes", "read_note", '{"id":"1"}', "--url", url], env);

  const url = await deployed();
  expect(await call(url, { TOOLMASK_KEY })).toEqual({ code: 0, stdout: hello, stderr: "" });
  expect(await call(url)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("TOOLMASK_KEY"),
  });

  const client = new Client({ name: "test", version: "1.0.0" });
  const requestInit = { headers: { authorization: `Bearer ${TOOLMASK_KEY}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  const listed = JSON.parse((await toolmask(root, ["list", "--json"])).stdout);
  expect(listed).toEqual({ notes: (await client.listTools()).tools });
  const remote = await toolmask(root, ["list", "--url", url, "--json"], { TOOLMASK_KEY });
  expect(JSON.parse(remote.stdout)).toEqual({ [url]: listed.notes });
  await client.close();

  await toolmask(root, ["key", "add", "other", "notes"]);
  await toolmask(root, ["key", "revoke", "bot"]);
  const refused = await call(await deployed(), { TOOLMASK_KEY });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("key is not valid") });
});

test("the local key goes neither to --url nor to a server that took over dev's port", async () => {
  const sent: unknown[] = [];
  const origin = await listen((request, response) => {
    sent.push(request.headers.authorization ?? request.headers["x-toolmask-raw"]);
    response.end('{"workers":["notes"],"instance":"another"}');
  });
  const root = tempProject(sample);
  write(root, { ".toolmask/dev.json": JSON.stringify({ origin, instance: "gone", pid: 0 }) });
  expect((await toolmask(root, ["call", ...readNote])).stdout).toBe(hello);
  expect((await toolmask(root, ["call", ...readNote, "--url", origin])).code).toBe(1);
  expect(sent.length).toBeGreaterThan(1);
  expect(new Set(sent)).toEqual(new Set([undefined]));
});

test("a call that needs approval runs with --approve, and without a terminal says so", async () => {
  const config = join(checkout, "test/policy/fixture/wrangler.toml");
  const api = await listen((_, response) => response.end("{}"));
  const vars = { TOOLMASK_API_KEYS: HOST_KEYS, API_URL: api };
  const workers = await startWorkers({ config, only: ["enforce"], vars });
  onTestFinished(workers.close);
  const root = tempProject({});
  const pay = ["call", "enforce", "pay", '{"to":"a"}', "--url", workers.url("enforce")];
  const env = { TOOLMASK_KEY: HOST_KEY };
  expect(await toolmask(root, pay, env)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("/enforce/account/"),
    stderr: expect.stringContaining("add --approve"),
  });
  expect(await toolmask(root, [...pay, "--approve"], env)).toEqual({
    code: 0,
    stdout: "{}\n",
    stderr: 'Pay?\n\npay {\n  "to": "a"\n}\n',
  });
});

test("--url follows no redirect", async () => {
  const reached: unknown[] = [];
  const other = await listen((request, response) =>
    response.end(String(reached.push(request.url))),
  );
  const url = await listen((_, response) => response.writeHead(307, { location: other }).end());
  const { code } = await toolmask(tempProject({}), ["call", ...readNote, "--url", url]);
  expect({ code, reached }).toEqual({ code: 1, reached: [] });
});
