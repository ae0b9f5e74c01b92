"""Inference of each file's date order and decimal separator, and the errors when the values do not decide them."""

import pytest

from hotel_rfm.flows.extract import raw_table
from support.hotel import HEADER

MINIMAL_HEADER = "guest_id;check_out;amount\n"


@pytest.mark.parametrize(
    ("rows", "expected_message", "source", "expected_guests"),
    [
        ("a;01/12/2025;5\n", "line 2: 01/12/2025 could be", {"date_format": "%d/%m/%Y"}, {"a": (30, 1, 5)}),
        ("a;25/12/01;5\nb;25/12/30;5\n", "its year", {"date_format": "%y/%m/%d"}, {"a": (30, 1, 5), "b": (1, 1, 5)}),
        ("a;2025-12-31;1.234\n", "line 2: 1.234 could be", {"decimal": ","}, {"a": (0, 1, 1234)}),
        ("a;2025-12-31;1,234\n", "line 2: 1,234 could be", {"decimal": ","}, {"a": (0, 1, 1.234)}),
        (
            "a;30/12/2025;5\nb;29/12/2025;5\nc;12/30/2025;5\n",
            "line 4: 12/30/2025 is month-first",
            {"date_format": "%d/%m/%Y", "max_unreadable": "50%"},
            {"a": (1, 1, 5), "b": (2, 1, 5)},
        ),
        (
            "a;2025-12-31;5.5\nb;2025-12-31;5,5\n",
            "decimal comma",
            {"decimal": ".", "max_unreadable": 0.5},
            {"a": (0, 1, 5.5)},
        ),
    ],
)
def test_ambiguous_format_stops_run_until_it_is_configured(hotel, rows, expected_message, source, expected_guests):
    error_message = hotel.write_export(MINIMAL_HEADER + rows).run_expecting_error()
    assert expected_message in error_message
    assert next(iter(source)) in error_message
    assert hotel.configure(source=source).run().read_guests() == expected_guests


def test_file_overrides_configured_date_order_when_three_values_contradict_it(hotel):
    hotel.write_export(MINIMAL_HEADER + "a;12/30/2025;5\nb;12/29/2025;5\nc;12/28/2025;5\nd;12/01/2025;5\n", "us.csv")
    hotel.write_export(MINIMAL_HEADER + "e;01/12/2025;5\n", "short.csv").configure(source={"date_format": "%d/%m/%Y"})
    assert hotel.run().read_guests("recency_days") == {"a": 1, "b": 2, "c": 3, "d": 30, "e": 30}


def test_last_batch_decides_formats_of_first_batch(hotel, monkeypatch):
    monkeypatch.setattr(raw_table, "BATCH_ROW_COUNT", 1000)
    hotel.write_export(MINIMAL_HEADER + "a;12/01/2025;1.234\n" * 600_000 + "b;12/30/2025;0,5\n")
    assert hotel.run().read_guests() == {"a": (30, 1, 1234 * 600_000), "b": (1, 1, 0.5)}


def test_conflicting_values_in_cancelled_rows_do_not_stop_run(hotel):
    hotel.write_export(
        HEADER + '1,a,30/12/2025,31/12/2025,5.5 EUR,ok\n2,a,12/30/2025,junk,"1,5",cancelled\n3,a,,,2 USD,cxl\n'
    )
    assert hotel.run().read_ledger() == {"cancelled": 2, "counted": 1}
    assert hotel.read_table("row_ledger").filter(outcome="cancelled")["amount"].item() is None
