import { env, narrow, serve } from "toolmask";
import { mcp } from "toolmask/mcp";
import { registry } from "toolmask/registry";

const properties = { repo: { type: "string" }, page: { type: "integer" } } as const;
const tracker = mcp({
  name: "tracker",
  url: env("TRACKER_URL"),
  labels: ["private"],
  lock: {
    format: 1,
    tools: {
      list_issues: {
        description: "Lists issues.",
        inputSchema: { type: "object", properties, required: ["repo"] },
        annotations: { readOnlyHint: true },
      },
    },
  },
});

const issues = narrow(tracker.tools.list_issues, {
  arguments: { repo: { guard: { oneOf: ["shop"] } } },
  pick: ["[].number", "[].user.login"],
});

const brief = narrow(issues, {
  name: "numbers",
  pick: ["[].number", "[].user.login"],
  show: ["number"],
});

export default serve({ masks: [issues, brief], registry: registry() });
