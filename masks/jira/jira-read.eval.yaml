# Model-written cases. See docs/reference/evals.md.
worker: jira-read
instructions: You assist a software team.
cases:
  - name: reads a story
    user: What does ABC-12 ask for?
    tool: read_story
    arguments:
      story: ABC-12

  - name: searches
    user: Is there a story about invoices?
    tool: list_stories
    arguments:
      search: { contains: invoice }

  - name: counts by person
    user: How many stories does each person have?
    tool: list_stories
    arguments:
      group_by: { set: [assignee] }

  - name: general knowledge
    user: What is a story point?
    tool: none
