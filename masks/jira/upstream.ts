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
  // Not "untrusted": no response below names a field that a reporter writes.
  labels: ["private"],
});

// Customers may read a project, or get its changes by email.
const WRITE = { labels: ["private", "egress"] };
const Status = v.object({ name: v.string() });

export const getIssue = jira.get("/rest/api/2/issue/{key}", {
  query: v.object({ fields: v.optional(v.string(), "project,status") }),
  response: v.object({
    id: v.string(),
    key: v.string(),
    fields: v.object({ project: v.object({ key: v.string() }), status: Status }),
  }),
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
