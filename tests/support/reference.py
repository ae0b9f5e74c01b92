"""A reference implementation of RFM in plain Python, written from the rules and sharing no code with the product."""

from collections import Counter, defaultdict


def compute_reference_rfm(rows, as_of, window_days=None):
    """Return (R, F, M, nights, next arrival) by guest id, and the row count by outcome.

    `rows` are dicts. Rows with the same property and booking id must be identical.
    """
    ledger, seen_keys = Counter(), set()
    bookings_by_guest, arrivals_by_guest = defaultdict(list), defaultdict(list)
    for row in rows:
        key, guest_id = (row.get("property"), row["booking_id"]), row["guest_id"]
        if key in seen_keys:
            ledger["duplicate"] += 1
        elif row["status"] in ("cancelled", "no_show", "tentative"):
            ledger[row["status"]] += 1
        elif not guest_id:
            ledger["no_guest_id"] += 1
        elif row["check_out"] > as_of:
            ledger["upcoming"] += 1
            if not _is_refund(row):
                arrivals_by_guest[guest_id].append(row["check_in"])
        elif window_days and (as_of - row["check_out"]).days > window_days:
            ledger["before_window"] += 1
        else:
            bookings_by_guest[guest_id].append(row)
        seen_keys.add(key)

    measures_by_guest = {}
    for guest_id, bookings in bookings_by_guest.items():
        non_refunds = [row for row in bookings if not _is_refund(row)]
        ledger["counted" if non_refunds else "refund_only"] += len(bookings)
        # Even half-days are days, and odd ones are nights. A stay is a contiguous range of them at one property.
        half_days = {
            (row.get("property"), half_day)
            for row in non_refunds
            for half_day in range(2 * row["check_in"].toordinal(), 2 * row["check_out"].toordinal() + 1)
        }
        if non_refunds:
            measures_by_guest[guest_id] = (
                (as_of - max(row["check_out"] for row in non_refunds)).days,
                sum((property_name, half_day - 1) not in half_days for property_name, half_day in half_days),
                sum(row["amount"] or 0 for row in bookings),
                sum(half_day % 2 for _, half_day in half_days),
                min(arrivals_by_guest[guest_id], default=None),
            )
    return measures_by_guest, dict(ledger)


def _is_refund(row):
    return (row["amount"] or 0) < 0
