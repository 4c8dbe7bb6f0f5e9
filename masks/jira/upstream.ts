import { basic, env, http, secret } from "toolmask";
import * as v from "valibot";

const jira = http({
  name: "jira",
  baseUrl: env("JIRA_URL"),
  auth: basic(env("JIRA_EMAIL"), secret("JIRA_TOKEN")),
  readable: ["errorMessages", "errors"],
  // Jira Cloud serves a bad token as an anonymous user, to whom a story is "not found".
  unauthorized: (headers) =>
    /AUTHENTICATED_FAILED|AUTHENTICATION_DENIED/.test(headers.get("x-seraph-loginreason") ?? ""),
  // An operation that gives a field that a reporter writes adds "untrusted".
  labels: ["private"],
});

// Customers may read a project, or get its changes by email.
const WRITE = { labels: ["private", "egress"] };
const WRITTEN = { labels: ["private", "untrusted"] };
const Status = v.object({ name: v.string() });

export const getIssue = jira.get("/rest/api/2/issue/{key}", {
  query: v.object({ fields: v.optional(v.string(), "project,status") }),
  response: v.object({
    id: v.string(),
    key: v.string(),
    fields: v.object({ project: v.object({ key: v.string() }), status: Status }),
  }),
});

const Text = v.nullish(v.string());
const Person = v.nullish(v.object({ displayName: v.string() }));
const StoryFields = v.object({
  project: v.object({ key: v.string() }),
  summary: v.string(),
  description: Text,
  status: Status,
  assignee: Person,
  reporter: Person,
  labels: v.nullish(v.array(v.string()), []),
  comment: v.nullish(
    v.object({
      total: v.number(),
      comments: v.array(v.object({ author: Person, body: v.string() })),
    }),
    { total: 0, comments: [] },
  ),
});

export const getStory = jira.get("/rest/api/2/issue/{key}", {
  ...WRITTEN,
  query: v.object({ fields: v.optional(v.string(), Object.keys(StoryFields.entries).join()) }),
  response: v.object({ fields: StoryFields }),
});

/** JQL escapes a string as JSON does. */
const clause = (start: string, value?: string): string[] =>
  value ? [`${start} ${JSON.stringify(value)}`] : [];

/** Jira reads a text search as a query of its own, with operators. It indexes no punctuation anyway. */
const plainWords = (text?: string): string | undefined =>
  text
    ?.toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu)
    ?.join(" ");

export const searchStories = jira.get("/rest/api/2/search/jql", {
  ...WRITTEN,
  query: v.pipe(
    v.object({
      project: v.string(),
      words: v.optional(v.string()),
      status: v.optional(v.string()),
      order: v.optional(v.string(), "created DESC"),
      fields: v.string(),
      maxResults: v.number(),
      nextPageToken: v.optional(v.string()),
    }),
    v.transform(({ project, words, status, order, ...rest }) => {
      const clauses = [
        ...clause("project =", project),
        ...clause("status =", status),
        ...clause("text ~", plainWords(words)),
      ];
      return { jql: `${clauses.join(" AND ")} ORDER BY ${order}`, ...rest };
    }),
  ),
  response: v.unknown(),
});

export const getTransitions = jira.get("/rest/api/2/issue/{id}/transitions", {
  response: v.object({ transitions: v.array(v.object({ id: v.string(), to: Status })) }),
});

export const transition = jira.post("/rest/api/2/issue/{id}/transitions", {
  ...WRITE,
  body: v.object({ transition: v.object({ id: v.string() }) }),
});

export const editIssue = jira.put("/rest/api/2/issue/{id}", {
  ...WRITE,
  body: v.object({ fields: v.object({ summary: v.string() }) }),
});

export const addComment = jira.post("/rest/api/2/issue/{id}/comment", {
  ...WRITE,
  body: v.object({ body: v.string() }),
  destructive: false,
});
