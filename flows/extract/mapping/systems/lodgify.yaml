# Booking ids are unique across all houses, so the house is not mapped to `property`.
name: Lodgify
required_groups: [booking_id, check_in, check_out, amount]
columns:
  booking_id: [Id]
  check_in: [DateArrival]
  check_out: [DateDeparture]
  nights: [Nights]
  amount: [TotalAmount]
  status: [Status]
  booked_at: [DateCreated]
guest_headers: [Email, Name]
statuses:
  tentative: [Open]
