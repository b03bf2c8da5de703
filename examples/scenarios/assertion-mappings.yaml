task_listed:
  params: [title, priority]
  checks:
    - check: element_visible
      params: { role: link, name: "{{title}}", exact: true }
    - check: element_has_text
      params:
        target: { css: .badge, within: { testid: task, has_text: "{{title}}" } }
        expected: "{{priority}}"
