import { readFileSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import {
  checkout,
  listen,
  start,
  startNode,
  startToolmask,
  tempProject,
  toolmask,
  write,
} from "../cli/project.ts";
import { committedText, passingTests } from "../cli/import/curl-support.ts";
import { startPrometheus } from "../support/prometheus.ts";
import { installClients, startChat } from "./clients/run-client.ts";

// vitest would give this file another build of graphql than the server's.
const require = createRequire(import.meta.url);
const { buildSchema } = require("graphql");
const { createHandler } = require("graphql-http/lib/use/http");

beforeAll(installClients, 900_000);

/** A folder with nothing but the packages that `npm install` would bring. */
function emptyFolder() {
  const root = tempProject({});
  symlinkSync(join(checkout, "node_modules/@types"), join(root, "node_modules/@types"));
  return root;
}

async function succeed(root: string, args: string[], env?: Record<string, string>) {
  const { code, stdout, stderr } = await toolmask(root, args, env);
  expect(code, stdout + stderr).toBe(0);
}

/** Runs the project's own types and tests, which include `toolmask check`, and starts a real client on it. */
async function chatWith(root: string, worker: string) {
  expect(await passingTests(root)).toBe(4);
  const tsc = [
    join(checkout, "node_modules/typescript/bin/tsc"),
    "--customConditions",
    "toolmask-source",
    "--target",
    "esnext",
  ];
  expect(await startNode(root, tsc).ended).toMatchObject({ code: 0, stdout: "" });
  const dev = startToolmask(root, ["dev", "--port", "0"]);
  const [url] = await dev.until(/http:\S+/);
  await dev.until(/Ready/);
  await succeed(root, ["connect", worker, "--client", "codex", "--write"]);
  const key = readFileSync(join(root, ".toolmask/local-key"), "utf8").trim();
  return startChat("codex", { root, servers: [worker], reach: [url], env: { TOOLMASK_KEY: key } });
}

test(
  "from an empty folder and curl commands, a real client queries Prometheus",
  { timeout: 600_000 },
  async () => {
    const { url, address } = await startPrometheus();
    const root = emptyFolder();
    const draft = (name: string, command: string) =>
      succeed(root, ["import", "--curl", command, "--name", name, "--worker", "prometheus"]);
    const now = Math.ceil(Date.now() / 1000);
    await draft("query_metrics", `curl -sG ${url}/api/v1/query --data-urlencode 'query=up' | jq`);
    await draft(
      "query_series",
      `curl '${url}/api/v1/query_range?query=up&start=${now - 60}&end=${now}&step=1s'`,
    );
    await draft("list_targets", `curl ${url}/api/v1/targets`);
    const chat = await chatWith(root, "prometheus");

    // The sample had no label `version`.
    const info = await chat.call("query_metrics", { query: "prometheus_build_info * 77" });
    expect(info).toMatch(/goversion.*go1\./s);
    expect(info).toContain('"77"');
    expect(await chat.call("query_metrics", { query: "up{" })).toContain("parse error");
    const series = await chat.call("query_series", {
      query: "vector(7)",
      start: now - 2,
      end: now,
    });
    expect(series.match(/"7"/g), series).toHaveLength(3);
    expect(await chat.call("list_targets", {})).toContain(address);
    await chat.end();
  },
);

test(
  "from an empty folder and a curl command, a real client queries a GraphQL server",
  { timeout: 600_000 },
  async () => {
    const orders = [
      { id: "1001", status: "SHIPPED", total: 42.5, lines: [{ product: "Lamp", count: 1 }] },
      { id: "1002", status: "OPEN", total: 7, lines: [{ product: "Desk", count: 2 }] },
    ];
    const graphql = createHandler({
      schema: buildSchema(`
      enum Status { OPEN SHIPPED }
      type Line { product: String!, count: Int! }
      type Order { id: ID!, status: Status!, total: Float!, lines: [Line!]! }
      type Query { order(id: ID!): Order, orders(status: Status, first: Int = 10): [Order!]! }
      type Mutation { ship(id: ID!): Order }`),
      rootValue: {
        order: ({ id }: any) => orders.find((one) => one.id === id) ?? new Error(`No order ${id}`),
        orders: ({ status, first }: any) =>
          orders.filter((one) => !status || one.status === status).slice(0, first),
        ship: ({ id }: any) =>
          Object.assign(
            orders.find((one) => one.id === id)!,
            { status: "SHIPPED" },
          ),
      },
    });
    const env = { SHOP_TOKEN: "shop-0123456789abcdef" };
    const url = await listen((request, response) => {
      if (request.headers.authorization === `Bearer ${env.SHOP_TOKEN}`)
        void graphql(request, response);
      else response.writeHead(401).end();
    });
    const root = emptyFolder();
    const saved = tempProject({});
    for (const [query, variables] of [
      [
        "query GetOrder($id: ID!) { order(id: $id) { id status total lines { product count } } }",
        { id: "1001" },
      ],
      [
        "query FindOrders($status: Status, $first: Int) { orders(status: $status, first: $first) { id total } }",
        { status: "SHIPPED" },
      ],
      ["mutation ShipOrder($id: ID!) { ship(id: $id) { id status } }", { id: "1001" }],
    ]) {
      const command = `curl -sS ${url}/graphql -H "Authorization: Bearer $SHOP_TOKEN" \\\n --json '${JSON.stringify({ query, variables })}'`;
      // The user runs the request, with the real curl.
      write(saved, {
        "answer.json": (await start(saved, "sh", ["-c", command], env).ended).stdout,
      });
      await succeed(
        root,
        ["import", "--curl", command, "--sample", join(saved, "answer.json"), "--api", "shop"],
        env,
      );
    }
    expect(committedText(root)).not.toMatch(/0123456789abcdef|Lamp|\b1001\b/);
    const chat = await chatWith(root, "shop");

    expect(await chat.call("ship_order", { id: "1002" })).toContain("SHIPPED");
    expect(await chat.call("get_order", { id: "1002" })).toMatch(/SHIPPED.*Desk/s);
    expect(await chat.call("find_orders", { status: "SHIPPED" })).toMatch(/1001.*1002/s);
    expect(await chat.call("get_order", { id: "9" })).toContain("No order 9");
    await chat.end();
  },
);
