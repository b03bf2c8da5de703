scenario_id: E2E-BOARD-004
title: A task is added, read and deleted through the API
tags: { module: board, channel: api, priority: p1 }

steps:
  - include: fresh-board.yaml

  - action: send_api_request
    description: Sign in
    params:
      method: POST
      url: /api/login
      body: { username: "${ADMIN_USERNAME}", password: "${ADMIN_PASSWORD}" }
    checks:
      - check: response_field_equals
        params: { field: user.role, expected: admin }
    capture:
      token: { field: token }

  - action: send_api_request
    description: Add a task
    params:
      method: POST
      url: /api/tasks
      headers: &signed_in { Authorization: "Bearer ${token}" }
      body: { title: 1.10, priority: high }
    checks:
      - check: response_status_is
        params: { expected: 201 }
    capture:
      task_id: { field: id }

  - action: send_api_request
    description: Read it back
    params: { method: GET, url: "/api/tasks/${task_id}", headers: *signed_in }
    checks:
      - check: response
        params:
          status: 200
          fields: { title: 1.10, done: false, author.role: { not_equals: member } }

  - action: send_api_request
    description: Delete it
    params: { method: DELETE, url: "/api/tasks/${task_id}", headers: *signed_in }

assertions:
  - check: response_status_is
    params: { expected: 204 }
