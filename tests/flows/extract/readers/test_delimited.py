"""Delimited files: line numbers, surplus cells, and combined files that keep their own formats."""

import polars as pl
import pytest

from hotel_rfm.flows.extract import raw_table
from hotel_rfm.flows.extract.readers import files
from support.forms import render_workbook
from support.hotel import Hotel, assert_same_tables

SEMICOLON_HEADER = "guest_id;check_out;amount\n"


@pytest.mark.parametrize(("batch_row_count", "min_large_file_bytes"), [(250_000, 10**7), (100, 10**7), (100, 0)])
def test_daily_files_with_footers_give_the_same_tables_as_one_file(
    tmp_path, monkeypatch, batch_row_count, min_large_file_bytes
):
    single, daily = Hotel(tmp_path / "single").write_synthetic_export().run(), Hotel(tmp_path / "daily")
    for number, bookings in enumerate(single.bookings.iter_slices(130)):
        daily.write_export(
            f"Night audit {number}\n{bookings.write_csv()}Printed by the audit: page 1", f"day-{number}.csv"
        )
    monkeypatch.setattr(raw_table, "BATCH_ROW_COUNT", batch_row_count)
    monkeypatch.setattr(files, "MIN_LARGE_FILE_BYTES", min_large_file_bytes)
    assert_same_tables(single.read_tables(), daily.run().read_tables())
    records = daily.read_manifest()["source"]["files"]
    line_counts = [(record["file"], record["rows"], record["skipped_lines"]) for record in records]
    assert line_counts[:23] == [(f"exports/day-{number}.csv", 130, 1) for number in range(23)]


def test_date_order_decimal_separator_and_encoding_are_detected_for_each_file(hotel):
    hotel.write_export((SEMICOLON_HEADER + "Müller;01/12/2025;1.234\nx;13/12/2025;0,5\n").encode("cp1252"), "1.csv")
    hotel.write_export(SEMICOLON_HEADER + "Möller;12/01/2025;1.234\nx;12/13/2025;1.5", "2.csv")
    assert hotel.run().read_guests() == {"Müller": (30, 1, 1234), "Möller": (30, 1, 1.234), "x": (18, 1, 2)}
    hotel.write_export(SEMICOLON_HEADER + "\nx;02/03/2025;1\n", "3.csv")
    assert "3.csv, line 3: 02/03/2025 could be" in hotel.run_expecting_error()


@pytest.mark.parametrize("file_format", ["csv", "xlsx", "parquet"])
def test_unreadable_row_is_attributed_to_its_own_file(hotel, file_format):
    for number in (1, 2, 3):
        rows = [[f"g{number}", "2025-12-01", "5"]] * number + [["bad", "someday", "5"]]
        frame = pl.DataFrame(rows, ["guest_id", "check_out", "amount"], orient="row")
        if file_format == "parquet":
            frame.write_parquet(hotel.directory / "exports" / str(number))
        else:
            hotel.write_export(
                render_workbook([frame.columns, *rows], file_format) if file_format == "xlsx" else frame, str(number)
            )
    first_line = 1 if file_format == "parquet" else 2
    unreadable_rows = hotel.configure(source={"max_unreadable": "50%"}).run().read_table("unreadable_rows")
    assert unreadable_rows.select("file", "line").rows() == [
        (f"exports/{number}", first_line + number) for number in (1, 2, 3)
    ]


def test_malformed_line_is_attributed_to_its_own_file(hotel):
    hotel.write_export(SEMICOLON_HEADER + "a;2025-12-01;5\n" * 9, "1.csv")
    hotel.write_export(SEMICOLON_HEADER + 'a;2025-12-01;5\n"b "x" c";2025-12-01;5\n', "2.csv")
    assert "2.csv, line 3: a quote" in hotel.run_expecting_error()


def test_unreadable_rows_have_their_original_line_numbers(hotel):
    hotel.write_export(
        "Arrivals\n\nguest_id,check_in,check_out,amount,note\n"
        'a,2025-12-01,2025-12-02,5,"two\nlines"\n\n'
        "b,2025-12-03,2025-12-02,5,\nc,2025-13-01,2025-12-02,5,\nd,2025-12-01,2025-12-02,free,\n"
        "e,2025-12-01,2025-12-02,1,200.00,x\nf,,,5,\ng,,2025-12-02,5\n"
    )
    assert "5 of 7 rows" in hotel.run_expecting_error()
    hotel.configure(source={"max_unreadable": "80%"}).run()
    assert hotel.read_table("unreadable_rows").select("line", "column", "value", "reason").rows() == [
        (7, "check_out", "2025-12-02", "check-out before check-in"),
        (8, "check_in", "2025-13-01", "not a date"),
        (9, "amount", "free", "not an amount"),
        (10, None, None, "more cells than the header has"),
        (11, "check_in", None, "no date"),
    ]
    assert hotel.read_guests().keys() == {"a", "g"}


def test_empty_surplus_cell_makes_a_row_unreadable_only_when_a_comma_split_the_amount(hotel):
    rows = "a,2025-12-31,1,250.00,\nb,2025-12-31,5,late,\n" + "c,2025-12-31,5,12\n" * 2
    hotel.write_export("guest_id,check_out,amount,note\n" + rows).configure(source={"max_unreadable": "30%"})
    assert hotel.run().read_guests("monetary") == {"b": 5, "c": 10}
