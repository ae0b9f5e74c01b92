"""Conversion of source cells of any type to text.

A column of a workbook or of a database cursor can mix types. It becomes a "mixed column" of MIXED_CELL_DTYPE, which
has the text of every cell and also the value of each numeric cell.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import islice
from types import NoneType
from typing import cast

import polars as pl

MIXED_CELL_DTYPE = pl.Struct({"text": pl.String, "number": pl.Float64})

_CHUNK_ROW_COUNT = 10_000
_MIN_ROUNDED_NUMBER = 1e15  # a spreadsheet keeps 15 significant digits
_MIN_FIXED_NOTATION_NUMBER = 1e-4  # Python formats a smaller float with an exponent


def cast_to_text(column: pl.Series) -> pl.Series:
    """Return a column of any dtype as String. NaN becomes null, and the number 17.0 becomes "17".

    A mixed column gives its `text` field. A Binary cell becomes UTF-8 text if printable, hexadecimal digits if not, and
    null if empty.
    """
    if column.dtype == pl.String:
        return column
    if column.dtype == pl.Struct and "text" in column.struct.fields:
        return column.struct.field("text").alias(column.name)
    if column.dtype == pl.Binary:
        return pl.Series(column.name, [decode_binary_cell(cell) if cell else None for cell in column], pl.String)
    if column.dtype.is_float() or column.dtype.is_decimal():
        text = (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
        return text.str.replace(r"\.0+$", "")
    return column.cast(pl.String)


def strip_text(column: pl.Series) -> pl.Series:
    """Return `column` as String without leading and trailing whitespace. A blank cell becomes null."""
    return cast_to_text(column).str.strip_chars().replace("", None)


def replace_null_values(text: pl.Series, null_values: Sequence[str]) -> pl.Series:
    """Return `text` with null in place of each cell that equals one of `null_values`, such as "NULL"."""
    is_null_value = text.is_in(null_values)
    return text.set(is_null_value.fill_null(False), None) if is_null_value.any() else text


def decode_binary_cell(cell: bytes) -> str:
    """Return `cell` decoded as UTF-8 if that gives printable text, and otherwise its hexadecimal digits."""
    text = cell.decode(errors="replace")
    return text if text.isprintable() and "\ufffd" not in text else cell.hex()


def format_cell(cell: object) -> str:
    """Return the text of one Python value from a workbook or a database driver. None becomes "", and 17.0 "17".

    Bytes become UTF-8 text if printable, and otherwise hexadecimal digits. A Decimal loses its trailing zeros, and a
    workbook's error cell gives its code, such as #N/A.
    """
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _MIN_ROUNDED_NUMBER:
        return str(int(cell))
    if isinstance(cell, bytes):
        return decode_binary_cell(cell)
    if isinstance(cell, Decimal):
        return f"{cell.normalize():f}"
    if isinstance(cell, date | int | float):
        return str(cell)
    return "" if cell is None else str(getattr(cell, "value", cell))  # an error cell's `value` is, for example, #N/A


def iter_mixed_chunks(rows: Iterator[Sequence[object]], column_indices: Sequence[int]) -> Iterator[pl.DataFrame]:
    """Yield `rows` of Python values in chunks, with a mixed column named `str(index)` for each of `column_indices`.

    A chunk has at most _CHUNK_ROW_COUNT rows.
    """
    while chunk := list(islice(rows, _CHUNK_ROW_COUNT)):
        yield pl.DataFrame(
            [_build_mixed_column([row[index] for row in chunk]).alias(str(index)) for index in column_indices]
        )


def _build_mixed_column(cells: Sequence[object]) -> pl.Series:
    """Return `cells` as a MIXED_CELL_DTYPE series. `text` is null for an empty cell, `number` for a non-numeric one."""
    fields = _convert_uniform_cells(cells) or _convert_mixed_cells(cells)
    return pl.DataFrame(fields, MIXED_CELL_DTYPE.to_schema(), strict=False).to_struct()


def _convert_uniform_cells(cells: Sequence[object]) -> dict[str, object] | None:
    """Return the `text` and `number` fields of MIXED_CELL_DTYPE, converting `cells` with polars.

    Return None unless the cells other than None are all text, all dates, or all floats that are formatted without an
    exponent.
    """
    cell_types = set(map(type, cells)) - {NoneType}
    if cell_types <= {str} or cell_types == {date}:
        text = pl.Series(cells, dtype=pl.Date if date in cell_types else pl.String).cast(pl.String)
        return {"text": text.replace("", None), "number": None}
    if cell_types == {float}:
        numbers = pl.Series(cells, dtype=pl.Float64)
        if (numbers.abs().is_between(_MIN_FIXED_NOTATION_NUMBER, _MIN_ROUNDED_NUMBER, "left") | (numbers == 0)).all():
            return {"text": cast_to_text(numbers.replace(0, 0)), "number": numbers}  # `replace` turns -0.0 into 0.0
    return None


def _convert_mixed_cells(cells: Sequence[object]) -> dict[str, object]:
    """Return the `text` and `number` fields of MIXED_CELL_DTYPE as lists, converting each cell in Python.

    `text` is None for an empty cell, and in scientific notation for a float of magnitude 1e15 or more. `number` is None
    unless the cell is an int, a float or a Decimal.
    """
    # Scientific notation shows that the spreadsheet has rounded a number, so that it is not accepted as an id.
    text = [
        f"{cell:.14e}" if type(cell) is float and abs(cell) >= _MIN_ROUNDED_NUMBER else format_cell(cell) or None
        for cell in cells
    ]
    numbers = [float(cast(float, cell)) if type(cell) in (int, float, Decimal) else None for cell in cells]
    return {"text": text, "number": numbers}
