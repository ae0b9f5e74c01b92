"""Reading of all tables of a source, with the consistency checks that span its files."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from duckdb import DuckDBPyConnection

from hotel_rfm.config.errors import InputError, mark_private
from hotel_rfm.config.settings import Settings, SourceSettings
from hotel_rfm.flows.extract.mapping.column_mapping import ColumnMapping
from hotel_rfm.flows.extract.mapping.header_matching import collect_known_headers
from hotel_rfm.flows.extract.mapping.mapper import map_columns
from hotel_rfm.flows.extract.parsers.statuses import StatusParser
from hotel_rfm.flows.extract.raw_table import RawTable, ReadContext
from hotel_rfm.flows.extract.readers.files import FileShard, find_source_files, open_source_files
from hotel_rfm.flows.extract.readers.queries import open_query
from hotel_rfm.flows.extract.row_parser import ParsedBatch, RowParser
from hotel_rfm.flows.storage.manifest import FileRecord
from hotel_rfm.transforms.bookings.schema import RowOrigin

_MAX_LISTED_FILE_COUNT = 20  # in an error message


class SourceReader:
    """A reader that opens, maps and parses the files or the query of `settings.source`.

    Its properties and attributes describe the tables that `iter_batches` has read so far.

    Args:
        settings: The job's settings.
        connection: The DuckDB connection that scans files.
        temp_directory: The directory for temporary copies of input files.
        batch_bytes: The target size of a batch in memory.
        shard: The subset of the source's files to read, or None for the whole source.

    Attributes:
        status_parser: The parser that all tables share. It counts each status word.
        mapping_by_header: The column mapping of each distinct header row.
    """

    def __init__(
        self,
        settings: Settings,
        connection: DuckDBPyConnection,
        temp_directory: Path,
        batch_bytes: int,
        shard: FileShard | None = None,
    ) -> None:
        source = settings.source
        self._settings = settings
        self._shard = shard
        self._context = ReadContext(source, collect_known_headers(source), connection, temp_directory, batch_bytes)
        self._has_multiple_files = False
        self._first_table_name = ""
        self._first_mapping: ColumnMapping | None = None
        self._origins_by_index: dict[int, RowOrigin] = {}
        self._records_by_index: dict[int, FileRecord] = {}
        self.status_parser = StatusParser(source)
        self.mapping_by_header: dict[tuple[str, ...], ColumnMapping] = {}

    @property
    def origins(self) -> list[RowOrigin]:
        """The name and rank of each file. For a whole source, the rows' `file` column is an index into this list."""
        return [origin for _, origin in sorted(self._origins_by_index.items())]

    @property
    def file_records(self) -> list[FileRecord]:
        """The manifest's record of each completely read file, in file order."""
        return [record for _, record in sorted(self._records_by_index.items())]

    @property
    def identity_is_name(self) -> list[bool]:
        """For each `guest_id` column, whether it contains names. Empty until the first table with rows is read."""
        return self._first_mapping.identity_is_name if self._first_mapping else []

    @property
    def effective_source(self) -> SourceSettings:
        """The source settings, with the value of `rows` from the first table's mapping."""
        source = self._settings.source
        return self._first_mapping.apply_to_source(source) if self._first_mapping else source

    def iter_tables(self) -> Generator[RawTable]:
        """Yield the unparsed tables of the query, the shard or all files. Close the generator to release them.

        Raise InputError if the source is missing or unreadable, and TransientError if the database is unavailable or a
        file changes while it is read.
        """
        source = self._settings.source
        if source.query:
            with open_query(self._context, self._settings.timezone) as table:
                yield table
        elif self._shard:
            self._has_multiple_files = True
            yield from open_source_files(self._shard.paths, self._context, self._shard.first_file_index)
        else:
            paths = find_source_files(source, self._settings.output.path)
            self._has_multiple_files = len(paths) > 1 or len(source.sheet) > 1
            yield from open_source_files(paths, self._context)

    def map_table(self, table: RawTable) -> ColumnMapping:
        """Return the column mapping of a table from `iter_tables`. It may contain unresolved questions.

        Raise InputError if `table` is a report with a block of lines for each booking.
        """
        return map_columns(table, self._settings.source, self._has_multiple_files)

    def iter_batches(self, allow_unknown_statuses: bool = False) -> Generator[ParsedBatch]:
        """Yield the parsed rows of every table, in batches.

        Raises:
            InputError: A table cannot be read, or its mapping is ambiguous or inconsistent with the first table's.
                After the last batch: the source has no rows, or it has an unknown status word and
                `allow_unknown_statuses` is false.
            TransientError: The database is unavailable, or a file changed while it was being read.
        """
        with closing(self.iter_tables()) as tables:
            for table in tables:
                self._origins_by_index |= {file.index: RowOrigin(file.name, file.file_rank) for file in table.files}
                if table.header and table.sample:
                    mapping = self._resolve_mapping(table)
                    parser = RowParser(table, mapping, self._settings, self.status_parser, self._context.batch_bytes)
                    yield from parser.iter_batches()
                    self._records_by_index |= parser.build_file_records()
                else:  # columns cannot be mapped without sampled rows
                    for file in table.files:
                        self._records_by_index[file.index] = FileRecord(
                            file=file.name, row_count=0, skipped_line_count=0, metadata=file.metadata, columns={}
                        )
        if not allow_unknown_statuses:
            self.status_parser.reject_unknown_statuses()
        if not any(record.row_count for record in self._records_by_index.values()):
            file_names = ", ".join(origin.name for origin in self.origins[:_MAX_LISTED_FILE_COUNT])
            raise InputError(f"{file_names} has no rows of bookings. Check the export or source.query.")

    def _resolve_mapping(self, table: RawTable) -> ColumnMapping:
        """Return the mapping of `table`, and record it in `mapping_by_header`.

        Raise InputError if the table is a block report, or its mapping has questions or conflicts with the first
        table's.
        """
        mapping = self.map_table(table)
        if mapping.questions:
            questions = "".join(f"\n  {question.text}" for question in mapping.questions)
            # In a file without a header row, these are the cells of a booking.
            headers = mark_private(", ".join(filter(None, table.header)))
            raise InputError(f"{table.name}:{questions}\nIts columns are: {headers}.")
        self.mapping_by_header[tuple(table.header)] = mapping
        if self._first_mapping is None:
            self._first_table_name, self._first_mapping = table.name, mapping
        _validate_consistent_mappings(
            self._first_table_name, self._first_mapping, table.name, mapping, self._settings.source
        )
        return mapping


def _validate_consistent_mappings(
    first_name: str, first: ColumnMapping, second_name: str, second: ColumnMapping, source: SourceSettings
) -> None:
    """Raise InputError if the mappings of two tables differ in booking key, row granularity or guest identity.

    The booking key is whether `booking_id` and `property` are mapped. It may differ if `source.overlap` is `keep`.
    """
    # These columns are the booking key, so duplicates in a file without them would not be detected.
    for role in ("booking_id", "property"):
        if (role in first.columns) != (role in second.columns) and source.overlap != "keep":
            name_with, name_without = (first_name, second_name) if role in first.columns else (second_name, first_name)
            raise InputError(
                f"{name_with} has a {role} column and {name_without} has none, so a booking in both would count "
                f"twice. Set source.columns.{role} to its header or to null, or set `overlap: keep` if the files "
                "have no booking in common."
            )
    if (first.rows == "line") != (second.rows == "line"):
        raise InputError(
            f"{first_name} and {second_name} differ on whether a row is a booking or a line of a booking. "
            "Set source.rows to `booking` or `line`."
        )
    if first.identity_is_name != second.identity_is_name:
        raise InputError(
            f"{first_name} and {second_name} differ on whether the guest is an id or a name. "
            "Set source.identity to `id` or `name`."
        )
