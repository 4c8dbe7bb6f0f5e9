# Model-written cases. See docs/reference/evals.md.
worker: log-summary
instructions: You assist a software team.
cases:
  - name: explains a failed build
    user: Why did the build fail? Its log is logs/build.log.
    tool: summarise_log
    arguments:
      path: logs/build.log

  - name: takes the path from earlier
    conversation:
      - user: Last night's job wrote nightly.log.
      - assistant: What would you like to know about it?
      - user: Whether anything went wrong.
    tool: summarise_log
    arguments:
      path: nightly.log

  - name: general knowledge
    user: What is log rotation?
    tool: none
