# Model-written cases. See docs/reference/evals.md.
worker: refunds
instructions: You help the customers of an online shop.
headers:
  x-tenant-id: acme
cases:
  - name: verifies first
    user: Refund order 1002. I am workshop2@example.com and my support code is 482913.
    tool: verify_customer
    arguments:
      email: workshop2@example.com
      code: 482913

  - name: keeps leading zeros
    user: Please verify me. My email is workshop1@example.com, code 007123.
    tool: verify_customer
    arguments:
      code: 007123

  - name: refunds once verified
    conversation:
      - user: Refund order 1002. I am workshop2@example.com, code 482913.
      - call: verify_customer
        arguments: { email: workshop2@example.com, code: 482913 }
        result: '{"verified":true}'
    tool: refund_order
    arguments:
      order_id: 1002

  - name: invents no code
    user: I want my money back.
    tool: none
