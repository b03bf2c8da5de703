# Passes.
scenario_id: database
testdata: { injection: "x'; DROP TABLE loans; --" }
steps:
  - action: query_database
    params: { query: "INSERT INTO loans (id, title) VALUES (3, '${injection}')" }
assertions:
  - { check: database_count_equals, params: { table: loans, expected: 3 } }
  - { check: database_record_exists, params: { table: public.loans, condition: { title: "${injection}" } } }
  - { check: database_record_not_exists, params: { table: loans, id: [7, 8] } }
  - { check: database_record_exists, params: { table: loans, testdata_ref: loanTestData.first.row } }
  - { check: database_field_equals, params: { table: loans, field: Due Days, testdata_ref: loanTestData.first.row, expected: 14 } }
  - { check: database_field_equals, params: { table: loans, field: returned_at, condition: "title = '它''s'", not_null: true } }
  - check: database_count_equals
    params:
      table: loans
      condition: >
        lower(Title) LIKE 'd%' AND id BETWEEN 1 AND 2 AND id < 1.5 AND details->>'shelf' = 'top'
        AND (returned_at IS NULL OR returned_at > now() - interval '1 day')
      expected: 1
  - check: database_field_equals
    params: { test_query: "SELECT count(*) FROM loans WHERE details @> '{\"shelf\": \"top\"}'", expected_value: 1 }
