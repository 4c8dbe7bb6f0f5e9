import { join } from "node:path";
import { build } from "esbuild";
import { Miniflare, convertV4MiniflareOptions } from "miniflare";
import { expect, onTestFinished, test } from "vitest";
import { findPacks } from "../../cli/eval/packs.ts";
import { readProject } from "../../cli/project/config.ts";
import { loadWorkers } from "../../cli/project/load.ts";
import { checkPack } from "../../shared/evals/index.ts";
import { checkout } from "../cli/project.ts";

test("every shipped Worker has a pack that fits its tools", async () => {
  const project = readProject(join(checkout, "wrangler.toml"));
  const served = (await loadWorkers(project, project.workers)).filter((worker) => worker.served);
  const packs = findPacks(checkout, [join(checkout, "masks")]);
  expect(new Set(packs.map(({ pack }) => pack.worker))).toEqual(
    new Set(served.map(({ name }) => name)),
  );
  for (const { pack, describe } of packs) {
    const { tools } = served.find(({ name }) => name === pack.worker)!.served!;
    expect(describe(checkPack(pack, [...tools]))).toBe("");
  }
});

test("packs are read and checked in a Worker with no Node API", async () => {
  const contents = `import { checkPack, parsePack } from "./shared/evals/index.ts";
    export default { async fetch(request) {
      const { pack, describe } = parsePack(await request.text(), "stored");
      const inputSchema = { properties: { id: { type: "number" } } };
      return new Response(describe(checkPack(pack, [{ name: "find", inputSchema }])));
    } };`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: checkout },
    bundle: true,
    format: "esm",
    write: false,
  });
  const worker = { modules: true, script: outputFiles[0]!.text, compatibilityDate: "2025-01-01" };
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      host: "127.0.0.1",
      cf: false,
      telemetry: { enabled: false },
      workers: [worker],
    }),
  );
  onTestFinished(() => miniflare.dispose());
  const body = "worker: a\ncases:\n  - { name: a, user: Hi, tool: find, arguments: { id: x } }";
  const response = await fetch(await miniflare.ready, { method: "POST", body });
  expect(await response.text()).toMatch(/^stored:3: .*must be number/);
});
