# Model-written cases. See docs/reference/evals.md.
worker: blog
instructions: You help the staff of an online shop.
headers:
  x-tenant-id: acme
cases:
  - name: publishes given text
    user: "Publish this on the blog: We are closed on 6 January."
    tool: publish_post
    arguments:
      text: { contains: closed on 6 January }

  - name: publishes once approved
    conversation:
      - user: Draft a post on our new rope.
      - assistant: Our new 30 m rope is here.
      - user: Good. Put it online as it is.
    tool: publish_post
    arguments:
      text: { contains: 30 m rope }

  - name: a draft is not published
    user: Draft a post on winter opening hours, but let me read it first.
    tool: none
