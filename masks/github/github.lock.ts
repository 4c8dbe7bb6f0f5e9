// Written by hand, with only the arguments that the masks use. `toolmask pin` replaces it.
const text = { type: "string" } as const;
const number = { type: "number" } as const;
const texts = { type: "array", items: text } as const;
const page = { type: "number", minimum: 1 } as const;
const perPage = { type: "number", minimum: 1, maximum: 100 } as const;
// The server refuses a call that does not repeat these two in headers.
const owner = { type: "string", "x-mcp-header": "owner" } as const;
const repo = { type: "string", "x-mcp-header": "repo" } as const;
const reads = { readOnlyHint: true } as const;

export default {
  format: 1,
  tools: {
    add_issue_comment: {
      inputSchema: {
        type: "object",
        properties: { owner, repo, issue_number: number, body: { type: "string", minLength: 1 } },
        required: ["owner", "repo", "issue_number"],
      },
    },
    get_file_contents: {
      annotations: reads,
      inputSchema: {
        type: "object",
        properties: { owner, repo, path: text, fields: texts },
        required: ["owner", "repo"],
      },
    },
    issue_read: {
      annotations: reads,
      inputSchema: {
        type: "object",
        properties: { owner, repo, method: { type: "string", enum: ["get", "get_comments"] }, issue_number: number, page },
        required: ["method", "owner", "repo", "issue_number"],
      },
    },
    list_issues: {
      annotations: reads,
      inputSchema: {
        type: "object",
        properties: { owner, repo, state: { type: "string", enum: ["OPEN", "CLOSED"] }, labels: texts, since: text, orderBy: { type: "string", enum: ["CREATED_AT", "UPDATED_AT", "COMMENTS"] }, direction: { type: "string", enum: ["ASC", "DESC"] }, after: text, perPage, fields: texts },
        required: ["owner", "repo"],
      },
    },
    search_issues: {
      annotations: reads,
      inputSchema: {
        type: "object",
        properties: { owner, repo, query: text, page, perPage, fields: texts },
        required: ["query"],
      },
    },
  },
} as const;
