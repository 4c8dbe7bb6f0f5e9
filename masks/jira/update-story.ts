import { defineMask, fail, systemArg } from "toolmask";
import * as v from "valibot";
import { BAD_CREDENTIAL, noStory, project, StoryKey } from "./project.ts";
import { addComment, editIssue, getIssue, getTransitions, transition } from "./upstream.ts";

/** The team's word for each stage, and the Jira status that it stands for. */
const Statuses = v.strictObject({
  backlog: v.optional(v.string(), "To Do"),
  building: v.optional(v.string(), "In Progress"),
  in_review: v.optional(v.string(), "In Review"),
  shipped: v.optional(v.string(), "Done"),
});
const Stage = v.keyof(Statuses);

const same = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export const updateStory = defineMask({
  name: "update_story",
  version: "1.0.0",
  description: "Moves one of the team's stories to a stage, retitles it or logs progress on it.",
  input: v.object({
    story: StoryKey,
    stage: v.optional(Stage),
    title: v.optional(v.pipe(v.string(), v.trim(), v.nonEmpty(), v.maxLength(255))),
    progress: v.optional(
      v.pipe(
        v.string(),
        v.trim(),
        v.nonEmpty(),
        v.maxLength(10_000),
        v.check((text) => !/\{noformat/i.test(text), "Leave out {noformat}."),
        v.description("Plain text, added as a comment"),
      ),
    ),
  }),
  system: {
    project,
    statuses: systemArg({ env: "JIRA_STATUSES", schema: v.optional(Statuses, {}) }),
  },
  output: v.object({ story: v.string(), updated: v.array(v.string()) }),
  uses: { getIssue, getTransitions, transition, editIssue, addComment },
  guards: [
    ({ input, system }) =>
      input.story.startsWith(`${system.project}-`)
        ? undefined
        : `Only stories whose key starts with ${system.project}- can be updated.`,
    ({ input }) =>
      (input.stage ?? input.title ?? input.progress)
        ? undefined
        : "Pass at least one of stage, title and progress.",
  ],
  errors: { getIssue: { 401: BAD_CREDENTIAL, 404: noStory } },
}).run(async ({ input, system, call }) => {
  const { statuses } = system;
  const { stage, title, progress } = input;
  const { id, key, fields } = await call.getIssue({ path: { key: input.story } });
  // Jira still answers to the old key of an issue that was moved to another project.
  if (fields.project.key !== system.project) fail(noStory({ input }));
  const path = { id };

  // First, as it is the step that a workflow most often refuses.
  if (stage && !same(fields.status.name, statuses[stage])) {
    const { transitions } = await call.getTransitions({ path });
    const wayTo = (goal: typeof stage): { id: string } | undefined =>
      transitions.find(({ to }) => same(to.name, statuses[goal]));
    const open = Stage.options.filter(wayTo).join(", ") || "none";
    const way =
      wayTo(stage) ??
      fail(
        `${key} cannot move to ${stage} now, so nothing was changed. Stages within reach: ${open}.`,
      );
    await call.transition({ path, body: { transition: way } });
  }
  if (title) await call.editIssue({ path, body: { fields: { summary: title } } });
  // Outside {noformat}, wiki markup could mention people and load images.
  if (progress)
    await call.addComment({ path, body: { body: `{noformat}\n${progress}\n{noformat}` } });
  return {
    story: key,
    updated: (["stage", "title", "progress"] as const).filter((part) => input[part]),
  };
});
