"""The table `source_changes`, against counts that are known by construction and against a plain reference."""

from collections import Counter
from datetime import timedelta
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hotel_rfm.flows.operations.synthetic_data import generate_group_bookings
from support.hotel import AS_OF, MINIMAL_MODEL, Hotel

PREVIOUS_AS_OF = AS_OF - timedelta(1)
COLUMNS = ["booking_id", "guest_id", "hotel", "check_in", "check_out", "amount", "status"]


def read_changes(hotel, as_of=AS_OF):
    rows = hotel.read_table("source_changes").filter(as_of=as_of).select("property", "change", "bookings", "amount")
    return {(name, change): (count, amount) for name, change, count, amount in rows.iter_rows()}


def build_row(number, guest, hotel, days_ago, amount, status="ok"):
    return [f"B{number}", guest, hotel, AS_OF - timedelta(days_ago + 2), AS_OF - timedelta(days_ago), amount, status]


def write_rows(hotel, rows, dropped_columns=()):
    return hotel.write_export(pl.DataFrame(rows, COLUMNS, orient="row").drop(dropped_columns))


@pytest.mark.parametrize("has_booking_ids", [True, False])
def test_each_type_of_change_is_counted_by_property(hotel, has_booking_ids):
    dropped_columns = [] if has_booking_ids else ["booking_id"]
    rows = [build_row(index, f"G{index // 2}", "NS"[index % 2], 300 - index, 100 + index) for index in range(40)]
    rows += [build_row(40, "G0", "N", 300, 100), build_row(41, "refunded", "N", 100, -5)]  # a second room; no stay
    write_rows(hotel, rows, dropped_columns).run("--as-of", PREVIOUS_AS_OF)

    rows[2][6], rows[3][6] = "cancelled", "no show"
    rows[4][5] += 30
    rows[6][5] -= 10
    rows[7][1] = "G0"
    rows[9][2] = "N"
    del rows[40], rows[11]
    rows += [build_row(50, "late", "S", 200, 70), build_row(51, "upcoming", "S", -30, 80)]
    expected = {
        ("N", "cancelled"): (1, 102),
        ("S", "cancelled"): (1, 103),
        ("N", "amount_changed"): (2, 20),
        ("S", "moved"): (1, 107),
        ("S", "property_changed"): (1, 109),
        ("N", "removed"): (1, 100),
        ("S", "removed"): (1, 111),
        ("S", "added"): (1, 70),
    }
    assert read_changes(write_rows(hotel, rows, dropped_columns).run()) == expected
    assert read_changes(hotel.run()) == expected  # a repeated run keeps the counts of its date
    hotel.run("--as-of", AS_OF + timedelta(1))
    assert (read_changes(hotel), read_changes(hotel, AS_OF + timedelta(1))) == (expected, {})


def count_changes_by_booking_id(previous, current):
    """Return the reference result for two exports with booking ids, no refunds and only past stays."""
    old, new = ({row["booking_id"]: row for row in rows.iter_rows(named=True)} for rows in (previous, current))
    counts, amounts = Counter(), Counter()

    def add_change(row, change, amount=None):
        counts[row["Hotel"], change] += 1
        amounts[row["Hotel"], change] += row["amount"] if amount is None else amount

    for booking_id, row in new.items():
        if booking_id not in old:
            add_change(row, "added")
    for booking_id, row in old.items():
        if (new_row := new.get(booking_id)) is None or new_row["status"] == "cancelled":
            add_change(row, "cancelled" if new_row else "removed")
            continue
        if new_row["amount"] != row["amount"]:
            add_change(row, "amount_changed", new_row["amount"] - row["amount"])
        if new_row["guest_id"] != row["guest_id"]:
            add_change(row, "moved")
        if new_row["check_out"] != row["check_out"]:
            add_change(row, "dates_changed")
    return {key: (counts[key], amounts[key]) for key in counts}


@settings(max_examples=6)
@given(seed=st.integers(0, 1000), percent=st.sampled_from([1, 20, 60]), partition_count=st.sampled_from([1, 5]))
def test_counts_match_reference_for_random_edits(tmp_path_factory, seed, percent, partition_count):
    def is_drawn(salt):
        return pl.int_range(pl.len()).shuffle(seed * 10 + salt) * 100 < percent * pl.len()

    bookings = generate_group_bookings(1500, AS_OF, seed).filter(pl.col("amount") > 0, status="checked_out")
    bookings = bookings.unique(["guest_id", "check_in"], keep="first", maintain_order=True)
    previous = bookings.remove(is_drawn(0) & (pl.col("check_out") < AS_OF - timedelta(100)))
    previous = previous.filter(pl.col("check_out") < AS_OF)
    is_previous = pl.col("booking_id").is_in(previous["booking_id"].implode())
    current = bookings.filter(pl.col("check_out") < AS_OF).with_columns(
        amount=pl.col("amount") + pl.when(is_drawn(1)).then(Decimal("0.01")).otherwise(Decimal(0)),
        guest_id=pl.when(is_drawn(2)).then(pl.col("guest_id") + "x").otherwise("guest_id"),
        status=pl.when(is_drawn(3), is_previous).then(pl.lit("cancelled")).otherwise("status"),
        check_out=pl.col("check_out") + pl.duration(days=is_drawn(4).cast(pl.Int32)),
    )
    current = current.remove(is_drawn(5)).sample(fraction=1, shuffle=True, seed=seed)
    hotel = Hotel(tmp_path_factory.mktemp("edits")).configure(**MINIMAL_MODEL)
    hotel.write_export(previous).run("--as-of", PREVIOUS_AS_OF)
    hotel.write_export(current).configure(execution={"partitions": partition_count}).run("--force")
    assert read_changes(hotel) == count_changes_by_booking_id(previous, current)


def test_bookings_before_window_are_left_out_of_both_sides(hotel):
    rows = [build_row(index, f"G{index}", "N", 20 * index, 100) for index in range(60)]
    write_rows(hotel, rows).configure(rfm={"window_days": 500}).run("--as-of", PREVIOUS_AS_OF)
    assert read_changes(write_rows(hotel, rows[:11]).configure(rfm={"window_days": 210}).run()) == {}
    assert read_changes(write_rows(hotel, rows).configure(rfm={"window_days": None}).run()) == {}
