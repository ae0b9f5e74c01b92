"""Excel workbooks, read back with openpyxl and calamine."""

import os
import random
import signal
import subprocess
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from hotel_rfm.flows.export import xlsx
from support.hotel import COMMAND, posix_only

# Strings that a spreadsheet writer could take for a formula, a number, XML or a link.
AMBIGUOUS_STRINGS = ["=1+1", "+1", "-1", "@SUM(A1)", "007", "张三", "<r><t>x</t></r>", "http://a.example", "{=A1}"]


@pytest.fixture
def workbook_path(tmp_path):
    return tmp_path / "a.xlsx"


def read_sheet_values(path, sheet_name):
    return CalamineWorkbook.from_path(path).get_sheet_by_name(sheet_name, load_merged_cells=False).to_python()


def test_run_keeps_ids_as_text_and_continues_in_further_sheets(hotel, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_SHEET_ROWS", 5)
    bookings = pl.DataFrame({"guest_id": AMBIGUOUS_STRINGS, "date": "2025-12-30", "amount": range(1, 10)})
    refund = pl.DataFrame({"guest_id": "=1+1", "date": "2025-12-30", "amount": -1.5})
    hotel.write_export(pl.concat([bookings, refund], how="vertical_relaxed"))
    workbook = openpyxl.load_workbook(hotel.configure(output={"formats": ["xlsx"]}).run().current / "segments.xlsx")
    columns = hotel.read_table("guest_segments").columns
    guests = [
        dict(zip(columns, row, strict=True))
        for sheet_name in ("guest_segments", "guest_segments_2")
        for row in workbook[sheet_name].iter_rows(min_row=2)
    ]
    assert sorted(guest["guest_id"].value for guest in guests) == sorted(AMBIGUOUS_STRINGS)
    assert {guest["guest_id"].data_type for guest in guests} == {"s"}
    assert guests[0]["last_stay"].value == datetime(2025, 12, 30)
    assert sum(guest["monetary"].value for guest in guests) == 43.5
    assert "guest_segments_3" not in workbook


def test_workbook_has_same_values_as_table(workbook_path):
    table = pl.DataFrame(
        {
            "text": ["a & <b>", " edges ", "two\r\nlines", "bell\x07", "_x0041_", None],
            "flag": [True, False, None] * 2,
            "fraction": [0.1, 1e-9, None, 2.5, -3.0, 1e20],
            "day": [date(2024, 2, 29), None] * 3,
            "count": range(6),
        }
    )
    xlsx.write_workbook({"full": table.lazy(), "empty": table.clear().lazy()}, workbook_path)
    expected_rows = [["" if cell is None else cell for cell in row] for row in table.rows()]
    assert read_sheet_values(workbook_path, "full") == [table.columns, *expected_rows]
    assert read_sheet_values(workbook_path, "empty") == [table.columns]
    assert openpyxl.load_workbook(workbook_path, read_only=True)["full"].calculate_dimension() == "A1:E7"


def test_strings_are_unchanged_as_cells_and_as_headers(workbook_path):
    texts = [*AMBIGUOUS_STRINGS, "_x0041_x0042_", "1e3", "TRUE", "2025-01-01", "^.*$"]
    table = pl.LazyFrame({text: [text] for text in texts})
    xlsx.write_workbook({"texts": table}, workbook_path)
    assert read_sheet_values(workbook_path, "texts") == [texts, texts]


def test_decimal_amounts_are_exact_numbers(workbook_path):
    generator = random.Random(0)
    amounts = [Decimal(text) for text in ("0", "0.01", "-1.5", "1710.10", "0.0001", "99999999999.99")]
    amounts += [Decimal(generator.randrange(10**9)).scaleb(-2) for _ in range(500)]
    table = pl.LazyFrame({"amount": amounts}, schema={"amount": pl.Decimal(18, 4)})
    xlsx.write_workbook({"amounts": table}, workbook_path)
    _, *cells = openpyxl.load_workbook(workbook_path)["amounts"]["A"]
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("n", "#,##0.00##")}
    assert [Decimal(str(cell.value)) for cell in cells] == amounts


def test_sheet_has_frozen_bold_header_and_formatted_dates(workbook_path):
    table = pl.LazyFrame({"day": [date(1901, 1, 1)], "time": [datetime(2025, 1, 2, 3, 4, 5, 900_000, UTC)]})
    xlsx.write_workbook({"dates": table}, workbook_path)
    sheet = openpyxl.load_workbook(workbook_path)["dates"]
    assert (sheet.freeze_panes, sheet["A1"].font.bold) == ("A2", True)
    assert [(cell.value, cell.number_format) for cell in sheet[2]] == [
        (datetime(1901, 1, 1), "yyyy-mm-dd"),
        (datetime(2025, 1, 2, 3, 4, 5), "yyyy-mm-dd hh:mm:ss"),
    ]


def test_run_warns_when_string_is_truncated(hotel):
    hotel.write_export(f"guest_id,date,amount,note\na,2025-12-01,5,{'x' * 40_000}\n")
    hotel.configure(source={"carry": ["note"]}, output={"formats": "xlsx"}).run()
    assert "Sheet guest_segments, row 2: note exceeds Excel's limit of 32,767" in hotel.last_result.err
    _, guest = openpyxl.load_workbook(hotel.current / "segments.xlsx")["guest_segments"].values
    assert guest[-1].endswith("[cut short]")


def test_only_strings_over_character_limit_are_truncated(workbook_path):
    xlsx.write_workbook({"notes": pl.LazyFrame({"^note.*$": ["张" * 32_767, None, "张" * 32_768]})}, workbook_path)
    _, [at_limit], [missing], [over_limit] = read_sheet_values(workbook_path, "notes")
    assert (at_limit, missing) == ("张" * 32_767, "")
    assert (len(over_limit), over_limit.lstrip("张")) == (32_767, "… [cut short]")


def test_error_in_later_batch_is_raised_and_writes_no_workbook(workbook_path):
    table = pl.LazyFrame({"count": ["1"] * 100_000 + ["invalid"]}).cast(pl.Int64)
    with pytest.raises(RuntimeError, match="conversion from `str` to `i64` failed"):
        xlsx.write_workbook({"counts": table}, workbook_path)
    assert list(workbook_path.parent.iterdir()) == []


@posix_only
def test_interrupt_during_last_sheet_is_raised(workbook_path):
    table = pl.LazyFrame({column: pl.int_range(500_000, eager=True) for column in "abcd"})
    xlsx.write_workbook({"counts": table.head(1)}, workbook_path)  # imports the writer before the timer starts
    previous_handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            xlsx.write_workbook({"counts": table}, workbook_path)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler)


@posix_only
def test_system_temp_directory_is_not_used(workbook_path, monkeypatch):
    missing_directory = str(workbook_path.parent / "missing")
    monkeypatch.setenv("TMPDIR", missing_directory)
    xlsx.write_workbook({"counts": pl.LazyFrame({"count": [1]})}, workbook_path)
    assert list(workbook_path.parent.iterdir()) == [workbook_path]
    assert os.environ["TMPDIR"] == missing_directory


def test_full_disk_is_reported_and_keeps_published_run(hotel):
    """A file size limit fails writes as a full disk does. This one is below the size of a sheet, and no other file."""
    resource = pytest.importorskip("resource")
    max_file_bytes = 1_000_000

    def run_with_file_size_limit():
        return subprocess.run(
            [*COMMAND, "run", hotel.config],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes)),
            capture_output=True,
            text=True,
        )

    hotel.write_synthetic_export(6000)
    assert run_with_file_size_limit().returncode == 0
    manifest = hotel.read_manifest()
    hotel.configure(output={"formats": ["xlsx"]})
    process = run_with_file_size_limit()
    assert process.returncode == 1
    assert "The disk is full" in process.stderr
    assert "Traceback" not in process.stderr
    assert hotel.read_manifest() == manifest
