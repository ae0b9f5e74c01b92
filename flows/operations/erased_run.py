"""Stages a copy of a stored run without some of its guests. It reassigns no other guest."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import polars as pl

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.steps.write import WrittenRun, scan_histories, stage_run
from hotel_rfm.flows.storage.manifest import RunManifest, SnapshotRecord
from hotel_rfm.flows.storage.output_directory import OutputDirectory, generate_run_id
from hotel_rfm.flows.storage.run_directory import AnyFrame, RunDirectory
from hotel_rfm.flows.storage.snapshots import deserialize_state
from hotel_rfm.flows.storage.suppression_list import SuppressionList
from hotel_rfm.flows.storage.tables import TABLES
from hotel_rfm.transforms.bookings.schema import CARRY_PREFIX
from hotel_rfm.transforms.guests.distribution import compute_distributions
from hotel_rfm.transforms.money import cast_decimal_to_units
from hotel_rfm.transforms.segments.chart_data import build_chart_data
from hotel_rfm.transforms.segments.profiles import profile_segments, split_by_label
from hotel_rfm.transforms.segments.segmentation import SegmentState, exclude_accounts, select_measures


def stage_run_without_guests(
    workspace: Workspace,
    output: OutputDirectory,
    stored_run: RunDirectory,
    guest_ids: list[str],
    suppression_list: SuppressionList,
) -> WrittenRun:
    """Stage a copy of `stored_run` without `guest_ids`, with a new run id and recomputed aggregates.

    Raise InputError if no guest would remain.
    """
    filtered_run = replace(stored_run, suppressed_guest_ids=tuple(guest_ids))
    guests = filtered_run.scan("guest_segments")
    guests = guests.with_columns(cast_decimal_to_units(pl.col("monetary", "expected_revenue")))
    measures = select_measures(guests, "segment_id").collect()
    if measures.is_empty():
        raise InputError(f"That is the only guest, so no run can be published without them. Delete {output.path}.")
    state = deserialize_state(stored_run.manifest.snapshot)
    chart_data = build_chart_data(measures, compute_distributions(exclude_accounts(measures)), state.model.features)
    segments = _recompute_segments(stored_run, measures, state)
    emptied_segments = _find_emptied_segments(stored_run, guest_ids)
    manifest = _derive_manifest(filtered_run, measures.height, emptied_segments)

    copies = {name: _scan_unfinalized_rows(filtered_run, name, manifest.run_id) for name in TABLES}
    has_both_segments = pl.all_horizontal(
        pl.col("segment_id", "other_segment_id").is_in(segments["segment_id"].implode())
    )
    recomputed_tables: dict[str, AnyFrame] = {
        "segments": segments,
        "segment_history": segments,
        "centre_distances": copies["centre_distances"].filter(has_both_segments),
        "grade_cutoffs": chart_data.grade_cutoffs,
        "row_ledger": _recompute_ledger(stored_run, guest_ids),
        "runs": copies["runs"].with_columns(guests=measures.height),
    }
    histories = scan_histories(filtered_run)
    histories["segment_history"] = histories["segment_history"].join(
        emptied_segments.lazy(), on=emptied_segments.columns, how="anti", maintain_order="left"
    )
    run = stage_run(
        workspace,
        output.staging_path / manifest.run_id,
        manifest,
        tables=copies | recomputed_tables,
        histories=histories,
        suppression_list=suppression_list,
        redacted_ids=guest_ids,
    )
    return WrittenRun(run, chart_data, erased_guest_ids=tuple(guest_ids))


def _scan_unfinalized_rows(run: RunDirectory, table_name: str, new_run_id: str) -> pl.LazyFrame:
    """Scan the rows of a table that `run` did not inherit, in the form that `RunDirectory.write_table` takes.

    The id of `run` is replaced by `new_run_id`. An interval that an earlier run opened keeps that run's id. User
    columns get `CARRY_PREFIX`.
    """
    return (
        run.scan(table_name)
        .remove(TABLES[table_name].is_finalized(run.manifest.as_of))
        .with_columns(pl.col("run_id").replace(run.manifest.run_id, new_run_id))
        .rename({name: CARRY_PREFIX + name for name in run.list_user_columns(table_name)})
    )


def _recompute_segments(run: RunDirectory, measures: pl.DataFrame, state: SegmentState) -> pl.DataFrame:
    """Return the table `segments` with profiles computed from `measures`. Names and fit results stay as stored."""
    profiles = profile_segments(
        split_by_label(measures, measures["segment_id"]),
        state.names,
        state.model.accounts_id,
        state.model.features.cutoffs,
        run.manifest.settings.rfm.frequency,
    ).drop("segment_name")
    stored_columns = run.read("segments").drop("run_id", *set(profiles.columns) - {"segment_id"}, strict=False)
    return profiles.join(stored_columns, on="segment_id", maintain_order="left")


def _recompute_ledger(run: RunDirectory, guest_ids: Sequence[str]) -> pl.DataFrame:
    """Return `row_ledger` with the guests' counted rows moved to "excluded", so "counted" still equals the sum of M."""
    erased_guests = run.scan("guest_segments").filter(pl.col("guest_id").is_in(guest_ids))
    totals = erased_guests.select(pl.sum("source_rows", "monetary")).collect()
    sign = pl.col("outcome").replace_strict({"counted": -1, "excluded": 1}, default=0)
    return run.read("row_ledger").select(
        "outcome", pl.col("rows") + sign * totals["source_rows"], pl.col("amount") + sign * totals["monetary"]
    )


def _find_emptied_segments(run: RunDirectory, guest_ids: Sequence[str]) -> pl.DataFrame:
    """Return each `as_of` and `segment_id` with no member outside `guest_ids`, so its statistics describe them."""
    intervals = run.scan("guest_history").filter(pl.col("guest_id").is_in(guest_ids)).drop("as_of")
    is_member = pl.col("as_of").is_between("valid_from", pl.col("valid_to").fill_null(date.max), closed="left")
    return (
        run.scan("segment_history")
        .select("as_of", "segment_id", "guests")
        .join(intervals, on="segment_id")
        .filter(is_member)
        .group_by("as_of", "segment_id")
        .agg(remaining_count=pl.first("guests") - pl.len())
        .filter(remaining_count=0)
        .drop("remaining_count")
        .collect()
    )


def _derive_manifest(filtered_run: RunDirectory, guest_count: int, emptied_segments: pl.DataFrame) -> RunManifest:
    """Return the manifest of the run that replaces `filtered_run`, whose scans already omit the erased guests.

    It has a new run id, `filtered_run` as its parent, recounted audiences, no files or checksums, and snapshots without
    `emptied_segments`.
    """
    manifest = filtered_run.manifest
    size_by_audience = dict(filtered_run.scan("audiences").group_by("audience").len().collect().iter_rows())
    return manifest.replace_fields(
        run_id=generate_run_id(),
        parent_run_id=manifest.run_id,
        guest_count=guest_count,
        audiences={
            name: audience.replace_fields(guest_count=size_by_audience.get(name, 0))
            for name, audience in manifest.audiences.items()
        },
        files=[],
        checksums={},
        snapshot=_remove_segments(manifest.snapshot, emptied_segments),
        previous_snapshot=manifest.previous_snapshot and _remove_segments(manifest.previous_snapshot, emptied_segments),
    )


def _remove_segments(snapshot: SnapshotRecord, emptied_segments: pl.DataFrame) -> SnapshotRecord | None:
    """Return `snapshot` without the `emptied_segments` of its as-of date, or None if no segment remains."""
    emptied_ids = set(emptied_segments.filter(as_of=snapshot.as_of)["segment_id"])
    segments = [segment for segment in snapshot.segments if segment.id not in emptied_ids]
    return snapshot.replace_fields(segments=segments) if segments else None
