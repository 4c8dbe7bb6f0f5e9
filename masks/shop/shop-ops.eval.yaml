# Model-written cases. See docs/reference/evals.md.
worker: shop-ops
instructions: You help the staff of an online shop.
headers:
  x-tenant-id: acme
cases:
  - name: changes a plan
    user: Customer c3 wants to pay once a year from now on.
    tool: update_payment_plan
    arguments:
      customer_id: c3
      plan: annual

  - name: recovers from an unknown plan
    conversation:
      - user: Bill c1 every three months.
      - call: update_payment_plan
        arguments: { customer_id: c1, plan: 3 months }
    tool: update_payment_plan
    arguments:
      customer_id: c1
      plan: quarterly

  - name: a calendar period
    user: How much did we sell in the previous calendar month?
    tool: sales_summary
    arguments:
      period: last_month

  - name: a rolling period
    user: What were sales over the past seven days?
    tool: sales_summary
    arguments:
      period: last_7_days

  - name: asks which customer
    user: Switch that customer to monthly.
    tool: none
