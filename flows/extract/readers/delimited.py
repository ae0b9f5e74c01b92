"""Reader for CSV and other delimited text. Every cell is read as text: DuckDB's type inference turns `007` into 7."""

import csv
import re
import uuid
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np

from hotel_rfm.config.errors import InputError, mark_private
from hotel_rfm.flows.extract.mapping.header_matching import find_header_row
from hotel_rfm.flows.extract.raw_table import (
    MAX_HEADER_SEARCH_ROWS,
    SAMPLE_ROW_COUNT,
    ChunkIterator,
    RawTable,
    ReadContext,
    SourceFile,
    add_line_numbers,
    extract_titles,
    pad_rows,
    validate_column_count,
)
from hotel_rfm.flows.extract.readers.text_files import (
    MAX_LINE_CHARACTERS,
    TextFile,
    append_normalized_text,
    validate_line_length,
)
from hotel_rfm.flows.runtime.arrow_streams import StreamError
from hotel_rfm.flows.runtime.duckdb_client import iter_query_chunks, quote_literal, quote_path
from hotel_rfm.flows.storage.manifest import FileMetadata

# A Boolean column of every chunk: null if the row has no more cells than the header, and otherwise whether any of the
# extra cells is non-blank.
SURPLUS_COLUMN = "surplus"

_DELIMITERS = ",;\t|"
_MAX_SURPLUS_CELLS = 3  # a row with more extra cells fails the scan
_MAX_LINE_BYTES = 4 * MAX_LINE_CHARACTERS  # UTF-8 takes up to 4 bytes for a character
_MAX_SAMPLE_CHARACTERS = 4 * MAX_LINE_CHARACTERS
_MARKUP_PATTERN = re.compile(r"\s*(<(\?xml|!doctype|html|table|meta|style|head)|MIME-Version:)", re.IGNORECASE)
_MAX_MARKUP_SEARCH_LINES = 5
_DELIMITER_DECLARATION_PATTERN = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)  # Excel's optional first line

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


@dataclass(frozen=True)
class _Layout:
    """The delimiter and header of a file. Files with equal layouts can be scanned together."""

    delimiter: str
    header: tuple[str, ...]
    header_line: int  # number of the header's last line, from 1


@dataclass
class _CombinedFile:
    """A temporary file with the normalized rows of all small files that have one layout."""

    path: Path
    files: list[SourceFile] = field(default_factory=list)
    row_offsets: list[int] = field(default_factory=lambda: [0])  # each file's first row index, then the row count
    titles: set[str] = field(default_factory=set)


def open_delimited_file(file: TextFile, source_file: SourceFile, context: ReadContext) -> RawTable:
    """Return the table of one large file, which is scanned in place if it is normalized and from a copy otherwise.

    Raise InputError if the file is empty, is markup, or has no header or too many columns. Reading the table raises
    InputError for a malformed line.
    """
    layout = _detect_layout(file, context)
    lines = _read_first_lines(file, layout.header_line + SAMPLE_ROW_COUNT)
    source_file = _add_metadata(source_file, file, layout)

    def read_columns(column_indices: Sequence[int]) -> ChunkIterator:
        """Yield chunks of all rows, from a temporary copy unless normalized. Raise InputError for a malformed line."""
        if file.is_normalized:
            path, skipped_line_count = file.binary_file.path, layout.header_line
        else:
            path, skipped_line_count = _generate_temp_path(context), 0
        try:
            if not file.is_normalized:
                append_normalized_text(file, layout.delimiter, layout.header_line, path)
            chunks = _scan_csv(path, skipped_line_count, layout, column_indices, context)
            yield from add_line_numbers(chunks, source_file.first_line)
        except StreamError as error:
            scanned_line = _parse_error_line_number(error)
            line_number = scanned_line and scanned_line - skipped_line_count + layout.header_line
            raise _convert_scan_error(error, file.name, line_number) from None
        finally:
            if not file.is_normalized:
                path.unlink(missing_ok=True)

    sample = pad_rows(layout.header, _parse_rows(lines[layout.header_line :], layout.delimiter))
    titles = _parse_titles(lines, layout)
    return RawTable([source_file], list(layout.header), sample, read_columns, titles, may_contain_non_data_rows=True)


class SmallFileCombiner:
    """Combines small files, such as daily exports, into one table for each layout, because a scan has a fixed cost."""

    def __init__(self, context: ReadContext) -> None:
        self._context = context
        self._combined_files: dict[_Layout, _CombinedFile] = {}

    def add_file(self, file: TextFile, source_file: SourceFile) -> None:
        """Append the rows of `file` to the temporary file for its layout.

        Raise InputError if it is not a table, or has an unclosed quote, a line that is too long or undecodable text.
        """
        lines = _read_first_lines(file, max((layout.header_line for layout in self._combined_files), default=0))
        layout = next((layout for layout in self._combined_files if _has_layout(lines, layout)), None)
        if layout is None:
            layout, lines = _detect_layout(file, self._context), _read_first_lines(file)
            self._combined_files.setdefault(layout, _CombinedFile(_generate_temp_path(self._context)))
        combined_file = self._combined_files[layout]
        row_count = append_normalized_text(file, layout.delimiter, layout.header_line, combined_file.path)
        combined_file.files.append(_add_metadata(source_file, file, layout))
        combined_file.row_offsets.append(combined_file.row_offsets[-1] + row_count)
        combined_file.titles.update(_parse_titles(lines, layout))

    def iter_tables(self) -> Iterator[RawTable]:
        """Yield a table for each layout. Requesting the next table deletes the temporary file of the previous one."""
        for layout, combined_file in self._combined_files.items():
            yield self._build_table(layout, combined_file)
            combined_file.path.unlink()

    def _build_table(self, layout: _Layout, combined_file: _CombinedFile) -> RawTable:
        """Return a table whose rows and errors refer to the original files and their line numbers."""
        path, files = combined_file.path, combined_file.files
        row_offsets = np.array(combined_file.row_offsets, np.uint32)

        def read_columns(column_indices: Sequence[int]) -> ChunkIterator:
            """Yield chunks of all rows with their original `file` and `line`. Raise InputError for a malformed line."""
            try:
                for chunk in add_line_numbers(_scan_csv(path, 0, layout, column_indices, self._context), 0):
                    row_indices = chunk["line"].to_numpy()
                    file_indices = (np.searchsorted(row_offsets, row_indices, "right") - 1).astype(np.uint32)
                    line_numbers = row_indices - row_offsets[file_indices] + (layout.header_line + 1)
                    yield chunk.with_columns(file=file_indices, line=line_numbers)
            except StreamError as error:
                scanned_line = _parse_error_line_number(error)
                file_index = int(np.searchsorted(row_offsets, scanned_line)) - 1 if scanned_line else 0
                line_number = scanned_line and scanned_line - int(row_offsets[file_index]) + layout.header_line
                raise _convert_scan_error(error, files[file_index].name, line_number) from None

        with path.open(encoding="utf-8") as stream:
            sample_lines = _read_lines(stream, files[0].name, SAMPLE_ROW_COUNT)
        sample = pad_rows(layout.header, _parse_rows(sample_lines, layout.delimiter))
        titles = sorted(combined_file.titles)
        return RawTable(files, list(layout.header), sample, read_columns, titles, may_contain_non_data_rows=True)


def read_delimited_rows(file: TextFile, column_count: int) -> list[list[str]]:
    """Return all rows of a small file, which need not have a header.

    The delimiter is the one that gives the most rows with at least, and then with exactly, `column_count` filled cells.
    Only the first MAX_HEADER_SEARCH_ROWS lines are scored. Raise InputError if one of them is too long, or if the text
    does not decode.
    """
    lines = _read_first_lines(file)

    def score_delimiter(delimiter: str) -> tuple[int, int]:
        """Return how many rows of `lines` have at least, and how many have exactly, `column_count` non-blank cells."""
        cell_counts = [sum(bool(cell.strip()) for cell in row) for row in _parse_rows(lines, delimiter)]
        return sum(cell_count >= column_count for cell_count in cell_counts), cell_counts.count(column_count)

    delimiter = max("\t;,|", key=score_delimiter)  # the first wins a tie, and ids can contain "," and "|"
    with file.open_text() as stream:
        return list(csv.reader(stream, delimiter=delimiter))


def _detect_layout(file: TextFile, context: ReadContext) -> _Layout:
    """Return the layout of `file`. Raise InputError if it is empty or markup, or has too few or too many columns."""
    lines = _read_first_lines(file)
    if not "".join(lines).strip():
        raise InputError(f"{file.name} is empty. Export it again, or exclude it from source.path.")
    if _MARKUP_PATTERN.match("".join(lines[:_MAX_MARKUP_SEARCH_LINES])):
        raise InputError(f"{file.name} is HTML or XML, not a table of bookings. Open it in Excel and save it as xlsx.")
    layout = _select_best_layout(lines, context.known_headers)
    if len(layout.header) < 2:
        raise InputError(
            f"{file.name} is not a table: its first {MAX_HEADER_SEARCH_ROWS} lines contain no header delimited by "
            "commas, semicolons, tabs or pipes (|). To read another format, use source.query."
        )
    validate_column_count(file.name, len(layout.header))
    return layout


def _select_best_layout(lines: list[str], known_headers: Set[str]) -> _Layout:
    """Return the layout for the delimiter that a first line `sep=` declares, or else for the best of _DELIMITERS.

    The best delimiter gives the header with the highest score and then the most columns.
    """
    declaration = _DELIMITER_DECLARATION_PATTERN.fullmatch("".join(lines[:1]))
    candidates = declaration[1] if declaration else _DELIMITERS
    rows = {candidate: _parse_rows(lines, candidate) or [[]] for candidate in candidates}
    matches = {candidate: find_header_row(rows[candidate], known_headers) for candidate in candidates}
    headers = {candidate: rows[candidate][matches[candidate].row_index] for candidate in candidates}
    delimiter = max(candidates, key=lambda candidate: (matches[candidate].score, len(headers[candidate])))
    # A row can span several lines, so the header's line number must come from the parser.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):
        list(islice(reader, matches[delimiter].row_index + 1))
    return _Layout(delimiter, tuple(cell.strip() for cell in headers[delimiter]), reader.line_num)


def _has_layout(lines: list[str], layout: _Layout) -> bool:
    """Return whether `lines` have the header of `layout` on its line."""
    if len(lines) < layout.header_line:
        return False
    header_cells = _parse_rows(lines[: layout.header_line], layout.delimiter)[-1]
    return tuple(cell.strip() for cell in header_cells) == layout.header


def _add_metadata(source_file: SourceFile, file: TextFile, layout: _Layout) -> SourceFile:
    """Return a copy of `source_file` with the detected format and the number of its first data line."""
    metadata = FileMetadata(
        format="gzip text" if file.binary_file.is_compressed else "text",
        encoding=file.encoding,
        delimiter=layout.delimiter,
        header_line=layout.header_line,
        ends_mid_line=file.ends_mid_line,
    )
    return replace(source_file, metadata=metadata, first_line=layout.header_line + 1)


def _read_first_lines(file: TextFile, max_line_count: int = MAX_HEADER_SEARCH_ROWS) -> list[str]:
    """Return up to `max_line_count` decoded lines of `file`, stopping after _MAX_SAMPLE_CHARACTERS.

    The lines keep their line endings. Raise InputError if one is too long, or if the text does not decode.
    """
    with file.open_text() as stream:
        return _read_lines(stream, file.name, max_line_count)


def _read_lines(stream: IO[str], file_name: str, max_line_count: int) -> list[str]:
    """Read up to `max_line_count` lines, stopping after _MAX_SAMPLE_CHARACTERS. Raise InputError if one is too long."""
    lines, character_count = list[str](), 0
    while (
        len(lines) < max_line_count
        and character_count < _MAX_SAMPLE_CHARACTERS
        and (line := stream.readline(MAX_LINE_CHARACTERS))
    ):
        lines.append(line)
        validate_line_length(line, file_name, len(lines))
        character_count += len(line)
    return lines


def _parse_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    """Split `lines` into rows of cells. Return one empty row if they cannot be parsed with `delimiter`."""
    try:
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # an unclosed quote makes a cell exceed the field size limit
        return [[]]


def _parse_titles(lines: list[str], layout: _Layout) -> list[str]:
    """Return the stripped, non-blank first cells of the rows of `lines` above the header of `layout`."""
    return extract_titles(_parse_rows(lines[: layout.header_line], layout.delimiter)[:-1])


def _generate_temp_path(context: ReadContext) -> Path:
    """Return a unique .csv path in `context.temp_directory`, without creating the file."""
    return context.temp_directory / f"normalized-{uuid.uuid4().hex}.csv"


def _scan_csv(
    path: Path, skipped_line_count: int, layout: _Layout, column_indices: Sequence[int], context: ReadContext
) -> ChunkIterator:
    """Yield chunks of a normalized file, with a text column for each of `column_indices` and SURPLUS_COLUMN.

    Empty cells are null. Raise StreamError for a malformed line.
    """
    column_count = len(layout.header)
    column_types = ", ".join(f"'{index}': 'VARCHAR'" for index in range(column_count + _MAX_SURPLUS_CELLS))
    select_list = ", ".join(f"""nullif("{index}", '') AS "{index}" """ for index in column_indices)
    surplus_cells = [f'"{column_count + offset}"' for offset in range(_MAX_SURPLUS_CELLS)]
    query = f"""
        SELECT {select_list},
            CASE WHEN {surplus_cells[0]} IS NOT NULL THEN trim(concat({", ".join(surplus_cells)})) <> '' END
                AS {SURPLUS_COLUMN}
        FROM read_csv(
            {quote_path(path)}, columns = {{{column_types}}}, skip = {skipped_line_count},
            delim = {quote_literal(layout.delimiter)},
            auto_detect = false, header = false, quote = '"', escape = '"', null_padding = true,
            nullstr = chr(1),  -- so that a missing cell is null and an empty cell is not
            compression = 'none', hive_partitioning = false, max_line_size = {_MAX_LINE_BYTES},
            buffer_size = {2 * _MAX_LINE_BYTES})"""
    return iter_query_chunks(context.connection, query, context.batch_bytes)


def _parse_error_line_number(error: StreamError) -> int | None:
    """Return the line number, in the scanned file, that DuckDB's message gives, if any."""
    match = re.search(r"Line: (\d+)", str(error))
    return int(match[1]) if match else None


def _convert_scan_error(error: StreamError, file_name: str, line_number: int | None) -> InputError:
    """Return an InputError with the location and cause of DuckDB's CSV error, and a fix where one is known."""
    message = str(error)
    location = f"{file_name}, line {line_number}" if line_number else file_name
    if "Invalid unicode" in message:
        explanation = " is not valid UTF-8 text. Set source.encoding (such as cp1252), or save it again as UTF-8."
    elif "Expected Number of Columns" in message:
        explanation = " has more cells than the header. Quote every cell that contains the delimiter."
    elif "quote" in message.partition("Possible")[0]:  # DuckDB's "Possible fixes" mention quotes for other errors too
        explanation = ': a quote (") is not escaped or not closed. Inside a quoted cell, write it twice ("").'
    else:
        explanation = f" cannot be read as CSV: {mark_private(message.splitlines()[0])}"
    return InputError(location + explanation)
