import { describe, expect, test } from "vitest";
import { answer, serveShipped } from "./serve.ts";

const message = "<!channel> @everyone <at>All</at> *a* & [b](c)";

describe("over Slack", () => {
  const notify = serveShipped("notify", (url) => ({
    NOTIFY_VIA: "slack",
    SLACK_URL: url,
    SLACK_TOKEN: "test-slack-token",
    SLACK_CHANNEL: "C123",
  }));

  test("the message is posted to the fixed channel as inert text", async () => {
    const { data, seen } = await notify(() => ({ ok: true }), "notify_engineering", { message });
    expect(data).toEqual({ sent: true });
    expect(seen).toMatchObject([
      { url: "/chat.postMessage", headers: { authorization: "Bearer test-slack-token" } },
    ]);
    expect(JSON.parse(seen[0].body)).toEqual({
      channel: "C123",
      text: "&lt;!channel&gt; @everyone &lt;at&gt;All&lt;/at&gt; *a* &amp; [b](c)",
      parse: "none",
      mrkdwn: false,
      link_names: false,
      unfurl_links: false,
      unfurl_media: false,
    });
  });

  test.each([{ message, channel: "C999" }, { message: " " }, { message: "x".repeat(4001) }])(
    "bad call %# sends nothing",
    async (args) => {
      expect(await notify(() => ({ ok: true }), "notify_engineering", args)).toMatchObject({
        isError: true,
        seen: [],
      });
    },
  );

  test("HTTP 200 with ok: false is an error that names the cause", async () => {
    const result = await notify(
      () => ({ ok: false, error: "not_in_channel" }),
      "notify_engineering",
      { message },
    );
    expect(result).toMatchObject({
      isError: true,
      text: expect.stringContaining("not_in_channel"),
    });
  });
});

describe("over Teams", () => {
  const hook =
    "/workflows/1/triggers/manual/paths/invoke?api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sig=test-signature";
  const notify = serveShipped("notify", (url) => ({
    NOTIFY_VIA: "teams",
    TEAMS_WEBHOOK_URL: url + hook,
    SLACK_URL: url,
  }));

  test("the same call posts a card with one TextRun to the whole webhook URL", async () => {
    const { data, seen } = await notify(answer(202), "notify_engineering", { message });
    expect(data).toEqual({ sent: true });
    expect(seen).toMatchObject([{ method: "POST", url: hook }]);
    expect(JSON.parse(seen[0].body).attachments[0].content).toEqual({
      type: "AdaptiveCard",
      version: "1.2",
      body: [{ type: "RichTextBlock", inlines: [{ type: "TextRun", text: message }] }],
    });
  });

  test("a deleted workflow is not blamed on the arguments", async () => {
    const result = await notify(answer(404), "notify_engineering", { message });
    expect(result).toMatchObject({ isError: true, text: expect.stringContaining("not set up") });
  });
});
