# Model-written cases. See docs/reference/evals.md.
worker: jira
instructions: You assist a software team.
cases:
  - name: moves a story
    user: ABC-12 is ready for code review.
    tool: update_story
    arguments:
      story: ABC-12
      stage: in_review
      title: { absent: true }

  - name: logs progress alone
    user: Note on ABC-7 that the migration is half done.
    tool: update_story
    arguments:
      story: ABC-7
      progress: { contains: migration }
      stage: { absent: true }

  - name: recovers from an unknown stage
    conversation:
      - user: ABC-3 is live now, so mark it done.
      - call: update_story
        arguments: { story: ABC-3, stage: done }
    tool: update_story
    arguments:
      story: ABC-3
      stage: shipped

  - name: asks which story
    user: Move my story along.
    tool: none
