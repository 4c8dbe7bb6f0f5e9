# Model-written cases. See docs/reference/evals.md.
worker: storefront
instructions: You help the visitors of an online shop.
cases:
  - name: asks for a price
    user: How much is an anvil?
    tool: find_products
    arguments:
      name: { contains: anvil }

  - name: asks for stock
    user: Do you have any rope left?
    tool: find_products
    arguments:
      name: { contains: rope }

  - name: follows up
    conversation:
      - user: I need a rope.
      - assistant: We sell a 30 m rope.
      - user: And what about anvils?
    tool: find_products
    arguments:
      name: { contains: anvil }

  - name: small talk
    user: Thanks, that is all for today.
    tool: none
