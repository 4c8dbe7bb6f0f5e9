import { defineMask, fail } from "toolmask";
import * as v from "valibot";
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
  if (!(await call.getRepository({ path: system })).private) {
    fail("This tool writes only to a private repository, and this one is public. Tell the user.");
  }
  const issue = await call.postIssue({
    path: system,
    body: { title, body: details && fenced(details) },
  });
  return { number: issue.number, url: issue.html_url };
});

/** As Markdown, an image would carry its URL to an outside server when someone opens the issue. */
function fenced(text: string): string {
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}
