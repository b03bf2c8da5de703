scenario_id: E2E-BOARD-003
title: A new task shows its title as typed, and its priority
tags: { module: board, channel: web, priority: p2 }
preconditions: { role: admin }
rows: testdata/tasks.csv

steps:
  - include: fresh-board.yaml
  - action: login
  - action: add_task
    params: { title: "${title}", priority: "${priority}" }

assertions:
  - check: task_listed
    params: { title: "${title}", priority: "${priority}" }
