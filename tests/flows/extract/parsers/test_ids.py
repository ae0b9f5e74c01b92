"""Parsing of ids as text."""

import polars as pl
from hypothesis import example, given
from hypothesis import strategies as st

from hotel_rfm.flows.extract.parsers.ids import parse_ids


def test_ids_keep_leading_zeros_and_lose_spreadsheet_formatting(hotel):
    guest_ids = ["7", "007", "NA", "null", "17850.0", " 17850 ", '="0042"', "1.23457E+11", "#N/A", " "]
    hotel.write_export("guest_id;check_out;amount\n" + "".join(f"{guest_id};2025-12-31;1\n" for guest_id in guest_ids))
    hotel.configure(source={"max_unreadable": "20%"}).run()
    assert hotel.read_guests("monetary") == {"7": 1, "007": 1, "17850": 2, "0042": 1}
    assert hotel.read_ledger() == {"no_guest_id": 3, "unreadable": 2, "counted": 5}


@given(st.none() | st.text('01E+-.,#="@ \t\xa0\u200b\ufeffé', max_size=4))
@example("1E+11")
@example("#N/A")
@example("7.0")
def test_id_is_parsed_identically_with_and_without_fast_path(cell):
    def parse_with(other_cell):
        return [column[0] for column in parse_ids(pl.Series([cell, other_cell]))]

    assert parse_with("G-1") == parse_with(" 17850.0 ")
