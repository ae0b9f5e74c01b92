"""The rules from rows to bookings, called directly as pure functions."""

from datetime import date, timedelta
from decimal import Decimal

import polars as pl
import pytest

from hotel_rfm.config.errors import AmbiguousInputError, InputError
from hotel_rfm.config.settings import RfmSettings
from hotel_rfm.transforms.bookings.currency import validate_currencies
from hotel_rfm.transforms.bookings.identity import build_guest_ids, resolve_merge_chains
from hotel_rfm.transforms.guests.rfm import measure_guests
from support.rows import ORIGINS, build_bookings, build_validated_rows


def to_date(day_offset):
    return date(2025, 1, 1) + timedelta(day_offset)


def test_row_gets_outcome_with_highest_precedence():
    invalid_stay = {"status": "valid", "check_out": to_date(-1)}
    rows = [
        invalid_stay | {"status": "cancelled", "guest": None},
        invalid_stay | {"guest": None},
        invalid_stay | {"guest": "staff"},
        invalid_stay,
        {"status": "valid"},
    ]
    outcomes = build_validated_rows(*rows, exclude={"guest_id": ["staff"]}).rows["outcome"]
    assert outcomes.to_list() == ["cancelled", "no_guest_id", "excluded", "unreadable", None]


def test_missing_stay_date_is_filled_from_other_date_and_nights():
    assert build_validated_rows({"check_in": None, "check_out": to_date(3)}).rows["check_in"].item() == to_date(3)
    assert build_validated_rows({"nights": 2}, {"nights": None}).rows["check_out"].to_list() == [to_date(2), to_date(0)]


def test_guest_id_joins_columns_and_normalizes_only_names():
    identity_columns = [pl.Series(["LEE", None]), pl.Series(["A|b", None])]
    assert build_guest_ids(identity_columns, [True, False]).to_list() == ["lee|A\\|b", None]


def test_merge_chains_are_resolved_and_cycles_are_rejected():
    pairs = pl.DataFrame({"line": [1, 2], "duplicate": ["a", "b"], "target": ["b", "c"]})
    assert resolve_merge_chains(pairs, "merges.csv") == {"a": "c", "b": "c"}
    with pytest.raises(InputError, match="cycle"):
        resolve_merge_chains(pairs.with_columns(target=pl.Series(["b", "a"])), "merges.csv")


def test_amounts_are_converted_exactly_and_only_rows_that_can_count_need_rate():
    rows = [{"currency": "USD", "amount": -15}, {"currency": "EUR"}, {"currency": "JPY", "guest": None}]
    rates = {"EUR": Decimal(1), "USD": Decimal("0.9")}
    validated = build_validated_rows(*rows, rates=rates)
    assert validated.rows["amount"].to_list() == [-14, 100, None]
    assert validate_currencies(validated.currencies, rates, ORIGINS).reporting_currency == "EUR"
    with pytest.raises(AmbiguousInputError, match="EUR: RATE, USD: RATE"):
        validate_currencies(build_validated_rows(*rows).currencies, {}, ORIGINS)


def test_later_file_supersedes_booking_unless_rows_are_lines_to_keep():
    rows = [{"booking_id": "1", "amount": 5}, {"booking_id": "1", "amount": 7, "file": 1}]
    assert build_bookings(*rows, file_order="name")["amount"].to_list() == [7]
    assert build_bookings(*rows, rows="line", overlap="keep").select("amount", "rows").rows() == [(12, 2)]


def test_stays_are_not_merged_by_refund_or_across_properties():
    stays = [(0, 2, "north", 10), (2, 3, "north", 10), (1, 9, "north", -1), (5, 6, "north", 10), (2, 3, "south", 10)]
    rows = [
        {"check_in": to_date(start), "check_out": to_date(end), "property": property_name, "amount": amount}
        for start, end, property_name, amount in stays
    ]
    guests = measure_guests(build_bookings(*rows), to_date(10), RfmSettings()).guests
    assert guests.select("recency_days", "stays", "nights", "monetary").rows() == [(4, 3, 5, 39)]
