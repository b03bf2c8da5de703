scenario_id: E2E-BOARD-001
title: A member's task, from "added" to gone
description: |
  Uses many kinds of step, so that its test has many kinds of code.
  It is never run.
steps:
  - {action: navigate, params: {path: /login}}
  - {action: input, params: {selector: "#username", value: "it's \"me\" `${USER_NAME}`"}}
  - action: click
    params: {selector: "text=Sign in"}
    checks:
      - {check: toast_message_shown, params: {message: Welcome}}
      - {check: response_status_is, params: {method: POST, endpoint: /api/login, expected: 200}}
  - {action: store, params: {selector: "#open-count", variable: before}}
  - action: send_api_request
    description: Add a task
    params:
      method: POST
      url: /api/tasks?a=1&b&c=
      headers: {X-Name: "${USER_NAME}"}
      body: {title: One, "kebab-key": 1.50, "1": [true, null]}
    capture: {id: {field: id}}
  - {action: navigate, params: {path: "/tasks/${id}?from=${before}"}}
  - {action: pay_invoice, params: {sum: 5}}
assertions:
  - {type: ui, check: element_count, params: {selector: .task, expected: 3}}
  - {type: ui, check: page_url_contains, params: {expected: /tasks/}}
  - {type: ui, check: cookie_exists, params: {name: session}}
  - {type: api, check: response_field_equals, params: {field: title, expected: One}}
  - {type: api, check: database_record_exists, params: {table: tasks, condition: "title = 'One'"}}
