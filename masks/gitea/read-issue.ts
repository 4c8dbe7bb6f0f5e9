import { defaultFields, defineMask } from "toolmask";
import * as v from "valibot";
import { getComments, getIssue, IssueNumber, NO_ISSUE, repository } from "./upstream.ts";

const Text = v.optional(v.string());
const Names = v.optional(v.array(v.string()));
const Written = { author: Text, created: v.string(), text: v.string() };

/** An empty list is left out, since it would only cost tokens. */
const unlessEmpty = (names: string[]): string[] | undefined =>
  names.length > 0 ? names : undefined;

export const readIssue = defineMask({
  name: "read_issue",
  version: "1.3.0",
  description: "One issue, with its comments.",
  input: v.object({
    number: IssueNumber,
    last_comments: v.optional(
      v.pipe(
        v.number(),
        v.integer(),
        v.minValue(0),
        v.description("Pass 0 unless you need them. Default: all"),
      ),
    ),
  }),
  system: repository,
  output: v.object({
    title: v.string(),
    state: v.string(),
    labels: Names,
    assignees: Names,
    milestone: Text,
    updated: v.string(),
    closed: Text,
    due: Text,
    ...Written,
    comments: v.array(v.object(Written)),
  }),
  // A date takes as many tokens as a short comment.
  show: defaultFields(
    "title",
    "state",
    "labels",
    "assignees",
    "milestone",
    "updated",
    "closed",
    "due",
    "author",
    "created",
    "text",
    "comments.author",
    "comments.text",
  ),
  uses: { getIssue, getComments },
  errors: { getIssue: { 404: NO_ISSUE } },
}).run(async ({ input: { number, last_comments = Infinity }, system, call, note }) => {
  const path = { ...system, number };
  const issue = await call.getIssue({ path });
  const all = await call.getComments({ path });
  const comments = all.slice(Math.max(0, all.length - last_comments));
  if (comments.length < all.length) note(`It has ${all.length} comments.`);
  return {
    title: issue.title,
    state: issue.state,
    labels: unlessEmpty(issue.labels.map(({ name }) => name)),
    assignees: unlessEmpty(issue.assignees.map(({ login }) => login)),
    milestone: issue.milestone?.title,
    updated: issue.updated_at,
    closed: issue.closed_at ?? undefined,
    due: issue.due_date?.slice(0, 10),
    author: issue.user?.login,
    created: issue.created_at,
    text: issue.body,
    comments: comments.map(({ user, created_at, body }) => ({
      author: user?.login,
      created: created_at,
      text: body,
    })),
  };
});
