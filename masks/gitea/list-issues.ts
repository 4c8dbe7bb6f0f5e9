import { defineMask, table } from "toolmask";
import * as v from "valibot";
import { getIssues, NO_REPOSITORY, repository } from "./upstream.ts";

// Gitea's default cap. A server may set a lower one, so only the Link header marks the end.
const PAGE_SIZE = 50;
const MAX_PAGES = 20;

const Issue = v.object({
  number: v.number(),
  title: v.string(),
  state: v.string(),
  labels: v.string(),
});

export const listIssues = defineMask({
  name: "list_issues",
  version: "1.0.0",
  description: "Lists the issues of the team's repository, newest first.",
  input: v.object({
    state: v.optional(v.picklist(["open", "closed", "all"]), "open"),
    search: v.optional(v.pipe(v.string(), v.maxLength(200), v.description("Words to look for"))),
    limit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(200)), 30),
  }),
  system: repository,
  output: v.object({ issues: v.array(Issue) }),
  render: ({ issues }) => table(issues),
  uses: { getIssues },
  errors: { getIssues: { 404: NO_REPOSITORY } },
}).run(async ({ input: { state, search, limit }, system, call, note }) => {
  // By number, because an issue opened meanwhile pushes a row onto the next page as well.
  const found = new Map<number, v.InferInput<typeof Issue>>();
  let more = true;
  for (let page = 1; more && found.size < limit && page <= MAX_PAGES; page++) {
    const query = { state, q: search, page, limit: Math.min(limit, PAGE_SIZE) };
    const { headers, body } = await call.getIssues({ path: system, query });
    for (const issue of body) {
      found.set(issue.number, {
        ...issue,
        labels: issue.labels.map(({ name }) => name).join(", "),
      });
    }
    more = headers.link?.includes('rel="next"') ?? false;
  }
  if (more || found.size > limit)
    note("There are more. Raise limit, up to 200, or narrow with search.");
  if (found.size === 0 && (search || state !== "all"))
    note('No matches. Try state "all", or a wider search.');
  return { issues: [...found.values()].slice(0, limit) };
});
