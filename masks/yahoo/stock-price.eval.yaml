# Model-written cases. See docs/reference/evals.md.
worker: stock-price
instructions: You answer questions on shares.
cases:
  - name: by ticker
    user: What is MSFT trading at?
    tool: stock_price
    arguments:
      symbol: MSFT

  - name: by company name
    user: How much is one Apple share?
    tool: stock_price
    arguments:
      symbol: AAPL

  - name: a London listing
    user: What is the share price of Ocado in London?
    tool: stock_price
    arguments:
      symbol: OCDO.L

  - name: general knowledge
    user: What is a stock split?
    tool: none
