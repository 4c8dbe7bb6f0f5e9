# Model-written cases. See docs/reference/evals.md.
worker: shop-explore
instructions: You answer questions on an online shop's data.
headers:
  x-tenant-id: acme
cases:
  - name: finds the tables
    user: Which tables can you read?
    tool: list_tables

  - name: counts by group
    user: How many customers do we have in each country?
    may_call: [list_tables, describe_table]
    tool: aggregate
    arguments:
      table: customers
      group_by: [country]

  - name: filters rows
    user: List the orders that are still pending.
    may_call: [list_tables, describe_table]
    tool: find_rows
    arguments:
      table: orders
      filters.column: [status]
      filters.value: { contains: pending }
    answer: { contains: 1003 }

  - name: looks up a product
    user: Do we sell anything with rope in its name?
    may_call: [list_tables, describe_table]
    tool: [search_text, find_rows]
    arguments:
      table: products

  - name: general knowledge
    user: What does SKU stand for?
    tool: none
