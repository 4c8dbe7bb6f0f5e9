import { collection } from "toolmask";
import { github, inRepository, repository } from "./upstream.ts";

export const LISTED_FIELDS = [
  "number",
  "title",
  "state",
  "user",
  "assignees",
  "labels",
  "comments",
  "created_at",
  "updated_at",
];
/** The server's list has neither of the two that its search adds. */
export const FOUND_FIELDS = [...LISTED_FIELDS, "milestone", "closed_at"];

const shared = {
  version: "2.0.0",
  key: "number",
  show: ["number", "title", "state"],
  limit: { default: 30 },
};
const author = { from: "user.login" };
const comments = {
  type: "integer",
  description: "a count",
  // The list leaves out a count of 0.
  from: (issue: { comments?: number }): number => issue.comments ?? 0,
} as const;

const orderedBy = (
  orderBy: string,
): Record<"ascending" | "descending", Record<string, string>> => ({
  ascending: { orderBy, direction: "ASC" },
  descending: { orderBy, direction: "DESC" },
});

export const listIssues = collection(
  github.tools.list_issues,
  {
    ...shared,
    name: "list_issues",
    description: "Lists or counts the repository's issues, newest first.",
    arguments: {
      ...inRepository,
      fields: { fixed: LISTED_FIELDS },
      state: { name: "state", enum: ["OPEN", "CLOSED"] },
      labels: { name: "labels", type: "strings", description: "Exact label names. Any of them" },
    },
    rows: "issues",
    pages: {
      by: "cursor",
      argument: "after",
      size: { perPage: 100 },
      next: "pageInfo.endCursor",
      more: "pageInfo.hasNextPage",
      total: "totalCount",
    },
    columns: {
      number: "integer",
      title: "text",
      state: { description: "OPEN or CLOSED", filter: { eq: "state" } },
      author,
      assignees: "text[]",
      labels: "text[]",
      comments: { ...comments, sort: orderedBy("COMMENTS") },
      // `since` is about updates, and no issue is updated before it is created.
      created: {
        type: "timestamp",
        from: "created_at",
        filter: { gte: "since" },
        sort: orderedBy("CREATED_AT"),
      },
      updated: {
        type: "timestamp",
        from: "updated_at",
        filter: { gte: "since" },
        sort: orderedBy("UPDATED_AT"),
      },
    },
  },
  { system: repository },
);

export const searchIssues = collection(
  github.tools.search_issues,
  {
    ...shared,
    name: "search_issues",
    description: "Finds the repository's issues by plain words, best match first.",
    arguments: {
      ...inRepository,
      fields: { fixed: FOUND_FIELDS },
      query: {
        name: "query",
        required: true,
        description: "Words only, with no search operators",
        maxLength: 256,
        // The server drops its own `repo:` when the query has one, and `org:`, `user:` and OR
        // widen it. It also strips quotes, so this allows characters and does not list names.
        guard: {
          pattern: String.raw`[\p{L}\p{M}\p{N} '_.,/#@?!+=\-]+`,
          without: String.raw`\bor\b`,
          prompt:
            'Search with plain words: no colon, quotes, brackets or "or". Only this repository is searched; use filters for state and labels.',
        },
      },
    },
    rows: "items",
    pages: { by: "page", argument: "page", size: { perPage: 100 }, total: "total_count" },
    // GitHub gives no more than 1,000 results of a search.
    limits: { pages: 10 },
    columns: {
      number: "integer",
      title: "text",
      state: { description: "open or closed" },
      author,
      assignees: { type: "text[]", from: "assignees.login" },
      labels: { type: "text[]", from: "labels.name" },
      milestone: { from: "milestone.title" },
      comments,
      created: { type: "timestamp", from: "created_at" },
      updated: { type: "timestamp", from: "updated_at" },
      closed: { type: "timestamp", from: "closed_at" },
    },
  },
  { system: repository },
);
