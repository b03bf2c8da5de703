add_task:
  params: [title, priority]
  steps:
    - action: input
      params: { label: New task, value: "{{title}}" }
    - action: select
      params: { label: Priority, value: "{{priority}}" }
    - action: click
      params: { role: button, name: Add task }

open_task:
  playwright:
    code: await boardPage.open({{title}})
    imports: [BoardPage]
    params: [title]
