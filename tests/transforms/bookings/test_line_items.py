"""The examples in the docstrings of `line_items`, in the notation that it defines."""

from datetime import date

import pytest

from hotel_rfm.config.errors import AmbiguousInputError
from support.rows import build_bookings

WITH_LINE_ID = {"columns": {"line_id": "Night"}}


def parse_lines(*files):
    """Return the rows of one booking. Each of `files` is a comma-separated list of `[#line_id] amount [cancelled]`."""
    rows = []
    for file_index, text in enumerate(files):
        for line in text.split(", "):
            tokens = line.split()
            line_id = int(tokens.pop(0).removeprefix("#")) if line.startswith("#") else None
            status = "cancelled" if "cancelled" in tokens else "valid"
            rows.append(
                {"file": file_index, "booking_id": "1", "line_id": line_id, "amount": int(tokens[0]), "status": status}
            )
    return rows


def compute_amounts(rows, **source):
    return build_bookings(*rows, rows="line", file_order="name", **source)["amount"].to_list()


@pytest.mark.parametrize(
    ("files", "expected_amounts"),
    [
        (["#1 100, #2 140", "#2 120, #3 90"], [310]),
        (["#1 100, #2 100, 30", "0 cancelled"], []),
        (["#1 100, #2 100, 30", "200 cancelled"], []),
        (["#1 100, #2 100, 30", "30 cancelled"], [200]),
        (["#1 100, #2 100", "0 cancelled", "#2 90"], [90]),
        (["100, 140", "100, 120"], [220]),
        (["#1 100, 30", "#1 100, 45"], [145]),
        (["#1 100, 30", "30"], [130]),
    ],
)
def test_superseded_lines_are_not_summed(files, expected_amounts):
    assert compute_amounts(parse_lines(*files), **WITH_LINE_ID) == expected_amounts


@pytest.mark.parametrize(
    ("files", "expected_message"),
    [
        (["#1 100, #2 100, 30", "50 cancelled"], "ambiguous cancellation"),
        (["#1 30, 30", "30 cancelled"], "ambiguous cancellation"),
        (["#2 140", "#2 -40"], "a charge and a refund"),
        (["#1 100, 30", "#2 100, 45"], "lines with an empty line_id"),
    ],
)
def test_ambiguous_lines_raise_error(files, expected_message):
    with pytest.raises(AmbiguousInputError, match=expected_message):
        compute_amounts(parse_lines(*files), **WITH_LINE_ID)


def test_identical_file_versions_raise_error_when_overlap_is_keep():
    with pytest.raises(AmbiguousInputError, match="has the same lines"):
        compute_amounts(parse_lines("100, 140", "140, 100"), overlap="keep")


def test_adjacent_nights_in_two_files_raise_error_unless_line_id_is_null():
    first, second = parse_lines("100", "120")
    rows = [first | {"check_in": date(2025, 12, 1)}, second | {"check_in": date(2025, 12, 2)}]
    with pytest.raises(AmbiguousInputError, match="has different lines"):
        compute_amounts(rows)
    assert compute_amounts(rows, columns={"line_id": None}) == [120]


@pytest.mark.parametrize(
    ("lines", "refund_day", "expected_bookings"),
    [("80, 80, -80", 1, [(80, 1)]), ("80, 0, -80", 9, []), ("80, 50, -80", 9, [(50, 3)])],
)
def test_refund_reverses_charge_when_dates_match_or_no_amount_remains(lines, refund_day, expected_bookings):
    *charges, refund = parse_lines(lines)
    bookings = build_bookings(*charges, refund | {"check_in": date(2025, 1, refund_day)}, rows="line")
    assert bookings.select("amount", "rows").rows() == expected_bookings
