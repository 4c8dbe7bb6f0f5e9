import { readRest, serve } from "toolmask";
import { conversations } from "toolmask/state";
import { commentOnIssue } from "../masks/gitea/comment-on-issue.ts";
import { createIssue } from "../masks/gitea/create-issue.ts";
import { listIssues } from "../masks/gitea/list-issues.ts";
import { readIssue } from "../masks/gitea/read-issue.ts";
import { searchIssues } from "../masks/gitea/search-issues.ts";

export default serve({
  name: "gitea",
  masks: [listIssues, searchIssues, readIssue, createIssue, commentOnIssue],
  state: conversations(),
  rest: readRest(),
});
