"""The step that resolves rows into bookings, partitioned by guest. It does not depend on the as-of date."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial

import polars as pl

from hotel_rfm.config.settings import RfmSettings
from hotel_rfm.flows.runtime.partitions import PartitionedFrame, PartitionResult
from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.steps.extract import ExtractedRows
from hotel_rfm.flows.storage.manifest import SourceRecord
from hotel_rfm.flows.storage.suppression_list import SuppressionList
from hotel_rfm.transforms.bookings.hashing import (
    HashArray,
    has_booking_hash_in,
    hash_bookings,
    hash_guests,
)
from hotel_rfm.transforms.bookings.ledger import combine_ledgers
from hotel_rfm.transforms.bookings.resolution import RejectedRows, ResolvedRows, find_latest_stay_dates, resolve_rows
from hotel_rfm.transforms.bookings.row_errors import build_unreadable_rows_table, validate_unreadable_fraction
from hotel_rfm.transforms.guests.stays import sort_by_guest
from hotel_rfm.transforms.quality.baselines import combine_daily_totals, compute_daily_totals

_MAX_PENDING_TOTAL_ROWS = 500_000

type _RowResolver = Callable[[pl.DataFrame], ResolvedRows]


@dataclass(frozen=True)
class ResolvedBookings:
    """The result of `resolve_bookings`. A stay is "past" if its check-out is not after today."""

    frame: PartitionedFrame  # partitioned by guest, and sorted by guest within each partition
    source: SourceRecord
    rfm_settings: RfmSettings  # with ids normalized as in the bookings
    contacts: PartitionedFrame | None  # aligned with `frame`
    property_names: dict[str, str]  # normalized name -> name to publish
    file_ranks: list[int]  # each file's rank in `source.file_order`; all 0 if that is not set
    ledger: pl.DataFrame  # of the rows that belong to no booking
    unreadable_rows: pl.DataFrame
    daily_totals: pl.DataFrame
    rows_by_file: pl.DataFrame  # `rows` per `file` and `property`
    suppression_list: SuppressionList
    suppressed_bookings: pl.DataFrame  # the distinct rows of `ValidatedRows.suppressed_bookings`
    suppressed_addresses: pl.DataFrame  # each `guest_id` and listed `address` that was removed from a carried column
    merges: pl.DataFrame  # `source.merge_guests`, as id changes
    property_renames: dict[str, str]  # older normalized name in the source -> the newest one
    rejected_guest_hashes: pl.Series  # `RejectedRows.guest_hashes` of all partitions
    cancelled_keys: pl.Series  # `RejectedRows.cancelled_keys` of all partitions
    latest_past_check_in: date | None
    latest_past_check_out: date | None
    latest_check_out: date | None


@dataclass(frozen=True)
class _PartitionSummary:
    """One partition's rejected rows, and its result of `find_latest_stay_dates`."""

    rejected: RejectedRows
    latest_dates: pl.DataFrame


def resolve_bookings(workspace: Workspace, rows: ExtractedRows) -> ResolvedBookings:
    """Deduplicate the rows and aggregate line items into bookings, which replace the rows of `rows.frame` in place.

    Raises:
        InputError: A booking's rows conflict, or more rows are unreadable than `source.max_unreadable` allows.
    """
    settings = workspace.settings
    resolver = partial(resolve_rows, source=rows.source_settings, origins=rows.origins, max_amount=rows.max_amount)
    rejected: list[RejectedRows] = []
    moved_bookings: list[PartitionedFrame] = []
    if len(rows.cross_partition_hashes):
        # A later version of a booking can name another guest. Such rows are partitioned by booking and resolved, and
        # each resulting booking is then moved to its guest's partition.
        select_rows = partial(_select_rows_of_bookings, rows.cross_partition_hashes)
        cross_partition_rows = rows.frame.map(select_rows).frame.repartition(hash_bookings)
        rejected += cross_partition_rows.update(partial(_resolve_booking_partition, resolver))
        moved_bookings.append(cross_partition_rows.repartition(hash_guests))
    resolve_partition = partial(
        _resolve_guest_partition,
        resolver=resolver,
        cross_partition_hashes=rows.cross_partition_hashes,
        today=settings.get_today(),
    )
    summaries = rows.frame.update(resolve_partition, *moved_bookings)
    rejected += [summary.rejected for summary in summaries]

    files = pl.DataFrame(
        [{"name": file.file, "amount_header": file.columns.get("amount")} for file in rows.source.files]
    )
    unreadable = build_unreadable_rows_table(
        pl.concat(part.unreadable_rows for part in rejected), rows.row_errors, files
    )
    validate_unreadable_fraction(unreadable, rows.source.row_count, settings.source.max_unreadable)
    latest_dates = pl.concat(summary.latest_dates for summary in summaries).max().row(0, named=True)
    return ResolvedBookings(
        frame=rows.frame,
        source=rows.source,
        rfm_settings=rows.rfm_settings,
        contacts=rows.contacts,
        property_names=rows.property_names,
        file_ranks=rows.file_ranks,
        ledger=combine_ledgers(part.ledger for part in rejected),
        unreadable_rows=unreadable,
        daily_totals=_aggregate_daily_totals(rows.frame),
        rows_by_file=rows.rows_by_file,
        suppression_list=rows.suppression_list,
        suppressed_bookings=rows.suppressed_bookings,
        suppressed_addresses=rows.suppressed_addresses,
        merges=rows.merges,
        property_renames=rows.property_renames,
        rejected_guest_hashes=pl.concat(part.guest_hashes for part in rejected),
        cancelled_keys=pl.concat(part.cancelled_keys for part in rejected),
        latest_past_check_in=latest_dates["latest_past_check_in"],
        latest_past_check_out=latest_dates["latest_past_check_out"],
        latest_check_out=latest_dates["latest_check_out"],
    )


def _select_rows_of_bookings(booking_hashes: HashArray, rows: pl.DataFrame) -> PartitionResult[None]:
    """Return the `rows` whose booking hash is in `booking_hashes`, which must be sorted and not empty."""
    return PartitionResult(rows.filter(has_booking_hash_in(rows, booking_hashes)), None)


def _resolve_booking_partition(resolver: _RowResolver, rows: pl.DataFrame) -> PartitionResult[RejectedRows]:
    """Resolve one partition of the rows that were repartitioned by booking. The summary is the rejected rows."""
    resolved = resolver(rows)
    return PartitionResult(resolved.bookings, resolved.rejected)


def _resolve_guest_partition(
    rows: pl.DataFrame,
    *moved_bookings: pl.DataFrame,
    resolver: _RowResolver,
    cross_partition_hashes: HashArray,
    today: date,
) -> PartitionResult[_PartitionSummary]:
    """Resolve one partition's rows into bookings, add `moved_bookings`, and sort by guest.

    If there are `moved_bookings`, the rows of `cross_partition_hashes` are skipped. The summary has the rejected rows,
    and the latest stay dates as of `today`.
    """
    resolved = resolver(rows.filter(~has_booking_hash_in(rows, cross_partition_hashes)) if moved_bookings else rows)
    bookings = sort_by_guest(pl.concat([resolved.bookings, *moved_bookings], how="vertical_relaxed"))
    return PartitionResult(bookings, _PartitionSummary(resolved.rejected, find_latest_stay_dates(bookings, today)))


def _aggregate_daily_totals(bookings: PartitionedFrame) -> pl.DataFrame:
    """Sum the daily totals of all partitions, incrementally: a large chain's would not all fit in memory at once."""
    totals: list[pl.DataFrame] = []
    for partition_totals in bookings.summarize(compute_daily_totals):
        totals.append(partition_totals)
        if sum(map(len, totals[1:])) > max(len(totals[0]), _MAX_PENDING_TOTAL_ROWS):
            totals = [combine_daily_totals(totals)]
    return combine_daily_totals(totals)
