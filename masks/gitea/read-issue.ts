import { defineMask } from "toolmask";
import * as v from "valibot";
import { getComments, getIssue, IssueNumber, NO_ISSUE, repository } from "./upstream.ts";

const Written = { author: v.optional(v.string()), text: v.string() };

export const readIssue = defineMask({
  name: "read_issue",
  version: "1.0.0",
  description: "One issue of the team's repository, with its comments.",
  input: v.object({ number: IssueNumber }),
  system: repository,
  output: v.object({
    title: v.string(),
    state: v.string(),
    ...Written,
    comments: v.array(v.object(Written)),
  }),
  uses: { getIssue, getComments },
  errors: { getIssue: { 404: NO_ISSUE } },
}).run(async ({ input: { number }, system, call }) => {
  const path = { ...system, number };
  const { title, state, user, body } = await call.getIssue({ path });
  const comments = (await call.getComments({ path })).map((one) => ({
    author: one.user?.login,
    text: one.body,
  }));
  return { title, state, author: user?.login, text: body, comments };
});
