"""An export that has stopped changing is reported, and a closed or quiet hotel is not."""

import json
from datetime import date, timedelta

import polars as pl
import pytest

from hotel_rfm.config.settings import Settings
from hotel_rfm.flows.operations.synthetic_data import generate_group_bookings
from hotel_rfm.transforms.quality.freshness import ExportActivity, estimate_missed_check_outs
from support.hotel import AS_OF, MINIMAL_MODEL, run_command

BOOKINGS = generate_group_bookings(6000, AS_OF)
FREEZE_DATE = AS_OF - timedelta(30)


def export_on(day, is_departures_only, frozen_hotels=()):
    """Return the export of `day`, in which the rows of `frozen_hotels` are those of FREEZE_DATE."""
    export_date = pl.when(pl.col("Hotel").is_in(frozen_hotels)).then(FREEZE_DATE).otherwise(day)
    return BOOKINGS.filter(pl.col("check_out" if is_departures_only else "booked_at") < export_date)


@pytest.mark.parametrize("is_departures_only", [False, True])
def test_frozen_property_is_named_and_alerted_once_until_it_catches_up(hotel, receiver, is_departures_only):
    def run_on(day, frozen_hotels):
        hotel.write_export(export_on(day, is_departures_only, frozen_hotels)).run("--as-of", day)
        return run_command("status", hotel.config)

    hotel.configure(alerts={"urls": receiver.url}, **MINIMAL_MODEL)
    assert run_on(FREEZE_DATE, []).status == run_on(FREEZE_DATE + timedelta(1), ["Lakeside"]).status == 0
    for days in (21, 28):
        result = run_on(FREEZE_DATE + timedelta(days), ["Lakeside"])
        assert (result.status, "export of Lakeside has stopped changing" in result.err) == (1, True)
    [alert] = receiver.alerts
    [message] = json.loads((hotel.output / "status.json").read_text())["stale"]
    assert str(FREEZE_DATE) in message
    assert message in alert["message"]
    assert message in hotel.read_table("runs")["warnings"][-1]

    hotel.configure(source={"stale_after_days": {"LAKESIDE": 30}})
    assert run_on(FREEZE_DATE + timedelta(29), ["Lakeside"]).status == 0
    hotel.configure(source={"stale_after_days": None})
    assert run_on(AS_OF, []).status == 0


@pytest.mark.parametrize("as_of", ["today", "latest"])
@pytest.mark.parametrize("dropped_columns", [[], ["Hotel"]])
def test_frozen_source_fails_status(hotel, monkeypatch, as_of, dropped_columns):
    hotel.write_export(export_on(FREEZE_DATE, True).drop(dropped_columns)).configure(as_of=as_of, **MINIMAL_MODEL)
    for days, expected_status in ((0, 0), (4, 1)):
        monkeypatch.setattr(Settings, "get_today", lambda _, days=days: FREEZE_DATE + timedelta(days))
        assert run_command("status", hotel.run().config).status == expected_status
    assert hotel.last_result.err.count("stopped changing") == 1


def test_export_of_departures_is_judged_as_such_after_run_with_earlier_as_of_date(hotel):
    hotel.write_export(export_on(FREEZE_DATE, True)).configure(**MINIMAL_MODEL)
    hotel.run("--as-of", FREEZE_DATE - timedelta(10)).write_export(export_on(FREEZE_DATE + timedelta(1), True))
    assert "stopped changing" in hotel.run("--as-of", FREEZE_DATE + timedelta(1)).run().last_result.err


def test_run_after_backfill_of_same_export_is_no_alarm(hotel):
    hotel.write_export(BOOKINGS).configure(**MINIMAL_MODEL)
    assert run_command("backfill", hotel.config, "--from", FREEZE_DATE, "--to", FREEZE_DATE).status == 0
    assert run_command("status", hotel.run().config).status == 0


CHANGED_ON = date(2025, 10, 20)  # a Monday


def build_counts(is_open=lambda day: True, first_year=2023, last_date=CHANGED_ON):
    return {day: 20 for day in pl.date_range(date(first_year, 1, 1), last_date, eager=True) if is_open(day)}


@pytest.mark.parametrize(
    ("counts", "has_upcoming_bookings", "today", "expected"),
    [
        (build_counts(), False, date(2025, 10, 23), 60),
        (build_counts(lambda day: 4 <= day.month <= 10), False, date(2026, 4, 20), 0),
        (build_counts(lambda day: 4 <= day.month <= 10), False, date(2026, 4, 30), 120),
        (build_counts(lambda day: day.weekday() == 0), False, date(2025, 10, 26), 0),
        (build_counts(first_year=2025), True, date(2026, 1, 1), 0),
        (build_counts(first_year=2025, last_date=date(2025, 10, 22)), True, date(2026, 1, 1), 40),
    ],
    ids=["open", "closed early", "overdue reopening", "weekly changeover", "first closure", "departures were due"],
)
def test_missed_check_outs_allow_for_seasons_and_weekdays(counts, has_upcoming_bookings, today, expected):
    activity = ExportActivity(CHANGED_ON, has_upcoming_bookings)
    assert estimate_missed_check_outs(counts, activity, today) == expected
