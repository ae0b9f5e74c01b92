"""The segmentation steps: cluster the guests, then compare their segments with the history, partition by partition."""

from dataclasses import dataclass
from datetime import date
from functools import partial

import polars as pl

from hotel_rfm.flows.runtime.partitions import PartitionedFrame, PartitionResult
from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.steps.measure import MeasuredGuests
from hotel_rfm.flows.storage.run_plan import RunPlan
from hotel_rfm.transforms.bookings.hashing import hash_guests
from hotel_rfm.transforms.guests.grades import add_grades
from hotel_rfm.transforms.money import cast_to_decimal
from hotel_rfm.transforms.segments.model import SegmentModel
from hotel_rfm.transforms.segments.segmentation import Segmentation, build_segments
from hotel_rfm.transforms.segments.transitions import (
    INTERVAL_SCHEMA,
    HistoryChanges,
    build_open_intervals,
    combine_transitions,
    compare_with_history,
    select_unfinalized_intervals,
)


@dataclass(frozen=True)
class SegmentAssignments:
    """Each guest's segment, and the rows that the run adds to the history tables."""

    guest_segments: pl.LazyFrame
    segment_ids: PartitionedFrame  # aligned with `MeasuredGuests.frame`
    intervals: pl.LazyFrame  # the rows of `guest_history` that are open or that end on the as-of date
    transitions: pl.DataFrame


def cluster_guests(workspace: Workspace, guests: MeasuredGuests, plan: RunPlan) -> Segmentation:
    """Cluster the guests into segments, continuing from the previous snapshot of `plan`.

    A what-if run ignores `segments.names`, because its segment ids are not those of the published history.
    """
    custom_names = {} if plan.what_if_reason else workspace.settings.segments.names
    return build_segments(
        guests.measures, workspace.settings, plan.previous_state, workspace.job.refit, custom_names, plan.replaced_state
    )


def track_transitions(
    workspace: Workspace,
    guests: MeasuredGuests,
    segmentation: Segmentation,
    plan: RunPlan,
    guest_history: pl.LazyFrame,
) -> SegmentAssignments:
    """Compare each guest's segment with `guest_history`, if `plan` has a previous run, and return the rows to write.

    `guests.frame` is updated in place with `segment_id` and the columns that `compare_with_history` adds.
    """
    history = PartitionedFrame(workspace, len(guests.frame), INTERVAL_SCHEMA)
    if plan.previous_run:
        history.append_all(select_unfinalized_intervals(guest_history, plan.as_of), hash_guests)

    previous_model = plan.previous_state.model if plan.previous_state else None
    if (
        previous_model
        and previous_model.features.frequency_definition != segmentation.state.model.features.frequency_definition
    ):
        previous_model = None  # it cannot classify measures that use another `rfm.frequency` or `rfm.window_days`
    segment_ids = guests.frame.align(segmentation.segment_ids)
    compare_partition = partial(_compare_partition, previous_model=previous_model, as_of=plan.as_of)
    partition_changes = guests.frame.update(compare_partition, segment_ids, history)

    closed_intervals = pl.concat(changes.closed_intervals for changes in partition_changes)
    open_intervals = build_open_intervals(guests.frame.scan(), plan.run_id)
    intervals = pl.concat([closed_intervals.lazy().cast({"run_id": pl.String}), open_intervals], parallel=False)
    return SegmentAssignments(
        guest_segments=_add_published_columns(guests.frame.scan(), segmentation),
        segment_ids=segment_ids,
        intervals=intervals.with_columns(as_of="valid_from"),
        transitions=combine_transitions([changes.transitions for changes in partition_changes]),
    )


def _compare_partition(
    guests: pl.DataFrame,
    segment_ids: pl.DataFrame,
    history: pl.DataFrame,
    previous_model: SegmentModel | None,
    as_of: date,
) -> PartitionResult[HistoryChanges]:
    """Apply `compare_with_history` to one partition. `segment_ids` has one row for each guest."""
    comparison = compare_with_history(guests.hstack(segment_ids), history, previous_model, as_of)
    return PartitionResult(comparison.guests, comparison.changes)


def _add_published_columns(guests: pl.LazyFrame, segmentation: Segmentation) -> pl.LazyFrame:
    """Add the grades and `segment_name`, and cast the amounts to decimals.

    The columns are computed lazily while the table is written, so they are never in memory for all guests at once.
    """
    name_by_id = dict(segmentation.segments.select("segment_id", "segment_name").iter_rows())
    name_lookup = pl.Series(
        [name_by_id.get(segment_id) for segment_id in range(max(name_by_id) + 1)],
        dtype=pl.String,
    )
    return add_grades(guests, segmentation.state.model.features.cutoffs).with_columns(
        cast_to_decimal(pl.col("monetary", "expected_revenue")),
        segment_name=pl.lit(name_lookup).gather("segment_id"),
    )
