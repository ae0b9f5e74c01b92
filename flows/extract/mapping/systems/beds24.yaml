# `LastNight` is the day before the check-out. The status `New` marks a booking that has not been viewed yet.
name: Beds24
required_groups: [check_in, check_out, amount]
columns:
  booking_id: [Ref, REF number, Number]
  check_in: [FirstNight]
  check_out: [Check Out]
  amount: [Price]
  status: [Status]
  booked_at: [Time Entered]
guest_headers: [Email, Full Name]
statuses:
  valid: [New]
  tentative: [Request]
  not_a_stay: [Black]
