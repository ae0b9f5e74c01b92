"""A column that affects the result is either mapped or raises a question, regardless of its header."""

import re
from datetime import date

import pytest

from support.hotel import run_command

BASE_HEADER = "Guest ID,Arrival,Departure,Total"


def build_export(extra_header, *extra_cells):
    """Return a CSV with one guest for each of `extra_cells`, which is appended to an otherwise identical booking."""
    rows = (f"g{index},2025-12-01,2025-12-03,100,{cells}\n" for index, cells in enumerate(extra_cells))
    return f"{BASE_HEADER},{extra_header}\n" + "".join(rows)


@pytest.mark.parametrize(
    ("export", "role"),
    [
        (build_export("State", *["Checked out"] * 250, "Held"), "status"),
        (build_export("Xq", "zu", "zu", "ka"), "status"),
        (build_export("Status Code", "CO", "CX"), "status"),
        (build_export("Situation", "Confirmée", "Confirmée", "Annulée par le client"), "status"),
        (build_export("Xq", "nein", "nein", "ja"), "status"),
        (build_export("PMS booking code", "X1", "X1"), "booking_id"),
        (build_export("Paid in", "USD", "RMB"), "currency"),
        (build_export("Paid in", "JPY", "JPY"), "currency"),
    ],
)
def test_likely_column_raises_question_until_role_is_set_to_null(hotel, export, role):
    assert f"may be the {role}" in hotel.write_export(export).run_expecting_error()
    assert hotel.configure(source={"columns": {role: None}}).run().read_ledger().keys() == {"counted"}


@pytest.mark.parametrize(
    "export",
    [
        build_export("State", "TX", "CA"),
        build_export("Country", "FR", "FR"),
        build_export("Cancellation policy", "Flexible", "48h"),
    ],
)
def test_irrelevant_column_raises_no_question(hotel, export):
    assert hotel.write_export(export).run().read_ledger() == {"counted": 2}


@pytest.mark.parametrize(
    ("rate_header", "total_header"), [("Tarif", "Total TTC"), ("Preis", "Gesamt"), ("房费", "消费总额")]
)
def test_total_is_preferred_to_rate_when_both_are_present(hotel, rate_header, total_header):
    hotel.write_export(f"Guest ID,Departure,{rate_header},{total_header},Total nights\na,2025-12-31,100,500,5\n")
    assert hotel.run().read_guests("monetary") == {"a": 500}
    hotel.write_export(f"Guest ID,Departure,{rate_header},{total_header},Total nights\na,2025-12-31,100,530,5\n")
    assert f"{total_header} (530) and {rate_header} (100) could each be amount" in hotel.run_expecting_error()


def test_generic_date_is_not_check_in_when_other_date_columns_exist(hotel):
    hotel.write_export("Gastnummer;Datum;Von;Bis;Betrag\na;15.01.2025;21.03.2025;23.03.2025;100,00\n")
    assert hotel.run().read_guests("first_stay", "last_stay") == {"a": (date(2025, 3, 21), date(2025, 3, 23))}


def test_cancellation_date_cancels_row_only_when_status_is_absent(hotel):
    hotel.write_export(build_export("Storniert am", "", "20.11.2025", "-", "1900-01-01"))
    assert hotel.run().read_guests().keys() == {"g0", "g2", "g3"}
    hotel.write_export(build_export("Storniert am,Status", "20.11.2025,confirmed"))
    assert hotel.run("--force").read_ledger() == {"counted": 1}


def test_check_out_is_derived_from_nights(hotel):
    rows = "a,2025-12-01,3,1\na,2025-12-04,2 nights,2\nin house,2025-12-30,14,4\nb,2025-12-01,,8\nc,2025-12-01,?,16\n"
    hotel.write_export("Guest ID,Arrival,Nights,Total\n" + rows).configure(source={"max_unreadable": "20%"})
    assert hotel.run().read_guests() == {"a": (25, 1, 3), "b": (30, 1, 8)}
    assert hotel.read_ledger() == {"unreadable": 1, "upcoming": 1, "counted": 3}


@pytest.mark.parametrize(
    "export",
    [build_export("Booking No,Room", "1,101", "1,102"), build_export("Res.-Nr.,Day", "1,2025-12-01", "1,2025-12-02")],
)
def test_rows_setting_is_required_when_booking_rows_differ_in_room_or_night(hotel, export):
    error_message = hotel.write_export(export.replace("g1", "g0")).run_expecting_error()
    assert "rows: line" in error_message
    assert "rows: booking" in error_message
    assert hotel.configure(source={"rows": "line"}).run().read_guests("monetary") == {"g0": 200}
    assert hotel.configure(source={"rows": "booking"}).run().read_guests("monetary") == {"g0": 100}


def test_booking_is_deduplicated_when_room_changes_between_files(hotel):
    hotel.write_export(build_export("Booking No,Room", "1,101"), "a.csv")
    hotel.write_export(build_export("Booking No,Room", "1,102"), "b.csv")
    assert hotel.run().read_ledger() == {"duplicate": 1, "counted": 1}


def test_line_id_or_overlap_is_required_when_booking_lines_span_files(hotel):
    hotel.write_export(build_export("Booking No,Night", "1,2025-12-01"), "a.csv")
    hotel.write_export(build_export("Booking No,Night", "1,2025-12-02"), "b.csv").configure(source={"rows": "line"})
    assert "line_id" in hotel.run_expecting_error()
    assert hotel.configure(source={"overlap": "keep"}).run().read_guests("monetary", "bookings") == {"g0": (200, 1)}


def test_hash_sign_in_header_means_number(hotel):
    hotel.write_export("Confirmation #,Guest,Guest #,Departure,Total\n" + "1,Ann,AB1,2025-12-31,5\n" * 2)
    assert hotel.run().read_guests("monetary") == {"AB1": 5}
    hotel.config.write_text("source:\n  path: exports/*\n  columns:\n    guest_id: Guest #\n")
    assert "line 4: YAML takes the #" in run_command("run", hotel.config).err


def test_run_fails_when_header_currency_contradicts_currency_column(hotel):
    hotel.write_export("Guest ID,Departure,Total (EUR),Currency\na,2025-12-31,200,JPY\n")
    assert "source.columns.currency to null" in hotel.run_expecting_error()


def test_property_comparison_ignores_case(hotel):
    hotel.write_export(build_export("Booking No,Hotel", "1,Seaview"), "a.csv")
    hotel.write_export(build_export("Booking No,Hotel", "1,SEAVIEW"), "b.csv")
    assert hotel.run().read_guests("monetary") == {"g0": 100}


@pytest.mark.parametrize(
    "export", [build_export("State", "Checked out", "Cancelled"), build_export("Storniert?", "nein", "ja")]
)
def test_unambiguous_cancellation_column_is_mapped_without_question(hotel, export):
    assert hotel.write_export(export).run().read_ledger() == {"cancelled": 1, "counted": 1}


@pytest.mark.parametrize(
    ("header", "false_cells", "true_cells"),
    [
        ("Refunded", "N", "Y"),
        ("Refunded", "", "Yes"),
        ("Status,Refunded", "confirmed,", "confirmed,x"),
        ("Deleted,Refunded", "0,0", "0,1"),
    ],
)
def test_flag_raises_question_when_first_true_value_follows_sample(hotel, header, false_cells, true_cells):
    assert hotel.write_export(build_export(header, *[false_cells] * 2501)).run().read_ledger() == {"counted": 2501}
    hotel.write_export(build_export(header, *[false_cells] * 2500, true_cells))
    assert "line 2502: Refunded may mark rows that do not count" in hotel.run_expecting_error()
    hotel.configure(source={"columns": {"cancelled": "Refunded"}})
    assert hotel.run().read_ledger() == {"counted": 2500, "cancelled": 1}


def test_flag_raises_no_question_when_true_only_on_cancelled_row(hotel):
    hotel.write_export(build_export("Status,Refunded", *["confirmed,N"] * 2500, "cancelled,Y"))
    assert hotel.run().read_ledger() == {"counted": 2500, "cancelled": 1}


@pytest.mark.parametrize(("cell", "role"), [("2025-11-20", "cancelled_at"), ("cancelled", "status")])
def test_empty_column_raises_question_when_value_follows_sample(hotel, cell, role):
    hotel.write_export(build_export("Refunded on", *[""] * 2500, cell))
    assert "line 2502: Refunded on may be the status" in hotel.run_expecting_error()
    hotel.configure(source={"columns": {role: "Refunded on"}, "statuses": {"valid": [""]}})
    assert hotel.run().read_ledger() == {"counted": 2500, "cancelled": 1}


def test_init_keeps_flag_watched_when_it_is_not_true_on_any_valid_row(hotel):
    hotel.write_export(build_export("Cancelled,Refunded", "No,No", "Yes,Yes"))
    export_path = hotel.directory / "exports" / "bookings.csv"
    run_command("init", export_path, "--out", config := hotel.directory / "generated.yaml")
    assert "1 counted, 1 cancelled" in run_command("run", config, "--as-of", "2025-12-31").out
    hotel.write_export(build_export("Cancelled,Refunded", "No,No", "Yes,No", "No,Yes"))
    assert "may mark rows that do not count" in run_command("run", config, "--as-of", "2025-12-31").err


@pytest.mark.parametrize(
    "export",
    [
        build_export("Cancelled,No Show", "No,No", "No,Yes", "Yes,?"),
        build_export("Status,No Show", "ok,No", "ok,Yes", "cancelled,?"),
        build_export("Status,No Show", "ok,No", "ok,No", "ok,Yes (late)"),
        build_export("Status,No Show", *["ok,No"] * 2500, "ok,Yes (late)"),
        build_export("Cancelled,No Show", "0,1", "0,1", "1,0") + "Grand Total,,,300,1,2\n",
    ],
    ids=["with another flag", "with a status", "remark on only yes", "remark after sample", "total row"],
)
def test_flag_raises_question_despite_non_boolean_cell(hotel, export):
    assert re.search("No Show.* may mark rows that do not count", hotel.write_export(export).run_expecting_error())


def test_flag_cancels_rows_despite_non_boolean_cell(hotel):
    hotel.write_export(
        build_export("Cancelled,Deleted", "No,No", "Yes,No", "?,Yes", "Yes (late),No", "no (rebooked),No")
    )
    assert hotel.run().read_ledger() == {"counted": 2, "cancelled": 3}


def test_count_column_is_not_mapped_as_flag(hotel):
    hotel.write_export(build_export("Cancelled,Previous cancellations", "0,0", "0,0", "0,1", "1,0", "0,3"))
    assert hotel.run().read_ledger() == {"counted": 4, "cancelled": 1}


def test_only_flag_may_be_status_when_it_has_other_words(hotel):
    hotel.write_export(build_export("Cancelled", "No", "No", "By the guest"))
    assert "may be the status" in hotel.run_expecting_error()


@pytest.mark.parametrize(
    ("header", "false_cells", "other_cells"),
    [
        ("Status,Cancelled", "ok,No", "ok,not cancelled"),
        ("Cancelled,VIP status", "No,No", "No,Gold"),
        ("Status,Free cancellation", "ok,No", "ok,until 18:00"),
    ],
)
def test_non_boolean_word_in_flag_is_not_true(hotel, header, false_cells, other_cells):
    hotel.write_export(build_export(header, false_cells, false_cells, other_cells))
    assert hotel.run().read_ledger() == {"counted": 3}


def test_amount_after_sampled_zeros_is_not_true(hotel):
    hotel.write_export(build_export("Status,Refund", *["ok,0"] * 2500, "ok,35"))
    assert hotel.run().read_ledger() == {"counted": 2501}


def test_flag_accepts_float_values(hotel):
    hotel.write_export(build_export("is_canceled", "0.0", "1.0", ""))
    assert hotel.run().read_ledger() == {"counted": 2, "cancelled": 1}


def test_price_column_without_numbers_is_reported_as_unreadable(hotel):
    rows = "".join(f"g{day},2025-12-0{day},2025-12-1{day},tbd\n" for day in range(1, 6))
    message = hotel.write_export("guest_id,check_in,check_out,Price\n" + rows).run_expecting_error()
    assert "Price is tbd: not an amount" in message
