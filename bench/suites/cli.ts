import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { localKey, runningDev } from "../../cli/local/state.ts";
import type { Contender, Context, Suite } from "../harness/suite.ts";
import { ROOT, shipped } from "../harness/workerd-config.ts";
import { owned } from "../harness/workerd.ts";
import { quoteBody } from "../quote/body.ts";
import { DESCRIPTION, PRICE, TENANT } from "../quote/job.ts";
import { BASE_BYTES } from "../quote/servers.ts";

const BIN = join(ROOT, "bin/toolmask.js");
const QUOTE = join(ROOT, "bench/quote");

const CONFIG = `name = "bench"
compatibility_date = "${shipped.compatibility_date}"
[env.quote]
name = "quote"
main = ${JSON.stringify(join(QUOTE, "workers/toolmask.ts"))}
define = { TOOLS = "1" }
services = [{ binding = "UPSTREAM", service = "upstream" }]
[env.upstream]
name = "upstream"
main = ${JSON.stringify(join(QUOTE, "workers/upstream.ts"))}
vars = { BODY = '${quoteBody(BASE_BYTES)}' }`;

async function startDev({ cleanup, folder }: Context): Promise<string> {
  writeFileSync(join(folder, "wrangler.toml"), CONFIG);
  const dev = spawn(process.execPath, [BIN, "dev", "--port", "0"], {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
  });
  cleanup.use(owned(dev, "SIGTERM"));
  for await (const line of createInterface(dev.stdout)) if (line.startsWith("Ready")) break;
  dev.stdout.resume();
  return (await runningDev(folder, "quote")) ?? assert.fail("toolmask dev did not start.");
}

function command(name: string, args: string[], mark: string): Contender {
  return {
    name,
    async start({ folder }) {
      const measure = async (): Promise<{ wall: number }> => {
        const began = performance.now();
        const options = { cwd: folder, timeout: 60_000 };
        const { stdout } = await promisify(execFile)(process.execPath, args, options);
        assert.ok(stdout.includes(mark), stdout);
        return { wall: performance.now() - began };
      };
      await measure();
      return measure;
    },
  };
}

async function contenders(context: Context): Promise<Contender[]> {
  const url = `${await startDev(context)}/quote/mcp`;
  const call = ["stock_price", JSON.stringify({ symbol: PRICE.symbol })];
  const headers = { authorization: `Bearer ${localKey(context.folder)}`, "x-tenant-id": TENANT };
  const script = [join(QUOTE, "client-script.ts"), url, ...call, JSON.stringify(headers)];
  const price = String(PRICE.price);
  return [
    command("sdk-script", script, price),
    command(
      "toolmask-call",
      [BIN, "call", "quote", ...call, "-H", `x-tenant-id: ${TENANT}`],
      price,
    ),
    command("toolmask-list", [BIN, "list", "quote"], DESCRIPTION),
  ];
}

export const cli: Suite = {
  scenarios: [
    { name: "cli", title: "One command", contenders, metric: "wall", against: ["sdk-script"] },
  ],
  targets: [
    {
      claim: "`cli`: wall time of `toolmask list` ÷ an SDK script's",
      value: (figure) =>
        figure("cli", "toolmask-list", "wall") / figure("cli", "sdk-script", "wall"),
      bound: { atMost: 1.3 },
    },
  ],
};
