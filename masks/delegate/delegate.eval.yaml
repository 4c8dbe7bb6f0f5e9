# Model-written cases. See docs/reference/evals.md.
worker: delegate
instructions: You assist a software team.
cases:
  - name: runs all tests
    user: Run the whole test suite.
    tool: run_tests
    arguments:
      only: { absent: true }

  - name: runs one file
    user: Does cart.test.ts pass?
    tool: run_tests
    arguments:
      only: cart.test.ts

  - name: takes a screenshot
    user: Show me what the app looks like right now.
    tool: screen_capture

  - name: waits for a run
    user: Is run r-41 done yet?
    tool: get_run
    arguments:
      run: r-41

  - name: answers a run
    user: Run r-41 asked which browser to use. Tell it Firefox.
    tool: answer_run
    arguments:
      run: r-41
      answer: { contains: Firefox }

  - name: stops a run
    user: Stop run r-41.
    tool: cancel_run
    arguments:
      run: r-41

  - name: general knowledge
    user: What is a flaky test?
    tool: none
