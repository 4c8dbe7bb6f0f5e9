import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checkout, listen, startNode, tempProject } from "../project.ts";
import { sample } from "../sample.ts";

function processes() {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" });
  return [...table.matchAll(/^\s*(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.*)/gm)].map(
    ([, pid, parent, command]) => ({ pid: Number(pid), parent: Number(parent), command }),
  );
}

test.each([
  ["by itself", []],
  ["under the launcher, as on an old Node", [join(checkout, "bin/node.js")]],
])("SIGKILL to `dev` %s frees the port and leaves no process", async (_, launcher) => {
  const args = [...launcher, join(checkout, "bin/toolmask.js"), "dev", "--port", "0"];
  const dev = startNode(tempProject(sample), args, { npm_lifecycle_script: "" });
  const [, port] = await dev.until(/127\.0\.0\.1:(\d+)[^]*Ready/);
  const all = processes();
  const family = all.filter(({ pid }) => pid === dev.pid);
  for (const { pid } of family) family.push(...all.filter(({ parent }) => parent === pid));
  expect(family.map(({ command }) => command).join()).toContain("workerd");
  const left = () => processes().filter(({ pid }) => family.some((one) => one.pid === pid));
  onTestFinished(() => left().forEach(({ pid }) => process.kill(pid, "SIGKILL")));

  process.kill(dev.pid, "SIGKILL");
  await expect.poll(left, { timeout: 10_000 }).toEqual([]);
  expect(await listen(() => {}, Number(port))).toContain(port);
});
