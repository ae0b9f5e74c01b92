"""The step that compares the bookings with those of the latest published run. It does not depend on the as-of date.

Nearly all bookings are unchanged, so `ChecksumTable` first rules those out, and only the rest are paired.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
import polars as pl

from hotel_rfm.flows.runtime.partitions import PartitionedFrame, PartitionResult
from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.steps.resolve import ResolvedBookings
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.transforms.bookings.identity import normalize_name
from hotel_rfm.transforms.bookings.outcomes import IS_COUNTED, IS_UPCOMING, assign_as_of_outcomes
from hotel_rfm.transforms.bookings.pairing import (
    BOOKING_COLUMNS,
    BOOKING_SCHEMA,
    IS_CURRENT,
    IS_PREVIOUS,
    ROW_HASH,
    build_unpaired_rows,
    hash_booking_keys,
    pair_by_booking_id,
    pair_by_dates,
)
from hotel_rfm.transforms.bookings.property_renames import rename_properties
from hotel_rfm.transforms.bookings.schema import IS_REFUND
from hotel_rfm.transforms.guests.bookings_table import restore_property_names
from hotel_rfm.transforms.guests.id_changes import ExportedGuests, count_bookings_by_guest, find_id_changes
from hotel_rfm.transforms.guests.stays import assign_stays
from hotel_rfm.transforms.money import cast_decimal_to_units
from hotel_rfm.transforms.quality.baselines import MAX_NEGLIGIBLE_BOOKING_COUNT
from hotel_rfm.transforms.quality.checksums import ChecksumTable

_BATCH_ROW_COUNT = 250_000
_BYTES_PER_PAIR = 130
# In a migration, the first fraction of a property's bookings has lost its guest id, and the second is found again.
_MIN_MIGRATED_FRACTION, _MIN_FOUND_FRACTION = 0.5, 0.2
_PROPERTY_NAME = pl.col("property").fill_null("")


@dataclass(frozen=True)
class BookingComparison:
    """The result of `compare_bookings`."""

    # The bookings that differ, as `bookings.pairing` describes them, with `is_cancelled` and current property names.
    pairs: pl.LazyFrame
    previous_as_of: date
    exported_guests: ExportedGuests
    id_changes: pl.DataFrame
    property_renames: dict[str, str]  # previous normalized name -> current one
    property_names: dict[str, str]  # normalized name -> published name, of both runs
    is_migration: bool  # whether --force has accepted new ids for most of a property's guests
    is_by_guest: bool  # whether a pair is a guest's totals, because format version 1 stored no bookings
    storage: PartitionedFrame  # has the rows of `pairs`, and deletes its files when it is garbage-collected


@dataclass(frozen=True)
class ComparedSource:
    """The source's bookings, the latest published run, and their comparison, which a first run may not need."""

    bookings: ResolvedBookings
    latest_run: RunDirectory | None
    comparison: BookingComparison | None
    recognized_count: int = 0  # the ids that the comparison showed to be erased guests'


def compare_bookings(
    workspace: Workspace, bookings: ResolvedBookings, previous_run: RunDirectory | None
) -> BookingComparison:
    """Compare `bookings` with those that `previous_run` published. Without a previous run, every booking is new."""
    current, previous = bookings.frame, pl.LazyFrame(schema=BOOKING_SCHEMA)
    previous_as_of, window_days, is_by_guest = workspace.settings.get_today(), None, False
    if previous_run:
        previous_as_of, window_days = previous_run.manifest.as_of, previous_run.manifest.settings.rfm.window_days
        previous = scan_stored_bookings(previous_run)
        if is_by_guest := previous.head(1).collect().is_empty():
            previous = _scan_guest_totals(previous_run)
            current = current.map(partial(_sum_by_guest, as_of=previous_as_of, window_days=window_days)).frame

    hash_partition = partial(
        _hash_partition, as_of=previous_as_of, window_days=window_days, property_names=bookings.property_names
    )
    hashed = current.map(hash_partition)
    unpaired = _collect_differing_rows(workspace, previous, current, hashed.frame, bookings.property_names)
    rows, migrated_names = _pair_rows(unpaired, previous_as_of), list[str]()
    # A property that was sold also loses its bookings. Only after a migration do many reappear under other guest ids.
    has_other_guest = pl.col("guest_id").ne_missing(pl.col("new_guest_id"))
    if workspace.job.force and (names := _find_properties(rows, previous, has_other_guest, _MIN_MIGRATED_FRACTION)):
        trial_rows = _pair_rows(unpaired, previous_as_of, names)
        if migrated_names := _find_properties(trial_rows, previous, has_other_guest & IS_CURRENT, _MIN_FOUND_FRACTION):
            rows = trial_rows if migrated_names == names else _pair_rows(unpaired, previous_as_of, migrated_names)
    is_migration = bool(migrated_names)

    published_names = rows.scan().select(pl.col("property").unique().drop_nulls()).collect().to_series()
    normalized_names = dict(zip(published_names, normalize_name(published_names), strict=True))
    normalized_names |= {name: normalized for normalized, name in bookings.property_names.items()}
    pairs = rows.scan().with_columns(rename_properties(normalized_names, name) for name in ("property", "new_property"))
    renames = _find_renames(pairs, bookings, previous_run) | bookings.property_renames
    pairs = pairs.with_columns(property=pl.coalesce(rename_properties(renames), "new_property")).with_columns(
        is_cancelled=_is_cancelled(pairs.with_columns(rename_properties(renames)), bookings.cancelled_keys)
    )
    rejected_counts = pl.DataFrame({"guest_hash": bookings.rejected_guest_hashes, "booking_count": 0})
    exported_guests = ExportedGuests(pl.concat([*hashed.summaries, rejected_counts], how="vertical_relaxed"))
    return BookingComparison(
        pairs=pairs,
        previous_as_of=previous_as_of,
        exported_guests=exported_guests,
        id_changes=find_id_changes(pairs, exported_guests, previous_as_of, is_migration),
        property_renames=renames,
        property_names={normalized: name for name, normalized in normalized_names.items()},
        is_migration=is_migration,
        is_by_guest=is_by_guest,
        storage=rows,
    )


def scan_stored_bookings(run: RunDirectory) -> pl.LazyFrame:
    """Scan the table `bookings` of `run` in BOOKING_SCHEMA. The property names are the published ones."""
    return run.scan("bookings").select(BOOKING_COLUMNS).with_columns(cast_decimal_to_units(pl.col("amount")))


def _scan_guest_totals(run: RunDirectory) -> pl.LazyFrame:
    """Scan each guest of `run` as one booking, from their first check-in to their last check-out, with their M."""
    amount = cast_decimal_to_units(pl.col("monetary"))
    totals = run.scan("guest_segments").select("guest_id", check_in="first_stay", check_out="last_stay", amount=amount)
    return totals.match_to_schema(BOOKING_SCHEMA, missing_columns="insert")


def _sum_by_guest(bookings: pl.DataFrame, as_of: date, window_days: int | None) -> PartitionResult[None]:
    """Return each guest of one partition as one booking, as `_scan_guest_totals` would for such a run."""
    counted = assign_stays(bookings, as_of, window_days).filter(IS_COUNTED)
    counted = counted.with_columns(pl.when(~IS_REFUND).then(pl.col("check_in", "check_out")))
    totals = counted.group_by("guest_id").agg(pl.min("check_in"), pl.max("check_out"), pl.sum("amount"))
    return PartitionResult(totals.match_to_schema(BOOKING_SCHEMA, missing_columns="insert"), None)


def _select_stored_columns(bookings: pl.DataFrame, property_names: Mapping[str, str]) -> pl.DataFrame:
    """Return `bookings` as `scan_stored_bookings` would."""
    properties = restore_property_names(pl.col("property"), property_names)
    return bookings[BOOKING_COLUMNS].with_columns(properties).cast(BOOKING_SCHEMA)


def _hash_partition(
    bookings: pl.DataFrame, as_of: date, window_days: int | None, property_names: Mapping[str, str]
) -> PartitionResult[pl.DataFrame]:
    """Return each booking's `hash`, or null if a run with these settings would not publish it, and the guest counts."""
    rows = _select_stored_columns(bookings, property_names).with_columns(guest_index=pl.col("guest_id").hash())
    rows = assign_as_of_outcomes(rows, as_of, window_days).with_columns(is_published=IS_COUNTED | IS_UPCOMING)
    return PartitionResult(rows.select(hash=pl.when("is_published").then(ROW_HASH)), count_bookings_by_guest(rows))


def _collect_differing_rows(
    workspace: Workspace,
    previous: pl.LazyFrame,
    current: PartitionedFrame,
    current_hashes: PartitionedFrame,
    property_names: Mapping[str, str],
) -> PartitionedFrame:
    """Return the unpaired rows of both runs that may differ, partitioned by check-in."""
    checksums = ChecksumTable(sum(current.row_counts))
    for hashes, operation in ((current_hashes.scan().drop_nulls(), np.add), (previous.select(ROW_HASH), np.subtract)):
        for batch in hashes.collect_batches(chunk_size=_BATCH_ROW_COUNT):
            checksums.update(batch.to_series(), operation)
    may_differ = checksums.build_filter(pl.col("hash"))
    current = current.map(partial(_select_current_rows, may_differ, property_names), current_hashes).frame
    previous = previous.with_columns(hash=ROW_HASH).filter(may_differ).drop("hash")
    estimated_bytes = checksums.estimate_selected_row_count() * _BYTES_PER_PAIR
    rows = PartitionedFrame(workspace, workspace.memory.choose_partition_count(estimated_bytes))
    for side, is_previous in ((previous, True), (current.scan(), False)):
        rows.append_all(build_unpaired_rows(side, is_previous=is_previous), lambda batch: batch["check_in"].hash())
    return rows


def _select_current_rows(
    may_differ: pl.Expr, property_names: Mapping[str, str], bookings: pl.DataFrame, hashes: pl.DataFrame
) -> PartitionResult[None]:
    """Return the `bookings` whose row of `hashes` satisfies `may_differ`, as `scan_stored_bookings` would."""
    rows = bookings[BOOKING_COLUMNS].filter(hashes.select(may_differ).to_series())
    return PartitionResult(_select_stored_columns(rows, property_names), None)


def _pair_rows(
    unpaired: PartitionedFrame, previous_as_of: date, migrated_names: Sequence[str] = ()
) -> PartitionedFrame:
    """Return the pairs of the rows `unpaired`, which are partitioned by check-in.

    `migrated_names` are the properties whose ids may all have changed, as `_find_properties` returns them.
    """
    is_migrated = _PROPERTY_NAME.is_in(migrated_names) if migrated_names else None
    by_dates = partial(_pair_partition_by_dates, previous_as_of=previous_as_of, is_migrated=is_migrated)
    rows = unpaired.map(by_dates).frame.repartition(_hash_booking_ids)
    rows.update(_pair_partition_by_booking_id)
    return rows


def _find_properties(pairs: PartitionedFrame, previous: pl.LazyFrame, condition: pl.Expr, fraction: float) -> list[str]:
    """Return the sorted properties at which over `fraction` of the `previous` bookings meet `condition` in `pairs`."""
    counts = pairs.scan().filter(IS_PREVIOUS, condition).group_by(_PROPERTY_NAME).len()
    counts = counts.join(previous.group_by(_PROPERTY_NAME).len("total"), on="property")
    min_count = pl.max_horizontal(fraction * pl.col("total"), MAX_NEGLIGIBLE_BOOKING_COUNT)
    return sorted(counts.filter(pl.col("len") > min_count).collect()["property"])


def _pair_partition_by_dates(
    rows: pl.DataFrame, previous_as_of: date, is_migrated: pl.Expr | None
) -> PartitionResult[None]:
    return PartitionResult(pair_by_dates(rows, previous_as_of, is_migrated), None)


def _pair_partition_by_booking_id(rows: pl.DataFrame) -> PartitionResult[None]:
    return PartitionResult(pair_by_booking_id(rows), None)


def _hash_booking_ids(rows: pl.DataFrame) -> pl.Series:
    """Return a partitioning hash of each row's booking id or, without one, of its guest."""
    return rows["booking_id"].fill_null(rows["guest_id"]).hash()


def _find_renames(pairs: pl.LazyFrame, bookings: ResolvedBookings, previous_run: RunDirectory | None) -> dict[str, str]:
    """Map each property that has left the source to the new property that has most of its remaining bookings.

    A new property that has the bookings of several former ones is not a rename.
    """
    if previous_run is None:
        return {}
    previous_names = previous_run.scan("daily_totals").filter(pl.col("bookings") > 0).select("property")
    moves = (
        pairs.filter(IS_PREVIOUS, IS_CURRENT, ~pl.col("property").is_in(list(bookings.property_names)))
        .group_by("property", "new_property")
        .len()
        .filter(pl.col("len") * 2 > pl.sum("len").over("property"))
        .join(previous_names, left_on="new_property", right_on="property", how="anti")
        .drop_nulls()
        .unique("new_property", keep="none")
    )
    return dict(moves.select("property", "new_property").collect().iter_rows())


def _is_cancelled(pairs: pl.LazyFrame, cancelled_keys: pl.Series) -> pl.Expr:
    """Return a mask of the bookings that are gone, and whose key is in `cancelled_keys`."""
    missing_keys = pairs.remove(IS_CURRENT).select(hash_booking_keys()).collect().to_series()
    keys = cancelled_keys.filter(cancelled_keys.is_in(missing_keys.implode()))  # the smaller set is faster to probe
    return ~IS_CURRENT & hash_booking_keys().is_in(keys.implode())
