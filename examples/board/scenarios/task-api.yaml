scenario_id: E2E-BOARD-001
title: A member adds, finishes and deletes a task
steps:
  - action: send_api_request
    description: Sign in
    params: {method: POST, url: /api/login, body: {username: member, password: "${MEMBER_PASSWORD}"}}
    checks:
      - {check: response_status_is, params: {expected: 200}}
      - {check: response_field_equals, params: {field: user.role, expected: member}}
    capture: {token: {field: token}}
  - action: send_api_request
    description: Add a task
    params:
      method: POST
      url: /api/tasks
      headers: {Authorization: "Bearer ${token}"}
      body: {title: Write the release notes, priority: high}
    capture: {id: {field: id}}
  - action: send_api_request
    description: Finish it
    params: {method: PATCH, url: "/api/tasks/${id}", body: {done: true}}
    checks:
      - {check: response_field_equals, params: {field: done, expected: true}}
      - {check: response_field_equals, params: {field: title, expected: Write the release notes}}
  - action: send_api_request
    description: Delete it
    params: {method: DELETE, url: "/api/tasks/${id}"}
assertions:
  - {type: api, check: response_status_is, params: {expected: 204}}
  - {type: api, check: response_status_is, params: {method: POST, endpoint: /api/tasks, expected: 201}}
