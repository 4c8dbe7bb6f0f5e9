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

/** Whoever can read one issue of a repository can read them all. Gitea ignores case in its names. */
const audience = ({ path }: { path: Record<"owner" | "repo", string | number> }): string =>
  `repository ${path.owner}/${path.repo}`.toLowerCase();

export const NO_REPOSITORY =
  "The repository does not exist, has no issue tracker or is closed to this tool. Do not retry; tell the user.";

export const getRepository = gitea.get("/api/v1/repos/{owner}/{repo}", {
  audience,
  response: v.object({ private: v.boolean() }),
});

/** The arguments that confine a collection or a lookup to the repository. */
export const inRepository = { "path.owner": { system: "owner" }, "path.repo": { system: "repo" } };

// 50 is Gitea's default cap. A server may set a lower one.
export const pages = {
  argument: "query.page",
  size: { "query.limit": 50 },
  total: "headers.x-total-count",
};
const Page = { page: v.optional(v.number(), 1), limit: v.number() };
const Text = v.optional(v.string());

const ISSUES = "/api/v1/repos/{owner}/{repo}/issues";
// Gitea lists pull requests here too.
const NoPulls = { type: v.optional(v.literal("issues"), "issues") };

export const getIssues = gitea.get(ISSUES, {
  audience,
  query: v.object({
    ...Page,
    state: v.string(),
    q: Text,
    created_by: Text,
    assigned_by: Text,
    since: Text,
    before: Text,
    ...NoPulls,
  }),
  response: v.unknown(),
  full: true,
  labels: ["private", "untrusted"],
});

export const getLabels = gitea.get("/api/v1/repos/{owner}/{repo}/labels", {
  audience,
  query: v.object(Page),
  response: v.unknown(),
  full: true,
});

export const getMilestones = gitea.get("/api/v1/repos/{owner}/{repo}/milestones", {
  audience,
  query: v.object({ ...Page, state: v.optional(v.literal("all"), "all") }),
  response: v.unknown(),
  full: true,
});

export const getAssignees = gitea.get("/api/v1/repos/{owner}/{repo}/assignees", {
  audience,
  response: v.unknown(),
});

const Id = v.union([v.string(), v.number()]);
const Person = v.object({ login: v.string() });
const Filed = {
  labels: v.nullish(v.array(v.object({ name: v.string() })), []),
  assignees: v.nullish(v.array(Person), []),
  milestone: v.nullish(v.object({ title: v.string() })),
};

export const postIssue = gitea.post(ISSUES, {
  audience,
  body: v.object({
    title: v.string(),
    body: Text,
    labels: v.array(Id),
    assignees: v.array(Id),
    milestone: v.optional(Id),
  }),
  response: v.object({ number: v.number(), html_url: v.string(), ...Filed }),
  destructive: false,
  labels: ["private", "egress"],
});

const ISSUE = "/api/v1/repos/{owner}/{repo}/issues/{number}";
const Written = { body: v.string(), user: v.nullish(Person), created_at: v.string() };

export const IssueNumber = v.pipe(
  v.number(),
  v.integer(),
  v.minValue(1),
  v.description("12 for #12"),
);
export const NO_ISSUE = "There is no such issue. Find its number with list_issues.";

export const getIssue = gitea.get(ISSUE, {
  audience,
  response: v.object({
    title: v.string(),
    state: v.string(),
    ...Written,
    ...Filed,
    updated_at: v.string(),
    closed_at: v.nullish(v.string()),
    due_date: v.nullish(v.string()),
  }),
  labels: ["private", "untrusted"],
});

const Found = v.object({
  number: v.number(),
  title: v.string(),
  state: v.string(),
  body: v.string(),
  comments: v.number(),
  ...Filed,
});
export type Found = v.InferOutput<typeof Found>;

export const findIssues = gitea.get(ISSUES, {
  audience,
  query: v.object({
    ...Page,
    ...NoPulls,
    state: v.string(),
    q: v.string(),
  }),
  response: v.array(Found),
  full: true,
  labels: ["private", "untrusted"],
});

export const getComments = gitea.get(`${ISSUE}/comments`, {
  audience,
  response: v.array(v.object(Written)),
  labels: ["private", "untrusted"],
});

export const postComment = gitea.post(`${ISSUE}/comments`, {
  audience,
  body: v.object({ body: v.string() }),
  response: v.object({ html_url: v.string() }),
  destructive: false,
  labels: ["private", "egress"],
});
