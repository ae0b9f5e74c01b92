"""Parsing of dates and timestamps, in many languages, formats and time zones."""

from datetime import UTC, date, datetime

import polars as pl
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from hotel_rfm.flows.extract.parsers.dates import DateColumn, DateParser
from support.columns import build_locations
from support.forms import render_workbook


def parse_cells(*cells, is_timestamp=False, date_format=None, timezone="UTC"):
    """Parse `cells` as the only date column of one file."""
    column = DateColumn(pl.Series(cells, dtype=pl.String), build_locations(len(cells)), is_timestamp)
    [dates] = DateParser(date_format, timezone, 1, lambda: [column]).parse_columns([column])
    return dates.to_list()


@pytest.mark.parametrize(
    "cell",
    ["2025/3/4", "2025.03.04", "4 Mar 2025", "Tue, 4 Mar 2025 10:00:00 GMT", "March 4th, 2025", "04MAR25",
     "4 mars 2025", "2025年03月04日 下午3:00", "25年3月4日", "Di, 2025-03-04", "2025年3月4日 星期二",
     "4 mars 2025 14h30", "Mar 4 2025 3 PM", "04-MAR-25 02.00.00.000000 PM",
     "2025-03-04 23:59:59.999", "2025-03-04T12:00:00Z", "45720.75", " 20250304 "],
)  # fmt: skip
def test_unambiguous_date_is_parsed_without_other_rows(cell):
    assert parse_cells(cell) == [date(2025, 3, 4)]


@pytest.mark.parametrize(
    "cell",
    ["4 marzo 2025", "4 de março de 2025", "4 maart 2025", "4 марта 2025 г.", "4 Mart 2025 Salı", "2025년 3월 4일",
     "4 marca 2025"],
)  # fmt: skip
def test_month_and_weekday_names_are_recognized_in_many_languages(cell):
    assert parse_cells(cell) == [date(2025, 3, 4)]


@pytest.mark.parametrize(
    "cell", ["2025-02-30", "0025-03-04", "9999-12-31", "1900-01-01", "soon", "4 jui 2025", "2025-03-04 99:00", "7"]
)
def test_invalid_date_is_null(cell):
    assert parse_cells(cell) == [None]


def test_date_is_converted_to_configured_timezone_only_when_time_has_offset():
    cells = "2025-03-04T20:00:00Z", "2025-03-04 20:00:00", "2025-03-05 01:00+14:00"
    assert [parsed.day for parsed in parse_cells(*cells, timezone="Asia/Shanghai")] == [5, 4, 4]


def test_timestamp_applies_am_and_pm():
    timestamps = parse_cells("13/3/2025 12:05 AM", "13/3/2025 12:05 pm", "13/3/2025 1:05 p.m.", is_timestamp=True)
    assert timestamps == [datetime(2025, 3, 13, hour, 5, tzinfo=UTC) for hour in (0, 12, 13)]


def test_date_format_parses_otherwise_unrecognized_or_ambiguous_dates():
    expected = [date(2025, 3, 4), date(2025, 3, 5)]
    assert parse_cells("040325", date_format="%d%m%y") == [date(2025, 3, 4)]
    assert parse_cells("25/03/04", "25-03-05", date_format="%y/%m/%d") == expected
    assert parse_cells("04/03/25", "5.3.2025 10:00", date_format="%d/%m/%Y") == expected


def test_date_format_is_applied_when_polars_does_not_support_it():
    assert parse_cells("03/04/2025 11PM", date_format="%m/%d/%Y %I%p") == [date(2025, 3, 4)]


def test_workbook_is_rejected_when_excel_has_swapped_days_and_months(hotel):
    rows = [["guest_id", "check_out", "amount"], ["a", date(2025, 1, 12), 5], ["b", "20/04/2025", 5]]
    assert "line 3: 20/04/2025 is text" in hotel.write_export(render_workbook(rows, "xlsx")).run_expecting_error()

    rows.append(["c", date(2025, 1, 13), 5])  # a date cell with a day above 12 disproves the swap
    assert hotel.write_export(render_workbook(rows, "xlsx")).run().read_ledger() == {"counted": 3}


@pytest.mark.parametrize(("settings", "expected_days"), [({}, [18, 18]), ({"timezone": "UTC"}, [17, 19])])
def test_parquet_timestamp_keeps_date_of_its_own_zone_unless_timezone_is_set(hotel, settings, expected_days):
    for guest_id, zone, hour in (("a", "Europe/Berlin", 0), ("b", "America/Denver", 23)):
        check_out = pl.datetime(2025, 5, 18, hour, time_unit="ms", time_zone=zone)
        rows = pl.select(guest_id=pl.lit(guest_id), check_out=check_out, amount=5)
        rows.write_parquet(hotel.directory / "exports" / guest_id)
    assert hotel.configure(**settings).run().read_guests("last_stay") == {
        "a": date(2025, 5, expected_days[0]),
        "b": date(2025, 5, expected_days[1]),
    }


@pytest.mark.parametrize("unit", ["ms", "ns"])
@pytest.mark.parametrize(("settings", "expected_days"), [({}, [18, 18, 18]), ({"timezone": "UTC"}, [17, 17, 19])])
def test_parquet_timestamp_is_parsed_with_any_unit_and_offset(hotel, unit, settings, expected_days):
    time_by_zone = {"Asia/Kolkata": "00:10+05:30", "+05:30": "00:10+05:30", "-03:30": "23:50-03:30"}
    for index, (zone, time) in enumerate(time_by_zone.items()):
        epoch_times = pl.Series([datetime.fromisoformat(f"2025-05-18 {time}").astimezone(UTC)]).dt.epoch(unit)
        # polars cannot write a zone that is only an offset.
        columns = {
            "guest_id": Array([f"g{index}"], DataType.string()),
            "check_out": Array.from_arrow(epoch_times).cast(DataType.timestamp(unit, tz=zone)),
            "amount": Array([5], DataType.int32()),
        }
        write_parquet(Table.from_pydict(columns), hotel.directory / "exports" / f"{index}.parquet")
    assert hotel.configure(**settings).run().read_guests("last_stay") == {
        f"g{index}": date(2025, 5, day) for index, day in enumerate(expected_days)
    }
