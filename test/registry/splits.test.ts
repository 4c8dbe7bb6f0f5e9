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
