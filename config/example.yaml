# A hotel-rfm config. Only `source` is required, and the other values here are the defaults.
# Relative paths start at this file's directory. docs/settings.md has every setting.

source:
  path: example-bookings.csv   # synthetic; a file, a pattern such as exports/*.csv, or a list of them
  # columns:                   # role: header, where a header is not recognised
  #   guest_id: Profile No
  # rows: line                 # if several rows make one booking: nights, rooms or folio lines

as_of: latest                  # the newest past check-out; leave it empty for today

timezone:                      # such as Europe/Lisbon: of "today" and the schedule (else UTC), and of times with an offset

rfm:
  frequency: stays             # or bookings, nights
  window_days:                 # empty: all history
  account_bookings_per_year: 50   # an id with more is set apart as an agency or house account

grades:                        # ascending cutoffs, or `auto` for thirds; they set the grades
  recency: [180, 540]
  frequency: [1, 2]
  monetary: auto

clustering:
  k: 9                         # `hotel-rfm explore` helps to choose it
  xi: 1.0e-4                   # ξ: stop when Jc changes by less than this
  algorithm: triangle_blocks   # or lloyd, triangle; all three give the same segments
  features: scaled             # or grades, raw
  recency_cap_days: 730
  seed: 0

output:
  path: output
  formats: [parquet, duckdb]   # also csv, xlsx
  # postgres: postgresql://rfm:${RFM_PASSWORD}@localhost/warehouse

schedule:
  cron: "0 3 * * *"            # for `hotel-rfm serve`
