import { join } from "node:path";
import { expect, test } from "vitest";
import { readFiles } from "../../../cli/registry/files.ts";
import { useGateway } from "../../registry/setup.ts";
import { checkout } from "../project.ts";

const world = useGateway();

test("the shipped specs, packs and toolsets publish, and each agent gets its own fields", async () => {
  const { specs, packs, agents } = readFiles(join(checkout, "registry"));
  for (const [ref, definition] of specs) {
    const { findings } = await world.ok("editor", "PUT", `/versions/${ref}`, { definition });
    expect(findings).toEqual([]);
  }
  for (const [ref, pack] of packs) await world.ok("editor", "PUT", `/versions/${ref}/pack`, pack);
  for (const [agent, toolset] of agents)
    await world.publish(agent, { ...toolset, callers: ["bot"] });
  const fields = async (agent: string, tool: string, input: object) =>
    Object.keys((await (await world.agent(agent)).call(tool, input)).data).join(" ");
  const order = { order_id: "1001" };
  expect(await fields("support", "track_order", order)).toBe(
    "status carrier tracking_number expected_on",
  );
  expect(await fields("billing", "order_amounts", order)).toBe(
    "currency subtotal_cents shipping_cents tax_cents total_cents",
  );
  // The note says that egress tools are now closed.
  expect(await fields("research", "search_everywhere", { text: "anvil" })).toBe("results note");
});
