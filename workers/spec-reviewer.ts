import { readRest, serve } from "toolmask";
import { conversations } from "toolmask/state";
import { readStory } from "../masks/jira/read-story.ts";
import { browser } from "../masks/playwright/browser.ts";
import { captureEvidence } from "../masks/playwright/capture-evidence.ts";

export default serve({
  name: "spec-reviewer",
  masks: [...browser, captureEvidence, readStory],
  state: conversations(),
  rest: readRest(),
});
