from datetime import date, timedelta

import polars as pl
import pytest

from hotel_rfm.config.settings import RfmSettings
from hotel_rfm.transforms.guests.rfm import measure_guests
from support.hotel import Hotel, run_command
from support.rows import build_bookings


def build_trips(trip_count, interval_days, *rooms):
    """Return the bookings of regular trips. Each room is its check-in and check-out, in days from the trip's start."""
    trip_starts = [date(2024, 1, 1) + timedelta(index * interval_days) for index in range(trip_count)]
    return [
        {"check_in": start + timedelta(first_day), "check_out": start + timedelta(last_day)}
        for start in trip_starts
        for first_day, last_day in rooms
    ]


@pytest.mark.parametrize(
    ("rows", "is_account"),
    [
        (build_trips(24, 30, (0, 4), (1, 3), (2, 6)), True),  # several parties at once, 36 a year
        (build_trips(60, 12, (0, 2), (0, 2)), False),  # a family in two rooms, 30 times a year
        (build_trips(8, 90, (0, 7), (1, 7)), False),  # one whose second room comes a day later
        (build_trips(45, 16, (0, 2), (2, 3)), False),  # a commuter who keeps extending
        (build_trips(120, 6, (0, 1)), True),
    ],
)
def test_account_is_detected_from_booking_rate_and_overlaps(rows, is_account):
    assert (
        measure_guests(build_bookings(*rows), date(2026, 1, 1), RfmSettings()).guests["likely_account"].item()
        == is_account
    )


@pytest.mark.parametrize(("booking_count", "is_account"), [(200, False), (201, True)])
def test_rate_equal_to_the_limit_is_not_an_account(booking_count, is_account):
    days = [date(2021, 1, 1) + timedelta(1461 * index // (booking_count - 1)) for index in range(booking_count)]
    bookings = build_bookings(*({"check_in": day, "check_out": day} for day in days))  # exactly four years
    assert measure_guests(bookings, date(2026, 1, 1), RfmSettings()).guests["likely_account"].item() == is_account


def test_accounts_do_not_affect_grades_or_clusters(hotel, tmp_path):
    segments = hotel.write_synthetic_export(8000).run().read_table("segments")
    accounts = hotel.read_table("guest_segments").filter("likely_account")
    assert segments["is_accounts"].to_list() == [False] * 9 + [True]
    assert (segments["guests"][-1], set(accounts["segment_id"])) == (accounts.height, {10})
    assert accounts["guest_id"][0] in run_command("show", "segment", 10, "--config", hotel.config).out

    without_accounts = Hotel(tmp_path / "others").write_export(
        hotel.bookings.filter(~pl.col("guest_id").is_in(accounts["guest_id"].implode()))
    )
    columns = "segment_id", "segment_name", "rfm_cell"
    assert without_accounts.run().read_guests(*columns).items() <= hotel.read_guests(*columns).items()


def test_settings_override_account_detection(hotel):
    account_id = (
        hotel.write_synthetic_export(8000)
        .run("--as-of", "2025-12-01")
        .read_table("guest_segments")
        .filter("likely_account")["guest_id"][0]
    )
    segment_by_guest = (
        hotel.configure(rfm={"accounts": ["G10001"], "not_accounts": [account_id]}).run().read_guests("segment_id")
    )
    assert segment_by_guest["G10001"] == 10 != segment_by_guest[account_id]
    assert "G10001" not in (hotel.current / "run.json").read_text() + (hotel.current / "report.html").read_text()
