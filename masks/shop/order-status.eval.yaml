# Model-written cases. See docs/reference/evals.md.
worker: order-status
instructions: You help the customers of an online shop.
headers:
  x-tenant-id: acme
wordings:
  terse:
    order_status:
      description: Get order.
cases:
  - name: asks by number
    user: Where is my order 1001?
    tool: order_status
    arguments:
      order_id: 1001
    output:
      status: shipped
      items.quantity: { set: [1, 2] }
    answer: { contains: UPS }

  - name: drops the hash sign
    user: "Has #1002 arrived yet?"
    tool: order_status
    arguments:
      order_id: 1002

  - name: takes the corrected number
    conversation:
      - user: I have a question on order 1030.
      - assistant: What would you like to know?
      - user: Sorry, I meant 1003. Has it shipped?
    tool: order_status
    arguments:
      order_id: 1003

  - name: recovers from a malformed number
    conversation:
      - user: Track ORD-1001, please.
      - call: order_status
        arguments:
          order_id: ORD-1001
    tool: order_status
    arguments:
      order_id: 1001

  - name: guesses no other number
    conversation:
      - user: Where is order 9999?
      - call: order_status
        arguments:
          order_id: 9999
    tool: none

  - name: asks when no number is given
    user: Where is my parcel?
    tool: none
