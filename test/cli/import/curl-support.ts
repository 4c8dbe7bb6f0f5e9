import { globSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { expect, onTestFinished, vi } from "vitest";
import { importCurl } from "../../../cli/import/curl/import-curl.ts";
import type { ImportOptions } from "../../../cli/import/import.ts";
import { checkout, startNode, write } from "../project.ts";
import { emptyProject } from "./support.ts";

// Every value that must stay out of committed files has this word in it.
export const PRIVATE = /hidden/i;
export const TICKET = {
  id: 7,
  subject: "hidden subject",
  requester: { name: "Hidden Name", email: "hidden@a.test" },
};
export const typed = (body: BodyInit, type: string) =>
  new Response(body, { headers: { "content-type": type } });

export function project() {
  const root = emptyProject();
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const draft = (command: string, options: ImportOptions = {}, answer?: unknown) => {
    if (answer !== undefined) write(root, { answer: JSON.stringify(answer) });
    const sample = answer === undefined ? undefined : join(root, "answer");
    return importCurl(command, { config: join(root, "wrangler.toml"), sample, ...options });
  };
  const secrets = () => parseEnv(readFileSync(join(root, ".dev.vars"), "utf8"));
  return { root, draft, secrets, printed: () => log.mock.calls.join("\n") };
}

/** All that an import writes to files which git tracks. */
export function committedText(root: string) {
  return globSync(["wrangler.toml", "{masks,workers,test}/**/*.ts"], { cwd: root })
    .map((file) => readFileSync(join(root, file), "utf8"))
    .join("\n");
}

/** Runs a project's own tests on the checkout's source, and gives the number that passed. */
export async function passingTests(root: string) {
  symlinkSync(join(checkout, "node_modules/vitest"), join(root, "node_modules/vitest"));
  const config = {
    ssr: { resolve: { conditions: ["toolmask-source"] } },
    test: { isolate: false, maxWorkers: 1, testTimeout: 120_000 },
  };
  write(root, { "vitest.config.js": `export default ${JSON.stringify(config)};` });
  const vitest = join(checkout, "node_modules/vitest/vitest.mjs");
  const { code, stdout, stderr } = await startNode(root, [vitest, "run"], { NO_COLOR: "1" }).ended;
  expect(code, stdout + stderr).toBe(0);
  return Number(/Tests +(\d+) passed/.exec(stdout)![1]);
}
