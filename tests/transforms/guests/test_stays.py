"""The polars expressions for stays, against plain loops over the same bookings."""

from collections import Counter, defaultdict
from datetime import date, timedelta

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from hotel_rfm.config.settings import RfmSettings
from hotel_rfm.transforms.guests.bookings_table import build_bookings_table
from hotel_rfm.transforms.guests.rfm import measure_guests
from hotel_rfm.transforms.guests.stays import sort_by_guest

SCHEMA = {"guest_id": pl.String, "property": pl.String, "check_in": pl.Date, "check_out": pl.Date, "amount": pl.Int64}
booking_tuples = st.tuples(
    st.sampled_from("abcd"),
    st.sampled_from(["north", "south", "east", None]),
    st.integers(-25, 3),
    st.integers(0, 4),
    st.sampled_from([100, 100, 0, None, -30]),
)


def find_expected_stays(bookings, as_of):
    """Return each guest's stays as dicts with `check_in`, `check_out`, `property` and `booking_ids`, oldest first."""
    stays_by_guest = defaultdict(list)
    for booking in sorted(bookings, key=lambda booking: (booking["check_in"], booking["property"] or "")):
        if booking["check_out"] > as_of or (booking["amount"] or 0) < 0:
            continue
        stays = stays_by_guest[booking["guest_id"]]
        for stay in stays:
            if stay["property"] == booking["property"] and booking["check_in"] <= stay["check_out"]:
                stay["check_out"] = max(stay["check_out"], booking["check_out"])
                stay["booking_ids"].append(booking["booking_id"])
                break
        else:
            stays.append(booking | {"booking_ids": [booking["booking_id"]]})
    return stays_by_guest


def describe_expected_guest(stays):
    """Return the stay count, the frequency in nights, the second stay and the home property."""
    nights = sum(max((stay["check_out"] - stay["check_in"]).days, 1) for stay in stays)
    second_stay = min((stay["check_in"] for stay in stays if stay["check_in"] > stays[0]["check_in"]), default=None)
    stay_counts = Counter(stay["property"] for stay in stays)
    ranked = [(stay_counts[stay["property"]], stay["check_in"], stay["property"]) for stay in stays if stay["property"]]
    return len(stays), nights, second_stay, max(ranked)[-1] if ranked else None


@settings(max_examples=150)
@given(
    tuples=st.lists(booking_tuples, max_size=30),
    as_of=st.sampled_from([date(2025, 12, 31), date(1970, 1, 10)]),  # the second has dates on both sides of day 0
    has_properties=st.booleans(),
)
def test_stays_match_a_plain_loop(tuples, as_of, has_properties):
    rows = [
        (guest_id, hotel if has_properties else None, as_of + timedelta(day), as_of + timedelta(day + nights), amount)
        for guest_id, hotel, day, nights, amount in tuples
    ]
    frame = pl.DataFrame(rows, SCHEMA, orient="row").with_row_index("booking_id").cast({"booking_id": pl.String})
    bookings = sort_by_guest(frame.with_columns(rows=1))
    expected = find_expected_stays(frame.to_dicts(), as_of)

    guests = measure_guests(bookings, as_of, RfmSettings(frequency="nights")).guests
    actual = guests.select("guest_id", "stays", "frequency", "second_stay", "home_property").rows()
    assert {row[0]: row[1:] for row in actual} == {
        guest_id: describe_expected_guest(stays) for guest_id, stays in expected.items()
    }

    segment_by_guest = {guest_id: ord(guest_id) for guest_id in expected}
    segments = pl.DataFrame({"segment_id": map(segment_by_guest.get, guests["guest_id"])}, {"segment_id": pl.Int32})
    table = build_bookings_table(bookings, segments, as_of, None, {})
    assert dict(table.select("booking_id", "stay_number").drop_nulls().rows()) == {
        booking_id: stay_number
        for stays in expected.values()
        for stay_number, stay in enumerate(stays, 1)
        for booking_id in stay["booking_ids"]
    }
    assert table["segment_id"].to_list() == [segment_by_guest.get(guest_id) for guest_id in table["guest_id"]]


def test_guests_stay_contiguous_when_their_hashes_collide(monkeypatch):
    monkeypatch.setattr(pl.Series, "hash", lambda ids, seed: ids.str.len_bytes().cast(pl.UInt64))
    check_ins = [date(2025, 1, day) for day in (1, 2, 3)]
    bookings = pl.DataFrame({"guest_id": ["a", "b", "a"], "property": None, "check_in": check_ins})
    assert sort_by_guest(bookings).rows() == [bookings.row(index) for index in (0, 2, 1)]
