# Model-written cases. See docs/reference/evals.md.
worker: notify
instructions: You assist a support team.
cases:
  - name: passes on an outage
    user: Tell engineering that checkout returns error 502.
    tool: notify_engineering
    arguments:
      message: { contains: [checkout, 502] }

  - name: takes details from earlier
    conversation:
      - user: Order 1003 was charged twice.
      - assistant: That looks like a bug. Shall I report it?
      - user: Yes, let the engineers know.
    tool: notify_engineering
    arguments:
      message: { contains: 1003 }

  - name: a draft is not sent
    user: Help me word a note to engineering on slow search. Do not send it.
    tool: none
