import { defineMask, readRest, serve } from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";
import { definitionTokens } from "../../shared/check/tokens.ts";
import { startCall } from "../../shared/mask/call.ts";
import { resultText } from "../../shared/mask/result.ts";
import { agentConfig } from "../../shared/registry/gateway.ts";
import { callTool } from "../../shared/server/call-tool.ts";
import { serverConfig } from "../../shared/server/config.ts";
import type { ServerConfig } from "../../shared/server/config.ts";
import { findingsOf } from "../check/support.ts";
import { idIn } from "./support.ts";

const mask = defineMask({
  name: "build_log",
  version: "2.0.0",
  description: "The log of the latest build.",
  input: v.object({}),
  output: v.object({ log: v.string() }),
}).run(() => ({ log: "A line\n".repeat(10_000) }));

test("it adds one small tool that passes check, and changes no other", async () => {
  const [plain, { tools, masks, info }] = [undefined, readRest()].map(
    (rest) => serve({ masks: [mask], rest }).toolmask,
  ) as [ServerConfig, ServerConfig];
  expect([tools.slice(0, -1), info]).toEqual([plain.tools, plain.info]);
  expect(definitionTokens("read_rest", tools.at(-1)!)).toBeLessThanOrEqual(100);
  expect(
    await findingsOf([
      { name: "one", tools, masks },
      { name: "two", tools, masks },
    ] as any),
  ).toEqual([]);
});

test("a gateway gives it to each agent, for that agent's results alone", async () => {
  const gateway = serverConfig({
    masks: [mask],
    rest: readRest(),
    registry: { needs: [] } as never,
    audit() {},
  });
  expect(gateway.masks).toEqual([mask]);
  const call = async (agent: string, name: string, args: object) => {
    const config = agentConfig(gateway, agent, {}, [mask]);
    const caller = { id: "bot", scopes: [], claims: {}, host: false };
    const source = { env: {}, caller, headers: new Headers(), slots: config.slots };
    return resultText(await callTool(config, config.byName.get(name)!, args, startCall(source)));
  };
  const id = idIn(await call("support", "build_log", {}));
  expect(await call("support", "read_rest", { id })).toContain("That is the end of this result.");
  expect(await call("sales", "read_rest", { id })).toContain("There is no such rest.");
});
