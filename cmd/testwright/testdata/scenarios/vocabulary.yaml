# Passes. It is written as published scenarios are, against page.html at two systems.
scenario_id: vocabulary
preconditions: { testdata_ref: loanTestData.first }
steps:
  - { action: navigate, system: c-end, params: { testdata_ref: loanTestData.page } }
  - action: fill_form
    params:
      fields:
        note: &note "It's \"a\" `b` $${c} {{d}} \\ 借书\n*/ two"
        urgent: true
        shelf: top
  - { action: fill_form, params: { prefix: "rows[0]", fields: { count: 007 } } }
  - { action: select_item, system: b-end, params: { selector: li } }
  - { action: click, system: c-end, params: { testdata_ref: loanTestData.button } }
  - action: wait_for_modal
  - action: wait_for_toast
  - { action: store, params: { selector: "#echo", variable: count } }
  - { action: assert, params: { type: compare, left: count, operator: "<=", right: 7 } }
assertions:
  - { type: ui, check: toast_message_shown, params: { message: 借书成功 } }
  - { type: ui, check: element_text_equals, params: { selector: "#echo", expected: 007 } }
  - { type: ui, check: element_count_greater_than, params: { selector: li, min_count: 1 } }
  - { type: ui, check: local_storage_contains, params: { key: shelf, expected: top } }
  - { type: ui, check: custom_condition, params: { condition: "document.title === 'Loans'" } }
  - { type: api, check: response_status_is, params: { expected: 200 } }
  - { type: api, check: request_params, params: { endpoint: /echo, expected_param: page=2 } }
  - { type: api, check: response_field_equals, params: { endpoint: /echo, field: note, expected: *note } }
  - { type: api, check: response_body_contains, params: { endpoint: /echo, expected_field: urgent, expected_value: true } }
  - { type: ui, check: element_not_visible, params: { system: b-end, selector: .toast } }
