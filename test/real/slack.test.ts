import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { serveShipped } from "../masks/serve.ts";
import { CLIENTS } from "../support/clients.ts";

const body = (name: string) =>
  JSON.parse(
    readFileSync(new URL(`../../../shared/data/slack/${name}.json`, import.meta.url), "utf8"),
  );
const notify = serveShipped("notify", (url) => ({
  NOTIFY_VIA: "slack",
  SLACK_URL: url,
  SLACK_TOKEN: "test-slack-token",
}));

describe.each(CLIENTS)("Slack's own answers through the %s client", (version) => {
  const send = (reply: unknown) =>
    notify(() => reply, "notify_engineering", { message: "Build failed" }, version);

  test("a success shows nothing of the raw message", async () => {
    expect((await send(body("chat.postMessage-ok.example"))).text).toBe('{"sent":true}');
  });

  test.each([
    ["too_many_attachments", body("chat.postMessage-error.example")],
    ["not_authed", body("auth.test-not_authed.recorded").body],
  ])("HTTP 200 with %s is an error", async (code, reply) => {
    const result = await send(reply);
    expect(result.isError).toBe(true);
    expect(result.text).toContain(`Slack refused the message (${code}).`);
  });
});
