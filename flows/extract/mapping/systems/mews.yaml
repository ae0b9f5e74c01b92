# The reservation report. `Confirmed` and `Canceled` are dates, and `Rate` is the name of a rate plan.
name: Mews
required_groups: [booking_id, check_in, amount, mews]
columns:
  booking_id: [Number]
  check_in: [Arrival]
  check_out: [Departure]
  nights: [Count (nights)]
  amount: [Total amount]
  status: [Status]
  booked_at: [Created]
marker_headers:
  mews: [Count (nights), Send marketing emails, Average rate (nightly), Space category]
