import { systemArg } from "toolmask";
import * as v from "valibot";

const Key = v.pipe(v.string(), v.trim(), v.toUpperCase());

export const project = systemArg({ env: "JIRA_PROJECT", schema: Key });

export const StoryKey = v.pipe(
  Key,
  v.check((key) => /^\w{1,40}-\d{1,12}$/.test(key), "Pass the story's key, such as ABC-12."),
  v.description("Key, such as ABC-12"),
);

export const noStory = ({ input }: { input: { story: string } }): string =>
  `There is no story ${input.story} in this project. Check the key.`;
export const BAD_CREDENTIAL =
  "Jira did not accept this tool's credential (JIRA_EMAIL and JIRA_TOKEN), which may have expired. Do not retry; tell the user.";
