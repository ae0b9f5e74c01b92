"""Aggregations of the published tables for the report: revenue breakdowns, return rates and segment growth."""

from collections.abc import Sequence
from datetime import date, timedelta

import polars as pl

MIN_GROUP_GUEST_COUNT = 10  # a smaller group could identify a person, so the report does not show it
MAX_BREAKDOWN_VALUES = 8
RETURN_WINDOW = timedelta(365)  # a guest has returned if the second stay starts within this time of the first

_MAX_BREAKDOWN_SAMPLE_ROWS = 100_000
_BREAKDOWN_SAMPLE_SLICE_COUNT = 5
# The length of each comparison period, and the maximum distance of a run's as-of date from its start, in days.
_COMPARISON_PERIODS = {"month": (30, 7), "quarter": (91, 16), "year": (365, 16)}


# Revenue breakdowns


def select_breakdown_values(bookings: pl.LazyFrame, column: str) -> list[str]:
    """Return up to MAX_BREAKDOWN_VALUES values of `column` in the `bookings` table, by descending counted revenue.

    Values with fewer than MIN_GROUP_GUEST_COUNT guests, email addresses and nulls are omitted. A large table is
    sampled, which bounds the memory for a column with a different value for every guest. A sample can only undercount
    a value's guests, so it never admits a rare value.
    """
    rows = bookings.select("guest_id", "amount", "outcome", value=pl.col(column))
    row_count = bookings.select(pl.len()).collect().item()
    if row_count > _MAX_BREAKDOWN_SAMPLE_ROWS:
        slice_length = _MAX_BREAKDOWN_SAMPLE_ROWS // _BREAKDOWN_SAMPLE_SLICE_COUNT
        offsets = (row_count * index // _BREAKDOWN_SAMPLE_SLICE_COUNT for index in range(_BREAKDOWN_SAMPLE_SLICE_COUNT))
        rows = pl.concat([rows.slice(offset, slice_length).collect() for offset in offsets]).lazy()
    is_email = pl.col("value").str.contains(r"\S@\S")  # identifies one person, however many guests they booked for
    return (
        rows.filter(outcome="counted")
        .group_by("value")
        .agg(pl.sum("amount"), guest_count=pl.n_unique("guest_id"))
        .filter(pl.col("guest_count") >= MIN_GROUP_GUEST_COUNT, pl.col("value").is_not_null(), ~is_email)
        .sort("amount", "value", descending=[True, False])
        .head(MAX_BREAKDOWN_VALUES)
        .collect()["value"]
        .to_list()
    )


def sum_revenue_by_value(bookings: pl.LazyFrame, column: str, values: list[str]) -> pl.DataFrame:
    """Return `booking_count` and `revenue` of all counted bookings, by `segment_id` and `value_index`.

    `value_index` is the index in `values` of the booking's `column`. It is `len(values)` for any other value, and
    `len(values) + 1` for null. Refunds are included in `revenue` but not in `booking_count`.
    """
    value = pl.col(column)
    value_index = value.cast(pl.Enum(values), strict=False).to_physical().fill_null(len(values)) + value.is_null()
    return (
        bookings.filter(outcome="counted")
        .select("segment_id", "amount", "stay_number", value_index=value_index.cast(pl.Int32))
        .group_by("segment_id", "value_index")
        .agg(booking_count=pl.count("stay_number"), revenue=pl.sum("amount"))
        .sort("segment_id", "value_index")
        .collect(engine="streaming")
    )


# Return rates


def count_first_stays(guests: pl.LazyFrame, by_property: bool) -> pl.DataFrame:
    """Aggregate the `guest_segments` table by `first_stay`, and also by `home_property` if `by_property` is set.

    The result has `guest_count` and `returned_count`, the guests whose second stay started within RETURN_WINDOW.
    Neither count includes accounts, but their dates still have rows.
    """
    is_guest = ~pl.col("likely_account")
    days_to_second_stay = pl.col("second_stay").to_physical() - pl.col("first_stay").to_physical()
    has_returned = is_guest & (days_to_second_stay <= RETURN_WINDOW.days)
    keys = ["first_stay", "home_property"] if by_property else ["first_stay"]
    return (
        guests.select(*keys, guest_count=is_guest, returned_count=has_returned)
        .group_by(keys)
        .agg(pl.sum("guest_count", "returned_count"))
        .collect(engine="streaming")
    )


def compute_return_rates(first_stay_counts: pl.DataFrame, as_of: date, cohort: pl.Expr) -> pl.DataFrame:
    """Sum the result of `count_first_stays` by `cohort`, and add `return_rate`.

    First stays less than RETURN_WINDOW before `as_of` are excluded, because they would bias the rate downwards. Cohorts
    with fewer than MIN_GROUP_GUEST_COUNT guests are omitted.
    """
    return (
        first_stay_counts.filter(pl.col("first_stay") <= as_of - RETURN_WINDOW)
        .group_by(cohort=cohort)
        .agg(pl.sum("guest_count", "returned_count"))
        .filter(pl.col("guest_count") >= MIN_GROUP_GUEST_COUNT)
        .with_columns(return_rate=pl.col("returned_count") / pl.col("guest_count"))
        .sort("cohort")
    )


# Segment growth


def choose_comparison_dates(run_dates: Sequence[date], as_of: date) -> dict[str, date]:
    """Return the run date nearest to the start of the "month", "quarter" and "year" that end on `as_of`.

    A period is omitted if no run date is within its tolerance. The latest date before `as_of` comes first, as "run",
    unless a period already uses it. The result is empty if there is no date before `as_of`.
    """
    earlier_dates = sorted(run_date for run_date in run_dates if run_date < as_of)
    if not earlier_dates:
        return {}
    date_by_period = {}
    for period, (length_days, tolerance_days) in _COMPARISON_PERIODS.items():
        period_start = as_of - timedelta(length_days)
        nearest_date = _find_nearest_date(earlier_dates, period_start)
        if abs(nearest_date - period_start).days <= tolerance_days:
            date_by_period[period] = nearest_date
    previous_date = earlier_dates[-1]
    return date_by_period if previous_date in date_by_period.values() else {"run": previous_date} | date_by_period


def sample_dates_evenly(dates: Sequence[date], max_count: int) -> list[date]:
    """Return up to `max_count` of `dates`, sorted: the first, the last, and those nearest to equal steps between.

    `max_count` must be at least 2.
    """
    if len(dates) <= max_count:
        return sorted(dates)
    first_date, duration = min(dates), max(dates) - min(dates)
    targets = [first_date + duration * index / (max_count - 1) for index in range(max_count)]
    return sorted({_find_nearest_date(dates, target) for target in targets})


def count_transitions_since(transitions: pl.DataFrame, segment_history: pl.DataFrame, since: date) -> pl.DataFrame:
    """Count the changes of segment after the as-of date `since`, for each pair of segments, in descending order.

    The columns are `from_segment_id`, `to_segment_id`, `from_name`, `to_name` and `transition_count`. The names are
    those at the pair's latest transition: `from_name` from the run before it, and `to_name` from its own run.
    """
    names = segment_history.select("as_of", "segment_id", "segment_name")
    run_dates = names.select(pl.col("as_of").unique().sort()).with_columns(next_as_of=pl.col("as_of").shift(-1))
    from_names = names.join(run_dates, on="as_of").select(
        as_of="next_as_of", from_segment_id="segment_id", from_name="segment_name"
    )
    to_names = names.select("as_of", to_segment_id="segment_id", to_name="segment_name")
    pair_key = ["from_segment_id", "to_segment_id"]
    return (
        transitions.filter(pl.col("as_of") > since, pl.col("cause").is_in(["guest", "model"]))
        .join(from_names, on=["as_of", "from_segment_id"])
        .join(to_names, on=["as_of", "to_segment_id"])
        .group_by(pair_key)
        .agg(pl.col("from_name", "to_name").sort_by("as_of").last(), transition_count=pl.sum("guests"))
        .sort(-pl.col("transition_count"), *pair_key)
    )


def _find_nearest_date(dates: Sequence[date], target: date) -> date:
    """Return the one of `dates` that is nearest to `target`; the earlier one in a tie."""
    return min(dates, key=lambda candidate: (abs(candidate - target), candidate))
