# Delimited reports. A report can list a reservation several times. `SHARE_AMOUNT` is the price of one night.
name: Opera
required_groups: [booking_id, check_in, opera]
columns:
  booking_id: [RESV_NAME_ID, CONFIRMATION_NO]
  guest_id: [GUEST_NAME_ID]
  check_in: [ARRIVAL, TRUNC_BEGIN]
  check_out: [DEPARTURE, TRUNC_END]
  amount: [SHARE_AMOUNT_PER_STAY]
  status: [RESV_STATUS, SHORT_RESV_STATUS]
  booked_at: [INSERT_DATE]
marker_headers:
  opera: [SHARE_AMOUNT, SHARE_AMOUNT_PER_STAY]
nightly_amount_headers: [SHARE_AMOUNT]
guest_headers: [FULL_NAME]
rows: booking
