import { narrow } from "toolmask";
import { curate } from "toolmask/mcp";
import { github, repository } from "./upstream.ts";

const held = { owner: { system: "owner" }, repo: { system: "repo" } };
// A folder entry's download URL would carry an access token.
export const FIELDS = { issue: ["number", "title", "state"], entry: ["type", "path", "size"] };
const issueNumber = { description: "12 for issue #12" };
const summary = { fixed: FIELDS.issue };

export const readRepository = curate(
  github,
  {
    keep: ["issue_read", "list_issues", "search_issues", "get_file_contents"],
    arguments: held,
    tools: {
      issue_read: {
        name: "read_issue",
        description: "Reads an issue of the team's repository, or a page of its comments.",
        only: ["issue_number", "page"],
        // The other methods follow links to issues in other repositories.
        arguments: {
          method: { name: "part", enum: ["get", "get_comments"], default: "get" },
          issue_number: issueNumber,
        },
      },
      list_issues: {
        description: "Lists the repository's issues.",
        only: ["state", "labels"],
        arguments: {
          labels: { description: "Exact label names" },
          after: { description: "The endCursor of the page before" },
          fields: summary,
        },
      },
      search_issues: {
        description: "Finds the repository's issues by plain words.",
        only: ["page"],
        arguments: {
          fields: summary,
          query: {
            description: "Words only, with no search operators",
            maxLength: 256,
            // The server drops its own `repo:` when the query has one, and `org:`, `user:` and OR
            // widen it. It also strips quotes, so this allows characters and does not list names.
            guard: {
              pattern: String.raw`[\p{L}\p{M}\p{N} '_.,/#@?!+=\-]+`,
              without: String.raw`\bor\b`,
              prompt:
                'Search with plain words: no colon, quotes, brackets or "or". Only this repository is searched; list_issues filters by state and label.',
            },
          },
        },
      },
      get_file_contents: {
        name: "read_file",
        description: "Reads a file of the default branch, or lists a folder.",
        only: [],
        arguments: {
          path: {
            description: "Such as docs/setup.md. Omit for the top folder",
            guard: {
              inside: ".",
              prompt: 'Give a path from the top of the repository, with no leading / and no "..".',
            },
          },
          fields: { fixed: FIELDS.entry },
        },
      },
    },
  },
  { system: repository },
);

/** Egress: in one Worker with the reads, an issue's text could have private files posted. */
export const commentOnIssue = narrow(
  github.tools.add_issue_comment,
  {
    name: "comment_on_issue",
    description: "Adds a comment to an issue of the team's repository.",
    only: ["issue_number"],
    arguments: {
      ...held,
      issue_number: issueNumber,
      body: { required: true, maxLength: 20_000, description: "Markdown" },
    },
  },
  { system: repository },
);
