import assert from "node:assert/strict";
import { sha256 } from "../../shared/util/sha256.ts";
import { SHOWN, ticket } from "../collection/tickets.ts";
import { inProcesses, underLoad } from "../harness/contenders.ts";
import type { Server } from "../harness/contenders.ts";
import type { Figure, Scenario, Suite } from "../harness/suite.ts";
import type { Job } from "../harness/visit.ts";

const KEY = "a-key-for-the-collection-benchmark-0123456789";
const DESK_TOKEN = "7f3a9c1e5b2d48f6a0c4e8b1d5f9a3c7";
const keys = [{ caller: "bench", sha256: await sha256(KEY), scopes: [], claims: {} }];
const headers = { authorization: `Bearer ${KEY}` };
const FIRST = Array.from({ length: SHOWN }, (_, at) => ticket((at + 1) * 10)).map(
  ({ id, subject, assignee }) => [id, subject, assignee.login],
);

function jobs(total: number): Record<"floor" | "toolmask", Job> {
  const shared = { headers, tool: "list_tickets" };
  return {
    floor: {
      ...shared,
      client: "plain",
      arguments: { status: "open", label: "billing" },
      mark: `"total":${total}}`,
      verify: ({ structuredContent }) =>
        assert.deepEqual(structuredContent, { rows: FIRST, total }),
    },
    toolmask: {
      ...shared,
      client: "gemini-cli",
      arguments: {
        filters: [
          { column: "status", op: "eq", value: "open" },
          { column: "labels", op: "contains", value: "billing" },
        ],
      },
      mark: String.raw`total: ${total}\n`,
      verify({ content }) {
        const lines = (content as { text: string }[])[0]!.text.split("\n").slice(2, -1);
        assert.deepEqual(lines, [...FIRST.map((row) => `|${row.join("|")}|`), `total: ${total}`]);
      },
    },
  };
}

interface Case {
  rows?: number;
  /** The pages declare no length. */
  chunked?: boolean;
  /** toolmask has a secret, so it searches every page for that. */
  secret?: boolean;
}

function servers({ rows = 10_000, chunked, secret = false }: Case): Server[] {
  return Object.entries(jobs(rows / 10)).map(([contender, job]): Server => ({
    name: contender,
    job,
    workers: {
      main: {
        main: `bench/collection/${contender}.ts`,
        services: { DESK: "desk" },
        define: { SECRET: secret },
        vars: { TOOLMASK_API_KEYS: JSON.stringify(keys), DESK_TOKEN },
      },
      desk: {
        main: "bench/collection/upstream.ts",
        vars: { ROWS: String(rows), CHUNKED: chunked ? "yes" : "" },
      },
    },
  }));
}

function scenario(name: string, title: string, options: Case = {}): Scenario {
  return {
    name,
    title,
    contenders: () => servers(options).map(underLoad),
    metric: "cpu",
    against: ["floor"],
  };
}

const overFloor = (figure: Figure, name: string): number =>
  figure(name, "toolmask", "cpu") / figure(name, "floor", "cpu");

export const collection: Suite = {
  scenarios: [
    {
      ...scenario("collection", "A filter and its total over 10,000 rows in 20 pages"),
      contenders: ({ profile }) =>
        servers({}).map((server) => inProcesses(profile ? 1 : 5, underLoad(server))),
      // A round has only about fifty calls.
      rounds: (asked) => asked * 5,
    },
    scenario("collection-secret", "The same, with a secret to keep out", { secret: true }),
    scenario("collection-chunked", "The same, from pages that declare no length", {
      chunked: true,
    }),
    {
      ...scenario("collection-large", "A filter and its total over 100,000 rows in 200 pages", {
        rows: 100_000,
      }),
      rounds: (asked) => Math.ceil(asked / 2),
    },
  ],
  targets: [
    {
      claim: "`collection`: CPU a call ÷ floor",
      value: (figure) => overFloor(figure, "collection"),
      bound: { atMost: 1.3 },
    },
    {
      claim: "`collection-large`: growth in CPU from `collection` ÷ floor's growth",
      value: (figure) => overFloor(figure, "collection-large") / overFloor(figure, "collection"),
      bound: { atMost: 1 },
    },
  ],
};
