# Fails.
steps:
  - action: renew_loan
    params: { days: 7 }
assertions:
  - { check: compare, params: { subject: a, expected: a } }
