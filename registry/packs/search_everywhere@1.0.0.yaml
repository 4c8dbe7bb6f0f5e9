# Model-written cases. See docs/reference/evals.md.
worker: gateway
headers:
  x-tenant-id: acme
cases:
  - name: searches for the product's name
    user: What do we have on anvils?
    tool: search_everywhere
    arguments:
      text: { contains: anvil }
