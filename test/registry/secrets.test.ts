import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { keyEntry } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import { KEYS, useGateway } from "./setup.ts";

const TOKEN = "token-0123456789";
const QUOTED = `It is ${TOKEN}`;
const host = keyEntry("host", "host", ["toolmask:host", "registry:read", "registry:try"]);
const api = await startUpstream(() => ({ said: QUOTED }));
const world = useGateway({
  config: join(import.meta.dirname, "secrets/wrangler.toml"),
  vars: {
    TOKEN,
    QUOTED,
    API_URL: api.url,
    TOOLMASK_API_KEYS: [...KEYS, host],
    TOOLMASK_LOCAL: true,
  },
});
afterAll(() => api.close());

test("trying a draft shows no secret of another mask", async () => {
  const tool = { kind: "narrow", base: "echo@1.0.0", spec: { name: "draft" } };
  const { result } = await world.ok("editor", "POST", "/try", { tool });
  expect(result.structuredContent).toEqual({ said: "It is [redacted]" });
});

test("nor does the workbench's raw response", async () => {
  const response = await fetch(`${world.base}/registry/api/try`, {
    method: "POST",
    headers: { authorization: "Bearer host", "x-toolmask-raw": "1" },
    body: JSON.stringify({ tool: "echo@1.0.0" }),
  });
  const page = await response.text();
  expect(JSON.parse(page).raw.join()).toContain("[redacted]");
  expect(page).not.toContain(TOKEN);
});

test("nor does an agent whose toolset lacks that mask, in its result or its progress", async () => {
  await world.publish("echoer", { tools: [{ use: "echo@1.0.0" }] });
  const messages: string[] = [];
  const onprogress = ({ message }: { message: string }) => messages.push(message);
  const { data } = await (await world.agent("echoer")).call("echo", {}, { onprogress });
  expect([data.said, ...messages]).toEqual(["It is [redacted]", "It is [redacted]"]);
});
