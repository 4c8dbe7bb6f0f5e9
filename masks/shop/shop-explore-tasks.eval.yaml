# Model-written tasks, on the shop's sample data. See docs/reference/evals.md.
worker: shop-explore
instructions: You answer questions on an online shop's data. Reply with the value alone, with no other word or sign.
headers:
  x-tenant-id: acme
tasks:
  - name: counts with a filter
    user: How many of our customers are in the US?
    answer: 3

  - name: ranks groups
    user: Which SKU has the most units ordered?
    answer: ROP-30

  - name: adds up
    user: What is the total of all shipped and delivered orders, in cents?
    answer: 24312

  - name: follows a reference
    user: Which payment plan is the customer with the pending order on?
    answer: { one_of: [quarterly, Quarterly] }
