"""Comparison of the guests' current segments with `guest_history`: transitions, their causes, and intervals.

An interval is a row of `guest_history`: one guest's membership of one segment, from `valid_from` (inclusive) to
`valid_to` (exclusive). An open interval has a null `valid_to`.
"""

from dataclasses import dataclass
from datetime import date

import polars as pl

from hotel_rfm.transforms.segments.model import SegmentModel

INTERVAL_SCHEMA = pl.Schema(
    [
        ("guest_id", pl.String),
        ("segment_id", pl.Int32),
        ("valid_from", pl.Date),
        ("run_id", pl.Categorical()),
        ("valid_to", pl.Date),
    ]
)
_TRANSITION_KEY = ["from_segment_id", "to_segment_id", "cause"]


@dataclass(frozen=True)
class HistoryChanges:
    """What the current run changes in the history of one partition of the guests."""

    closed_intervals: pl.DataFrame  # those that end on the as-of date, with INTERVAL_SCHEMA
    transitions: pl.DataFrame  # partial counts for `combine_transitions`


@dataclass(frozen=True)
class SegmentComparison:
    """The result of `compare_with_history`."""

    # With `previous_segment_id`, `segment_since` and `interval_run_id`, which is null for an interval that is new.
    guests: pl.DataFrame
    changes: HistoryChanges


def select_unfinalized_intervals(guest_history: pl.LazyFrame, as_of: date) -> pl.LazyFrame:
    """Select the intervals that a run for `as_of` can still change: those that are open or end on or after it."""
    return (
        guest_history.filter((pl.col("valid_to") >= as_of).fill_null(True))
        .select(*INTERVAL_SCHEMA)
        .cast(INTERVAL_SCHEMA)
    )


def compare_with_history(
    guests: pl.DataFrame, history: pl.DataFrame, previous_model: SegmentModel | None, as_of: date
) -> SegmentComparison:
    """Compare each guest's segment with the one before `as_of`, and count the transitions by cause.

    The cause is "new" for a guest with no earlier interval and "left" for one who is absent. For a change of segment it
    is "guest" if `previous_model` assigns the guest's current measures to the same new segment, and otherwise "model".

    Args:
        guests: One partition of the guests, with `guest_id`, `segment_id`, `likely_account` and the measure columns.
        history: The result of `select_unfinalized_intervals` for the same partition.
        previous_model: The model of the previous as-of date. With None, every change of segment has the cause "model".
        as_of: The as-of date of the current run.
    """
    if history.is_empty():
        return _compare_with_empty_history(guests, as_of)
    # If a run for `as_of` is being replaced, the intervals that it opened are dropped and those that it closed reopen.
    intervals = history.filter(history["valid_from"] < as_of)
    indexed_ids = intervals.select("guest_id").with_row_index("interval_index")
    matches = guests.select("guest_id").join(indexed_ids, on="guest_id", how="left", maintain_order="left")
    interval_indices = matches["interval_index"]  # one for each guest; null for a new guest
    previous_intervals = intervals.drop("guest_id")[interval_indices]
    is_unchanged = guests["segment_id"].eq_missing(previous_intervals["segment_id"])
    guests = guests.with_columns(
        previous_segment_id=previous_intervals["segment_id"],
        segment_since=pl.when(is_unchanged).then(previous_intervals["valid_from"]).otherwise(as_of),
        interval_run_id=pl.when(is_unchanged).then(previous_intervals["run_id"]),
    )

    is_continued = _build_mask(interval_indices.filter(is_unchanged), intervals.height)
    closed_intervals = intervals.filter(~is_continued).with_columns(valid_to=as_of)

    is_new = guests["previous_segment_id"].is_null()
    has_current_guest = _build_mask(interval_indices.drop_nulls(), intervals.height)
    new_guests = guests.select(to_segment_id="segment_id").filter(is_new)
    absent_guests = intervals.select(from_segment_id="segment_id").filter(~has_current_guest)
    transitions = pl.concat(
        [
            _count_guests(new_guests).with_columns(cause=pl.lit("new")),
            _count_guests(absent_guests).with_columns(cause=pl.lit("left")),
            _count_segment_changes(guests.filter(~is_new & ~is_unchanged), previous_model),
        ],
        how="diagonal",
    )
    return SegmentComparison(guests, HistoryChanges(closed_intervals, transitions))


def build_open_intervals(guests: pl.LazyFrame, run_id: str) -> pl.LazyFrame:
    """Return the open interval of each row of `SegmentComparison.guests`.

    A continued interval keeps the id of the run that opened it, and a new one gets `run_id`.
    """
    return guests.select(
        "guest_id",
        "segment_id",
        valid_from="segment_since",
        run_id=pl.col("interval_run_id").cast(pl.String).fill_null(run_id),
        valid_to=pl.lit(None, pl.Date),
    )


def combine_transitions(partition_transitions: list[pl.DataFrame]) -> pl.DataFrame:
    """Sum the partitions' `guests` by `from_segment_id`, `to_segment_id` and `cause`, sorted by those columns."""
    transitions = pl.concat(partition_transitions, how="diagonal")
    return transitions.group_by(_TRANSITION_KEY).agg(pl.sum("guests")).sort(_TRANSITION_KEY)


def _compare_with_empty_history(guests: pl.DataFrame, as_of: date) -> SegmentComparison:
    """Return the comparison in which every guest is new."""
    compared_guests = guests.with_columns(
        previous_segment_id=pl.lit(None, pl.Int32),
        segment_since=as_of,
        interval_run_id=pl.lit(None, INTERVAL_SCHEMA["run_id"]),
    )
    new_guests = guests.select(from_segment_id=pl.lit(None, pl.Int32), to_segment_id="segment_id")
    transitions = _count_guests(new_guests).with_columns(cause=pl.lit("new"))
    changes = HistoryChanges(INTERVAL_SCHEMA.to_frame(), transitions)
    return SegmentComparison(compared_guests, changes)


def _count_segment_changes(changed_guests: pl.DataFrame, previous_model: SegmentModel | None) -> pl.DataFrame:
    """Count the guests who changed segment, by pair of segments and by the cause "guest" or "model".

    The cause is "guest" if `previous_model` predicts the new segment, and "model" if it does not or is None.
    """
    predicted_ids = _predict_with_accounts(previous_model, changed_guests) if previous_model else 0  # 0 is never an id
    changes = changed_guests.select(
        from_segment_id="previous_segment_id",
        to_segment_id="segment_id",
        is_predicted=changed_guests["segment_id"] == predicted_ids,
    )
    cause = pl.when("is_predicted").then(pl.lit("guest")).otherwise(pl.lit("model"))
    return _count_guests(changes).with_columns(cause=cause)


def _predict_with_accounts(model: SegmentModel, guests: pl.DataFrame) -> pl.Series:
    """Return each guest's segment id under `model`. Accounts get its accounts segment, if it has one."""
    segment_ids = pl.Series(model.predict_segments(guests))
    if model.accounts_id:
        return segment_ids.scatter(guests["likely_account"].arg_true(), model.accounts_id)
    return segment_ids


def _count_guests(transitions: pl.DataFrame) -> pl.DataFrame:
    """Return the distinct rows of `transitions`, with the number of occurrences of each as `guests`."""
    return transitions.group_by(transitions.columns).agg(guests=pl.len().cast(pl.Int64))


def _build_mask(indices: pl.Series, length: int) -> pl.Series:
    """Return a Boolean series of `length` values that is true at `indices`."""
    return pl.repeat(False, length, eager=True).scatter(indices, True)
