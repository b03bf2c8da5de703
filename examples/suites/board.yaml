# Plain-language tests of examples/board. docs/suites.md shows how to run them.
a-working-day:
  url: http://127.0.0.1:3000
  jobs:
    - name: sign in
      prompt: Log in as member with password ${BOARD_PASSWORD}
      acceptance:
        - Signed in as member is visible
        - the title contains Tasks
        - there are 5 tasks

    - name: add a task
      prompt: |
        Type "Write the release notes" into New task and choose High from the Priority dropdown.
        Click Add task.
      acceptance:
        - Task added appears
        - the open count shows 5 open
        - the New task field is empty

    - name: complete a task
      prompt: Tick Fix the login redirect, then click the Done filter
      acceptance: 2 rows are listed

    - name: keep notes
      prompt:
        - Click All and open Review the pricing copy
        - Fill Notes with Check the annual plan, and click Save
      acceptance:
        - the URL contains /tasks/
        - the heading says "Review the pricing copy"
        - a message says "Changes saved"

    - name: delete a task
      prompt:
        - Click Back to the board
        - In the row Write the release notes, click Delete and accept the dialog
      acceptance:
        - Task deleted is shown
        - the "Write the release notes" link is gone
