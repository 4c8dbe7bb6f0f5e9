import { createHash } from "node:crypto";
import { beforeAll, expect, test } from "vitest";
import { CLIENTS, rpc } from "../support/clients.ts";
import { useGateway } from "./setup.ts";

const world = useGateway();
const ids = Array.from({ length: 20 }, (_, at) => `chat-${at}`);

beforeAll(async () => {
  const pick = ["status", "carrier"];
  await world.narrow("order@1.0.0", { name: "order", description: "Old words.", pick: ["status"] });
  await world.narrow("order@1.1.0", { name: "order", description: "Old words.", pick });
  await world.narrow("order@1.2.0", { name: "order", description: "New words.", pick });
  for (const [agent, use] of Object.entries({ fields: "order@1.1.0", words: "order@1.2.0" }))
    await world.publish(agent, { tools: [{ use: "order@1.0.0", split: { use, percent: 50 } }] });
});

/** Whether each conversation gets the new version. The client checks results against its list. */
async function arms(agent: string, key: string, version?: string): Promise<boolean[]> {
  const { client } = await world.agent(agent, version);
  const call = { name: "order", arguments: { order_id: "1001" } };
  const results = await Promise.all(
    ids.map((id) => client.callTool({ ...call, _meta: { [key]: id } })),
  );
  return results.map(({ structuredContent }) => "carrier" in structuredContent);
}

test.each(CLIENTS)("%s: conversations that only `_meta` names get both arms", async (version) => {
  for (const key of ["toolmask/conversation", "openai/session", "threadId"]) {
    const first = await arms("fields", key, version);
    expect(new Set(first).size).toBe(2);
    expect(await arms("fields", key, version)).toEqual(first);
  }
});

test("conversations keep their side while either side is edited, until the trial ends", async () => {
  const words = { name: "order", description: "Old words." };
  await world.narrow("order@2.0.0", { ...words, pick: ["status", "currency"] });
  await world.narrow("order@2.1.0", { ...words, pick: ["status", "currency", "carrier"] });
  // An agent's first call reads its toolset, so each step has an agent of its own.
  const after = async (agent: string, ...edits: object[]) => {
    let revision = await world.publish(agent, { tools: [{ use: "order@1.0.0" }] });
    for (const edit of [{ action: "try", use: "order@1.1.0", percent: 30 }, ...edits])
      revision = await world.ok("editor", "POST", `/agents/${agent}/tools`, {
        base: revision.number,
        ...edit,
      });
    await world.ok("approver", "POST", `/agents/${agent}/${revision.number}/approve`, revision);
    return revision.toolset.tools;
  };
  const edits = [
    { action: "use", use: "order@2.0.0" },
    { action: "use", use: "order@2.1.0", replace: "order@1.1.0" },
  ];
  expect(await after("edited", ...edits)).toEqual([
    { use: "order@2.0.0", split: { use: "order@2.1.0", percent: 30, seed: "order@1.0.0" } },
  ]);
  // The sides of a split on order@1.0.0, as toolmask 0.1.0 chose them.
  const sides = ids.map((id) => {
    const hash = createHash("sha256").update(JSON.stringify(["edited", "bot", id, "order@1.0.0"]));
    return hash.digest().readUInt32BE() % 100 < 30;
  });
  expect(await arms("edited", "toolmask/conversation")).toEqual(sides);
  const use = "order@1.1.0";
  expect(await after("promoted", { action: "promote", use })).toEqual([{ use }]);
  expect(await after("stopped", { action: "stop", use })).toEqual([{ use: "order@1.0.0" }]);
});

test("a list and its calls agree on the words that the model reads", async () => {
  const listsNew = async (params: object) => {
    const url = `${world.base}/agents/words/mcp`;
    const response = await rpc(url, "tools/list", params, { authorization: "Bearer bot" });
    return (await response.text()).includes("New words.");
  };
  const named = await Promise.all(
    ids.map((id) => listsNew({ _meta: { "toolmask/conversation": id } })),
  );
  expect(new Set(named).size).toBe(2);
  expect(await arms("words", "toolmask/conversation")).toEqual(named);
  expect(new Set(await arms("words", "threadId"))).toEqual(new Set([await listsNew({})]));
});
