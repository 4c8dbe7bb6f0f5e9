import { expect, test } from "vitest";
import { affectedBy, graphOf } from "../../../shared/registry/graph.ts";
import { tempProject, toolmask } from "../project.ts";
import { gatewayProject } from "../registry/support.ts";
import { sample } from "../sample.ts";
import gitea from "../../../workers/gitea.ts";
import github from "../../../workers/github.ts";

test("a project with no gateway has its Workers", async () => {
  const { stdout } = await toolmask(tempProject(sample), ["graph"]);
  expect(stdout).toMatch(
    /^worker notes\n {2}mask read_note@1.0.0\n {4}operation .*\(upstream store\)\n$/,
  );
});

test("agents and specs come from the registry, and a change is traced to them", async () => {
  const { ok, run, serve } = gatewayProject();
  const { edit, approve } = await serve();
  await edit("registry publish");
  await approve("support 1");
  expect(await ok("graph")).toContain("agent support\n  mask title@1.0.0\n    mask note@1.0.0\n");
  expect(await edit("graph upstream:notes")).toContain(
    "  agents: support\n  workers: gate\n  masks: note@1.0.0, title@1.0.0\n",
  );
  expect(JSON.parse(await ok("graph title --json"))).toEqual([
    { id: "agent:support", kind: "agent", name: "support", uses: ["mask:title@1.0.0"] },
  ]);
  expect(await run("graph titl")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Try: mask:title@1.0.0"),
  });
}, 180_000);

test("two Workers' masks of one name stay apart", () => {
  const graph = graphOf({
    workers: { gitea: gitea.toolmask.masks, github: github.toolmask.masks },
  });
  for (const name of ["gitea", "github"]) {
    const workers = affectedBy(graph, [`upstream:${name}`]).filter(({ kind }) => kind === "worker");
    expect(workers.map((worker) => worker.name)).toEqual([name]);
  }
});
