scenario_id: E2E-BOARD-000
title: The board is reset
tags: { module: board, channel: api, smoke: true }

steps:
  - action: send_api_request
    params: { method: POST, url: /api/reset }
    checks:
      - check: response_status_is
        params: { expected: 204 }
