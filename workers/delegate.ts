import { serve } from "toolmask";
import { longRuns } from "toolmask/smart/durable";
import { workflow } from "toolmask/smart/workflow";
import { conversations } from "toolmask/state";
import { runTests } from "../masks/delegate/run-tests.ts";
import { screenCapture } from "../masks/delegate/screen-capture.ts";

const served = serve({
  name: "delegate",
  masks: [runTests, screenCapture],
  state: conversations(),
  runs: longRuns(),
});

export const LongRun = workflow(served);
export default served;
