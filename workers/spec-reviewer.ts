import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { browser } from "../masks/playwright/browser.ts";
import { captureEvidence } from "../masks/playwright/capture-evidence.ts";

export default serve({
  name: "spec-reviewer",
  masks: [...browser, captureEvidence],
  state: conversations(),
});
