"""Resolution of validated rows into bookings: duplicates are removed, and line items are aggregated."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from hotel_rfm.config.settings import SourceSettings
from hotel_rfm.transforms.bookings.deduplication import deduplicate_rows
from hotel_rfm.transforms.bookings.ledger import sum_by_outcome
from hotel_rfm.transforms.bookings.line_items import aggregate_lines, find_reversed_lines, validate_line_guests
from hotel_rfm.transforms.bookings.outcomes import (
    CAN_COUNT,
    INVALID_STATUSES,
    mark_cancelled,
    mark_oversized_amounts,
    propagate_cancellations,
)
from hotel_rfm.transforms.bookings.pairing import BOOKING_SCHEMA, hash_booking_keys
from hotel_rfm.transforms.bookings.schema import (
    DIMENSION_PREFIX,
    IS_REFUND,
    RowOrigin,
    cast_to_row_schema,
    has_column,
    list_prefixed_columns,
)
from hotel_rfm.transforms.bookings.versions import add_booking_index

# `rows` is the number of source rows that the booking was aggregated from.
_BOOKING_COLUMNS = ["guest_id", "booking_id", "property", "booked_at", "check_in", "check_out", "amount", "rows"]
_REJECTED_COLUMNS = ["file", "line", "outcome", *BOOKING_SCHEMA]


@dataclass(frozen=True)
class RejectedRows:
    """A summary of the rows that are part of no booking."""

    ledger: pl.DataFrame  # `rows` and `amount` by `outcome`; an outcome may repeat
    unreadable_rows: pl.DataFrame  # `file`, `line`, `guest_id` and `amount` of each unreadable row
    guest_hashes: pl.Series  # of the distinct guest ids of the rows that are not duplicates
    cancelled_keys: pl.Series  # `hash_booking_keys` of the cancelled, no-show and tentative rows


@dataclass(frozen=True)
class ResolvedRows:
    """The result of `resolve_rows`. Each input row is accounted for in exactly one of the two fields."""

    bookings: pl.DataFrame  # `_BOOKING_COLUMNS` and the dimensions
    rejected: RejectedRows


def resolve_rows(
    rows: pl.DataFrame, source: SourceSettings, origins: Sequence[RowOrigin], max_amount: int | None = None
) -> ResolvedRows:
    """Reduce validated rows to one row per booking that can count, and summarize the rejected rows.

    Args:
        rows: Output of `validate_rows`, with either all rows of a booking or none.
        source: Decides whether a row is a booking or a line, and how versions are ordered.
        origins: The origin of each value of the `file` column.
        max_amount: The limit, in money units, above which an absolute amount makes its row unreadable.

    Raises:
        InputError: The rows of a booking conflict, and the settings do not resolve the conflict.
    """
    booking_columns = [*_BOOKING_COLUMNS, *list_prefixed_columns(DIMENSION_PREFIX, rows)]
    if max_amount:
        rows = mark_oversized_amounts(rows, max_amount)
    rows = deduplicate_rows(propagate_cancellations(rows), source, origins).with_columns(rows=pl.lit(1, pl.Int32))
    can_count = rows["outcome"].is_null()
    rejected_rows = rows[_REJECTED_COLUMNS].filter(~can_count)
    if source.rows == "booking" or not has_column(rows, "booking_id"):
        return ResolvedRows(rows[booking_columns].filter(can_count), _summarize_rejected_rows(rejected_rows))

    is_line = can_count & rows["booking_id"].is_not_null()
    lines = add_booking_index(cast_to_row_schema(rows.filter(is_line), "property"))
    validate_line_guests(lines, origins)
    lines = mark_cancelled(lines, find_reversed_lines(lines))
    aggregated_bookings = aggregate_lines(lines.filter(CAN_COUNT))[booking_columns]
    bookings_without_id = rows[booking_columns].filter(can_count & ~is_line)
    bookings = pl.concat([aggregated_bookings, bookings_without_id], how="vertical_relaxed")
    rejected_rows = pl.concat([rejected_rows, lines[_REJECTED_COLUMNS].filter(~CAN_COUNT)], how="vertical_relaxed")
    return ResolvedRows(bookings, _summarize_rejected_rows(rejected_rows))


def _summarize_rejected_rows(rows: pl.DataFrame) -> RejectedRows:
    """Return the summary of `rows`, which have `_REJECTED_COLUMNS` and an outcome each."""
    cancelled_rows = rows.filter(pl.col("outcome").is_in(INVALID_STATUSES))
    return RejectedRows(
        ledger=sum_by_outcome(rows),
        unreadable_rows=rows["file", "line", "guest_id", "amount"].filter(rows["outcome"] == "unreadable"),
        guest_hashes=rows["guest_id"].filter(rows["outcome"] != "duplicate").hash().unique(),
        cancelled_keys=cancelled_rows.cast(BOOKING_SCHEMA).select(hash_booking_keys()).to_series(),
    )


def find_latest_stay_dates(bookings: pl.DataFrame, today: date) -> pl.DataFrame:
    """Return one row with the latest dates of the bookings that are not refunds, or nulls if there are none.

    `latest_check_out` is of all those bookings. `latest_past_check_out` and `latest_past_check_in` are of those that
    have checked out by `today`.
    """
    check_out = pl.when(~IS_REFUND).then("check_out")
    return bookings.select(
        latest_past_check_out=pl.when(check_out <= today).then(check_out).max(),
        latest_check_out=check_out.max(),
        latest_past_check_in=pl.when(check_out <= today).then("check_in").max(),
    )
