import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checkout, tempProject, toolmask, write } from "../cli/project.ts";
import { calls, startModelServer } from "../support/model-server.ts";

test("toolmask call edits a real file with no model, and repairs an edit with one", async () => {
  const root = tempProject({
    "wrangler.toml": readFileSync(join(checkout, "wrangler.toml"), "utf8")
      .split("\n\n")
      .filter((block) => /^\[env\.(smart-edit|conversations)\]/m.test(block))
      .reduce((config, block) => `${config}\n${block}`, 'compatibility_date = "2026-12-01"'),
    "examples/files/plan.md": "Ship on Friday.\n",
  });
  for (const shared of ["workers", "node_modules/.bin"])
    symlinkSync(join(checkout, shared), join(root, shared));
  const edit = (old_text: string, new_text: string) =>
    toolmask(root, [
      "call",
      "smart-edit",
      "edit_file",
      JSON.stringify({ path: "plan.md", old_text, new_text }),
    ]);

  const exact = await edit("Friday", "Monday");
  expect(exact.code, exact.stderr).toBe(0);
  const missed = await edit("ship on monday", "Ship today");
  expect(missed.stdout + missed.stderr).toMatch(/No model is set up[^]*1\|Ship on Monday\./);

  const model = await startModelServer([
    calls("replace_text", { old_text: "Ship on Monday", new_text: "Ship today" }),
  ]);
  onTestFinished(model.close);
  const settings = Object.entries(model.vars("anthropic")).map((pair) => pair.join("="));
  write(root, { ".dev.vars": settings.join("\n") });
  const repaired = await edit("ship on monday", "Ship today");
  expect(repaired.code, repaired.stderr).toBe(0);
  expect(readFileSync(join(root, "examples/files/plan.md"), "utf8")).toBe("Ship today.\n");
}, 180_000);
