"""The input of the date and amount parsers: a column of raw cells, with the source location of each."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class RowLocations:
    """The file and line of each row of a batch. Every series has one element per row.

    Attributes:
        file_indices: Indices into the table's `files`.
        line_numbers: Line numbers within those files, for error messages.
        is_required: Marks the rows whose values must be parsed correctly. Only they are evidence of a file's format,
            so an ambiguous value in another row, such as a cancelled one, does not stop the run.
    """

    file_indices: pl.Series
    line_numbers: pl.Series
    is_required: pl.Series

    @staticmethod
    def from_frame(rows: pl.DataFrame, is_required: pl.Series | bool) -> RowLocations:
        """Return the locations in the columns `file` and `line` of `rows`. A bool `is_required` applies to all rows."""
        if isinstance(is_required, bool):
            is_required = pl.repeat(is_required, rows.height, eager=True)
        return RowLocations(rows["file"], rows["line"], is_required)

    def filter_rows(self, mask: pl.Series) -> RowLocations:
        """Return the locations of the rows that `mask` marks."""
        return RowLocations(
            self.file_indices.filter(mask), self.line_numbers.filter(mask), self.is_required.filter(mask)
        )


@dataclass(frozen=True)
class LocatedColumn:
    """The raw cells of one column of a batch, of any dtype, and their locations."""

    cells: pl.Series
    locations: RowLocations
