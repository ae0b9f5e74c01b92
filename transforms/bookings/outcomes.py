"""Assigns outcomes. Every data row ends with exactly one, and no other module assigns them."""

from datetime import date, timedelta

import polars as pl

from hotel_rfm.transforms.bookings.schema import IS_REFUND, STATUS_DTYPE, cast_to_row_schema, has_column

# In order of precedence. The descriptions appear in the report and the data dictionary.
OUTCOMES = {
    "duplicate": "A repeat of a booking that is counted from another row",
    "cancelled": "Cancelled, or reversed by another line",
    "no_show": "The guest did not come",
    "tentative": "Not confirmed",
    "no_guest_id": "Belongs to no known guest",
    "excluded": "Outside source.include, whatever else applies; in source.exclude; forgotten; or no stay at all",
    "unreadable": "A date, amount or id could not be read, or is impossible",
    "upcoming": "Checks out after the as-of date",
    "before_window": "Checked out before rfm.window_days",
    "refund_only": "A refund to a guest with no stay",
    "counted": "In a guest's R, F and M",
}
OUTCOME_DTYPE = pl.Enum(list(OUTCOMES))
INVALID_STATUSES = ["cancelled", "no_show", "tentative"]

# A row that may still count has a null outcome until `assign_as_of_outcomes` is applied.
CAN_COUNT = pl.col("outcome").is_null()
IS_COUNTED = pl.col("outcome") == "counted"
IS_UPCOMING = pl.col("outcome") == "upcoming"


def resolve_statuses(rows: pl.DataFrame) -> pl.Series:
    """Return each row's effective status from its `status` and `is_cancelled`.

    Rows are valid if the source has no status column. The result is null for an unknown status word.
    """
    if has_column(rows, "status"):
        statuses = rows["status"]
    else:
        statuses = pl.repeat("valid", rows.height, dtype=STATUS_DTYPE, eager=True)
    if not has_column(rows, "is_cancelled"):
        return statuses
    return statuses.clone().scatter(((statuses == "valid") & rows["is_cancelled"]).arg_true(), "cancelled")


def assign_row_outcomes(rows: pl.DataFrame, is_excluded: pl.Series) -> pl.DataFrame:
    """Add `outcome` to `rows` from each row's own status, `guest_id` and `error`, and the mask `is_excluded`.

    The first of `OUTCOMES` that applies is assigned. The outcome is null for a row that can still count.
    """
    statuses = resolve_statuses(rows)
    return rows.with_columns(
        _select_first_outcome(
            **{status: statuses == status for status in INVALID_STATUSES},
            no_guest_id=rows["guest_id"].is_null(),
            excluded=is_excluded | (statuses == "not_a_stay"),
            unreadable=rows["error"].is_not_null(),
        )
    )


def assign_as_of_outcomes(bookings: pl.DataFrame, as_of: date, window_days: int | None) -> pl.DataFrame:
    """Add the `outcome` that each booking has on `as_of`: upcoming, before_window, refund_only or counted.

    `bookings` needs `guest_index`, `check_out` and `amount`, and must have all bookings of its guests.
    With `window_days` None, no booking is `before_window`.
    """
    check_out, guest_index = pl.col("check_out"), pl.col("guest_index")
    window_start = as_of - timedelta(window_days) if window_days else date.min
    is_stay = check_out.is_between(window_start, as_of) & ~IS_REFUND
    # Only a guest who has a refund can lack a stay here, so the lookup is limited to those guests.
    has_refund = guest_index.is_in(guest_index.filter(IS_REFUND).implode())
    has_stay = guest_index.is_in(guest_index.filter(has_refund & is_stay).implode())
    return bookings.with_columns(
        _select_first_outcome(
            upcoming=check_out > as_of,
            before_window=check_out < window_start,
            refund_only=IS_REFUND & ~has_stay,
            counted=pl.lit(True),
        )
    )


def mark_excluded(rows: pl.DataFrame, row_indices: pl.Series) -> pl.DataFrame:
    """Return `rows` with the outcome `excluded` at `row_indices`, overriding any other outcome."""
    return _set_outcome(rows, row_indices, "excluded")


def mark_duplicates(rows: pl.DataFrame, row_indices: pl.Series) -> pl.DataFrame:
    """Return `rows` with the outcome `duplicate` at `row_indices`, overriding any other outcome."""
    return _set_outcome(rows, row_indices, "duplicate")


def mark_cancelled(rows: pl.DataFrame, row_indices: pl.Series) -> pl.DataFrame:
    """Return `rows` with the outcome `cancelled` at `row_indices`, overriding any other outcome."""
    return _set_outcome(rows, row_indices, "cancelled")


def mark_oversized_amounts(rows: pl.DataFrame, max_amount: int) -> pl.DataFrame:
    """Set the outcome `unreadable` on rows that could count but whose absolute amount exceeds `max_amount` units."""
    is_oversized = CAN_COUNT & (pl.col("amount").abs() > max_amount)
    unreadable = pl.lit("unreadable", OUTCOME_DTYPE)
    return rows.with_columns(outcome=pl.when(is_oversized).then(unreadable).otherwise("outcome"))


def propagate_cancellations(rows: pl.DataFrame) -> pl.DataFrame:
    """Cancel the rows with no amount that share a file, booking id, guest and dates with a cancelled, priced row.

    Some exports give the amount and the cancellation only on a booking's first line.
    A row that already has an outcome keeps it.
    """
    is_unpriced = rows["outcome"].is_null() & rows["amount"].is_null()
    if not is_unpriced.any():
        return rows
    key_columns = ["file", "booking_id", "guest_id", "check_in", "check_out"]
    keys = cast_to_row_schema(rows[key_columns], "booking_id").with_row_index("row_index")
    cancelled = keys.filter((rows["outcome"] == "cancelled") & rows["amount"].is_not_null())
    matches = keys.filter(is_unpriced).join(cancelled, on=key_columns, how="semi", nulls_equal=True)
    return mark_cancelled(rows, matches["row_index"])


def _set_outcome(rows: pl.DataFrame, row_indices: pl.Series, outcome: str) -> pl.DataFrame:
    """Return `rows` with `outcome` at `row_indices`, overriding any other outcome."""
    return rows.with_columns(rows["outcome"].scatter(row_indices.sort(), outcome))


def _select_first_outcome(**conditions: pl.Series | pl.Expr) -> pl.Expr:
    """Return the column `outcome`: the first of `OUTCOMES` whose condition is true, or null if none is."""
    candidates = [
        pl.when(conditions[name]).then(pl.lit(name, OUTCOME_DTYPE)) for name in OUTCOMES if name in conditions
    ]
    return pl.coalesce(candidates).alias("outcome")
