"""Groups bookings into stays: a guest's bookings at one property that overlap or touch are one stay.

A timeline is the bookings of one guest at one property, in order of check-in. `sort_by_guest` makes guests and
timelines contiguous once, so that the later steps need only running aggregates and a `group_by` on a sorted index.
"""

from datetime import date

import polars as pl

from hotel_rfm.transforms.bookings.hashing import hash_guests
from hotel_rfm.transforms.bookings.outcomes import IS_COUNTED, assign_as_of_outcomes
from hotel_rfm.transforms.bookings.schema import IS_REFUND

_KEY_STRIDE = 2**32  # the range of Int32, which is the physical type of a date
_DATE_RANGE_DAYS = 2**20  # over 1,400 years on each side of 1970


def sort_by_guest(bookings: pl.DataFrame) -> pl.DataFrame:
    """Return `bookings` with each guest's rows contiguous, ordered by `property` and then `check_in`.

    Guests are ordered by a hash of their id, which sorts much faster than the text.
    If two ids have the same hash, all guests are ordered by `guest_id` instead.
    """
    sort_keys: list[str | pl.Expr] = ["guest_hash", "property", "check_in"]
    if not bookings["property"].count():  # one key sorts faster than several, so the date replaces the hash's low bits
        days = (pl.col("check_in").to_physical() + _DATE_RANGE_DAYS // 2).cast(pl.UInt64)
        sort_keys = [pl.col("guest_hash") * _DATE_RANGE_DAYS + days]
    hashed = bookings.with_columns(guest_hash=hash_guests(bookings) // _DATE_RANGE_DAYS)
    ordered = hashed.sort(sort_keys, multithreaded=False)  # the partitions are already processed in parallel
    has_hash_collision = ordered.select((is_run_start("guest_id") & ~is_run_start("guest_hash")).any()).item()
    return bookings.sort("guest_id", "property", "check_in") if has_hash_collision else ordered.drop("guest_hash")


def assign_stays(bookings: pl.DataFrame, as_of: date, window_days: int | None = None) -> pl.DataFrame:
    """Add each booking's outcome and its part in a stay, as of a date.

    Args:
        bookings: In the order of `sort_by_guest`, with all bookings of its guests.
        as_of: A booking that checks out after this date is upcoming, and is in no stay.
        window_days: A booking that checked out more than this many days before `as_of` is in no stay.

    Returns:
        `bookings` with these columns added:

        - `guest_index` and `timeline_index`, which ascend from 0.
        - `outcome`, from `assign_as_of_outcomes`.
        - `is_in_stay`: the booking is counted and is not a refund.
        - `covered_until`: the latest check-out of the timeline's earlier bookings that are in a stay, or null.
        - `is_stay_start`: it is the first booking of its stay.
    """
    timeline_index = pl.col("guest_index")
    if bookings["property"].count():
        timeline_index = (is_run_start("guest_index") | is_run_start("property")).cum_sum().rle_id()
    indexed = (
        bookings.cast({"amount": pl.Int64})
        .with_columns(guest_index=pl.col("guest_id").rle_id())
        .with_columns(timeline_index=timeline_index)
    )
    return (
        assign_as_of_outcomes(indexed, as_of, window_days)
        .with_columns(is_in_stay=IS_COUNTED & ~IS_REFUND)
        .with_columns(covered_until=find_latest_earlier_date(pl.when("is_in_stay").then("check_out")))
        .with_columns(is_stay_start=pl.col("is_in_stay") & is_after(pl.col("check_in"), pl.col("covered_until")))
    )


def find_latest_earlier_date(dates: pl.Expr) -> pl.Expr:
    """Return for each row the latest non-null of `dates` in the earlier rows of its timeline, or null.

    This equals `dates.cum_max().forward_fill().shift().over("timeline_index")`, but one running maximum over a combined
    key is over a hundred times as fast when most timelines have a single row.
    """
    running_max = _combine_key("timeline_index", dates).cum_max().forward_fill().shift()
    days = running_max - pl.col("timeline_index").cast(pl.Int64) * _KEY_STRIDE
    return days.cast(pl.Int32, strict=False).cast(pl.Date)  # a date of an earlier timeline is out of range, so null


def is_after(dates: pl.Expr, limits: pl.Expr) -> pl.Expr:
    """Return whether each date is later than its limit, or has a null limit."""
    return (dates > limits).fill_null(True)


def count_new_nights() -> pl.Expr:
    """Return the nights of each booking that no earlier booking of its stay covers; 0 outside a stay."""
    first_new_night = pl.max_horizontal("check_in", "covered_until")
    return (pl.col("check_out").to_physical() - first_new_night.to_physical()).clip(0) * pl.col("is_in_stay")


def compute_stay_numbers(bookings: pl.DataFrame) -> pl.Series:
    """Return the stay number of each row in the output of `assign_stays`, or null outside a stay.

    A guest's stays are numbered from 1 by check-in, and then by property.
    """
    is_stay_start = bookings["is_stay_start"].cast(pl.Int32)
    stay_count = is_stay_start.cum_sum()
    overall_number = pl.lit(stay_count)
    if bookings["property"].count():  # the stays are ordered by property first
        start_keys = pl.when("is_stay_start").then(_combine_key("guest_index", pl.col("check_in")))
        overall_number = start_keys.rank("ordinal").cast(pl.Int32).forward_fill()
    earlier_guests_stay_count = pl.lit(stay_count - is_stay_start).filter(is_run_start("guest_index"))
    stay_number = overall_number - earlier_guests_stay_count.gather("guest_index")
    return bookings.select(pl.when("is_in_stay").then(stay_number)).to_series()


def select_stay_starts(bookings: pl.DataFrame) -> pl.DataFrame:
    """Return the `guest_index` and `check_in` of each stay in the output of `assign_stays`, sorted by both."""
    starts = bookings["guest_index", "check_in"].filter(bookings["is_stay_start"])
    return starts.sort(_combine_key("guest_index", pl.col("check_in"))) if bookings["property"].count() else starts


def count_guests(bookings: pl.DataFrame) -> int:
    """Return the number of guests in the output of `assign_stays`."""
    return int(bookings["guest_index"][-1]) + 1 if bookings.height else 0


def is_run_start(column: str) -> pl.Expr:
    """Return whether each value of `column` differs from that of the previous row, which is null for the first."""
    return pl.col(column).ne_missing(pl.col(column).shift())


def _combine_key(index_column: str, dates: pl.Expr) -> pl.Expr:
    """Return an integer that orders rows by `index_column` and then by `dates`."""
    return pl.col(index_column).cast(pl.Int64) * _KEY_STRIDE + dates.to_physical()
