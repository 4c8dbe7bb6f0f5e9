import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { checkout, startNode } from "../cli/project.ts";
import { keyEntry } from "../support/clients.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";

const INSPECTOR = "node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js";

let workers: Workers;
beforeAll(async () => {
  const keys = [keyEntry("acme-key", "acme-agent", [], { tenant: "acme" })];
  workers = await startWorkers({
    only: ["order-status"],
    vars: { TOOLMASK_API_KEYS: JSON.stringify(keys) },
  });
});
afterAll(() => workers.close());

describe.each(["legacy", "modern"])("the Inspector's CLI, in the %s era", (era) => {
  function inspector(command: string, key = "acme-key") {
    const options = `--protocol-era ${era} --stored-auth-only ${command}`.split(" ");
    const header = ["--header", `Authorization: Bearer ${key}`];
    const args = [INSPECTOR, "--cli", workers.url("order-status"), ...options, ...header];
    return startNode(checkout, args).ended;
  }

  test("lists order_status, and finds its schemas portable", async () => {
    const { code, stdout, stderr } = await inspector("--method tools/list --strict");
    expect(code, stderr).toBe(0);
    expect(JSON.parse(stdout).tools).toMatchObject([
      { name: "order_status", inputSchema: { required: ["order_id"] } },
    ]);
  });

  test("calls it as the key's tenant", async () => {
    const { code, stdout, stderr } = await inspector(
      "--method tools/call --tool-name order_status --tool-arg order_id=1001",
    );
    expect(code, stderr).toBe(0);
    expect(JSON.parse(stdout).structuredContent).toMatchObject({
      status: "shipped",
      tracking_number: "ACME-TRACK-1001",
    });
  });

  test("is refused with a wrong key", async () => {
    const { code, stdout, stderr } = await inspector("--method tools/list", "wrong-key");
    expect(stderr).toMatch(/auth_required|401/);
    expect(stdout).toBe("");
    expect(code).not.toBe(0);
  });
});
