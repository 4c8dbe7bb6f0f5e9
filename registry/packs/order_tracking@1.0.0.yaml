# Model-written cases. See docs/reference/evals.md.
worker: gateway
headers:
  x-tenant-id: acme
cases:
  - name: asks by number
    user: Where is my order 1001?
    tool: track_order
    arguments:
      order_id: 1001
    output:
      status: shipped

  - name: asks when no number is given
    user: Where is my parcel?
    tool: none
