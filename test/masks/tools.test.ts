import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { readProject } from "../../cli/project/config.ts";
import { loadWorkers } from "../../cli/project/load.ts";
import type { Served } from "../../shared/index.ts";
import { CLIENTS, connect, HOST_KEYS } from "../support/clients.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";

/** For each Worker: the most tokens that its tools/list may take, and its labels. */
const SHIPPED: [worker: string, tokens: number, labels: string[]][] = [
  ["order-status", 200, ["private"]],
  ["storefront", 200, ["private"]],
  ["stock-price", 150, []],
  ["finance", 900, []],
  ["notify", 150, ["egress"]],
  ["jira", 250, ["egress", "private"]],
  ["jira-read", 850, ["private", "untrusted"]],
  ["gitea", 1450, ["private", "untrusted", "egress"]],
  ["inbox", 550, ["untrusted"]],
  ["customers", 550, ["private"]],
  ["blog", 150, ["egress"]],
  ["refunds", 350, ["private"]],
  ["shop-ops", 400, ["private"]],
  ["shop-explore", 1600, ["private", "untrusted"]],
  ["spec-reviewer", 1500, ["private", "untrusted"]],
  ["github", 1400, ["private", "untrusted"]],
  ["smart-edit", 300, ["private", "untrusted"]],
  ["log-summary", 200, ["private", "untrusted"]],
  ["delegate", 550, ["untrusted", "egress"]],
];

const sites = new Map<string, Served["toolmask"]>();
let workers: Workers;
beforeAll(async () => {
  const project = readProject(join(import.meta.dirname, "../../wrangler.toml"));
  for (const { name, served } of await loadWorkers(project, project.workers)) {
    // A gateway lists no mask itself. Its agents are in test/cli/registry/shipped.test.ts.
    if (served && !served.registry) sites.set(name, served);
  }
  workers = await startWorkers({ vars: { TOOLMASK_API_KEYS: JSON.stringify(HOST_KEYS) } });
});
afterAll(() => workers.close());

test("the table has every Worker of wrangler.toml that serves masks", () => {
  expect(new Set(SHIPPED.map(([worker]) => worker))).toEqual(new Set(sites.keys()));
});

describe.each(SHIPPED)("%s", (worker, tokens, labels) => {
  test(`shows both clients its snapshot, in at most ${tokens} tokens`, async () => {
    const [old, current] = await Promise.all(
      CLIENTS.map((version) => connect(workers.url(worker), version)),
    );
    expect(old!.tools).toEqual(current!.tools);
    await expect(`${JSON.stringify(current!.tools, null, 2)}\n`).toMatchFileSnapshot(
      `__snapshots__/${worker}.snap`,
    );
    expect(countTokens(JSON.stringify(current!.tools))).toBeLessThanOrEqual(tokens);
  });

  test("has its labels, and never all three unless each operation names its audience", () => {
    const { masks } = sites.get(worker)!;
    expect(new Set(masks.flatMap((mask) => mask.labels))).toEqual(new Set(labels));
    const unaimed = masks.filter(({ operations }) => operations.some((one) => !one.audience));
    const held = new Set(unaimed.flatMap((mask) => mask.labels));
    expect(["private", "untrusted", "egress"].filter((label) => !held.has(label))).not.toEqual([]);
  });
});
