"""Export of tables to an Excel workbook, streamed through rustpy-xlsxwriter."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import polars.selectors as cs
lazy from rustpy_xlsxwriter import FastExcel, Format

from hotel_rfm.flows.runtime.runner import logger

MAX_SHEET_ROWS = 1_048_575  # Excel's limit, excluding the header
_MAX_CELL_CHARACTERS = 32_767  # Excel's limit
_TRUNCATION_SUFFIX = "… [cut short]"
_FIRST_DATA_ROW_NUMBER = 2
_BATCH_ROWS = 20_000
_TEXT_COLUMN_WIDTH = 34
_MIN_COLUMN_WIDTH = 13
_NUMBER_FORMATS = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Decimal: "#,##0.00##"}
_TEMP_DIRECTORY_VARIABLE = "TMP" if sys.platform == "win32" else "TMPDIR"
_RUST_OS_ERROR_PATTERN = re.compile(r'Os \{ code: \d+, kind: \w+, message: "(?P<message>.+?)" \}')


def write_workbook(tables: Mapping[str, pl.LazyFrame], path: Path) -> None:
    """Write each table to a sheet of its name, with a bold, frozen header. Raise OSError if writing fails.

    Rows beyond MAX_SHEET_ROWS continue in the sheets NAME_2, NAME_3 and so on. Strings are never written as formulas
    or numbers, and one that exceeds Excel's limit is truncated with a warning. The queries in `tables` must not call
    Python functions: the writer holds the GIL while it waits for a batch, so they would deadlock. For the same reason,
    an interrupt takes effect only after the current sheet.
    """
    # With a Path, the writer calls its `__str__` after the last sheet, and discards a pending KeyboardInterrupt.
    workbook = FastExcel(str(path), output_format="xlsx").format(bold_headers=True).freeze(row=1)
    for sheet_name, rows in _split_into_sheets(tables):
        schema = rows.collect_schema()
        cells = _cast_to_cell_types(_truncate_long_strings(rows, sheet_name))
        workbook.sheet(
            sheet_name,
            cells.collect_batches(chunk_size=_BATCH_ROWS, lazy=True),
            column_widths=[_choose_column_width(column, dtype) for column, dtype in schema.items()],
            column_formats={
                column: Format().set_num_format(_NUMBER_FORMATS[dtype.base_type()])
                for column, dtype in schema.items()
                if dtype.base_type() in _NUMBER_FORMATS
            },
        )
    try:
        with _redirect_temp_files(path.absolute().parent):
            workbook.save()
    except BaseException as error:
        # A failed write to a temporary file, as on a full disk, is a Rust panic. Its class derives from BaseException
        # and cannot be imported.
        if os_error := _RUST_OS_ERROR_PATTERN.search(str(error)):
            raise OSError(f"Cannot write the workbook in {path.parent}: {os_error['message']}") from error
        raise


def _split_into_sheets(tables: Mapping[str, pl.LazyFrame]) -> Iterator[tuple[str, pl.LazyFrame]]:
    """Yield the name and the rows of each sheet: NAME, NAME_2 and so on, with up to MAX_SHEET_ROWS rows each.

    An empty table has one sheet too.
    """
    for table_name, rows in tables.items():
        row_count = rows.select(pl.len()).collect().item()
        for sheet_number, offset in enumerate(range(0, max(row_count, 1), MAX_SHEET_ROWS), 1):
            sheet_name = table_name if sheet_number == 1 else f"{table_name}_{sheet_number}"
            yield sheet_name, rows.slice(offset, MAX_SHEET_ROWS)


def _truncate_long_strings(rows: pl.LazyFrame, sheet_name: str) -> pl.LazyFrame:
    """Return `rows` with longer strings truncated to _MAX_CELL_CHARACTERS, which includes _TRUNCATION_SUFFIX.

    Log a warning with the first affected row of each column.
    """
    first_long_indices = rows.select((cs.string().str.len_chars() > _MAX_CELL_CHARACTERS).arg_true().first()).collect()
    for first_long_index in first_long_indices:
        if (row_index := first_long_index.item()) is None:
            continue
        logger.warning(
            "Sheet %s, row %d: %s exceeds Excel's limit of %s characters, so it is truncated.",
            sheet_name,
            _FIRST_DATA_ROW_NUMBER + row_index,
            first_long_index.name,
            f"{_MAX_CELL_CHARACTERS:,}",
        )
        text = cs.by_name(first_long_index.name).as_expr()
        truncated_text = text.str.head(_MAX_CELL_CHARACTERS - len(_TRUNCATION_SUFFIX)) + _TRUNCATION_SUFFIX
        is_too_long = text.str.len_chars() > _MAX_CELL_CHARACTERS
        rows = rows.with_columns(pl.when(is_too_long).then(truncated_text).otherwise(text))
    return rows


def _cast_to_cell_types(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Cast decimals to floats, and truncate datetimes to seconds and drop their time zone.

    rustpy-xlsxwriter writes a Decimal column as empty cells, without an error.
    """
    return rows.cast({cs.decimal(): pl.Float64}).with_columns(
        cs.datetime().dt.replace_time_zone(None).dt.truncate("1s")
    )


def _choose_column_width(column: str, dtype: pl.DataType) -> int:
    """Return a width in characters: _TEXT_COLUMN_WIDTH for a string column other than `rfm_cell`.

    Any other column gets its header's length plus 2, and at least _MIN_COLUMN_WIDTH.
    """
    if dtype == pl.String and column != "rfm_cell":
        return _TEXT_COLUMN_WIDTH
    return max(len(column) + 2, _MIN_COLUMN_WIDTH)


@contextmanager
def _redirect_temp_files(directory: Path) -> Iterator[None]:
    """Set the environment variable TMPDIR (TMP on Windows) to `directory` within the context.

    The writer buffers each sheet, uncompressed, in an anonymous temporary file, and has no option for its location.
    The default, /tmp, is often small or in memory, and guest data belongs on the disk that the user chose for it.
    """
    previous_value = os.environ.get(_TEMP_DIRECTORY_VARIABLE)
    os.environ[_TEMP_DIRECTORY_VARIABLE] = str(directory)
    try:
        yield
    finally:
        if previous_value is None:
            del os.environ[_TEMP_DIRECTORY_VARIABLE]
        else:
            os.environ[_TEMP_DIRECTORY_VARIABLE] = previous_value
