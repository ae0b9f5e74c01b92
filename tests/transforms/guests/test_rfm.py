from datetime import timedelta
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.hotel import AS_OF, HEADER, Hotel
from support.reference import compute_reference_rfm

booking_dicts = st.fixed_dictionaries(
    {
        "guest_id": st.sampled_from(["a", "b", "c", "7", "007", None]),
        "property": st.sampled_from(["north", "north", "south", None]),
        "check_in": st.dates(AS_OF - timedelta(25), AS_OF + timedelta(3)),
        "nights": st.integers(0, 6),
        "amount": st.none() | st.decimals(-50, 200, places=4),
        "status": st.sampled_from(["valid"] * 6 + ["cancelled", "no_show", "tentative"]),
        "copies": st.sampled_from([1, 1, 1, 2]),
    }
)
# Gives every example a guest with a stay, without which the run would stop.
COUNTED_BOOKING = {
    "guest_id": "z",
    "property": None,
    "check_in": AS_OF,
    "nights": 0,
    "amount": Decimal("1.5000"),
    "status": "valid",
    "copies": 1,
}


@settings(max_examples=50)
@given(
    bookings=st.lists(booking_dicts, min_size=8, max_size=40),
    window_days=st.sampled_from([None, 15]),
    partition_count=st.sampled_from([1, 5]),
)
def test_rfm_and_ledger_match_reference_implementation(tmp_path_factory, bookings, window_days, partition_count):
    rows = [
        row | {"booking_id": str(number), "check_out": row["check_in"] + timedelta(row["nights"])}
        for number, row in enumerate([COUNTED_BOOKING, *bookings])
        for _ in range(row["copies"])
    ]
    hotel = Hotel(tmp_path_factory.mktemp("rfm")).write_export(pl.DataFrame(rows).drop("nights", "copies"))
    hotel.configure(rfm={"window_days": window_days}, execution={"partitions": partition_count}).run()

    expected_guests, expected_ledger = compute_reference_rfm(rows, AS_OF, window_days)
    guests = hotel.read_table("guest_segments").select(
        "guest_id", "recency_days", "frequency", "monetary", "nights", "next_arrival"
    )
    assert {row[0]: row[1:] for row in guests.rows()} == expected_guests
    assert hotel.read_ledger() == expected_ledger
    amounts = dict(hotel.read_table("row_ledger").select("outcome", "amount").rows())
    assert amounts["counted"] == guests["monetary"].sum() == hotel.read_table("segments")["revenue"].sum()
    assert sum(amounts.values()) == sum(row["amount"] or 0 for row in rows)


@pytest.mark.parametrize(("unit", "frequency"), [("stays", 2), ("bookings", 3), ("nights", 4)])
def test_frequency_counts_the_configured_unit(hotel, unit, frequency):
    hotel.write_export(
        HEADER + "1,a,2025-12-01,2025-12-04,5,ok\n2,a,2025-12-01,2025-12-03,,ok\n"
        "3,a,2025-12-10,2025-12-10,5,ok\n4,a,2025-12-20,2025-12-25,-1,ok\n"
    )
    assert hotel.configure(rfm={"frequency": unit}).run().read_guests() == {"a": (21, frequency, 9)}
    assert hotel.read_manifest()["empty_amounts"] == 1


def test_id_is_account_when_over_50_bookings_per_year(hotel):
    def format_visits(guest_id, count, span_days):
        return "".join(
            f"{guest_id},{AS_OF - timedelta(span_days * index // (count - 1))},1\n" for index in range(count)
        )

    hotel.write_export(
        "guest_id,date,amount\n"
        + format_visits("50", 50, 30)
        + format_visits("51", 51, 30)
        + format_visits("slow", 99, 731)
        + format_visits("fast", 102, 731)
    )
    assert hotel.run().read_guests("likely_account") == {"50": False, "51": True, "slow": False, "fast": True}


def test_run_requires_as_of_when_export_is_over_a_year_old(hotel):
    hotel.write_export(HEADER + "1,a,2020-01-01,2020-01-02,5,ok\n2,a,2020-02-01,2020-02-02,5,cancelled\n").configure(
        as_of=None
    )
    assert "--as-of latest" in hotel.run_expecting_error()
    assert hotel.run("--as-of", "latest").read_manifest()["as_of"] == "2020-01-02"
    assert hotel.run("--as-of", "today").read_guests("recency_days")["a"] > 2000
