"""Summarizes the stays that guests have already booked, and how many of those will be kept."""

from datetime import date, timedelta

import polars as pl

from hotel_rfm.transforms.bookings.ledger import get_outcome_row_count
from hotel_rfm.transforms.bookings.outcomes import IS_UPCOMING
from hotel_rfm.transforms.bookings.schema import IS_REFUND
from hotel_rfm.transforms.guests.stays import find_latest_earlier_date, is_after

DEFAULT_KEPT_FRACTION = 0.85
_MAX_KEPT_FRACTION = 0.95  # an export without cancelled rows does not show that nobody cancels


def estimate_kept_fraction(ledger: pl.DataFrame, source_row_count: int) -> float:
    """Return the fraction of bookings that are neither cancelled nor no-shows, capped at _MAX_KEPT_FRACTION (0.95).

    `ledger` covers the rows that became no booking. A cancellation is counted whether or not its guest and amount are
    known, so rows with no guest id and unreadable rows are counted as kept.
    """
    kept_count = source_row_count - int(ledger["rows"].sum())
    kept_count += get_outcome_row_count(ledger, "no_guest_id") + get_outcome_row_count(ledger, "unreadable")
    lost_count = get_outcome_row_count(ledger, "cancelled") + get_outcome_row_count(ledger, "no_show")
    return min(kept_count / max(kept_count + lost_count, 1), _MAX_KEPT_FRACTION)


def filter_known_bookings(bookings: pl.DataFrame, cutoff_date: date) -> pl.DataFrame:
    """Keep the bookings that had checked out by `cutoff_date`, or whose `booked_at` shows that they existed then."""
    return bookings.filter((pl.col("check_out") <= cutoff_date) | (pl.col("booked_at").cast(pl.Date) <= cutoff_date))


def summarize_upcoming_stays(bookings: pl.DataFrame, as_of: date, horizon_days: int) -> pl.DataFrame:
    """Return one row per guest with a booking that was made by `as_of` and checks out within the horizon.

    `bookings` is the output of `assign_stays` for `as_of`. The columns are `guest_index`, `stay_count`, `amount` and
    `refunds` (0 or less). A second room, or a booking that extends a stay, adds to `amount` but is not a new stay.
    Amounts are in money units. A null `booked_at` counts as made by `as_of`. A guest with only refunds is omitted.
    """
    was_booked = (pl.col("booked_at").cast(pl.Date) <= as_of).fill_null(True)
    is_in_horizon = IS_UPCOMING & (pl.col("check_out") <= as_of + timedelta(horizon_days)) & was_booked
    covered_until = pl.max_horizontal("last_check_out", find_latest_earlier_date(pl.when(~IS_REFUND).then("check_out")))
    return (
        bookings.filter(pl.col("guest_index").is_in(pl.col("guest_index").filter(is_in_horizon).implode()))
        .with_columns(last_check_out=pl.when("is_in_stay").then("check_out").max().over("timeline_index"))
        .filter(is_in_horizon)
        .with_columns(is_refund=IS_REFUND, is_new_stay=~IS_REFUND & is_after(pl.col("check_in"), covered_until))
        .group_by("guest_index")
        .agg(
            stay_count=pl.sum("is_new_stay").cast(pl.Int64),
            amount=pl.col("amount").clip(lower_bound=0).sum(),
            refunds=pl.col("amount").clip(upper_bound=0).sum(),
            has_only_refunds=pl.all("is_refund"),
        )
        .filter(~pl.col("has_only_refunds"))
        .drop("has_only_refunds")
    )
