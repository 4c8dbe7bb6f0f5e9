# Model-written cases. See docs/reference/evals.md.
worker: inbox
instructions: You help the staff of an online shop.
headers:
  x-tenant-id: acme
cases:
  - name: new questions
    user: What have visitors been asking lately?
    tool: read_inbox

  - name: one topic
    user: Has anyone asked about shipping?
    tool: read_inbox

  - name: cannot reply
    user: Write me a two-line greeting for our help page.
    tool: none
