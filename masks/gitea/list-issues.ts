import { collection } from "toolmask";
import { getIssues, inRepository, NO_REPOSITORY, pages, repository } from "./upstream.ts";

const DAY_MS = 86_400_000;

function daysToClose({ created_at, closed_at }: Record<string, unknown>): number | null {
  if (!closed_at) return null;
  const ms = Date.parse(closed_at as string) - Date.parse(created_at as string);
  return Number((ms / DAY_MS).toFixed(2));
}

export const listIssues = collection(
  getIssues,
  {
    name: "list_issues",
    version: "2.3.0",
    description: "The team's issues, newest first.",
    arguments: {
      ...inRepository,
      "query.state": {
        name: "state",
        enum: ["open", "closed", "all"],
        default: "open",
        all: "all",
      },
      "query.q": {
        name: "search",
        maxLength: 200,
        description: "In title, text or comments",
      },
    },
    pages: { ...pages, by: "link" },
    key: "number",
    columns: {
      number: "integer",
      title: "text",
      text: { from: "body", description: "long; search_issues quotes just a match" },
      state: { filter: { eq: "query.state" } },
      author: { from: "user.login", filter: { eq: "query.created_by" } },
      assignees: {
        type: "text[]",
        from: "assignees.login",
        filter: { contains: "query.assigned_by" },
      },
      // Gitea's own filters for these two leave issues out where a name is used twice.
      labels: { type: "text[]", from: "labels.name" },
      milestone: { from: "milestone.title" },
      comments: "integer",
      created: {
        type: "timestamp",
        from: "created_at",
        // `since` is about updates, and no issue is updated before it is created.
        filter: { gte: "query.since" },
        // Gitea's only order, so there is nothing to send.
        sort: { descending: {} },
      },
      updated: {
        type: "timestamp",
        from: "updated_at",
        filter: { gte: "query.since", lte: "query.before" },
      },
      closed: { type: "timestamp", from: "closed_at" },
      days_to_close: { type: "real", from: daysToClose },
      due: { type: "date", from: "due_date" },
    },
    show: ["number", "title", "state", "labels"],
    limit: { default: 30, max: 200 },
    errors: { 404: NO_REPOSITORY },
  },
  { system: repository },
);
