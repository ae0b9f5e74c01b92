"""The step that reads the source into validated rows, partitioned by guest. It does not depend on the as-of date."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from hotel_rfm.config.errors import InputError
from hotel_rfm.config.settings import RfmSettings, Settings, SourceSettings
from hotel_rfm.flows.extract.mapping.column_mapping import ColumnMapping
from hotel_rfm.flows.extract.readers.files import FileShard, find_source_files, split_into_shards
from hotel_rfm.flows.extract.row_parser import ParsedBatch
from hotel_rfm.flows.extract.row_rules import build_row_rules, normalize_rfm_settings
from hotel_rfm.flows.extract.source_reader import SourceReader
from hotel_rfm.flows.runtime import duckdb_client
from hotel_rfm.flows.runtime.memory import MemoryBudget
from hotel_rfm.flows.runtime.partitions import PartitionedFrame, PartitionResult
from hotel_rfm.flows.runtime.runner import logger
from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.steps.audiences import validate_audiences
from hotel_rfm.flows.storage.manifest import FileRecord, SourceRecord
from hotel_rfm.flows.storage.suppression_list import SuppressionList
from hotel_rfm.flows.storage.tables import validate_user_columns
from hotel_rfm.transforms.bookings.currency import validate_currencies
from hotel_rfm.transforms.bookings.hashing import (
    BUCKET_COUNT,
    HashArray,
    compute_booking_bucket_keys,
    find_cross_bucket_bookings,
    hash_guests,
)
from hotel_rfm.transforms.bookings.outliers import AmountHistogram, compute_amount_histogram, find_max_plausible_amount
from hotel_rfm.transforms.bookings.property_renames import (
    can_have_renamed_properties,
    count_arrivals,
    find_property_renames,
    find_shared_bookings,
    rename_properties,
)
from hotel_rfm.transforms.bookings.row_errors import describe_row_errors
from hotel_rfm.transforms.bookings.schema import RowOrigin, has_column
from hotel_rfm.transforms.bookings.validation import RowRules, ValidatedRows, validate_rows
from hotel_rfm.transforms.guests.bookings_table import choose_property_names
from hotel_rfm.transforms.guests.id_changes import ID_CHANGE_SCHEMA

_BOOKING_KEY_PARTITION_COUNT = 16
_MAX_SHARD_COUNT = 8
_EMPTY_ROWS_BY_FILE = pl.DataFrame(schema={"file": pl.UInt32, "property": pl.String, "rows": pl.UInt32})


@dataclass(frozen=True)
class ExtractedRows:
    """The result of `extract_rows`."""

    frame: PartitionedFrame  # the validated rows, partitioned by guest
    cross_partition_hashes: HashArray  # sorted; of the bookings whose rows have guests in different hash buckets
    row_errors: pl.DataFrame
    max_amount: int | None  # the largest plausible amount, in money units
    rows_by_file: pl.DataFrame  # `rows` per `file` and `property`; empty if the source has no property column
    origins: list[RowOrigin]  # indexed by the rows' `file`
    file_ranks: list[int]  # each file's rank in `source.file_order`; all 0 if that is not set
    source_settings: SourceSettings  # completed with what the column mapping inferred
    rfm_settings: RfmSettings  # with ids normalized as in the rows
    contacts: PartitionedFrame | None  # aligned with `frame`; None without `source.carry` or `source.consent`
    property_names: dict[str, str]  # normalized name -> name to publish
    source: SourceRecord
    suppression_list: SuppressionList
    suppressed_bookings: pl.DataFrame  # the distinct rows of `ValidatedRows.suppressed_bookings`
    suppressed_addresses: pl.DataFrame  # each `guest_id` and listed `address` that was removed from a carried column
    merges: pl.DataFrame  # `source.merge_guests`, as id changes
    property_renames: dict[str, str]  # older normalized name -> the newest one, which the rows have instead


def extract_rows(workspace: Workspace, suppression_list: SuppressionList) -> ExtractedRows:
    """Read, parse and validate all rows of the source, and partition them by guest.

    Raises:
        InputError: The settings or the source are invalid or ambiguous, or the source has no rows.
        TransientError: The source database is unavailable.
    """
    settings = workspace.settings
    validate_user_columns(settings.source)
    validate_audiences(workspace)
    collector = _collect_rows(workspace, suppression_list)
    statistics, mapping = collector.batch_statistics, next(iter(collector.mapping_by_header.values()))
    source_record = _build_source_record(collector, mapping, settings.source)
    rows, contacts = collector.rows, collector.contacts
    rows.coalesce(
        settings.execution.partitions
        or workspace.memory.choose_partition_count(rows.appended_bytes + contacts.appended_bytes)
    )
    contacts.coalesce(len(rows))
    amount_histogram = np.sum([batch.amount_histogram for batch in statistics], axis=0)
    rows_by_file = pl.concat(batch.rows_by_file for batch in statistics).group_by("file", "property").sum()
    source_settings = mapping.apply_to_source(settings.source)
    file_ranks = [origin.file_rank if source_settings.file_order else 0 for origin in collector.origins]
    property_renames = collector.merge_renamed_properties(workspace, rows_by_file, file_ranks)
    return ExtractedRows(
        frame=rows,
        cross_partition_hashes=collector.find_cross_partition_hashes(),
        row_errors=pl.concat(batch.row_errors for batch in statistics),
        max_amount=find_max_plausible_amount(amount_histogram, settings.source.max_amount),
        rows_by_file=rows_by_file.group_by("file", rename_properties(property_renames)).agg(pl.sum("rows")),
        origins=collector.origins,
        file_ranks=file_ranks,
        source_settings=source_settings,
        rfm_settings=normalize_rfm_settings(settings, collector.rules),
        contacts=contacts if settings.source.carry or settings.source.consent else None,
        property_names=choose_property_names({**batch.property_names for batch in statistics}),
        source=source_record,
        suppression_list=suppression_list,
        suppressed_bookings=pl.concat(batch.suppressed_bookings for batch in statistics).unique(),
        suppressed_addresses=pl.concat(batch.suppressed_addresses for batch in statistics).unique(),
        merges=pl.DataFrame(list(collector.rules.merges.items()), ID_CHANGE_SCHEMA, orient="row"),
        property_renames=property_renames,
    )


@dataclass(frozen=True)
class _ExtractContext:
    """The picklable inputs for reading the source, in this process or on a Dask worker."""

    settings: Settings
    temp_directory: Path
    memory: MemoryBudget
    suppression_list: SuppressionList


@dataclass(frozen=True)
class _BatchStatistics:
    """Per-batch aggregates that are merged for source-level validation."""

    row_errors: pl.DataFrame
    currencies: pl.DataFrame
    amount_histogram: AmountHistogram
    rows_by_file: pl.DataFrame
    property_names: dict[str, str]
    matched_exclusions: set[str]
    has_merged: bool
    suppressed_bookings: pl.DataFrame
    suppressed_addresses: pl.DataFrame


class _RowCollector:
    """Accumulates the validated rows, partitioned by guest, and the metadata of the batches and files read so far."""

    def __init__(self, workspace: Workspace) -> None:
        self.rows = PartitionedFrame(workspace)
        self.contacts = PartitionedFrame(workspace)
        # Each row's booking hash and guest bucket, partitioned by booking.
        self.booking_keys = PartitionedFrame(workspace, _BOOKING_KEY_PARTITION_COUNT)
        self.rules = RowRules()
        self.batch_statistics: list[_BatchStatistics] = []
        self.origins: list[RowOrigin] = []
        self.file_records: list[FileRecord] = []
        self.mapping_by_header: dict[tuple[str, ...], ColumnMapping] = {}

    def read_source(self, context: _ExtractContext, shard: FileShard | None = None) -> None:
        """Read the entire source, or only the files of `shard`, into this collector.

        Raise InputError if the source is invalid or has no rows, and TransientError if its database is unavailable.
        """
        settings, memory, suppression_list = context.settings, context.memory, context.suppression_list
        with duckdb_client.connect_duckdb(context.temp_directory, memory.duckdb_bytes, settings.timezone) as connection:
            is_suppressed, is_suppressed_address = (
                partial(suppression_list.is_listed, entry_type, connection=connection)
                if entry_type in suppression_list.frame["type"]
                else None
                for entry_type in ("id", "address")
            )
            reader = SourceReader(settings, connection, context.temp_directory, memory.batch_bytes, shard)
            with closing(reader.iter_batches()) as batches, ThreadPoolExecutor(1) as executor:
                # The rules depend on the first table's mapping. The reader raises InputError if there are no rows.
                first_batch = next(batches)
                self.rules = build_row_rules(settings, reader.identity_is_name)
                rules = replace(self.rules, is_suppressed=is_suppressed, is_suppressed_address=is_suppressed_address)
                add_batch = partial(self._add_batch, rules)
                # This thread parses the next batch while the executor's thread validates the previous one.
                list(executor.map(add_batch, chain([first_batch], batches), buffersize=1))
        self.origins = reader.origins
        self.file_records = reader.file_records
        self.mapping_by_header = reader.mapping_by_header

    def extend(self, other: _RowCollector) -> None:
        """Add the contents of `other`, which has read the next shard, and replace `rules` with its rules."""
        self.rows.extend(other.rows)
        self.contacts.extend(other.contacts)
        self.booking_keys.extend(other.booking_keys)
        self.rules = other.rules
        self.batch_statistics += other.batch_statistics
        self.origins += other.origins
        self.file_records += other.file_records
        self.mapping_by_header |= other.mapping_by_header

    def merge_renamed_properties(
        self, workspace: Workspace, rows_by_file: pl.DataFrame, file_ranks: list[int]
    ) -> dict[str, str]:
        """Give the rows of each renamed property its newest name, and return that name by each older one."""
        if not can_have_renamed_properties(rows_by_file):
            return {}
        renames = find_property_renames(
            pl.concat(self.rows.summarize(find_shared_bookings)),
            rows_by_file,
            file_ranks,
            lambda names: pl.concat(self.rows.summarize(partial(count_arrivals, names=names))),
        )
        if renames:
            self.rows.update(partial(_rename_partition, renames))
            self.booking_keys = PartitionedFrame(workspace, _BOOKING_KEY_PARTITION_COUNT)  # they include the property
            for keys in self.rows.summarize(compute_booking_bucket_keys):
                self.booking_keys.append(keys, keys["key"] // BUCKET_COUNT)
        return renames

    def find_cross_partition_hashes(self) -> HashArray:
        """Return the sorted hashes of the bookings whose rows may be in more than one partition.

        The array is empty if there is only one partition, or the source has no booking ids.
        """
        if len(self.rows) == 1 or not any(self.booking_keys.row_counts):
            return np.empty(0, np.uint64)
        return np.sort(np.concatenate(list(self.booking_keys.summarize(find_cross_bucket_bookings))))

    def _add_batch(self, rules: RowRules, batch: ParsedBatch) -> None:
        """Validate `batch`, and append its rows, booking keys, contacts and statistics."""
        validated = validate_rows(batch.rows, rules)
        self.rows.append(validated.rows, hash_guests(validated.rows))
        if has_column(validated.rows, "booking_id"):
            keys = compute_booking_bucket_keys(validated.rows)
            self.booking_keys.append(keys, keys["key"] // BUCKET_COUNT)
        if validated.contacts is not None:
            self.contacts.append(validated.contacts, hash_guests(validated.contacts))
        self.batch_statistics.append(_compute_batch_statistics(validated, batch))
        logger.info("Extract rows: %s read", f"{sum(self.rows.row_counts):,}")


def _collect_rows(workspace: Workspace, suppression_list: SuppressionList) -> _RowCollector:
    """Read the source: one shard of its files per task on Dask, and otherwise in this process.

    If a shard is rejected, or the shards' column mappings differ, this process reads the entire source again, so that
    the result or error equals that of a single reader.
    """
    settings, collector = workspace.settings, _RowCollector(workspace)
    context = _ExtractContext(settings, workspace.temp_directory, workspace.memory, suppression_list)
    if shards := _plan_shards(workspace):
        # The `output` and `alerts` sections can contain passwords, which must not be sent to workers.
        worker_context = replace(context, settings=settings.model_copy(update={"output": None, "alerts": None}))
        read_shard = partial(_read_shard, collector, worker_context)
        results = list(filter(None, workspace.runner.map_partitions(read_shard, shards)))
        if len(results) == len(shards) and all(
            result.mapping_by_header == results[0].mapping_by_header for result in results
        ):
            for result in results:
                collector.extend(result)
            return collector
    collector.read_source(context)
    return collector


def _plan_shards(workspace: Workspace) -> list[FileShard]:
    """Return 2 to _MAX_SHARD_COUNT shards for Dask workers to read, or an empty list if this process must read.

    The list is empty without Dask, with `source.query` or several sheets, and if the files form only one shard.
    """
    settings = workspace.settings
    if workspace.runner.shares_memory or settings.source.query or len(settings.source.sheet) > 1:
        return []
    shards = split_into_shards(find_source_files(settings.source, settings.output.path), _MAX_SHARD_COUNT)
    return shards if len(shards) > 1 else []


def _read_shard(empty_collector: _RowCollector, context: _ExtractContext, shard: FileShard) -> _RowCollector | None:
    """Return a copy of `empty_collector` that has read `shard`, or None if reading raised InputError."""
    collector = deepcopy(empty_collector)
    try:
        with TemporaryDirectory(dir=context.temp_directory) as shard_directory:
            collector.read_source(replace(context, temp_directory=Path(shard_directory)), shard)
    except InputError:
        return None
    return collector


def _rename_partition(renames: dict[str, str], rows: pl.DataFrame) -> PartitionResult[None]:
    return PartitionResult(rows.with_columns(rename_properties(renames)), None)


def _compute_batch_statistics(validated: ValidatedRows, batch: ParsedBatch) -> _BatchStatistics:
    """Aggregate one validated batch. `batch` supplies the raw cells that the row errors quote."""
    rows = validated.rows
    has_property = has_column(rows, "property")
    return _BatchStatistics(
        row_errors=describe_row_errors(rows, validated.row_errors, batch.get_raw_cells),
        currencies=validated.currencies,
        amount_histogram=compute_amount_histogram(rows),
        rows_by_file=rows.group_by("file", "property").len("rows") if has_property else _EMPTY_ROWS_BY_FILE,
        property_names=validated.property_names,
        matched_exclusions=validated.matched_exclusions,
        has_merged=validated.has_merged,
        suppressed_bookings=validated.suppressed_bookings,
        suppressed_addresses=validated.suppressed_addresses,
    )


def _build_source_record(collector: _RowCollector, mapping: ColumnMapping, source: SourceSettings) -> SourceRecord:
    """Return the manifest's description of the source. Raise InputError if `validate_currencies` rejects it."""
    statistics = collector.batch_statistics
    currencies = pl.concat(batch.currencies for batch in statistics)
    currency_summary = validate_currencies(currencies, collector.rules.rates, collector.origins)
    matched_exclusions = {*batch.matched_exclusions for batch in statistics}
    return SourceRecord(
        files=collector.file_records,
        identity_is_name=mapping.identity_is_name,
        currency=currency_summary.reporting_currency,
        has_mixed_currencies=currency_summary.has_mixed_uncounted_rows,
        unmatched_exclusions=[
            column
            for column, values in source.exclude.items()
            if column not in matched_exclusions and set(values).isdisjoint(source.empty)
        ],
        has_unmatched_merges=bool(source.merge_guests) and not any(batch.has_merged for batch in statistics),
    )
