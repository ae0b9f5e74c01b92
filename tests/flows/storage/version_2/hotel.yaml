source:
  path: bookings.csv
  dimensions: [Channel]
  carry: [Email]
  consent: {column: Newsletter, given: ["yes"]}
as_of: 2025-12-31
clustering:
  k: 4
audiences:
  win_back: stays > 1 AND next_arrival IS NULL
output:
  path: output_directory
  formats: [parquet]
  postgres: ${RFM_URL}
  keep_runs: 1
