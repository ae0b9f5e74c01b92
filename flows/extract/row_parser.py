"""Conversion of one table's lines into batches of typed data rows, with a count of the lines read and skipped.

No business rule is applied here: exclusions, currency conversion and outcomes belong to `transforms.bookings`.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hotel_rfm.config.errors import AmbiguousInputError
from hotel_rfm.config.roles import Role
from hotel_rfm.config.settings import Settings
from hotel_rfm.flows.extract.cells import cast_to_text
from hotel_rfm.flows.extract.column_parser import DATE_ROLES, ColumnParser
from hotel_rfm.flows.extract.mapping.column_mapping import ColumnMapping
from hotel_rfm.flows.extract.non_data_rows import SubtotalDetector, find_non_data_rows
from hotel_rfm.flows.extract.parsers.format_inference import AmbiguousFormatError
from hotel_rfm.flows.extract.parsers.statuses import StatusParser
from hotel_rfm.flows.extract.raw_table import RawBatch, RawTable, iter_batches
from hotel_rfm.flows.extract.readers.delimited import SURPLUS_COLUMN
from hotel_rfm.flows.extract.row_builder import RowBuilder
from hotel_rfm.flows.storage.manifest import FileRecord
from hotel_rfm.transforms.bookings.outcomes import resolve_statuses
from hotel_rfm.transforms.bookings.schema import IDENTITY_PREFIX
from hotel_rfm.transforms.dictionary_encoding import DictionaryColumn

# If a larger fraction of a file's lines in a batch has surplus cells, its lines simply end with a delimiter.
_MAX_SURPLUS_LINE_FRACTION = 0.5
_SPLIT_AMOUNT_PATTERN = r"^\D*\d{1,3},\d\d"  # two adjacent cells, rejoined with a comma


@dataclass(frozen=True)
class ParsedBatch:
    """The data rows of one batch.

    Attributes:
        rows: Exactly the columns of ROW_SCHEMA, `error`, and the prefixed columns that the settings call for.
        get_raw_cells: Given a role, returns each row's source `column` name and unparsed `value`, for error reports.
    """

    rows: pl.DataFrame
    get_raw_cells: Callable[[Role], pl.DataFrame]


class RowParser:
    """Parses one table, batch by batch, and drops the lines that are not data.

    `status_parser` is shared by all tables of the source. `batch_bytes` is the approximate size limit of a raw batch.
    """

    def __init__(
        self, table: RawTable, mapping: ColumnMapping, settings: Settings, status_parser: StatusParser, batch_bytes: int
    ) -> None:
        self._table, self._mapping, self._batch_bytes = table, mapping, batch_bytes
        self._status_parser = status_parser
        self._column_parser = ColumnParser(table, mapping, settings, batch_bytes)
        self._subtotal_detector = SubtotalDetector(table.files)
        # These have one element for each of `table.files`.
        self._source_file_indices = pl.Series([file.index for file in table.files], dtype=pl.UInt32)
        self._line_counts = np.zeros(len(table.files), np.int64)
        self._skipped_line_counts = np.zeros(len(table.files), np.int64)

    def iter_batches(self) -> Iterator[ParsedBatch]:
        """Read the table and yield its parsed batches.

        Raise AmbiguousInputError if a file's date order or decimal separator cannot be inferred, or if an unmapped
        column may cancel a row. Raise InputError for a second header that differs, or a subtotal above its rows.
        """
        chunks = self._table.read_columns(self._mapping.get_required_indices())
        for batch in iter_batches(chunks, self._batch_bytes):
            try:
                yield self._parse_batch(batch)
            except AmbiguousFormatError as error:
                location = f"{self._table.files[error.example.file_index].name}, line {error.example.line_number}"
                raise AmbiguousInputError(f"{location}: {error}", error.answers) from None

    def build_file_records(self) -> dict[int, FileRecord]:
        """Return each file's row counts, formats and mapped columns, by `SourceFile.index`, after `iter_batches`."""
        headers_by_role = {
            str(role): " + ".join(self._table.header[index] for index in column_indices)
            for role, column_indices in self._mapping.columns.items()
        }
        records = {}
        for file_index, file in enumerate(self._table.files):
            formats = {
                "system": self._mapping.system,
                "date_order": self._column_parser.date_parser.date_order.format_by_file[file_index],
                "decimal_format": self._column_parser.amount_parser.decimal_format.format_by_file[file_index],
            }
            records[file.index] = FileRecord(
                file=file.name,
                row_count=int(self._line_counts[file_index] - self._skipped_line_counts[file_index]),
                skipped_line_count=int(self._skipped_line_counts[file_index]),
                metadata=file.metadata.model_copy(update=formats),
                columns=headers_by_role,
            )
        return records

    def _parse_batch(self, batch: RawBatch) -> ParsedBatch:
        """Return the typed data rows of `batch`, and update the line counts and the status word counts.

        The result's `file` is a `SourceFile.index`. Raise AmbiguousFormatError if a format cannot be inferred,
        AmbiguousInputError if an unmapped column may cancel a row, and InputError for a second header that differs, or
        a subtotal above its rows.
        """
        # Statuses and dates are parsed first, because they show which lines are data.
        builder = RowBuilder.from_cells(batch.cells)
        status_words = self._encode_status_words(builder)
        if status_words:
            builder.set_columns(status=self._status_parser.parse_column(status_words, self._mapping.statuses))
        self._column_parser.add_cancellations(builder)
        builder.is_required = (resolve_statuses(builder.rows) == "valid").fill_null(False)
        self._column_parser.add_dates(builder)
        is_misaligned = self._mark_misaligned_rows(batch.cells)
        builder.add_errors(extra_cells=is_misaligned)

        all_lines = builder.rows["file", "line", "status"]
        has_no_status = _mark_missing_statuses(all_lines["status"], status_words)
        is_data = self._drop_non_data_rows(builder, batch, has_no_status)

        self._column_parser.add_ids(builder)
        self._column_parser.add_nights(builder)
        self._column_parser.add_date_errors(builder)
        self._column_parser.add_amounts(builder)
        self._column_parser.add_line_hashes(builder)
        self._column_parser.add_passthrough_columns(builder)

        is_data = self._drop_subtotals(builder, is_data, has_no_status)
        self._column_parser.validate_watched_flags(builder)

        if status_words:  # a misaligned row is unreadable, whatever text is in its status column
            self._status_parser.count_statuses(status_words, all_lines, is_data & ~is_misaligned, self._table.files)
        self._line_counts += self._count_lines_by_file(all_lines["file"])
        self._skipped_line_counts += self._count_lines_by_file(all_lines["file"].filter(~is_data))
        rows = builder.rows.with_columns(file=self._source_file_indices.gather(builder.rows["file"]))
        return ParsedBatch(rows, partial(self._get_raw_cells, builder.cells, builder.invalid_cell_masks))

    def _encode_status_words(self, builder: RowBuilder) -> DictionaryColumn | None:
        """Return the dictionary-encoded text of the status column, or None if the table has none."""
        column_indices = self._mapping.columns.get("status")
        return DictionaryColumn.encode(cast_to_text(builder.get_cells(column_indices[0]))) if column_indices else None

    def _drop_non_data_rows(self, builder: RowBuilder, batch: RawBatch, has_no_status: pl.Series) -> pl.Series:
        """Drop blank lines, headers, totals and footers from `builder`. Return a mask of the batch's lines kept.

        Keep all lines unless the table `may_contain_non_data_rows`. Raise InputError for a second header that differs.
        """
        if not self._table.may_contain_non_data_rows:
            return pl.repeat(True, batch.cells.height, eager=True)
        has_no_date = builder.rows.select(pl.all_horizontal(pl.col(DATE_ROLES).is_null())).to_series()
        for dates in builder.line_id_dates.values():
            has_no_date &= dates.is_null()
        is_data = ~find_non_data_rows(batch, has_no_date, has_no_status, self._table, self._mapping)
        if not is_data.all():
            builder.filter_rows(is_data)
        return is_data

    def _drop_subtotals(self, builder: RowBuilder, is_data: pl.Series, has_no_status: pl.Series) -> pl.Series:
        """Drop the dated subtotals from `builder`, clear them in `is_data` in place, and return that mask.

        Both masks cover all lines of the batch. `is_data` marks those that are still in `builder`. Drop nothing unless
        the table `may_contain_non_data_rows`. Raise InputError if a file starts with a subtotal of the rows below it.
        """
        if not self._table.may_contain_non_data_rows:
            return is_data
        guest_ids = builder.rows[f"{IDENTITY_PREFIX}{self._mapping.columns['guest_id'][0]}"]
        is_subtotal = self._subtotal_detector.find_subtotals(
            builder.rows, guest_ids, has_no_status.filter(is_data), is_valid=builder.is_required
        )
        if not is_subtotal.any():
            return is_data
        builder.filter_rows(~is_subtotal)
        return is_data.scatter(is_data.arg_true().filter(is_subtotal), False)

    def _mark_misaligned_rows(self, cells: pl.DataFrame) -> pl.Series:
        """Return a mask of the rows that have more cells than the header.

        An empty surplus cell is ignored, unless the comma of an unquoted amount such as 1,250.00 has caused it.
        """
        if SURPLUS_COLUMN not in cells.columns or not cells[SURPLUS_COLUMN].count():
            return pl.repeat(False, cells.height, eager=True)
        is_misaligned, has_surplus = pl.col(SURPLUS_COLUMN).fill_null(False), pl.col(SURPLUS_COLUMN).is_not_null()
        has_unusual_surplus = has_surplus & (has_surplus.mean().over("file") <= _MAX_SURPLUS_LINE_FRACTION)
        for index in self._mapping.amount_overflow_indices:
            rejoined = pl.col(str(index - 1)) + "," + pl.col(str(index))
            is_misaligned |= has_unusual_surplus & rejoined.str.contains(_SPLIT_AMOUNT_PATTERN).fill_null(False)
        return cells.select(is_misaligned).to_series()

    def _count_lines_by_file(self, file_indices: pl.Series) -> NDArray[np.int64]:
        """Return how often each of the table's files occurs in `file_indices`, with shape (file count,)."""
        file_count = len(self._table.files)
        if file_count == 1:
            return np.array([len(file_indices)])
        return np.bincount(file_indices.to_numpy(), minlength=file_count)

    def _get_raw_cells(
        self, cells: pl.DataFrame, invalid_cell_masks: Mapping[int, pl.Series], role: Role
    ) -> pl.DataFrame:
        """Return each row's source `column` name and unparsed `value` for `role`.

        If the role has several columns, use the first whose cell is invalid, or else the first. If the role is a stay
        date that the source lacks, use the other stay date.
        """
        columns = self._mapping.columns
        column_indices = columns.get(role) or columns.get("check_in") or columns["check_out"]
        raw_cells = {
            index: pl.struct(column=pl.lit(self._table.header[index]), value=pl.lit(cast_to_text(cells[str(index)])))
            for index in column_indices
        }
        invalid_cells = [pl.when(invalid_cell_masks.get(index, False)).then(cell) for index, cell in raw_cells.items()]
        return pl.select(pl.coalesce(*invalid_cells, raw_cells[column_indices[0]])).to_series().struct.unnest()


def _mark_missing_statuses(statuses: pl.Series, status_words: DictionaryColumn | None) -> pl.Series:
    """Return a mask of the rows whose status is unknown or blank, even if the settings give a blank a meaning."""
    if not status_words:
        return statuses.is_null()
    return statuses.is_null() | status_words.expand(status_words.values.fill_null("").str.strip_chars() == "")
