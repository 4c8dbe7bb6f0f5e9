# Model-written cases. See docs/reference/evals.md.
worker: customers
instructions: You help the staff of an online shop.
headers:
  x-tenant-id: acme
cases:
  - name: newest customers
    user: Who signed up most recently?
    tool: list_customers

  - name: by plan
    user: Which of our new customers pay annually?
    tool: list_customers

  - name: general knowledge
    user: What does churn mean?
    tool: none
