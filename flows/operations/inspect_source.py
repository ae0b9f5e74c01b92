"""Inspection of a source for `hotel-rfm init`: the settings that the data determines, and the open questions."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from hotel_rfm.config.errors import AmbiguousInputError, InputError
from hotel_rfm.config.questions import Question
from hotel_rfm.config.roles import BookingStatus
from hotel_rfm.config.settings import Settings
from hotel_rfm.flows.extract.mapping.column_mapping import ColumnMapping
from hotel_rfm.flows.extract.parsers.amounts import DECIMAL_COMMA, DECIMAL_POINT, parse_amounts
from hotel_rfm.flows.extract.raw_table import RawTable
from hotel_rfm.flows.extract.row_rules import build_row_rules
from hotel_rfm.flows.extract.source_reader import SourceReader
from hotel_rfm.flows.storage.manifest import FileMetadata
from hotel_rfm.transforms.bookings.currency import validate_currencies
from hotel_rfm.transforms.bookings.resolution import resolve_rows
from hotel_rfm.transforms.bookings.validation import validate_rows

# The batches that start within this many rows are checked for conflicting duplicates. A run checks all rows.
_MAX_DUPLICATE_CHECK_ROW_COUNT = 2_000_000


@dataclass
class SourceInspection:
    """The findings about a source. Fields that the inspection did not reach keep their defaults."""

    table: RawTable | None = None  # the first table; `mapping` and `metadata` describe it
    mapping: ColumnMapping = field(default_factory=ColumnMapping)
    metadata: FileMetadata = field(default_factory=FileMetadata)
    row_count: int = 0
    unreadable_row_count: int = 0
    status_counts: Counter[str] = field(default_factory=Counter)  # rows for each status word, before normalization
    status_by_word: dict[str, BookingStatus | None] = field(default_factory=dict)  # None for an unknown word
    date_range: list[date] = field(default_factory=list)  # the first check-in and the last check-out, or empty
    questions: list[Question] = field(default_factory=list)

    @property
    def unknown_statuses(self) -> list[str]:
        """The status words that map to no booking status, the most frequent first."""
        return [word for word, _ in self.status_counts.most_common() if not self.status_by_word.get(word)]

    @property
    def has_ambiguous_amounts(self) -> bool:
        """Whether a sampled amount, such as 1.710, has a different value with each decimal separator."""
        column_indices = self.mapping.columns.get("amount", [])
        rows = self.table.sample if self.table else []
        amounts = parse_amounts(pl.Series([row[index] for row in rows for index in column_indices], dtype=pl.String))
        return (amounts[DECIMAL_POINT] != amounts[DECIMAL_COMMA]).any()


def inspect_source(reader: SourceReader, settings: Settings) -> SourceInspection:
    """Map the first table of `reader` and, if that raises no question, parse and validate all rows.

    The inspection stops at the first stage that has questions, so answering them can reveal more. An
    AmbiguousInputError is returned as a question. Any other InputError is raised, as for a table with no rows.
    """
    inspection = SourceInspection()
    try:
        with closing(reader.iter_tables()) as tables:
            inspection.table = table = next(tables)
            if not table.sample:
                raise InputError(f"{table.name} has no rows of bookings. Check the export.")
            inspection.mapping, inspection.metadata = reader.map_table(table), table.metadata
            inspection.questions += inspection.mapping.questions
        if not inspection.questions:
            _inspect_rows(reader, settings, inspection)
    except AmbiguousInputError as error:
        inspection.questions.append(error.question)
    return inspection


def _inspect_rows(reader: SourceReader, settings: Settings, inspection: SourceInspection) -> None:
    """Add the row counts, date range and statuses to `inspection`, then check currencies and duplicates.

    The checks, which can raise AmbiguousInputError, are skipped while a status word is unknown. Duplicates are checked
    only in the batches that start within _MAX_DUPLICATE_CHECK_ROW_COUNT rows.
    """
    rules = build_row_rules(settings, inspection.mapping.identity_is_name)
    currency_summaries: list[pl.DataFrame] = []
    retained_batches: list[pl.DataFrame] = []
    for batch in reader.iter_batches(allow_unknown_statuses=True):
        validated = validate_rows(batch.rows, rules)
        rows = validated.rows
        if inspection.row_count < _MAX_DUPLICATE_CHECK_ROW_COUNT:
            retained_batches.append(rows)
        inspection.row_count += rows.height
        inspection.unreadable_row_count += int((rows["outcome"] == "unreadable").sum())
        batch_date_range = rows.select(pl.min("check_in"), pl.max("check_out")).row(0)
        dates = sorted(filter(None, [*inspection.date_range, *batch_date_range]))
        inspection.date_range = dates[:1] + dates[-1:]
        currency_summaries.append(validated.currencies)
    inspection.metadata = reader.file_records[0].metadata
    inspection.status_counts = reader.status_parser.row_count_by_word
    inspection.status_by_word = reader.status_parser.status_by_word
    if not inspection.unknown_statuses:
        validate_currencies(pl.concat(currency_summaries), rules.rates, reader.origins)
        resolve_rows(pl.concat(retained_batches, how="vertical_relaxed"), reader.effective_source, reader.origins)
