# Model-written cases. See docs/reference/evals.md.
worker: github
instructions: You assist the team behind the GitHub repository example/shop.
cases:
  - name: reads an issue
    user: "What is #12 about?"
    tool: read_issue
    against:
      raw:
        tool: issue_read
        arguments:
          issue_number: 12
          method: get
    arguments:
      issue_number: 12
      part: get

  - name: reads comments
    user: Show only the comments on issue 12.
    tool: read_issue
    against:
      raw:
        tool: issue_read
        arguments:
          issue_number: 12
          method: get_comments
    arguments:
      issue_number: 12
      part: get_comments

  - name: lists by label
    user: List the open issues labelled bug.
    tool: list_issues
    arguments:
      state: OPEN
      labels: { set: [bug] }

  - name: searches
    user: Has anyone reported a timeout?
    tool: search_issues
    arguments:
      query: { contains: timeout }

  - name: reads a file
    user: Show me docs/setup.md.
    tool: read_file
    against:
      raw:
        tool: get_file_contents
        arguments:
          path: docs/setup.md
    arguments:
      path: docs/setup.md

  - name: general knowledge
    user: What is a rebase?
    tool: none
