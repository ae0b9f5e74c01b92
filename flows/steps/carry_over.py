"""Carries what is stored of each guest into this run: under their current id, and unless they have been purged."""

from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.steps.compare import BookingComparison, ComparedSource
from hotel_rfm.flows.steps.resolve import ResolvedBookings
from hotel_rfm.flows.steps.state import scan_inherited_refusals
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.flows.storage.run_plan import RunPlan
from hotel_rfm.flows.storage.tables import TABLES
from hotel_rfm.transforms.bookings.consent import REFUSAL_SCHEMA
from hotel_rfm.transforms.bookings.pairing import IS_PREVIOUS
from hotel_rfm.transforms.guests.id_changes import (
    ID_CHANGE_SCHEMA,
    apply_id_changes,
    find_expired_guests,
    merge_histories,
)
from hotel_rfm.transforms.quality.baselines import FINALIZATION_PERIOD

_MAX_SILENT_LOSS_FRACTION = 0.2  # of the previous run's guests
_RETENTION_TOLERANCE = timedelta(days=7)  # a property system may count from the arrival, or run ahead of the as-of date


@dataclass(frozen=True)
class StoredGuests:
    """The stored rows that this run continues. The tables still include purged guests."""

    guest_history: pl.LazyFrame
    refusals: pl.LazyFrame
    former_ids: pl.LazyFrame
    purged_ids: pl.Series
    warnings: list[str]

    def remove_purged_guests(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        """Return `rows` without those whose `guest_id` is in `purged_ids`."""
        return rows.remove(pl.col("guest_id").is_in(self.purged_ids.implode())) if len(self.purged_ids) else rows


def find_expired_ids(workspace: Workspace, comparison: BookingComparison, as_of: date) -> pl.Series:
    """Return the previous run's guests who have no booking left, and whom `source.retention_days` lets be deleted."""
    if not (retention_days := workspace.settings.source.retention_days):
        return pl.Series("guest_id", dtype=pl.String)
    expiry_date = as_of - timedelta(retention_days) + _RETENTION_TOLERANCE
    return find_expired_guests(comparison.pairs, comparison.exported_guests, expiry_date)


def carry_over_guests(workspace: Workspace, source: ComparedSource, plan: RunPlan) -> StoredGuests:
    """Return the history, refusals and former ids of the latest run, under the guests' current ids.

    Without a latest run, only a backfill has a history, and the refusals are those of `scan_inherited_refusals`.
    """
    bookings, latest_run, comparison, as_of = source.bookings, source.latest_run, source.comparison, plan.as_of
    warnings = []
    if source.recognized_count:
        warnings.append(
            f"Guest ids that were recognised as forgotten guests', and erased: {source.recognized_count:,}."
        )
    if not (latest_run and comparison):
        history = pl.LazyFrame(schema=TABLES["guest_history"].schema)
        return StoredGuests(
            guest_history=plan.previous_run.scan("guest_history") if plan.previous_run else history,
            refusals=scan_inherited_refusals(workspace, bookings.suppression_list),
            former_ids=pl.LazyFrame(schema=ID_CHANGE_SCHEMA),
            purged_ids=pl.Series(dtype=pl.String),
            warnings=warnings,
        )
    expired_ids = find_expired_ids(workspace, comparison, as_of)
    id_changes = pl.concat([bookings.merges, comparison.id_changes.drop("has_stay")]).unique("former_id", keep="first")
    if workspace.job.force:
        warnings += _warn_of_unfollowed_ids(comparison, pl.concat([id_changes["former_id"], expired_ids]), latest_run)
    return StoredGuests(
        guest_history=merge_histories(latest_run.scan("guest_history"), id_changes),
        refusals=_merge_refusals(latest_run.scan("refusals").select(REFUSAL_SCHEMA.names()), id_changes),
        former_ids=_update_former_ids(latest_run, bookings, comparison, id_changes, expired_ids),
        purged_ids=pl.concat([expired_ids, _find_long_absent_ids(workspace, comparison, latest_run, as_of)]),
        warnings=warnings,
    )


def _warn_of_unfollowed_ids(comparison: BookingComparison, explained_ids: pl.Series, run: RunDirectory) -> list[str]:
    """Return a warning if ids other than `explained_ids` have left the export: any in a migration, and else many."""
    ids = comparison.pairs.filter(IS_PREVIOUS).select("guest_id").unique()
    ids = ids.join(explained_ids.to_frame("guest_id").lazy(), on="guest_id", how="anti")
    lost_count = comparison.exported_guests.add_booking_counts(ids.collect())["booking_count"].null_count()
    if lost_count <= (0 if comparison.is_migration else _MAX_SILENT_LOSS_FRACTION * run.manifest.guest_count):
        return []
    return [
        f"{lost_count:,} guest ids have left the export, and no new id could be found for them. If they were "
        "renumbered, list the old and new ids in source.merge_guests to carry over their history and erasures."
    ]


def _merge_refusals(refusals: pl.LazyFrame, id_changes: pl.DataFrame) -> pl.LazyFrame:
    """Return `refusals` under the new ids of `id_changes`, with only the latest of each guest's."""
    refusals = apply_id_changes(refusals, id_changes)
    is_merged = pl.col("guest_id").is_in(id_changes["guest_id"].implode())
    latest_refusals = refusals.filter(is_merged).sort("refused_at", "is_contested").unique("guest_id", keep="last")
    return pl.concat([refusals.remove(is_merged), latest_refusals])


def _update_former_ids(
    run: RunDirectory,
    bookings: ResolvedBookings,
    comparison: BookingComparison,
    id_changes: pl.DataFrame,
    expired_ids: pl.Series,
) -> pl.LazyFrame:
    """Return the table `former_ids` of `run` after `id_changes`, with the changes that `comparison` has found.

    A former id makes `forget` erase its successor. So it is not kept if it had only upcoming bookings, which may have
    been passed to someone else; if it has expired, since the new id is then anonymous; or if it is in use again.
    """
    stored_rows = apply_id_changes(run.scan("former_ids").select(ID_CHANGE_SCHEMA.names()), id_changes)
    new_rows = comparison.id_changes.filter("has_stay", ~pl.col("former_id").is_in(expired_ids.implode()))
    used_ids = pl.concat(
        [comparison.pairs.select(guest_id="new_guest_id"), bookings.suppressed_bookings.lazy().select("guest_id")]
    )
    rows = pl.concat([stored_rows, new_rows.lazy().drop("has_stay")])
    return rows.join(used_ids, left_on="former_id", right_on="guest_id", how="anti", maintain_order="left")


def _find_long_absent_ids(
    workspace: Workspace, comparison: BookingComparison, latest_run: RunDirectory, as_of: date
) -> pl.Series:
    """Return the ids that have left the export, and of which `latest_run` has no booking but an old history or refusal.

    Their last stay is unknown, as after `rfm.window_days`. The result is empty without `source.retention_days`.
    """
    if not (retention_days := workspace.settings.source.retention_days):
        return pl.Series("guest_id", dtype=pl.String)
    last_dates = latest_run.scan("guest_history").group_by("guest_id").agg(pl.col("valid_to").fill_null(date.max).max())
    candidates = pl.concat(
        [
            last_dates.filter(pl.col("valid_to") <= as_of - FINALIZATION_PERIOD).select("guest_id"),
            latest_run.scan("refusals")
            .filter(pl.col("refused_at").dt.date() <= as_of - timedelta(retention_days))
            .select("guest_id"),
        ]
    ).join(comparison.pairs, on="guest_id", how="anti")
    counts = comparison.exported_guests.add_booking_counts(candidates.collect())
    return counts.filter(pl.col("booking_count").is_null())["guest_id"]
