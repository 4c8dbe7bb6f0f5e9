import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { updateStory } from "../masks/jira/update-story.ts";

export default serve({ name: "jira", masks: [updateStory], state: conversations() });
