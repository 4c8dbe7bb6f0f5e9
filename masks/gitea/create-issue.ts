import { defineMask } from "toolmask";
import * as v from "valibot";
import { inert, requirePrivate } from "./inside.ts";
import { ByName, findAssignees, findLabels, findMilestones, Name } from "./names.ts";
import { getRepository, NO_REPOSITORY, postIssue, repository } from "./upstream.ts";

const Names = v.optional(v.pipe(v.array(Name), v.maxLength(20), v.description("By name")));

export const createIssue = defineMask({
  name: "create_issue",
  version: "1.2.1",
  description: "Opens an issue.",
  input: v.object({
    title: v.pipe(
      v.string(),
      v.trim(),
      v.nonEmpty("Write a title."),
      // Gitea would cut a longer one without saying so.
      v.maxLength(255, "Shorten the title to 255 characters, and put the rest in details."),
    ),
    details: v.optional(v.pipe(v.string(), v.maxLength(20_000), v.description("Markdown"))),
    labels: Names,
    assignees: Names,
    milestone: ByName,
  }),
  system: repository,
  output: v.object({ number: v.number(), url: v.string() }),
  uses: { getRepository, findLabels, findAssignees, findMilestones, postIssue },
  errors: { getRepository: { 404: NO_REPOSITORY }, postIssue: { 404: NO_REPOSITORY } },
}).run(async ({ input, system, call, note }) => {
  requirePrivate(await call.getRepository({ path: system }));
  const [labels, assignees, milestones] = await Promise.all([
    call.findLabels({ names: input.labels }),
    call.findAssignees({ names: input.assignees }),
    call.findMilestones({ names: input.milestone ? [input.milestone] : [] }),
  ]);
  const issue = await call.postIssue({
    path: system,
    body: {
      title: input.title,
      body: input.details && inert(input.details, note),
      labels: labels.ids,
      assignees: assignees.ids,
      milestone: milestones.ids[0],
    },
  });
  // Gitea drops these without a word when the token's user may only read the repository.
  const dropped = [
    issue.labels.length < labels.ids.length && "labels",
    issue.assignees.length < assignees.ids.length && "assignees",
    !issue.milestone && input.milestone && "milestone",
  ].filter(Boolean);
  if (dropped.length > 0)
    note(`The issue is open, but Gitea did not set all of: ${dropped.join(", ")}. Tell the user.`);
  return { number: issue.number, url: issue.html_url };
});
