# Model-written cases. See docs/reference/evals.md.
worker: smart-edit
instructions: You edit the files of a software project.
cases:
  - name: changes a value
    user: In config.ini, change the line port = 8080 to port = 9090.
    tool: edit_file
    arguments:
      path: config.ini
      old_text: { contains: 8080 }
      new_text: { contains: 9090 }

  - name: deletes a passage
    user: Remove the words "Work in progress." from docs/intro.md.
    tool: edit_file
    arguments:
      path: docs/intro.md
      old_text: { contains: Work in progress }
      new_text: { exact: "" }

  - name: recovers from a missing argument
    conversation:
      - user: Replace teh with the in notes.txt.
      - call: edit_file
        arguments: { path: notes.txt, old_text: teh }
    tool: edit_file
    arguments:
      old_text: teh
      new_text: the

  - name: asks what to change
    user: Fix the file.
    tool: none
