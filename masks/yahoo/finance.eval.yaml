# Model-written cases. See docs/reference/evals.md.
worker: finance
instructions: You answer questions on shares and companies.
cases:
  - name: price
    user: What is MSFT trading at?
    tool: stock_price
    arguments:
      symbol: MSFT

  - name: a year of prices
    user: How has AAPL moved over the past twelve months?
    tool: price_history
    arguments:
      symbol: AAPL
      window: year

  - name: the default window
    user: Show the closing prices of NVDA for the past month.
    tool: price_history
    arguments:
      symbol: NVDA
      window: month

  - name: revenue
    user: How have Microsoft's yearly sales grown?
    tool: company_revenue
    arguments:
      symbol: MSFT

  - name: margins
    user: Is Apple keeping more of each dollar of sales than it used to?
    tool: margin_profile
    arguments:
      symbol: AAPL

  - name: overview
    user: Give me price, revenue and margins for NVDA at a glance.
    tool: company_overview
    arguments:
      symbol: NVDA

  - name: recovers from an unknown window
    conversation:
      - user: Show AAPL over five years.
      - call: price_history
        arguments: { symbol: AAPL, window: 5y }
    tool: price_history
    arguments:
      window: five_years

  - name: general knowledge
    user: What is the difference between gross and net margin?
    tool: none
