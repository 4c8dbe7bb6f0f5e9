import { bearer, env, secret } from "toolmask";
import { model } from "toolmask/smart";
import { agent, delegate } from "toolmask/smart/agent";
import * as v from "valibot";

export const helper = model({ labels: [] });

export const delegated = delegate({
  // An agent with a shell or a browser can read from outsiders, and pass on what it is told.
  agent: agent({
    name: "agent",
    url: env("AGENT_URL"),
    auth: bearer(secret("AGENT_TOKEN")),
    labels: ["untrusted", "egress"],
  }),
  model: helper,
});

export const Context = v.optional(
  v.pipe(
    v.string(),
    v.description("Facts that may answer the agent's questions"),
    v.maxLength(4000, "Keep the context under 4,000 characters."),
  ),
);
