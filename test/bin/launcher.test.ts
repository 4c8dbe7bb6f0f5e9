import { chmodSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkout, startNode, tempProject } from "../cli/project.ts";

/** A copy of the launcher, run by a Node that claims this version, with only `tools` on PATH. */
function launcher(version: string, micromamba?: string) {
  const root = tempProject({
    "package.json": '{"type":"module"}',
    "version.cjs": `Object.defineProperty(process.versions, "node", { value: "${version}" });`,
    ...(micromamba && {
      "tools/micromamba": `#!/bin/sh\n[ "$1" = --version ] && exit\n${micromamba}`,
    }),
  });
  if (micromamba) chmodSync(join(root, "tools/micromamba"), 0o755);
  cpSync(join(checkout, "bin"), join(root, "bin"), { recursive: true });
  const run = (script: string) =>
    startNode(root, ["-r", "./version.cjs", "bin/node.js", "-e", script], {
      PATH: join(root, "tools"),
    });
  return { root, run };
}

test.each(["22.19.0", "24.0.0"])(
  "uses Node %s as it is, and passes on the exit code",
  async (version) => {
    const result = await launcher(version).run("console.log('a b'); process.exit(7)").ended;
    expect(result).toEqual({ code: 7, stdout: "a b\n", stderr: "" });
  },
);

test.each(["20.20.2", "22.18.0"])(
  "on Node %s with no micromamba, says what to install",
  async (version) => {
    const { code, stderr } = await launcher(version).run("").ended;
    expect(stderr).toMatch(/needs Node 24[^]*nodejs\.org/);
    expect(code).toBe(1);
  },
);

test("on an old Node, fetches one once, starts over after a failure, and keeps stdout clean", async () => {
  const { root, run } = launcher(
    "20.20.2",
    `PATH=/usr/bin:/bin; echo "$@" | tee -a calls; mkdir -p "$4/bin"; ln -s "${process.execPath}" "$4/bin/node"
    [ $(wc -l < calls) -gt 1 ]`,
  );
  expect(await run("").ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("could not fetch"),
  });
  expect(await run("console.log('ok')").ended).toMatchObject({ code: 0, stdout: "ok\n" });
  expect(await run("console.log('ok')").ended).toEqual({ code: 0, stdout: "ok\n", stderr: "" });
  expect(readFileSync(join(root, "calls"), "utf8").match(/conda-forge nodejs=24/g)).toHaveLength(2);
});

test("passes on a signal", async () => {
  const child = launcher("24.0.0").run(
    "process.on('SIGTERM', () => process.exit(9)); console.log('up'); setTimeout(() => {}, 60000)",
  );
  await child.until(/up/);
  expect((await child.stop()).code).toBe(9);
});

test.each([
  [
    { "lint.exit": "0", "test.exit": "0", "test.json": '{"numTotalTests":3,"numPassedTests":3}' },
    "3 passed, 0 failed",
    0,
  ],
  [
    { "lint.exit": "1", "test.exit": "1", "test.json": '{"numTotalTests":3,"numPassedTests":1}' },
    "1 passed, 3 failed",
    1,
  ],
  [
    { "test.exit": "0", "test.json": '{"numTotalTests":3,"numPassedTests":2}' },
    "2 passed, 1 failed",
    1,
  ],
  [{ "test.exit": "1" }, "0 passed, 1 failed", 1],
])(
  "CI's last line counts failed and skipped tests and failed steps (%#)",
  async (files, line, code) => {
    const result = await startNode(checkout, [".ci/summary.js", tempProject(files)]).ended;
    expect([result.stdout.trim().split("\n").at(-1), result.code]).toEqual([line, code]);
  },
);
