"""Extracts and dates each row's consent answer and carried values, and selects each guest's latest carried values."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from hotel_rfm.transforms.bookings.consent import MAX_TIME
from hotel_rfm.transforms.bookings.hashing import hash_bookings
from hotel_rfm.transforms.bookings.outcomes import resolve_statuses
from hotel_rfm.transforms.bookings.schema import (
    CARRY_PREFIX,
    CONSENT_PREFIX,
    UNREADABLE_TIMESTAMP,
    cast_to_row_schema,
    list_prefixed_columns,
)

_MIN_TIME = -MAX_TIME
_SECONDS_PER_DAY = 86_400
_LAST_SECOND_OF_DAY = _SECONDS_PER_DAY - 1


def extract_contact_details(
    rows: pl.DataFrame, consent_values: Sequence[str], null_values: Sequence[str], timezone: str
) -> pl.DataFrame | None:
    """Return the rows with a guest id and a consent answer or carried value, including cancelled and excluded rows.

    Args:
        rows: Typed rows with `guest_id`.
        consent_values: The answers that give consent, from `source.consent.given`.
        null_values: The values of `source.empty`.
        timezone: The zone in which an `updated_at` of midnight is taken for a date with no time.

    Returns:
        The input of `add_recording_times`, or None if neither `source.carry` nor `source.consent` is set.
        `recorded_from` and `recorded_until` bound the time at which a row was recorded, and are null if it is unknown.
    """
    carried_columns = list_prefixed_columns(CARRY_PREFIX, rows)
    consent_columns = list_prefixed_columns(CONSENT_PREFIX, rows)
    if not (carried_columns or consent_columns):
        return None

    has_consent = pl.lit(None, pl.Boolean)
    if consent_columns:
        answer = pl.col(consent_columns[0])
        # A dash can mean "no", so only the null values that contain a letter count as no answer.
        is_answered = ~answer.is_in([value for value in null_values if any(map(str.isalpha, value))])
        is_given = answer.str.to_lowercase().is_in([value.strip().lower() for value in consent_values])
        has_consent = pl.when(is_answered).then(is_given)

    rows = cast_to_row_schema(rows, "updated_at", "booked_at")
    updated_at = pl.when(pl.col("updated_at") != UNREADABLE_TIMESTAMP).then(pl.col("updated_at").dt.epoch("s"))
    is_date_only = pl.col("updated_at").dt.convert_time_zone(timezone).dt.time() == pl.time(0)
    booked_at = _to_epoch_seconds(pl.col("booked_at"))
    details = rows.select(
        "guest_id",
        "file",
        "check_in",
        *carried_columns,
        has_consent=has_consent,
        booking_hash=hash_bookings(rows),
        is_valid=resolve_statuses(rows) == "valid",
        recorded_from=pl.coalesce(updated_at, booked_at),
        recorded_until=pl.coalesce(updated_at + is_date_only * _LAST_SECOND_OF_DAY, booked_at + _LAST_SECOND_OF_DAY),
    )
    has_detail = pl.any_horizontal(pl.col("has_consent", *carried_columns).is_not_null())
    return details.filter(pl.col("guest_id").is_not_null(), has_detail)


def add_recording_times(
    guests: pl.DataFrame, details: pl.DataFrame, as_of: date, file_ranks: Sequence[int]
) -> pl.DataFrame:
    """Return the `details` of `guests`, with `guest_index`, `file_rank` and the times at which each was recorded.

    Args:
        guests: Each guest's `guest_index` and `guest_id`.
        details: The output of `extract_contact_details`.
        as_of: A booking that checks in after this date is upcoming.
        file_ranks: Each file's rank in `source.file_order`, which breaks ties in time.

    The times are `earliest_time`, `latest_time`, `likely_time` and `row_time`, in seconds since 1970. A row with no
    timestamp is dated by its booking's check-ins. All versions of a booking share those, because a stay can move in
    either direction; `row_time` uses the row's own check-in. An upcoming or cancelled booking can have been recorded at
    any time before its check-in.
    """
    check_in = _to_epoch_seconds(pl.col("check_in"))
    is_past_stay = pl.col("is_valid") & (pl.col("check_in") <= as_of)
    return (
        details.join(guests, on="guest_id")
        .with_columns(
            first_check_in=check_in.min().over("guest_index", "booking_hash"),
            last_check_in=check_in.max().over("guest_index", "booking_hash"),
        )
        .with_columns(
            file_rank=pl.lit(pl.Series(file_ranks)).gather("file"),
            earliest_time=pl.coalesce("recorded_from", pl.when(is_past_stay).then("first_check_in"), _MIN_TIME),
            latest_time=pl.coalesce("recorded_until", "last_check_in", MAX_TIME),
            likely_time=pl.coalesce("recorded_from", "last_check_in", _MIN_TIME),
            row_time=pl.coalesce("recorded_from", check_in, _MIN_TIME),
        )
    )


def select_latest_values(details: pl.DataFrame, column: str) -> pl.DataFrame:
    """Return each `guest_index` with its most recently recorded non-null value of `column`.

    `details` is the output of `add_recording_times`. A row with a "no" wins a tie, and then the smallest value.
    """
    is_refusal = pl.col("has_consent").eq_missing(False)
    sort_keys = [*map(pl.col, ("guest_index", "likely_time", "file_rank", "row_time")), is_refusal]
    return (
        details.lazy()
        .drop_nulls(column)
        .sort(*sort_keys, column, descending=[False] * len(sort_keys) + [True])
        .group_by("guest_index")
        .agg(pl.selectors.by_name(column).last())
        .collect()
    )


def _to_epoch_seconds(dates: pl.Expr) -> pl.Expr:
    """Return the midnight UTC of each of `dates`, in seconds since 1970."""
    return dates.to_physical().cast(pl.Int64) * _SECONDS_PER_DAY
