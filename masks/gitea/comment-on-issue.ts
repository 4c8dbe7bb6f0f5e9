import { defineMask } from "toolmask";
import * as v from "valibot";
import { inert, requirePrivate } from "./inside.ts";
import {
  getRepository,
  IssueNumber,
  NO_ISSUE,
  NO_REPOSITORY,
  postComment,
  repository,
} from "./upstream.ts";

export const commentOnIssue = defineMask({
  name: "comment_on_issue",
  version: "1.1.1",
  description: "Adds a comment.",
  input: v.object({
    number: IssueNumber,
    text: v.pipe(v.string(), v.nonEmpty("Write the comment."), v.maxLength(20_000)),
  }),
  system: repository,
  output: v.object({ url: v.string() }),
  uses: { getRepository, postComment },
  errors: { getRepository: { 404: NO_REPOSITORY }, postComment: { 404: NO_ISSUE } },
}).run(async ({ input: { number, text }, system, call, note }) => {
  requirePrivate(await call.getRepository({ path: system }));
  const comment = await call.postComment({
    path: { ...system, number },
    body: { body: inert(text, note) },
  });
  return { url: comment.html_url };
});
