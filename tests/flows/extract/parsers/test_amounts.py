"""Parsing of amounts, with their separators, signs and currencies."""

from datetime import date

import polars as pl
import pytest

from hotel_rfm.flows.extract.parsers.amounts import AmountParser
from hotel_rfm.flows.extract.parsers.row_locations import LocatedColumn
from support.columns import build_locations
from support.forms import render_workbook


def parse_cells(*cells):
    """Parse `cells` as the amount column of one file. Return a number, None or "unreadable" for each."""
    column = LocatedColumn(pl.Series(cells, dtype=pl.String), build_locations(len(cells)))
    amounts = AmountParser(None, 1, lambda: [column]).parse_column(column)
    return [
        "unreadable" if is_unreadable else units and units / 10_000
        for units, is_unreadable in amounts.select("amount", "is_unreadable").rows()
    ]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("71.5 EUR", 71.5), ("2.400.000 IDR", 2_400_000), ("€250.00", 250), ("ZAR\xa0410.20", 410.2),
        ("1\u202f234,50 €", 1234.5), ("1’234.50", 1234.5), ("1,23,456.70", 123_456.7), ("Rs. 1200", 1200),
        ("(12.50)", -12.5), ("12,50-", -12.5), ("−12.50", -12.5), ("-$12.50", -12.5), ("$-12.50", -12.5),
        ("120,-", 120), ("Fr. 120.–", 120), (".5", 0.5), ("0,125", 0.125), ("1234.567", 1234.567), ("+5", 5),
        ("￥1200元", 1200), ("$120.50 USD", 120.5), ("99.60000000001", 99.6), (" ", None), (None, None),
        ("１，２００．５", 1200.5), (" $-   ", 0), (" -   € ", 0), ("120²", "unreadable"), ("N-A", "unreadable"),
        ("12 nights", "unreadable"), ("1.2.3", "unreadable"), ("12,34.5", "unreadable"), ("N/A", "unreadable"),
        ("--5", "unreadable"), ("(5", "unreadable"), ("10-20", "unreadable"), ("5%", "unreadable"),
        ("NaN", "unreadable"), ("4111111111111111", "unreadable"), ("2025-01-02", "unreadable"),
    ],
)  # fmt: skip
def test_unambiguous_cell_is_parsed_without_other_rows(cell, expected):
    assert parse_cells(cell) == [expected]


def test_decimal_separator_is_inferred_from_other_rows():
    assert parse_cells("3,200 PHP", "71.50 PHP") == [3200, 71.5]
    assert parse_cells("3,200", "71,5") == [3.2, 71.5]
    assert parse_cells("1.234", "2.400.000") == [1234, 2_400_000]


@pytest.mark.parametrize(
    "cell", ["5 000 руб.", "5000 lei", "5.000 đ", "5,000원", "Rs. 5,000/-", "5 000,00 zł", "5000 Kč", "Rp 5000"]
)
def test_local_currency_symbol_is_recognized(cell):
    assert parse_cells(cell) == [5000]


def test_numeric_workbook_cell_ignores_decimal_separator_of_text_cells(hotel):
    rows = [["guest_id", "check_out", "amount"], [17850.0, date(2025, 12, 31), 1.234], ["007", 46022, "1.234,50"]]
    hotel.write_export(render_workbook(rows, "xlsx")).run()
    assert hotel.read_guests() == {"17850": (0, 1, 1.234), "007": (0, 1, 1234.5)}
