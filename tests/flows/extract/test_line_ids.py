"""End-to-end tests of bookings that have several lines, which arrive in different files."""

import pytest

NIGHTLY_HEADER = "booking_id,guest_id,check_in,check_out,amount,Night\n"


def format_night_line(day, amount=100):
    return f"1,a,2025-12-01,2025-12-04,{amount},2025-12-0{day}\n"


def write_folio_files(hotel, *files):
    """Write the lines of guest a's booking, and one booking of guest b per file, and map `Night` as the line id.

    Each of `files` is a list of lines in the form "NIGHT AMOUNT [STATUS]". The night "-" is an empty line id.
    """
    for file_index, lines in enumerate(files):
        fields = ([*line.split(), "ok"] for line in lines)
        rows = (
            f"1,a,2025-12-01,2025-12-04,{amount},{night.strip('-')},{status}\n" for night, amount, status, *_ in fields
        )
        other_booking = f"x{file_index},b,2025-12-01,2025-12-02,5,1,ok\n"
        header = NIGHTLY_HEADER.replace("\n", ",status\n")
        hotel.write_export(header + "".join(rows) + other_booking, f"{file_index}.csv")
    return hotel.configure(source={"file_order": "name", "columns": {"line_id": "Night"}})


@pytest.mark.parametrize("overlap_settings", [{}, {"file_order": "name"}, {"overlap": "keep"}])
def test_daily_lines_require_line_id_and_then_count_once(hotel, overlap_settings):
    for name, day in {"1": 1, "2": 2, "2 again": 2, "3": 3}.items():
        hotel.write_export(NIGHTLY_HEADER + format_night_line(day), f"{name}.csv")
    assert "columns.line_id" in hotel.configure(source={"rows": "line", **overlap_settings}).run_expecting_error()

    hotel.write_export(NIGHTLY_HEADER + format_night_line(2).replace("2025-12-02", "2 Dec 2025"), "2 retyped.csv")
    hotel.configure(source={"columns": {"line_id": "Night"}}).run()
    assert hotel.read_guests("monetary", "bookings") == {"a": (300, 1)}

    hotel.write_export(NIGHTLY_HEADER + format_night_line(1, 90), "4.csv").configure(source={"file_order": "name"})
    assert hotel.run().read_guests("monetary") == {"a": 290}


@pytest.mark.parametrize(
    ("files", "expected_monetary"),
    [
        ([["1 100", "2 140"], ["2 -140 cancelled"]], 100),
        ([["1 100", "2 100"], ["- 0 cancelled"]], None),
        ([["1 100", "2 100"], ["- 0 cancelled"], ["2 90"]], 90),
        ([["1 100", "2 100"], ["- 200 cancelled"]], None),
        ([["1 100", "- 30"], ["- 0 cancelled"]], None),
        ([["1 100", "- 30"], ["- 30 cancelled"]], 100),
        ([["1 100", "- 120"], ["- 120 cancelled"]], 100),
        ([["1 100", "- 120"], ["- 220 cancelled"]], None),
        ([["1 100", "- 30"], ["- 30"]], 130),
        ([["1 100", "2 100", "- 30 cancelled"]], 200),
        ([["1 100", "- 30"], ["1 100", "2 100", "- 45"]], 245),
    ],
)
def test_later_line_cancels_or_replaces_matching_lines(hotel, files, expected_monetary):
    assert write_folio_files(hotel, *files).run().read_guests("monetary").get("a") == expected_monetary
    assert sum(hotel.read_ledger().values()) == sum(len(lines) + 1 for lines in files)


@pytest.mark.parametrize(
    ("files", "expected_monetary"),
    [
        ([["1 100", "2 120", "3 140"], ["3 -140"]], 220),
        ([["1 100", "2 100"], ["2 -100"]], 100),
        ([["1 100", "2 140"], ["2 -40"], ["2 -20"], ["2 -20"]], 180),
        ([["1 100", "2 140"], ["2 -40"], ["1 100", "2 140"]], 200),
        ([["1 100", "2 140"], ["2 -140"], ["2 130"]], 230),
    ],
)
def test_refund_with_line_id_of_charge_stops_run_until_line_id_includes_amount(hotel, files, expected_monetary):
    error_message = write_folio_files(hotel, *files).run_expecting_error()
    assert "a charge and a refund with the same line_id, in exports/0.csv" in error_message
    hotel.configure(source={"columns": {"line_id": ["Night", "amount"]}}).run()
    assert hotel.read_guests("monetary")["a"] == expected_monetary


@pytest.mark.parametrize("lines", [["1 100", "2 100"], ["1 30", "- 30"]], ids=["neither", "both"])
def test_cancellation_stops_run_unless_it_matches_either_booking_or_line(hotel, lines):
    error_message = write_folio_files(hotel, lines, ["- 30 cancelled"]).run_expecting_error()
    assert "1.csv, line 2 is an ambiguous cancellation" in error_message


def test_cancellation_of_one_of_several_lines_without_line_id_stops_run(hotel):
    error_message = write_folio_files(hotel, ["1 100", "- 30", "- 45"], ["- 30 cancelled"]).run_expecting_error()
    assert "empty line_id" in error_message


def test_lines_without_line_id_in_different_files_are_never_silently_dropped(hotel):
    files = ["1 100", "- 30"], ["2 100", "- 45"]
    assert "empty line_id in exports/0.csv, line 3 and" in write_folio_files(hotel, *files).run_expecting_error()
    assert hotel.configure(source={"overlap": "keep"}).run().read_guests("monetary")["a"] == 275
    assert write_folio_files(hotel, *files, ["- 0 cancelled"]).run("--force").read_guests().keys() == {"b"}


def test_line_id_distinguishes_rows_when_source_has_no_booking_id(hotel):
    header = NIGHTLY_HEADER.removeprefix("booking_id,")
    for file_index, day in enumerate([1, 2, 2]):
        hotel.write_export(header + format_night_line(day).removeprefix("1,"), f"{file_index}.csv")
    hotel.configure(source={"overlap": "drop", "columns": {"line_id": "Night"}}).run()
    assert hotel.read_guests("monetary") == {"a": 200}


def test_duplicate_lines_match_when_unmapped_columns_are_reordered(hotel):
    hotel.write_export("booking_id,guest_id,date,amount,Room,Folio\n1,a,2025-12-01,5,101,7\n", "a.csv")
    hotel.write_export("booking_id,guest_id,date,amount,Folio,Room\n1,a,2025-12-01,5,7,101\n", "b.csv")
    assert hotel.configure(source={"rows": "line"}).run().read_guests("monetary") == {"a": 5}
