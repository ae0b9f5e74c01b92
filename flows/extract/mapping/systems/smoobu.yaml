# `Check-In` and `Check-Out` are times of day, not dates.
name: Smoobu
required_groups: [booking_id, check_in, amount, smoobu]
columns:
  booking_id: [Position, Posizione]
  check_in: [Arrival, Anreise, Arrivo]
  check_out: [Departure, Abreise, Partenza]
  amount: [Price, Preis, Prezzo]
  status: [Status, Stato]
  booked_at: [Created, Eingetragen am]
  property: []
marker_headers:
  smoobu: [Portal, Portale]
