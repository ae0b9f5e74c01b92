"""Builds a run's manifest and tables, and writes the tables to a staging directory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import polars as pl

from hotel_rfm.config.recorded_settings import redact_settings
from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.steps.audiences import select_audiences
from hotel_rfm.flows.steps.carry_over import StoredGuests
from hotel_rfm.flows.steps.measure import MeasuredGuests
from hotel_rfm.flows.steps.resolve import ResolvedBookings
from hotel_rfm.flows.steps.run_warnings import collect_warnings
from hotel_rfm.flows.steps.segment import SegmentAssignments
from hotel_rfm.flows.steps.validate import ValidationResult
from hotel_rfm.flows.storage.manifest import RunManifest, compute_setting_digests
from hotel_rfm.flows.storage.run_directory import AnyFrame, RunDirectory
from hotel_rfm.flows.storage.run_plan import RunPlan
from hotel_rfm.flows.storage.snapshots import serialize_state
from hotel_rfm.flows.storage.suppression_list import SuppressionList
from hotel_rfm.flows.storage.tables import HISTORY_TABLE_NAMES, TIMED_STEPS
from hotel_rfm.transforms.bookings.ledger import build_ledger_table
from hotel_rfm.transforms.bookings.row_errors import redact_unreadable_rows
from hotel_rfm.transforms.guests.bookings_table import build_bookings_table, restore_property_names
from hotel_rfm.transforms.segments.chart_data import ChartData, build_chart_data
from hotel_rfm.transforms.segments.segmentation import Segmentation, compute_centre_distances

_LARGE_TABLE_NAMES = ("bookings", "guest_segments", "guest_history")  # written concurrently, largest first


@dataclass(frozen=True)
class WrittenRun:
    """A staged run that has its Parquet tables, but no other formats, report or run.json yet."""

    directory: RunDirectory
    chart_data: ChartData  # for the report
    erased_guest_ids: tuple[str, ...] = ()  # past runs that contain these guests are deleted after publishing
    purged_guest_ids: tuple[str, ...] = ()  # likewise for what-if runs, which may never be pruned


@dataclass(frozen=True)
class _TableWrite:
    """The arguments of one call to `RunDirectory.write_table`, which may run on another worker."""

    table_name: str
    rows: AnyFrame
    history: pl.LazyFrame | None


def write_tables(
    workspace: Workspace,
    plan: RunPlan,
    bookings: ResolvedBookings,
    validation: ValidationResult,
    stored: StoredGuests,
    guests: MeasuredGuests,
    segmentation: Segmentation,
    assignments: SegmentAssignments,
) -> WrittenRun:
    """Write the results of the earlier steps as tables in `plan.staging_path`.

    With `plan.is_history_only`, only the history tables are written. Raise InputError if an audience's condition fails.
    """
    settings, fit, model = workspace.settings, segmentation.fit, segmentation.state.model
    manifest = _build_manifest(workspace, plan, bookings, validation, guests, segmentation)
    manifest = manifest.replace_fields(warnings=[*manifest.warnings, *stored.warnings])
    measures = guests.measures.with_columns(segmentation.segment_ids)
    chart_data = build_chart_data(measures, segmentation.distributions, model.features)
    iterations = pl.DataFrame({"jc": fit.jc_by_iteration, "distances": fit.distances_by_iteration})
    build_bookings_partition = partial(
        build_bookings_table,
        as_of=plan.as_of,
        window_days=settings.rfm.window_days,
        property_names=bookings.property_names,
    )
    tables: dict[str, AnyFrame] = {
        "guest_segments": assignments.guest_segments.with_columns(
            home_property=restore_property_names(pl.col("home_property"), bookings.property_names),
            may_contact="may_contact" if settings.source.consent else None,
        ),
        "bookings": bookings.frame.map_lazily(build_bookings_partition, assignments.segment_ids),
        "refusals": stored.remove_purged_guests(guests.refusals.lazy()),
        "former_ids": stored.remove_purged_guests(stored.former_ids),
        "segments": segmentation.segments,
        "centre_distances": compute_centre_distances(model),
        "grade_cutoffs": chart_data.grade_cutoffs,
        "row_ledger": build_ledger_table(guests.ledger, bookings.source.has_mixed_currencies),
        "unreadable_rows": bookings.unreadable_rows,
        "daily_totals": validation.daily_totals,
        "iterations": iterations.with_row_index("iteration", 1),
        "runs": _build_runs_row(workspace, manifest, segmentation, chart_data),
        "segment_history": segmentation.segments,
        "source_changes": validation.source_changes,
        "guest_history": stored.remove_purged_guests(assignments.intervals),
        "transitions": assignments.transitions,
    }
    histories = {}
    if plan.previous_run:
        histories = scan_histories(plan.previous_run)
        histories["guest_history"] = stored.remove_purged_guests(stored.guest_history)
    run = stage_run(
        workspace,
        plan.staging_path,
        manifest,
        tables={name: tables[name] for name in HISTORY_TABLE_NAMES} if plan.is_history_only else tables,
        histories=histories,
        suppression_list=bookings.suppression_list,
        redacted_ids=_find_suppressed_cell_values(workspace, bookings),
    )
    if not plan.is_history_only:  # the audiences are selected from the written `guest_segments`
        members, audiences = select_audiences(workspace, run)
        run.write_table("audiences", members)
        run = replace(run, manifest=manifest.replace_fields(audiences=audiences))
    if not plan.previous_run:
        return WrittenRun(run, chart_data)
    return WrittenRun(run, chart_data, plan.previous_run.suppressed_guest_ids, tuple(stored.purged_ids))


def stage_run(
    workspace: Workspace,
    path: Path,
    manifest: RunManifest,
    *,
    tables: Mapping[str, AnyFrame],
    histories: Mapping[str, pl.LazyFrame],
    suppression_list: SuppressionList,
    redacted_ids: Sequence[str],
) -> RunDirectory:
    """Create a run directory with its tables and a copy of the suppression list. The pipeline and `forget` use it.

    Args:
        workspace: Provides the runner that writes the large tables concurrently.
        path: The directory to create. It must not exist.
        manifest: Provides the `run_id` and `as_of` of the rows. It is not written yet.
        tables: The run's own rows by table name, in the form that `RunDirectory.write_table` takes.
        histories: The previous run's history tables by name, whose finalized rows are copied.
        suppression_list: If it is not empty, cells of `unreadable_rows` that could identify a guest are redacted.
        redacted_ids: Suppressed guest ids to redact wherever they are the `value` of an unreadable row.
    """
    run = RunDirectory.create(path, manifest)
    tables = dict(tables)
    if suppression_list and "unreadable_rows" in tables:
        tables["unreadable_rows"] = redact_unreadable_rows(tables["unreadable_rows"].lazy(), redacted_ids)
    writes = {name: _TableWrite(name, rows, histories.get(name)) for name, rows in tables.items()}
    large_writes = [writes.pop(name) for name in _LARGE_TABLE_NAMES if name in writes]
    list(workspace.runner.map_partitions(partial(_execute_write, run), large_writes))
    for write in writes.values():
        _execute_write(run, write)
    suppression_list.write(run.suppression_list_path)
    return run


def scan_histories(run: RunDirectory) -> dict[str, pl.LazyFrame]:
    """Return a scan of each history table of `run`, by name."""
    return {name: run.scan(name) for name in HISTORY_TABLE_NAMES}


def _execute_write(run: RunDirectory, write: _TableWrite) -> None:
    run.write_table(write.table_name, write.rows, write.history)


def _build_manifest(
    workspace: Workspace,
    plan: RunPlan,
    bookings: ResolvedBookings,
    validation: ValidationResult,
    guests: MeasuredGuests,
    segmentation: Segmentation,
) -> RunManifest:
    """Return the run's manifest, without its audiences, files, checksums and durations."""
    snapshot = serialize_state(
        segmentation.state,
        as_of=guests.as_of,
        row_count=bookings.source.row_count,
        latest_check_out=bookings.latest_check_out,
        max_published_id=plan.max_segment_id,
    )
    warnings = collect_warnings(workspace.settings, plan, bookings, guests, segmentation)
    return RunManifest(
        history_id=plan.resolve_history_id(),
        run_id=plan.run_id,
        parent_run_id=plan.previous_run.manifest.run_id if plan.previous_run else None,
        is_backfill=plan.is_backfill,
        setting_digests=compute_setting_digests(workspace.settings),
        activity=validation.freshness.activity,
        stale_exports=validation.freshness.stale_exports,
        as_of=guests.as_of,
        created_at=datetime.now(UTC),
        what_if_reason=plan.what_if_reason,
        guest_count=guests.measures.height,
        null_amount_count=guests.null_amount_count,
        warnings=[*validation.freshness.stale_exports, *warnings],
        source=bookings.source,
        config_path=workspace.job.config_path,
        settings=redact_settings(workspace.settings),
        snapshot=snapshot,
        previous_snapshot=plan.previous_snapshot,
    )


def _find_suppressed_cell_values(workspace: Workspace, bookings: ResolvedBookings) -> list[str]:
    """Return the invalid cells of `bookings.unreadable_rows` that are the id of a suppressed guest."""
    if not bookings.suppression_list:
        return []
    return list(
        bookings.suppression_list.find_entries("id", bookings.unreadable_rows["value"], workspace.hashing_connection)[
            "value"
        ]
    )


def _build_runs_row(
    workspace: Workspace, manifest: RunManifest, segmentation: Segmentation, chart_data: ChartData
) -> pl.DataFrame:
    """Return this run's row of the table `runs`, without `run_id` and `as_of`."""
    clustering, seconds_by_step, fit = workspace.settings.clustering, workspace.runner.seconds_by_step, segmentation.fit
    row = {
        "made_at": manifest.created_at,
        "rows": manifest.source.row_count,
        "guests": manifest.guest_count,
        "k": len(fit.centres),
        "xi": clustering.xi,
        "algorithm": clustering.algorithm,
        "features": clustering.features,
        "start": segmentation.start_reason,
        "jc": fit.jc,
        "iterations": fit.iterations,
        "converged": fit.converged,
        "alpha": fit.alpha,
        "silhouette": chart_data.silhouette,
        "warnings": " ".join(manifest.warnings) or None,
    }
    return pl.DataFrame([row | {f"seconds_{step}": seconds_by_step.get(step, 0.0) for step in TIMED_STEPS}])
