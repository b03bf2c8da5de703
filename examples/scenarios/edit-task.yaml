scenario_id: E2E-BOARD-002
title: Notes on a task are kept
tags: { module: board, channel: web, priority: p2 }

steps:
  - include: fresh-board.yaml
  - action: login
    params: { testdata_ref: boardTestData.member }
  - action: open_task
    params: { title: Review the pricing copy }
  - action: input
    params: { label: Notes, testdata_ref: boardTestData.notes }
  - action: click
    params: { role: button, name: Save, exact: true }
    checks:
      - check: response_status_is
        params: { method: PATCH, endpoint: "/api/tasks/{id}", expected: 200 }
  - action: reload
    checks:
      - check: element_has_value
        params: { label: Notes, testdata_ref: boardTestData.notes }
  - action: logout

assertions:
  - check: url_equals
    params: { expected: /login }
