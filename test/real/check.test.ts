import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findingsOf } from "../check/support.ts";

function findingsIn(name: string) {
  const path = join(import.meta.dirname, `../../../shared/data/mcp/${name}.tools.json`);
  const tools = JSON.parse(readFileSync(path, "utf8"));
  return findingsOf([{ name, tools }]);
}

// Every finding behind these counts was read. After a change to a rule, read the new ones.
test.each([
  [
    "github",
    {
      "date-window": 4,
      "limit-default": 28,
      "many-arguments": 4,
      "many-tools": 1,
      tokens: 1,
      "unserved-tool": 1,
      "whole-list": 1,
    },
  ],
  [
    "notion",
    {
      collision: 1,
      description: 2,
      "limit-default": 1,
      "many-tools": 1,
      nesting: 1,
      "open-object": 12,
      tokens: 2,
    },
  ],
  ["playwright", { collision: 1, "many-tools": 1 }],
])("the findings in the tools of %s", async (name, expected) => {
  const byRule = Map.groupBy(await findingsIn(name), ({ rule }) => rule);
  expect(Object.fromEntries([...byRule].map(([rule, all]) => [rule, all.length]))).toEqual(
    expected,
  );
});

test("GitHub's label_write sends the model to a tool that its server lacks", async () => {
  const finding = (await findingsIn("github")).find(({ rule }) => rule === "unserved-tool");
  expect(finding).toMatchObject({
    tool: "label_write",
    message: expect.stringContaining("update_issue"),
  });
});
