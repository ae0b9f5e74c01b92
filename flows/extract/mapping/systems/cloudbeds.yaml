# The reservations export. `Guest Status` is a guest category, not a booking status.
name: Cloudbeds
required_groups: [booking_id, check_in, amount, cloudbeds]
columns:
  booking_id: [Reservation Number]
  check_in: [Check in Date]
  check_out: [Check out Date]
  nights: [Nights]
  amount: [Grand Total]
  status: [Status, Reservation Status]
  booked_at: [Reservation Date]
marker_headers:
  cloudbeds: [Accommodation Total, Third Party Confirmation Number, Cancelation Date]
guest_headers: [Email, Name]
