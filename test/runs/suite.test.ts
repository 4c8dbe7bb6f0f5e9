import { globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checkout, startNode } from "../cli/project.ts";
import { startWorkers } from "../support/workers.ts";
import { config } from "./support.ts";

const SUITE = "node_modules/@modelcontextprotocol/conformance/dist/index.js";
const SCENARIOS = [
  "lifecycle",
  "capability-negotiation",
  "wire-fields",
  "request-state-removal",
  "mrtr-input",
  "request-headers",
  "dispatch-and-envelope",
];

test(
  "the official tasks scenarios fail only on what a mask cannot do",
  { timeout: 180_000 },
  async () => {
    const workers = await startWorkers({ config, only: ["suite"] });
    const folder = mkdtempSync(join(tmpdir(), "toolmask-tasks-"));
    onTestFinished(() => workers.close().then(() => rmSync(folder, { recursive: true })));
    const server = [SUITE, "server", "--url", workers.url("suite"), "-o", folder];
    for (const name of SCENARIOS)
      await startNode(checkout, [...server, "--scenario", `tasks-${name}`]).ended;

    const checks: { id: string; status: string }[] = globSync("*/checks.json", {
      cwd: folder,
    }).flatMap((path) => JSON.parse(readFileSync(join(folder, path), "utf8")));
    const faults = checks.filter(({ status }) => status !== "SUCCESS").map(({ id }) => id);
    expect(faults.sort()).toEqual([
      // A mask's failure is a tool error, never a protocol error.
      "sep-2663-tasks-get-status-failed",
      // A run asks one question at a time, and its form has one text field.
      "tasks-mrtr-partial-fulfillment",
      "tasks-mrtr-tasks-update-resumes",
    ]);
    expect(checks).toHaveLength(39);
  },
);
