import { collection } from "toolmask";
import { BAD_CREDENTIAL, project } from "./project.ts";
import { searchStories } from "./upstream.ts";

const FIELDS =
  "summary,status,issuetype,priority,assignee,reporter,labels,created,updated,resolutiondate,duedate";

const orderedBy = (field: string): Record<"ascending" | "descending", Record<string, string>> => ({
  ascending: { "query.order": `${field} ASC` },
  descending: { "query.order": `${field} DESC` },
});

export const listStories = collection(
  searchStories,
  {
    name: "list_stories",
    description: "Lists or counts the team's Jira stories, newest first.",
    arguments: {
      "query.project": { system: "project" },
      "query.fields": { fixed: FIELDS },
      "query.words": {
        name: "search",
        maxLength: 100,
        description: "Words to look for in titles, texts and comments",
        guard: {
          pattern: String.raw`[^]*[\p{L}\p{N}][^]*`,
          prompt: "Search for a word or a number.",
        },
      },
    },
    rows: "issues",
    pages: {
      by: "cursor",
      argument: "query.nextPageToken",
      size: { "query.maxResults": 100 },
      next: "nextPageToken",
    },
    key: "story",
    columns: {
      story: { from: "key" },
      title: { from: "fields.summary" },
      status: { from: "fields.status.name", filter: { eq: "query.status" } },
      type: { from: "fields.issuetype.name" },
      priority: { from: "fields.priority.name" },
      assignee: { from: "fields.assignee.displayName" },
      reporter: { from: "fields.reporter.displayName" },
      labels: { type: "text[]", from: "fields.labels" },
      created: { type: "timestamp", from: "fields.created", sort: orderedBy("created") },
      updated: { type: "timestamp", from: "fields.updated", sort: orderedBy("updated") },
      resolved: { type: "timestamp", from: "fields.resolutiondate" },
      due: { type: "date", from: "fields.duedate" },
    },
    show: ["story", "title", "status", "assignee"],
    errors: { 401: BAD_CREDENTIAL },
  },
  { system: { project } },
);
