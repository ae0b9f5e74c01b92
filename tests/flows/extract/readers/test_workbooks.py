"""Workbooks: sheet selection, error cells, formulas and date epochs."""

from datetime import date

import pytest
import xlsxwriter
lazy import openpyxl

from support.forms import render_workbook

GRID = [["guest_id", "check_out", "amount"], ["a", date(2025, 12, 31), 5]]


def test_sheet_is_selected_automatically_only_when_it_is_the_only_candidate(hotel):
    cover = {"Cover": [["Bookings report", "2025"]], "Empty": []}
    assert hotel.write_export(render_workbook(GRID, "xlsx", cover)).run().read_guests().keys() == {"a"}
    hotel.write_export(render_workbook(GRID, "xlsx", {"2024": [GRID[0], ["b", date(2024, 1, 1), 5]]}))
    assert "2024, Bookings. Set source.sheet" in hotel.run_expecting_error()
    assert hotel.configure(source={"sheet": "2024"}).run("--force").read_guests().keys() == {"b"}


def test_row_numbers_and_error_cells_are_kept_when_the_sheet_does_not_start_at_a1(hotel):
    workbook = openpyxl.Workbook()
    for row_number, row in enumerate([*GRID, ["b", date(2025, 12, 31), "#VALUE!"]], 4):
        for column_number, cell in enumerate(row, 3):
            workbook.active.cell(row_number, column_number, cell)
    workbook.save(hotel.directory / "exports" / "a.xlsx")
    hotel.configure(source={"max_unreadable": 0.5}).run()
    assert hotel.read_table("unreadable_rows").select("line", "value").rows() == [(6, "#VALUE!")]


def test_sheet_with_unknown_headers_is_a_candidate_and_can_be_read_with_another(hotel):
    hotel.write_export(render_workbook(GRID, "xlsx", {"2024": [["Who", "Left", "Paid"], ["b", date(2024, 1, 1), 7]]}))
    assert "several sheets" in hotel.run_expecting_error()
    columns = {"guest_id": "guest_id | Who", "check_out": "check_out | Left", "amount": "amount | Paid"}
    hotel.configure(source={"sheet": ["2024", "Bookings"], "columns": columns})
    assert hotel.run().read_guests("monetary") == {"a": 5, "b": 7}


@pytest.mark.parametrize("cached_result", [0, ""])
def test_uncalculated_formula_is_unreadable_rather_than_zero(hotel, cached_result):
    with xlsxwriter.Workbook(hotel.directory / "exports" / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(1, 1, ["guest_id", "date", "amount"])
        sheet.write_row(2, 1, ["a", "2025-12-01"])
        sheet.write_formula(2, 3, "=2*50", value=cached_result)
    assert "line 3: amount is #UNCALCULATED!: a formula" in hotel.run_expecting_error()


def test_serial_dates_use_the_epoch_of_the_workbook(hotel):
    with xlsxwriter.Workbook(hotel.directory / "exports" / "a.xlsx", {"date_1904": True}) as workbook:
        sheet = workbook.add_worksheet()
        for row_index, row in enumerate([GRID[0], ["a", 44560, 5], ["#SPILL!", 44560, 5]]):
            sheet.write_row(row_index, 0, row)
    assert hotel.configure(source={"max_unreadable": "50%"}).run().read_guests() == {"a": (0, 1, 5)}
