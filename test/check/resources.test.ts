import * as v from "valibot";
import { expect, test } from "vitest";
import { checkTools } from "../../shared/check/check.ts";
import { Policy } from "../../shared/check/policy.ts";
import { serve } from "../../shared/index.ts";
import { curate, mcp } from "../../shared/mcp.ts";

const tool = {
  description: "Finds pages.",
  inputSchema: { type: "object", properties: {} },
} as const;

test.each([
  [true, ["wiki"]],
  [false, []],
])("an upstream with resources (%s) is named once", async (resources, expected) => {
  const lock = { format: 1, resources, tools: { search: tool, browse: tool } } as const;
  const wiki = mcp({ name: "wiki", url: "https://wiki.example.com/mcp", lock, labels: [] });
  const { tools, masks } = serve({ masks: curate(wiki, { keep: ["search", "browse"] }) }).toolmask;
  const { findings } = await checkTools([{ name: "docs", tools, masks }], {
    policy: v.parse(Policy, {}),
  });
  const named = findings.filter(({ rule }) => rule === "resources").map((one) => one.argument);
  expect(named).toEqual(expected);
});
