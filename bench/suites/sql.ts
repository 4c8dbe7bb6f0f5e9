import assert from "node:assert/strict";
import { HOST_SCOPE } from "../../shared/policy/keys.ts";
import { sha256 } from "../../shared/util/sha256.ts";
import { underLoad } from "../harness/contenders.ts";
import type { Server } from "../harness/contenders.ts";
import type { Suite } from "../harness/suite.ts";
import { visit } from "../harness/visit.ts";
import type { Job } from "../harness/visit.ts";
import { PAGE, ROWS } from "../sql/table.ts";

const KEY = "a-key-for-the-sql-benchmark-0123456789";
const keys = [{ caller: "bench", sha256: await sha256(KEY), scopes: [HOST_SCOPE], claims: {} }];
const AFTER = ROWS * 0.9;

function server(name: "floor" | "toolmask"): Server {
  const d1 = { DB: "events" };
  const query = {
    table: "events",
    filters: [{ column: "status", op: "eq", value: "paid" }],
    limit: PAGE,
  };
  const job: Job = {
    client: name === "floor" ? "plain" : "gemini-cli",
    headers: { authorization: `Bearer ${KEY}`, "x-tenant-id": "acme" },
    tool: "find_rows",
    arguments: name === "floor" ? { status: "paid", after: AFTER } : query,
    mark: `Event ${AFTER + PAGE * 2}`,
    verify({ structuredContent }) {
      const ids = (structuredContent as { rows: number[][] }).rows.map(([id]) => id);
      assert.deepEqual(
        ids,
        Array.from({ length: PAGE }, (_, at) => AFTER + 2 * (at + 1)),
      );
    },
  };
  // A real first page's cursor, moved to where 9,000 pages would take it.
  const moveCursor: Job["verify"] = ({ structuredContent }) => {
    const { next_cursor } = structuredContent as { next_cursor: string };
    const position: unknown[] = JSON.parse(Buffer.from(next_cursor, "base64url").toString());
    const cursor = Buffer.from(JSON.stringify(position.with(-1, AFTER))).toString("base64url");
    job.arguments = { ...query, cursor };
  };
  return {
    name,
    job,
    warmUp: 24,
    workers: {
      main: { main: `bench/sql/${name}.ts`, d1, vars: { TOOLMASK_API_KEYS: JSON.stringify(keys) } },
      fill: { main: "bench/sql/fill.ts", d1 },
    },
    async prepare({ main, fill }) {
      assert.equal((await fetch(fill!)).status, 200, "The table was not filled.");
      if (name === "toolmask") await visit(main!, { ...job, verify: moveCursor });
    },
  };
}

export const sql: Suite = {
  scenarios: [
    {
      name: "sql-page",
      title: `A filtered page of ${PAGE} rows, nine tenths into a million on D1`,
      contenders: () => [server("floor"), server("toolmask")].map(underLoad),
      metric: "cpu",
      against: ["floor"],
      rounds: (asked) => asked * 4 + 1,
    },
  ],
  targets: [
    {
      claim: "`sql-page`: CPU a call ÷ floor",
      value: (figure) => figure("sql-page", "toolmask", "cpu") / figure("sql-page", "floor", "cpu"),
      bound: { atMost: 1.3 },
    },
  ],
};
