"""Reader for Excel workbooks (xlsx and xls).

python-calamine reads the cells. Sheet dimensions, the date epoch and uncalculated formulas come from the xlsx XML.
"""

import re
import zipfile
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from datetime import date
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from hotel_rfm.config.errors import AmbiguousInputError, InputError
from hotel_rfm.flows.extract.cells import format_cell, iter_mixed_chunks
from hotel_rfm.flows.extract.mapping.column_profiles import profile_columns
from hotel_rfm.flows.extract.mapping.header_matching import find_header_row
from hotel_rfm.flows.extract.parsers.vocabulary import (
    ROLE_BY_HEADER,
    ROLE_BY_WEAK_HEADER,
    has_header_hint,
    normalize_word,
)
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
from hotel_rfm.flows.storage.manifest import FileMetadata

MAX_WORKBOOK_BYTES = 300 * 10**6
MAX_UNCOMPRESSED_BYTES = 2 * 10**9
MAX_SHEET_CELLS = 60 * 10**6

_MIN_BOOKING_COLUMNS = 3  # a guest, a date and an amount
_UNCALCULATED_CELL = "#UNCALCULATED!"
_XML_CHUNK_BYTES = 1 << 22
_MAX_DIMENSION_SEARCH_BYTES = 4096
# Groups: the column letters and row number of the last cell.
_DIMENSION_PATTERN = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
# Groups: column letters, row number, cached result.
_FORMULA_CELL_PATTERN = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*>\s*<f\b[^>]*?(?:/>|>[^<]*</f>)\s*(?:<v>([^<]*)</v>)?')


def open_workbook(path: Path, file_name: str, context: ReadContext) -> list[RawTable]:
    """Return a table for each non-empty sheet in `source.sheet` or, by default, for the visible sheet with bookings.

    Raises:
        AmbiguousInputError: `source.sheet` is not set, and several sheets could contain the bookings.
        InputError: The workbook is unreadable, too large or empty, or lacks a configured sheet.
    """
    configured_sheets = context.source.sheet
    with _load_workbook(path, file_name) as workbook:
        visible_names = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        configured_names = dict.fromkeys(
            [*_resolve_sheet_names(workbook, file_name, selector) for selector in configured_sheets]
        )
        sheets = [
            workbook.get_sheet_by_name(name, load_merged_cells=False) for name in configured_names or visible_names
        ]
    tables = [
        _build_table(
            sheet,
            path,
            f"{file_name}, sheet {sheet.name}" if len(configured_sheets) > 1 else file_name,
            context.known_headers,
        )
        for sheet in sheets
        if sheet.height
    ]
    if not tables:
        raise InputError(f"{file_name} is empty. Export it again, or exclude it from source.path.")
    if configured_sheets:
        return tables
    candidates = [table for table in tables if _can_contain_bookings(table)] or tables
    if len(candidates) > 1:
        sheet_names = [str(table.metadata.sheet) for table in candidates]
        raise AmbiguousInputError(
            f"{file_name} has several sheets that could contain the bookings: "
            f"{', '.join(sheet_names)}. Set source.sheet to one of them, or to a list of them.",
            [{"sheet": sheet_name} for sheet_name in sheet_names],
        )
    return candidates


def read_workbook_rows(path: Path, file_name: str) -> list[list[str]]:
    """Return all rows of the first sheet as text. Raise InputError if the workbook is unreadable or too large."""
    with _load_workbook(path, file_name) as workbook:
        sheet = workbook.get_sheet_by_index(0, load_merged_cells=False)
        return [list(map(format_cell, row)) for row in _iter_rows(sheet)]


@contextmanager
def _load_workbook(path: Path, file_name: str) -> Iterator[CalamineWorkbook]:
    """Yield the workbook after validating its size, and convert the errors of reading it to InputError."""
    try:
        _validate_workbook_size(path, file_name)
        with path.open("rb") as stream:  # a stream's format is detected from its content; extensions are often wrong
            yield CalamineWorkbook.from_filelike(stream)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{file_name} is not a readable workbook ({error}). Save it again as xlsx or CSV, with no password."
        ) from None


def _validate_workbook_size(path: Path, file_name: str) -> None:
    """Raise InputError if the workbook exceeds MAX_WORKBOOK_BYTES or, for xlsx, MAX_UNCOMPRESSED_BYTES.

    Also raise it if any sheet declares more than MAX_COLUMN_COUNT columns or MAX_SHEET_CELLS cells, because a sheet is
    loaded entirely, including its empty cells.
    """
    is_too_large = path.stat().st_size > MAX_WORKBOOK_BYTES
    if not is_too_large and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            is_too_large = sum(member.file_size for member in archive.infolist()) > MAX_UNCOMPRESSED_BYTES
            for row_count, column_count in _iter_sheet_dimensions(archive):
                validate_column_count(file_name, column_count)
                is_too_large |= row_count * column_count > MAX_SHEET_CELLS
    if is_too_large:
        raise InputError(
            f"{file_name} exceeds the size limits for a workbook: {MAX_WORKBOOK_BYTES // 10**6} MB, "
            f"{MAX_UNCOMPRESSED_BYTES // 10**9} GB uncompressed and {MAX_SHEET_CELLS:,} cells in a sheet. "
            "Save it as CSV."
        )


def _resolve_sheet_names(workbook: CalamineWorkbook, file_name: str, selector: str) -> list[str]:
    """Return the names of the sheets that one item of `source.sheet` selects. Raise InputError if there are none.

    `selector` is tried as an exact name, then as a normalized name, then as a sheet number counted from 1.
    """
    sheet_names = workbook.sheet_names
    if selector in sheet_names:
        return [selector]
    if matches := [name for name in sheet_names if normalize_word(name) == normalize_word(selector)]:
        return matches
    if selector.isdecimal() and 1 <= int(selector) <= len(sheet_names):
        return [sheet_names[int(selector) - 1]]
    raise InputError(f"{file_name} has no sheet {selector}. Set source.sheet to one of: {', '.join(sheet_names)}.")


def _build_table(sheet: CalamineSheet, path: Path, table_name: str, known_headers: Set[str]) -> RawTable:
    """Return the table below the header of a non-empty sheet. Raise InputError if it has too many columns.

    The header is the best of the first MAX_HEADER_SEARCH_ROWS rows.
    """
    first_rows = [
        list(map(format_cell, row)) for row in islice(_iter_rows(sheet), MAX_HEADER_SEARCH_ROWS + SAMPLE_ROW_COUNT)
    ]
    header_index = find_header_row(first_rows[:MAX_HEADER_SEARCH_ROWS], known_headers).row_index
    header, header_line = [cell.strip() for cell in first_rows[header_index]], header_index + 1
    validate_column_count(table_name, len(header))
    metadata = FileMetadata(format="workbook", sheet=sheet.name, header_line=header_line)
    source_file = SourceFile(table_name, metadata, first_line=header_line + 1)

    def read_columns(column_indices: Sequence[int]) -> ChunkIterator:
        """Yield the rows below the header in chunks of mixed columns, with uncalculated formulas as error values."""
        rows = _replace_uncalculated_cells(sheet, _find_uncalculated_cells(path, sheet.name))
        chunks = iter_mixed_chunks(islice(rows, header_line, None), column_indices)
        return add_line_numbers(chunks, source_file.first_line)

    return RawTable(
        [source_file],
        header,
        pad_rows(header, first_rows[header_line:]),
        read_columns,
        extract_titles(first_rows[:header_index]),
        may_contain_non_data_rows=True,
        epoch=_read_date_epoch(path),
    )


def _can_contain_bookings(table: RawTable) -> bool:
    """Return whether `table` has a date, an amount and a third column, which a cover or summary sheet lacks.

    A date or an amount is recognized by its header or by its values.
    """
    roles = {ROLE_BY_HEADER.get(normalize_word(name)) for name in table.header}
    profiles = [profile for profile in profile_columns(table, ()) if profile.header]
    has_date = bool(roles & {"check_in", "check_out"}) or any(profile.is_date for profile in profiles)
    known_headers = {*ROLE_BY_HEADER, *ROLE_BY_WEAK_HEADER}
    has_amount = "amount" in roles or any(
        profile.numbers and not has_header_hint("count", profile.header)
        for profile in profiles
        if normalize_word(profile.header) not in known_headers
    )
    return len(profiles) >= _MIN_BOOKING_COLUMNS and has_date and has_amount


def _iter_rows(sheet: CalamineSheet) -> Iterator[Sequence[object]]:
    """Iterate over the rows of `sheet`, keeping error cells such as #N/A."""
    return sheet.iter_rows(preserve_errors=True) if sheet.height else iter(())


def _replace_uncalculated_cells(
    sheet: CalamineSheet, columns_by_row: dict[int, list[int]]
) -> Iterator[Sequence[object]]:
    """Yield the rows of `sheet` with an error value in the cells of `columns_by_row`, so that none is read as 0."""
    first_column_index = sheet.start[1] if sheet.start else 0
    for row_index, row in enumerate(_iter_rows(sheet)):
        if column_indices := columns_by_row.get(row_index):
            yield [
                _UNCALCULATED_CELL if column_index in column_indices else cell
                for column_index, cell in enumerate(row, first_column_index)
            ]
        else:
            yield row


def _iter_sheet_dimensions(archive: zipfile.ZipFile) -> Iterator[tuple[int, int]]:
    """Yield (row count, column count) for each sheet of an xlsx file that declares its dimensions."""
    for member_name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member_name):
            with archive.open(member_name) as stream:
                match = _DIMENSION_PATTERN.search(stream.read(_MAX_DIMENSION_SEARCH_BYTES))
            if match:
                yield int(match[2]), _parse_column_letters(match[1])


def _read_date_epoch(path: Path) -> date | None:
    """Return 1904-01-01 for an xlsx file that uses the 1904 date system of early Excel for Mac, and otherwise None."""
    if not zipfile.is_zipfile(path):
        return None
    with zipfile.ZipFile(path) as archive:
        workbook_xml = archive.read("xl/workbook.xml") if "xl/workbook.xml" in archive.namelist() else b""
    return date(1904, 1, 1) if re.search(rb'date1904="(1|true)"', workbook_xml) else None


def _find_uncalculated_cells(path: Path, sheet_name: str) -> dict[int, list[int]]:
    """Return the column indices of uncalculated formulas by row index, both from 0. Only xlsx files are searched.

    Libraries that write formulas cache no result, or 0, for all of them. Any other result shows that the sheet was
    calculated, and the returned dictionary is then empty.
    """
    if not zipfile.is_zipfile(path):
        return {}
    columns_by_row: dict[int, list[int]] = {}
    with zipfile.ZipFile(path) as archive:
        if (member_name := _find_sheet_member(archive, sheet_name)) is None:
            return {}
        with archive.open(member_name) as stream:
            remainder = b""
            while chunk := stream.read(_XML_CHUNK_BYTES):
                rows_xml, _, remainder = (remainder + chunk).rpartition(b"</row>")
                if b"<f" not in rows_xml:
                    continue
                for column_letters, row_number, cached_result in _FORMULA_CELL_PATTERN.findall(rows_xml):
                    if cached_result not in (b"", b"0"):
                        return {}
                    columns_by_row.setdefault(int(row_number) - 1, []).append(_parse_column_letters(column_letters) - 1)
    return columns_by_row


def _find_sheet_member(archive: zipfile.ZipFile, sheet_name: str) -> str | None:
    """Return the name of the archive member with the sheet's XML, or None for another zip format, such as xlsb."""
    try:
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        targets_by_id = {
            relationship.get("Id"): relationship.attrib["Target"]
            for relationship in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        }
        attributes = next(sheet.attrib for sheet in sheets if sheet.get("name") == sheet_name)
        target = targets_by_id[next(value for key, value in attributes.items() if key.endswith("}id"))]
    except KeyError, StopIteration, ElementTree.ParseError:
        return None
    return target.lstrip("/") if target.startswith("/") else f"xl/{target}"


def _parse_column_letters(column_letters: bytes) -> int:
    """Return the number of a spreadsheet column: 1 for A, 27 for AA."""
    return sum((code - ord("A") + 1) * 26**power for power, code in enumerate(reversed(column_letters)))
