# Fails.
steps:
  - check: database_record_exists
    params: { table: loans, testdata_ref: loanTestData.absent }
    timeout: 2000
