import { bearer, env, http, secret } from "toolmask";
import * as v from "valibot";

const slack = http({
  name: "slack",
  baseUrl: env("SLACK_URL", "https://slack.com/api"),
  auth: bearer(secret("SLACK_TOKEN", { when: { NOTIFY_VIA: "slack" } })),
  // A channel can have guests and members from other companies.
  labels: ["egress"],
});

const off = v.optional(v.literal(false), false);

/** Posts plain text: no mention, no markup, and no link that Slack fetches for a preview. */
export const postToSlack = slack.post("/chat.postMessage", {
  body: v.object({
    channel: v.string(),
    text: v.pipe(v.string(), v.transform(escapeText)),
    parse: v.optional(v.literal("none"), "none"),
    mrkdwn: off,
    link_names: off,
    unfurl_links: off,
    unfurl_media: off,
  }),
  // Without it, an empty answer would count as a posted message.
  response: v.object({ ok: v.literal(true) }),
  destructive: false,
});

/** Slack reads `<!channel>` as a mention, and decodes only these three entities. */
function escapeText(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
