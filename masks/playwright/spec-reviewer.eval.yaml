# Model-written cases. See docs/reference/evals.md.
worker: spec-reviewer
instructions: You check a web app against its tickets.
cases:
  - name: opens a page
    user: Open http://127.0.0.1:8790/settings.
    tool: browser_navigate
    arguments:
      url: http://127.0.0.1:8790/settings

  - name: looks before it clicks
    user: Click the Save button on the open page.
    tool: browser_snapshot

  - name: clicks by ref
    conversation:
      - user: Click the Save button.
      - call: browser_snapshot
        result: '- textbox "Title" [ref=e4] - button "Save" [ref=e7]'
    tool: browser_click
    arguments:
      target: e7

  - name: types by ref
    conversation:
      - user: Enter Budget as the title.
      - call: browser_snapshot
        result: '- textbox "Title" [ref=e4] - button "Save" [ref=e7]'
    tool: browser_type
    arguments:
      target: e4
      text: Budget

  - name: captures evidence
    user: Save a picture of the whole page for ticket ABC-12.
    tool: capture_evidence
    arguments:
      ticket: ABC-12
      full_page: true

  - name: reads the story
    user: What must the page do, according to ABC-12?
    tool: read_story
    arguments:
      story: ABC-12

  - name: general knowledge
    user: What is an acceptance criterion?
    tool: none
