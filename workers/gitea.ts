import { serve } from "toolmask";
import { listIssues } from "../masks/gitea/list-issues.ts";
import { createIssue } from "../masks/gitea/create-issue.ts";

export default serve({ name: "gitea", masks: [listIssues, createIssue] });
