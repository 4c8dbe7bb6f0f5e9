import { defineMask } from "toolmask";
import * as v from "valibot";
import { fenced, requirePrivate } from "./inside.ts";
import { getRepository, NO_REPOSITORY, postIssue, repository } from "./upstream.ts";

export const createIssue = defineMask({
  name: "create_issue",
  version: "1.0.0",
  description: "Opens an issue in the team's repository.",
  input: v.object({
    title: v.pipe(
      v.string(),
      v.trim(),
      v.nonEmpty("Write a title."),
      // Gitea would cut a longer one without saying so.
      v.maxLength(255, "Shorten the title to 255 characters, and put the rest in details."),
    ),
    details: v.optional(v.pipe(v.string(), v.maxLength(20_000), v.description("Plain text"))),
  }),
  system: repository,
  output: v.object({ number: v.number(), url: v.string() }),
  uses: { getRepository, postIssue },
  errors: { getRepository: { 404: NO_REPOSITORY }, postIssue: { 404: NO_REPOSITORY } },
}).run(async ({ input: { title, details }, system, call }) => {
  requirePrivate(await call.getRepository({ path: system }));
  const issue = await call.postIssue({
    path: system,
    body: { title, body: details && fenced(details) },
  });
  return { number: issue.number, url: issue.html_url };
});
