import { http, secret } from "toolmask";
import * as v from "valibot";

const teams = http({
  name: "teams",
  // The URL of a Workflows webhook fixes the channel, and its query holds the signature.
  baseUrl: secret("TEAMS_WEBHOOK_URL", { when: { NOTIFY_VIA: "teams" } }),
  labels: ["egress"],
});

export const postToTeams = teams.post("", {
  body: v.pipe(v.object({ text: v.string() }), v.transform(card)),
  destructive: false,
});

/** A TextRun, unlike a TextBlock, is not Markdown. A mention would need an `msteams` entity. */
function card({ text }: { text: string }): object {
  const body = [{ type: "RichTextBlock", inlines: [{ type: "TextRun", text }] }];
  return {
    type: "message",
    attachments: [
      {
        contentType: "application/vnd.microsoft.card.adaptive",
        contentUrl: null,
        content: { type: "AdaptiveCard", version: "1.2", body },
      },
    ],
  };
}
