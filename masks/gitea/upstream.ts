import { bearer, env, http, secret, systemArg } from "toolmask";
import * as v from "valibot";

export const repository = {
  owner: systemArg({ env: "GITEA_OWNER" }),
  repo: systemArg({ env: "GITEA_REPO" }),
};

const gitea = http({
  name: "gitea",
  baseUrl: env("GITEA_URL"),
  auth: bearer(secret("GITEA_TOKEN")),
  readable: "message",
  labels: ["private"],
});

export const NO_REPOSITORY =
  "The repository does not exist, has no issue tracker or is closed to this tool. Do not retry; tell the user.";

export const getRepository = gitea.get("/api/v1/repos/{owner}/{repo}", {
  response: v.object({ private: v.boolean() }),
});

export const getIssues = gitea.get("/api/v1/repos/{owner}/{repo}/issues", {
  query: v.object({
    state: v.string(),
    q: v.optional(v.string()),
    page: v.number(),
    limit: v.number(),
    // Gitea lists pull requests here too.
    type: v.optional(v.literal("issues"), "issues"),
  }),
  response: v.array(
    v.object({
      number: v.number(),
      title: v.string(),
      state: v.string(),
      labels: v.nullish(v.array(v.object({ name: v.string() })), []),
    }),
  ),
  full: true,
  labels: ["private", "untrusted"],
});

/** Not "egress" only as `create_issue` uses it: on a private repository, with inert text. */
export const postIssue = gitea.post("/api/v1/repos/{owner}/{repo}/issues", {
  body: v.object({ title: v.string(), body: v.optional(v.string()) }),
  response: v.object({ number: v.number(), html_url: v.string() }),
  destructive: false,
});

const ISSUE = "/api/v1/repos/{owner}/{repo}/issues/{number}";
const Written = { body: v.string(), user: v.nullish(v.object({ login: v.string() })) };

export const IssueNumber = v.pipe(
  v.number(),
  v.integer(),
  v.minValue(1),
  v.description("12 for issue #12"),
);
export const NO_ISSUE = "There is no such issue. Find its number with list_issues.";

export const getIssue = gitea.get(ISSUE, {
  response: v.object({ title: v.string(), state: v.string(), ...Written }),
  labels: ["private", "untrusted"],
});

export const getComments = gitea.get(`${ISSUE}/comments`, {
  response: v.array(v.object(Written)),
  labels: ["private", "untrusted"],
});

export const postComment = gitea.post(`${ISSUE}/comments`, {
  body: v.object({ body: v.string() }),
  response: v.object({ html_url: v.string() }),
  destructive: false,
  labels: ["private", "egress"],
});
