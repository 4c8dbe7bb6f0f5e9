import { narrow } from "toolmask";
import { curate } from "toolmask/mcp";
import { github, inRepository, repository } from "./upstream.ts";

// A folder entry's download URL would carry an access token.
export const ENTRY_FIELDS = ["type", "path", "size"];
const issueNumber = { description: "12 for issue #12" };

export const readRepository = curate(
  github,
  {
    keep: ["issue_read", "get_file_contents"],
    arguments: inRepository,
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
          fields: { fixed: ENTRY_FIELDS },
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
      ...inRepository,
      issue_number: issueNumber,
      body: { required: true, maxLength: 20_000, description: "Markdown" },
    },
  },
  { system: repository },
);
