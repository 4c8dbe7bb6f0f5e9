import { defineMask } from "toolmask";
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
  version: "1.2.0",
  description: "One issue, with its comments.",
  input: v.object({ number: IssueNumber }),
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
  uses: { getIssue, getComments },
  errors: { getIssue: { 404: NO_ISSUE } },
}).run(async ({ input: { number }, system, call }) => {
  const path = { ...system, number };
  const issue = await call.getIssue({ path });
  const comments = await call.getComments({ path });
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
