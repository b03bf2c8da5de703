# Fails.
steps:
  - check: database_field_equals
    params: { table: loans, field: Due Days, condition: id = 1, expected: 15 }
    timeout: 2000
