import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SCOPES } from "../../shared/registry/records.ts";
import { sha256 } from "../../shared/util/sha256.ts";
import { underLoad } from "../harness/contenders.ts";
import type { Server } from "../harness/contenders.ts";
import type { Suite } from "../harness/suite.ts";
import { visit } from "../harness/visit.ts";
import type { Job } from "../harness/visit.ts";
import { ROOT } from "../harness/workerd-config.ts";
import { DESCRIPTION, toolNames } from "../quote/job.ts";
import { quoteServers } from "../quote/servers.ts";

const MASKS = 1000;
const AGENTS = 100;
const EDITOR_KEY = "an-editor-key-for-the-benchmark-0123456789";
const editor = {
  caller: "editor",
  sha256: await sha256(EDITOR_KEY),
  scopes: Object.values(SCOPES),
};

async function send(origin: string, method: string, path: string, body: object): Promise<void> {
  const headers = { authorization: `Bearer ${EDITOR_KEY}` };
  const response = await fetch(`${origin}/registry/api${path}`, {
    method,
    headers,
    body: JSON.stringify(body),
  });
  assert.equal(response.status, 200, await response.text());
}

/** With `narrowed`, the measured tool is a stored spec over its mask. */
function gatewayServer(single: Server, narrowed: boolean): Server {
  const { main } = single.workers;
  const d1 = { REGISTRY: "registry" };
  const keys = JSON.stringify([...JSON.parse(main.vars!.TOOLMASK_API_KEYS!), editor]);
  const SQL = globSync(join(ROOT, "shared/registry/migrations/*.sql"))
    .sort()
    .map((path) => readFileSync(path, "utf8"))
    .join("");
  const each = MASKS / AGENTS;
  const jobOf = (agent: number): Job => {
    const tools = toolNames(MASKS).slice(agent * each, (agent + 1) * each);
    return { ...single.job, path: `/agents/agent-${agent}/mcp`, tools, tool: tools[0]! };
  };
  return {
    name: narrowed ? "gateway+spec" : "gateway",
    job: jobOf(0),
    workers: {
      ...single.workers,
      main: {
        ...main,
        main: "bench/quote/workers/gateway.ts",
        define: { TOOLS: MASKS },
        vars: { TOOLMASK_API_KEYS: keys },
        d1,
      },
      migrate: { main: "bench/quote/workers/migrate.ts", vars: { SQL }, d1 },
    },
    async prepare({ main: origin, migrate }) {
      assert.equal((await fetch(migrate!)).status, 200, "The registry has no tables.");
      const spec = { description: DESCRIPTION, pick: ["symbol", "price", "currency"] };
      const definition = { kind: "narrow", base: "stock_price@1.0.0", spec };
      await send(origin!, "PUT", "/versions/stock_price@2.0.0", { definition });
      for (let agent = 0; agent < AGENTS; agent++) {
        const job = jobOf(agent);
        const tools = job.tools!.map((name) => ({
          use: `${name}@${narrowed && name === "stock_price" ? 2 : 1}.0.0`,
        }));
        const change = { toolset: { callers: ["bench"], tools }, parent: 0 };
        await send(origin!, "POST", `/agents/agent-${agent}`, change);
        // Every agent is loaded, as in a gateway that has run for a while.
        await visit(origin!, job);
      }
    },
  };
}

function servers(): Server[] {
  const single = quoteServers().find(({ name }) => name === "toolmask")!;
  return [single, gatewayServer(single, false), gatewayServer(single, true)];
}

export const gateway: Suite = {
  scenarios: [
    {
      name: "call-gateway",
      title: "The base case in a gateway of 1,000 masks and 100 agents, with its registry on D1",
      contenders: () => servers().map(underLoad),
      metric: "cpu",
      against: ["toolmask"],
    },
  ],
  targets: ["gateway", "gateway+spec"].map((row) => ({
    claim: `\`call-gateway\`: CPU a call of ${row} ÷ a single-mask Worker's`,
    value: (figure) =>
      figure("call-gateway", row, "cpu") / figure("call-gateway", "toolmask", "cpu"),
    bound: { atMost: 1.2 },
  })),
};
