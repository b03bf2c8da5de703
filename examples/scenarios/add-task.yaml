scenario_id: E2E-BOARD-001
title: An admin adds a task
tags: { module: board, channel: web, priority: p1, smoke: true }
preconditions: { role: admin }

steps:
  - include: fresh-board.yaml

  # With no test data, this reads ADMIN_USERNAME and ADMIN_PASSWORD.
  - action: login
    checks:
      - check: element_has_text
        params: { testid: open-count, expected: 4 open }
    capture:
      open_before: { testid: open-count }

  - action: fill_form
    description: Describe the task
    params:
      fields: { title: Write the release notes, Priority: High }

  - action: click
    params: { role: button, name: Add task }
    checks:
      - check: response_status_is
        params: { method: POST, endpoint: /api/tasks, expected: 201 }
      - check: response_field_equals
        params: { method: POST, endpoint: /api/tasks, field: priority, expected: high }
      - check: toast_message_shown
        params: { message: Task added }
      - check: element_visible
        params: { role: link, name: Write the release notes }
    capture:
      open_after: { testid: open-count }

assertions:
  - check: compare
    params: { left: open_after, operator: ">", right: open_before }
  - check: element_has_value
    description: The form is ready for the next task
    params: { label: New task, expected: "" }
