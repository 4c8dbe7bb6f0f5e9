import { bearer, env, secret, systemArg } from "toolmask";
import { mcp } from "toolmask/mcp";
import * as v from "valibot";
import lock from "./github.lock.ts";

// The server writes both into URLs and search queries as they are.
const Name = v.pipe(v.string(), v.regex(/^(?!\.+$)[\w.-]{1,100}$/, "must be one GitHub name"));

export const repository = {
  owner: systemArg({ env: "GITHUB_OWNER", schema: Name }),
  repo: systemArg({ env: "GITHUB_REPO", schema: Name }),
};

export const inRepository = { owner: { system: "owner" }, repo: { system: "repo" } };

export const github = mcp({
  name: "github",
  url: env("GITHUB_MCP_URL", "https://api.githubcopilot.com/mcp/"),
  auth: bearer(secret("GITHUB_TOKEN")),
  lock,
  // Its tools keep nothing between calls.
  stateful: false,
  labels: ["private", "untrusted"],
  tools: { add_issue_comment: { labels: ["egress"], destructive: false } },
});
