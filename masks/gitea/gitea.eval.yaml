# Model-written cases. See docs/reference/evals.md.
worker: gitea
instructions: You assist a software team.
cases:
  - name: lists closed issues
    user: Show the last 5 closed issues.
    tool: list_issues
    arguments:
      state: closed
      limit: 5

  - name: searches
    user: Is there an open issue on login?
    tool: list_issues
    arguments:
      search: { contains: login }
      state: { one_of: [open, all] }

  - name: searches comments
    user: Where did someone say that we wait for the vendor, and in what words?
    tool: search_issues
    arguments:
      text: { contains: vendor }

  - name: reads one
    user: "What was decided in #12?"
    tool: read_issue
    arguments:
      number: 12

  - name: opens one
    user: Open an issue titled Export drops the last row. I checked, and it is no duplicate.
    tool: create_issue
    arguments:
      title: { contains: Export drops the last row }

  - name: comments
    user: Reply on issue 8 that it is fixed in 2.1.
    tool: comment_on_issue
    arguments:
      number: 8
      text: { contains: 2.1 }

  - name: general knowledge
    user: What makes a good bug report?
    tool: none
