"""Pairs the bookings of the previous run with those of the current one, and keeps the pairs that differ.

A *pair* is one booking. `BOOKING_COLUMNS` are its previous values or, if it is new, its current ones. The same columns
with the prefix `new_` are its current values, and are null if it is gone. `is_previous` is false for a new booking.
"""

from collections.abc import Sequence
from datetime import date

import polars as pl

BOOKING_SCHEMA = pl.Schema(
    {
        "guest_id": pl.String(),
        "booking_id": pl.String(),
        "property": pl.String(),
        "check_in": pl.Date(),
        "check_out": pl.Date(),
        "amount": pl.Int64(),
    }
)
BOOKING_COLUMNS = BOOKING_SCHEMA.names()
IS_PREVIOUS = pl.col("is_previous")
IS_CURRENT = pl.col("new_guest_id").is_not_null()

_NEW_COLUMNS = [f"new_{name}" for name in BOOKING_COLUMNS]
_CONTENT_COLUMNS = [name for name in BOOKING_COLUMNS if name != "booking_id"]
_DATES = ["check_in", "check_out"]
_IS_UNCHANGED = pl.all_horizontal(pl.col(name).eq_missing(pl.col(f"new_{name}")) for name in _CONTENT_COLUMNS)
_HAS_BOOKING_ID = pl.col("booking_id").is_not_null()


def hash_columns(names: Sequence[str]) -> pl.Expr:
    """Return a hash of the columns `names`, which is valid within one run. It is faster than hashing a struct."""
    hashes = pl.col(names[0]).hash()
    for seed, name in enumerate(names[1:], 1):
        hashes ^= pl.col(name).hash(seed)
    return hashes


ROW_HASH = hash_columns(BOOKING_COLUMNS)


def hash_booking_keys() -> pl.Expr:
    """Return a hash of each row's property and booking id or, without a booking id, its property, guest and dates."""
    by_id, by_guest = hash_columns(["property", "booking_id"]), hash_columns(["property", "guest_id", *_DATES])
    return pl.when(_HAS_BOOKING_ID).then(by_id).otherwise(by_guest)


def build_unpaired_rows(bookings: pl.LazyFrame, *, is_previous: bool) -> pl.LazyFrame:
    """Return one run's `bookings`, which have `BOOKING_SCHEMA`, as pairs that lack the other run's side."""
    new_values = {
        f"new_{name}": pl.lit(None, dtype) if is_previous else pl.col(name) for name, dtype in BOOKING_SCHEMA.items()
    }
    return bookings.with_columns(**new_values, is_previous=is_previous)


def pair_by_dates(pairs: pl.DataFrame, previous_as_of: date, is_migrated: pl.Expr | None = None) -> pl.DataFrame:
    """Pair the rows whose dates are unchanged. `pairs` must have all rows of each of its `check_in` dates.

    The keys are tried from the most specific to the least. The property, dates and amount identify a booking whose
    guest id has changed and that has no stable booking id. A stranger can book a cancelled room at the same price, so
    that key applies only to past stays without a booking id, and to the previous rows that `is_migrated` selects. Those
    are then also tried without the property, which a migration can rename.
    """
    pairs = pairs.remove(IS_PREVIOUS.mean().over(ROW_HASH) == 0.5)  # a faster first step for the identical rows
    pairs = _pair_rows(_pair_rows(pairs, BOOKING_COLUMNS), _CONTENT_COLUMNS)
    pairs = _pair_rows(_pair_rows(pairs, ["booking_id", *_DATES], _HAS_BOOKING_ID), ["guest_id", *_DATES])
    is_stay_without_id = ~_HAS_BOOKING_ID & (pl.col("check_out") <= previous_as_of)
    attempts = [(["property", *_DATES, "amount"], is_stay_without_id)]
    if is_migrated is not None:
        attempts += [(key, is_migrated | IS_CURRENT) for key in (["property", *_DATES, "amount"], [*_DATES, "amount"])]
    for key, is_eligible in attempts:
        has_one_guest = pl.col("guest_id").n_unique().over("is_previous", IS_CURRENT, *key) == 1
        pairs = _pair_rows(pairs, key, has_one_guest & is_eligible)
    return pairs


def pair_by_booking_id(pairs: pl.DataFrame) -> pl.DataFrame:
    """Pair the remaining rows by property and booking id. `pairs` must have all rows of each of its booking ids."""
    return _pair_rows(pairs, ["property", "booking_id"], _HAS_BOOKING_ID)


def _pair_rows(pairs: pl.DataFrame, key: Sequence[str], is_eligible: pl.Expr | bool = True) -> pl.DataFrame:
    """Pair the unpaired, eligible rows that have the same `key`, and drop those that differ at most in `booking_id`.

    Several rows with one key are paired in order of property and amount, so the order of `pairs` has no effect.
    """
    if not pairs.select((~IS_PREVIOUS).any() & (~IS_CURRENT).any()).item():
        return pairs
    is_candidate = pairs.select((IS_PREVIOUS ^ IS_CURRENT) & is_eligible).to_series()
    row_index, is_key_start = pl.int_range(pl.len()), pl.struct("key", "is_previous").is_first_distinct()
    candidates = (
        pairs.filter(is_candidate)
        .with_columns(key=hash_columns(key))
        .sort("is_previous", "key", "property", "amount", ROW_HASH)
        .with_columns(occurrence=row_index - pl.when(is_key_start).then(row_index).forward_fill())
    )
    previous, current, on = candidates.filter(IS_PREVIOUS), candidates.filter(IS_CURRENT), ["key", "occurrence"]
    paired = previous.drop(_NEW_COLUMNS).join(current.select(*on, *_NEW_COLUMNS), on=on, how="left")
    parts = [pairs.filter(~is_candidate), paired.remove(_IS_UNCHANGED), current.join(previous, on=on, how="anti")]
    return pl.concat(part.select(pairs.columns) for part in parts)
