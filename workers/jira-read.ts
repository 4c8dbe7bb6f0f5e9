import { readRest, serve } from "toolmask";
import { conversations } from "toolmask/state";
import { listStories } from "../masks/jira/list-stories.ts";
import { readStory } from "../masks/jira/read-story.ts";

// Apart from update_story, since a story's text is untrusted and a write to Jira sends data out.
export default serve({
  name: "jira-read",
  masks: [listStories, readStory],
  state: conversations(),
  rest: readRest(),
});
