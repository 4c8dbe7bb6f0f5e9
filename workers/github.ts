import { readRest, serve } from "toolmask";
import { conversations } from "toolmask/state";
import { listIssues, searchIssues } from "../masks/github/issues.ts";
import { readRepository } from "../masks/github/repository.ts";

export default serve({
  name: "github",
  masks: [listIssues, searchIssues, ...readRepository],
  state: conversations(),
  rest: readRest(),
});
