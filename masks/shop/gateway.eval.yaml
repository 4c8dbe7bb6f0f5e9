# Model-written cases. See docs/reference/evals.md.
worker: gateway
instructions: You help the staff of an online shop.
headers:
  x-tenant-id: acme
cases:
  - name: one order
    user: How much tax was charged on order 1001?
    tool: order_details
    arguments:
      order_id: 1001

  - name: orders of a product
    user: Which recent orders had an anvil in them?
    tool: search_orders
    arguments:
      text: { contains: anvil }

  - name: stock
    user: How much rope is in stock?
    tool: search_products
    arguments:
      text: { contains: rope }

  - name: visitors' questions
    user: Have visitors asked about shipping?
    tool: search_questions
    arguments:
      text: { contains: ship }

  - name: all sources
    user: Find every mention of rope, wherever it is.
    tool: search_everywhere
    arguments:
      text: { contains: rope }

  - name: share prices
    user: Show AAPL over the past week.
    tool: price_history
    arguments:
      symbol: AAPL
      window: week

  - name: general knowledge
    user: What does SKU stand for?
    tool: none
