import { defineMask, fail } from "toolmask";
import * as v from "valibot";
import { BAD_CREDENTIAL, noStory, project, StoryKey } from "./project.ts";
import { getStory } from "./upstream.ts";

const Text = v.optional(v.string());

export const readStory = defineMask({
  name: "read_story",
  version: "1.0.0",
  description: "One of the team's Jira stories, with its text and comments.",
  input: v.object({ story: StoryKey }),
  system: { project },
  output: v.object({
    title: v.string(),
    status: v.string(),
    assignee: Text,
    reporter: Text,
    labels: v.array(v.string()),
    text: Text,
    comments: v.array(v.object({ author: Text, text: v.string() })),
  }),
  uses: { getStory },
  guards: [
    ({ input, system }) =>
      input.story.startsWith(`${system.project}-`)
        ? undefined
        : `Only stories whose key starts with ${system.project}- can be read.`,
  ],
  errors: { getStory: { 401: BAD_CREDENTIAL, 404: noStory } },
}).run(async ({ input, system, call, note }) => {
  const { fields } = await call.getStory({ path: { key: input.story } });
  // Jira still answers to the old key of an issue that was moved to another project.
  if (fields.project.key !== system.project) fail(noStory({ input }));
  const { total, comments } = fields.comment;
  if (total > comments.length) note(`Jira sent ${comments.length} of the ${total} comments.`);
  return {
    title: fields.summary,
    status: fields.status.name,
    assignee: fields.assignee?.displayName,
    reporter: fields.reporter?.displayName,
    labels: fields.labels,
    text: fields.description ?? undefined,
    comments: comments.map(({ author, body }) => ({ author: author?.displayName, text: body })),
  };
});
