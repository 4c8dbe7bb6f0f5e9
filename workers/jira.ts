import { serve } from "toolmask";
import { updateStory } from "../masks/jira/update-story.ts";

export default serve({ name: "jira", masks: [updateStory] });
