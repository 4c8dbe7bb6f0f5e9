import { defineMask, systemArg } from "toolmask";
import * as v from "valibot";
import { postToSlack } from "./slack.ts";
import { postToTeams } from "./teams.ts";

const NOT_SET_UP =
  "The message was not sent: the channel is not set up. Do not retry; tell the user.";

export const notifyEngineering = defineMask({
  name: "notify_engineering",
  version: "1.0.0",
  description: "Posts a message to the engineering team's channel.",
  input: v.object({
    message: v.pipe(
      v.string(),
      v.trim(),
      v.nonEmpty("Write the message."),
      v.maxLength(4000, "Shorten the message to 4,000 characters."),
      v.description("Plain text; mentions and markup have no effect"),
    ),
  }),
  system: {
    via: systemArg({ env: "NOTIFY_VIA", schema: v.picklist(["slack", "teams"]) }),
    channel: systemArg({ env: "SLACK_CHANNEL", schema: v.optional(v.string(), "#engineering") }),
  },
  output: v.object({ sent: v.boolean() }),
  uses: { postToSlack, postToTeams },
  errors: {
    // The model chooses only the text, so other arguments cure none of these.
    postToSlack: {
      rejected: ({ code }) =>
        `Slack refused the message (${code ?? "no reason given"}). Do not retry; tell the user.`,
      "code:ratelimited": "Slack is limiting messages. Try again in a minute.",
    },
    postToTeams: { 400: NOT_SET_UP, 404: NOT_SET_UP },
  },
}).run(async ({ input: { message: text }, system: { via, channel }, call }) => {
  if (via === "slack") await call.postToSlack({ body: { channel, text } });
  else await call.postToTeams({ body: { text } });
  return { sent: true };
});
