"""Source files: discovery, invalid content, size limits and ambiguous headers."""

import gzip
import io
import random
import zipfile
from datetime import date, timedelta

import polars as pl
import pytest

from hotel_rfm.config.settings import SourceSettings
from hotel_rfm.flows.extract.readers.files import find_source_files
from support.forms import ExportForm, generate_invented_bookings, render_export, render_workbook
from support.hotel import HEADER, IS_WINDOWS, Hotel, run_command

ROW = "1,a,2025-12-30,2025-12-31,5,ok\n"
GRID = [["guest_id", "check_out", "amount"], ["a", date(2025, 12, 31), 5]]


def render_oversized_workbook():
    return render_workbook([*GRID, *[[]] * 200_000, [*[""] * 900, "x"]], "xlsx")


def render_zipped_csv():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.csv", HEADER + ROW)
    return buffer.getvalue()


INVALID_FILES = {
    "empty": (lambda: b"", "is empty"),
    "header only": (lambda: HEADER, "no rows"),
    "truncated gzip": (lambda: gzip.compress((HEADER + ROW * 9000).encode())[:-12], "truncated"),
    "random bytes": (lambda: random.Random(0).randbytes(5000), "not a table"),
    "prose": (lambda: "Dear guest\nThank you for your stay\n", "not a table"),
    "zip": (render_zipped_csv, "not a readable workbook"),
    "truncated workbook": (lambda: render_workbook(GRID, "xlsx")[:900], "not a readable workbook"),
    "truncated parquet": (
        lambda: render_export(generate_invented_bookings(), ExportForm("parquet"))[:-50],
        "corrupt Parquet",
    ),
    "no amount": (lambda: "guest_id,check_in,nights\na,2025-01-01,2\n", "Its columns are: guest_id, check_in, nights"),
    "unclosed quote": (lambda: HEADER + ROW + '2,"b,2025-12-30,2025-12-31,5,ok\n' + ROW, "line 3: a quote"),
    "inner quotes": (lambda: HEADER + ROW + '2,"b "x" c",2025-12-30,2025-12-31,5,ok\n', "line 3: a quote"),
    "unbalanced quotes": (
        lambda: 'guest_id,check_out,amount,note\na,2025-12-31,5,"VIP\nb,2025-12-31,5,TV 40"\n',
        "line 2: a quote",
    ),
    "HTML": (lambda: "<html>\n<table><tr><td>guest_id, amount</td></tr></table>", "is HTML or XML"),
    "long line": (lambda: HEADER + ROW * 300 + "x" * 3_000_000, "line 302, is over 1,000,000"),
    "wide": (lambda: HEADER.strip() + ",x" * 2000 + "\n" + ROW, "the limit is 1,000"),
    "huge sheet": (render_oversized_workbook, "exceeds the size limits"),
    "second header": (
        lambda: HEADER + ROW + "guest_id,booking_id,check_in,check_out,amount,status\n",
        "line 3: a second header",
    ),
    "two amounts": (
        lambda: "guest_id,Arrival,Grand Total,Accommodation Total\na,2025-12-31,5,4\n",
        "source.columns.amount",
    ),
    "same header twice": (lambda: "guest_id,Arrival,amount,amount\na,2025-12-31,5,4\n", "source.columns.amount"),
    "unmapped status": (
        lambda: "guest_id,Arrival,amount,State\na,2025-12-31,5,Cancelled\nb,2025-12-31,5,?\n",
        "may be the status",
    ),
    "unmapped date": (
        lambda: "guest_id,Arrival,Leaves,amount\na,2025-12-01,2025-12-31,5\n",
        "Leaves (2025-12-31) may be the check_out",
    ),
    "only a name": (
        lambda: "Guest name,Arrival,amount\nAnn,2025-12-31,5\n",
        "Guest name (Ann) can identify the guest",
    ),
    "opera reservation": (lambda: "RESV_NAME_ID,ARRIVAL,SHARE_AMOUNT\n1,18-SEP-25,5\n", "source.columns.guest_id"),
}


@pytest.mark.parametrize("case", INVALID_FILES)
def test_invalid_file_exits_with_status_2_and_reports_its_name_and_the_cause(hotel, case):
    render_content, expected_fragment = INVALID_FILES[case]
    error_message = hotel.write_export(render_content(), "the-export").run_expecting_error()
    assert expected_fragment in error_message
    assert "the-export" in error_message
    assert not hotel.current.exists()


def test_error_names_the_pattern_when_no_file_matches(hotel):
    error_message = hotel.run_expecting_error()
    assert "No file matches" in error_message
    assert "exports" in error_message


def test_special_characters_in_paths_are_taken_literally(tmp_path):
    asterisk, question_mark = ("", "") if IS_WINDOWS else ("*", "?")  # Windows forbids both in file names
    hotel = Hotel(tmp_path / f"it's [2025] {asterisk} k=v 酒店").write_export(HEADER + ROW, f"o'[1]{question_mark}.csv")
    hotel.write_export(render_export(generate_invented_bookings(), ExportForm("parquet")), "b[2].parquet")
    hotel.configure(output={"formats": ["duckdb", "csv"]}).run().run()
    assert sum(hotel.read_ledger().values()) == 121


def test_run_accepts_a_data_file_without_a_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "b.csv").write_text(HEADER + ROW)
    assert run_command("run", "b.csv", "--as-of", "latest").status == 0
    assert pl.read_parquet("output/current/guest_segments.parquet")["recency_days"].item() == 0


def test_manifest_records_the_detected_format_of_each_file(hotel):
    form = ExportForm(
        "gzip", "german", "dots, short year", "german", ";", encoding="cp1252", decorations={"title", "totals"}
    )
    [file] = (
        hotel.write_export(render_export(generate_invented_bookings(), form)).run().read_manifest()["source"]["files"]
    )
    assert (file["rows"], file["skipped_lines"], file["columns"]["check_in"]) == (120, 1, "Anreise")
    assert file["facts"] == {
        "format": "gzip text",
        "encoding": "cp1252",
        "delimiter": "semicolon",
        "header line": "4",
        "dates": "day-first",
        "amounts": "written with a decimal comma",
    }


def test_run_fails_when_only_some_files_have_a_booking_id(hotel):
    hotel.write_export(HEADER + ROW, "a.csv").write_export("guest_id,check_out,amount\na,2025-12-31,5\n", "b.csv")
    assert "would count twice" in hotel.run_expecting_error()


def test_as_of_latest_follows_the_last_check_in_when_long_stays_end_later(hotel):
    rows = (
        f"g{index},{date(2025, 8, 31) - timedelta(index % 9)},{date(2025, 9, 1) + timedelta(index % 16)},5\n"
        for index in range(40)
    )
    hotel.write_export("guest_id,check_in,check_out,amount\n" + "".join(rows))
    assert hotel.configure(as_of="latest").run().read_manifest()["as_of"] == "2025-09-01"


def test_files_are_in_natural_order_with_no_signs_or_decimals(tmp_path):
    names = ["2025-9-30.csv", "2025-10-01.csv", "Z.csv", "day-2.csv", "day-009.csv", "day-10.csv", "v1.9", "v1.10"]
    for name in reversed(names):
        (tmp_path / name).touch()
    paths = find_source_files(SourceSettings(path=["*"], folder=tmp_path), tmp_path / "output")
    assert [path.name for path in paths] == names
