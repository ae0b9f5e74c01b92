"""Deduplication of bookings and lines, tested through complete runs."""

import os

import pytest

from support.hotel import HEADER

HEADER_WITHOUT_BOOKING_ID = "guest_id,check_out,amount\n"


def format_row(booking_id, guest_id, amount, days="01-02", status="ok"):
    """Return a CSV row. `days` gives the days of check-in and check-out in December 2025."""
    check_in_day, check_out_day = days.split("-")
    return f"{booking_id},{guest_id},2025-12-{check_in_day},2025-12-{check_out_day},{amount},{status}\n"


def test_conflicting_versions_stop_run_with_locations_and_settings(hotel):
    error_message = hotel.write_export(HEADER + format_row(1, "a", 5) + format_row(1, "a", 6)).run_expecting_error()
    for fragment in ("Booking 1", "line 2", "line 3", "rows: line", "updated_at", "file_order"):
        assert fragment in error_message
    assert "Booking 1" in hotel.configure(source={"file_order": "name"}).run_expecting_error()


def test_latest_version_is_kept_when_it_changes_guest_or_cancels(hotel):
    versions = [
        (1, "b", 6, "ok", "10:00"),
        (1, "a", 5, "ok", "09:00"),
        (2, "a", 7, "ok", "09:00"),
        (2, "a", 7, "cancelled", "11:00"),
    ]
    rows = "".join(
        f"{booking_id},{guest_id},2025-12-01,{amount},{status},2025-12-05 {time}\n"
        for booking_id, guest_id, amount, status, time in versions
    )
    hotel.write_export("booking_id,guest_id,check_out,amount,status,updated_at\n" + rows)
    hotel.configure(execution={"partitions": 16})
    assert hotel.run().read_guests("monetary") == {"b": 6}
    assert hotel.read_ledger() == {"duplicate": 2, "cancelled": 1, "counted": 1}


@pytest.mark.parametrize(("file_order", "expected_amount"), [("name", 10), ("modified", 9)])
def test_file_order_selects_version_across_files(hotel, file_order, expected_amount):
    hotel.write_export(HEADER + format_row(1, "a", 9), "day-9.csv")
    hotel.write_export(HEADER + format_row(1, "a", 10), "day-10.csv")
    os.utime(hotel.directory / "exports" / "day-10.csv", (0, 0))
    assert "file_order" in hotel.run_expecting_error()
    assert hotel.configure(source={"file_order": file_order}).run().read_guests("monetary") == {"a": expected_amount}


def test_booking_ids_and_stays_are_scoped_to_property(hotel):
    hotel.write_export("Hotel,booking_id,guest_id,check_out,amount\nnorth,1,a,2025-12-31,5\nsouth,1,a,2025-12-31,5\n")
    assert hotel.run().read_guests() == {"a": (0, 2, 10)}


def test_identical_rows_without_id_count_within_file_and_require_overlap_across_files(hotel):
    row = "a,2025-12-31,5\n"
    assert hotel.write_export(HEADER_WITHOUT_BOOKING_ID + row * 2, "a.csv").run().read_guests("monetary") == {"a": 10}
    assert "source.overlap" in hotel.write_export(HEADER_WITHOUT_BOOKING_ID + row * 3, "b.csv").run_expecting_error()
    assert hotel.configure(source={"overlap": "keep"}).run().read_guests("monetary") == {"a": 25}
    assert hotel.configure(source={"overlap": "drop"}).run().read_ledger() == {"duplicate": 2, "counted": 3}


def test_lines_are_summed_and_copies_in_another_file_are_duplicates(hotel):
    lines = [
        format_row(1, "a", 5),
        format_row(1, "a", 5),
        format_row(1, "a", 7, "09-10"),
        format_row(1, "a", 100, "20-21", "cancelled"),
    ]
    hotel.write_export(HEADER + "".join(lines), "a.csv").write_export(HEADER + "".join(reversed(lines)), "b.csv")
    hotel.configure(source={"rows": "line"}).run()
    assert hotel.read_guests("recency_days", "frequency", "monetary", "nights", "bookings") == {"a": (21, 1, 17, 9, 1)}
    assert hotel.read_ledger() == {"duplicate": 4, "cancelled": 1, "counted": 3}

    assert "Booking 1" in hotel.write_export(HEADER + "".join(lines[1:]), "b.csv").run_expecting_error()
    assert hotel.configure(source={"file_order": "name"}).run().read_guests("monetary") == {"a": 12}


def test_reversed_lines_are_cancelled(hotel):
    lines = [
        *(format_row(1, "reversed", 80), format_row(1, "reversed", -80)),
        *(format_row(2, "reversed later", 80), format_row(2, "reversed later", -80, "20-20")),
        *(format_row(3, "one of two rooms", amount) for amount in (80, 80, -80)),
        *(format_row(4, "partial refund", 80), format_row(4, "partial refund", -30, "20-20")),
        format_row(5, "free", 0),
    ]
    hotel.write_export(HEADER + "".join(lines)).configure(source={"rows": "line"}).run()
    assert hotel.read_guests() == {"one of two rooms": (29, 1, 80), "partial refund": (29, 1, 50), "free": (29, 1, 0)}
    assert hotel.read_ledger() == {"cancelled": 6, "counted": 4}


def test_lines_with_different_guests_stop_run(hotel):
    hotel.write_export(HEADER + format_row(1, "a", 5) + format_row(1, "b", 5)).configure(source={"rows": "line"})
    assert "different guest ids" in hotel.run_expecting_error()
