"""The common form in which every reader returns a source: a header, sample rows and a stream of unparsed cells."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice
from pathlib import Path

import polars as pl
from duckdb import DuckDBPyConnection

from hotel_rfm.config.errors import InputError
from hotel_rfm.config.settings import SourceSettings
from hotel_rfm.flows.runtime.memory import estimate_frame_bytes
from hotel_rfm.flows.storage.manifest import FileMetadata

MAX_COLUMN_COUNT = 1000
MAX_HEADER_SEARCH_ROWS = 200
SAMPLE_ROW_COUNT = 2000  # rows from which the roles and formats of columns are inferred
MAX_SAMPLE_CELL_CHARACTERS = 200  # DuckDB and PostgreSQL truncate sample cells to this length
BATCH_ROW_COUNT = 250_000
_MAX_FOOTER_ROWS = 50

ChunkIterator = Iterator[pl.DataFrame]


@dataclass(frozen=True)
class ReadContext:
    """The settings and resources that all readers of one source use."""

    source: SourceSettings
    known_headers: Set[str]  # normalized column names, which identify the header row
    connection: DuckDBPyConnection
    temp_directory: Path
    batch_bytes: int


@dataclass(frozen=True)
class SourceFile:
    """The origin of a set of rows: a file, a sheet of a workbook or a query."""

    name: str
    metadata: FileMetadata
    first_line: int = 1  # line number of the first row below the header
    index: int = 0  # among all files of the source
    file_rank: int = 0  # sort key under `source.file_order`; a newer file has a higher rank


@dataclass(frozen=True)
class RawTable:
    """The unparsed cells of one file, or of several files with the same layout.

    Attributes:
        files: The origins of the rows, in row order.
        header: The column names. Empty for a query or a Parquet file with no rows.
        sample: The first rows below the header, as text. Each has one cell for each column name.
        read_columns: Takes column indices and yields chunks of all rows. A chunk has those columns, named by index
            ("0", "3"), `line` (the row's line number in its file) and `file` (an index into `files`).
        titles: The non-blank first cells of the rows above the header.
        may_contain_non_data_rows: Whether titles, totals and blank rows can occur among the data rows.
        epoch: Day 0 of a workbook's serial dates, or None for Excel's default.
        types: The column types of a DuckDB query or a Parquet file, followed by a Parquet file's time zones.
            Tables are concatenated only if these are equal.
    """

    files: list[SourceFile]
    header: list[str]
    sample: list[list[str]]
    read_columns: Callable[[Sequence[int]], ChunkIterator]
    titles: list[str] = field(default_factory=list)
    may_contain_non_data_rows: bool = False
    epoch: date | None = None
    types: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The name of the first file."""
        return self.files[0].name

    @property
    def metadata(self) -> FileMetadata:
        """The metadata of the first file."""
        return self.files[0].metadata


@dataclass(frozen=True)
class RawBatch:
    """Consecutive rows of a `RawTable` that are parsed together."""

    cells: pl.DataFrame
    continued_file_index: int | None  # the `file` whose rows continue in the next batch, if any


def validate_column_count(file_name: str, column_count: int) -> None:
    """Raise InputError if `column_count` exceeds MAX_COLUMN_COUNT."""
    if column_count > MAX_COLUMN_COUNT:
        raise InputError(
            f"{file_name} has {column_count:,} columns; the limit is {MAX_COLUMN_COUNT:,}. Export fewer columns."
        )


def extract_titles(rows_above_header: Sequence[Sequence[str]]) -> list[str]:
    """Return the stripped first cell of each row in which that cell is not blank."""
    return [row[0].strip() for row in rows_above_header if row and row[0].strip()]


def pad_rows(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[list[str]]:
    """Return `rows`, each truncated or padded with empty strings to the length of `header`."""
    column_count = len(header)
    return [list(row[:column_count]) + [""] * (column_count - len(row)) for row in rows]


def add_line_numbers(chunks: Iterable[pl.DataFrame], first_line: int) -> ChunkIterator:
    """Yield the chunks of a single file with the columns `line`, counted from `first_line`, and `file`, which is 0."""
    for chunk in chunks:
        yield chunk.with_row_index("line", first_line).with_columns(file=pl.lit(0, pl.UInt32))
        first_line += chunk.height


def concat_tables(tables: Sequence[RawTable]) -> RawTable:
    """Concatenate single-file tables that have the same header and types, so that parsing is set up only once.

    `tables` must not be empty. The sample is truncated to SAMPLE_ROW_COUNT rows, the titles are merged, and the other
    attributes are those of the first table.
    """

    def read_columns(column_indices: Sequence[int]) -> ChunkIterator:
        for file_index, table in enumerate(tables):
            for chunk in table.read_columns(column_indices):
                yield chunk.with_columns(file=pl.lit(file_index, pl.UInt32))

    return replace(
        tables[0],
        files=[table.files[0] for table in tables],
        sample=list(islice((*table.sample for table in tables), SAMPLE_ROW_COUNT)),
        read_columns=read_columns,
        titles=sorted({*table.titles for table in tables}),
    )


def iter_batches(chunks: Iterable[pl.DataFrame], batch_bytes: int) -> Iterator[RawBatch]:
    """Concatenate chunks, sorted by `file`, into batches of about BATCH_ROW_COUNT rows or `batch_bytes` bytes.

    The last _MAX_FOOTER_ROWS rows of a file are never split across batches, so footer detection sees all of them.
    """
    pending_chunks: list[pl.DataFrame] = []
    row_count = byte_count = 0
    for chunk in chunks:
        pending_chunks.append(chunk)
        row_count += chunk.height
        byte_count += estimate_frame_bytes(chunk)
        if row_count < BATCH_ROW_COUNT and byte_count < batch_bytes:
            continue
        cells = pl.concat(pending_chunks, how="vertical_relaxed")
        last_file_index = cells["file"][-1]
        last_file_start = cells["file"].search_sorted(last_file_index)
        split_index = max(last_file_start, row_count - _MAX_FOOTER_ROWS)
        if split_index:
            yield RawBatch(cells[:split_index], last_file_index if split_index > last_file_start else None)
            pending_chunks, row_count, byte_count = [cells[split_index:]], row_count - split_index, 0
    if row_count:
        yield RawBatch(pl.concat(pending_chunks, how="vertical_relaxed"), None)
