"""The state of one batch while its cells are parsed into typed rows."""

from dataclasses import dataclass, field

import polars as pl

from hotel_rfm.flows.extract.parsers.row_locations import RowLocations
from hotel_rfm.transforms.bookings.row_errors import add_row_errors
from hotel_rfm.transforms.bookings.schema import ROW_SCHEMA


@dataclass
class RowBuilder:
    """A partly parsed batch. Every frame and series has one element per row, in the same order.

    Attributes:
        cells: The raw cells, as in `RawBatch.cells`.
        rows: The result so far: the columns of ROW_SCHEMA, `error`, and the prefixed columns of that schema's module.
            Its `file` is an index into the table's `files`. A column that has not been set has the Null dtype.
        is_required: Marks the rows that can still count. Only those can stop the run with an ambiguous value.
        line_id_dates: By column index, the parsed dates of the `line_id` columns that contain dates.
        invalid_cell_masks: By column index, the cells with an error. For a role with several columns, this shows which
            column to report.
    """

    cells: pl.DataFrame
    rows: pl.DataFrame
    is_required: pl.Series
    line_id_dates: dict[int, pl.Series] = field(default_factory=dict)
    invalid_cell_masks: dict[int, pl.Series] = field(default_factory=dict)

    @staticmethod
    def from_cells(cells: pl.DataFrame) -> RowBuilder:
        """Return a builder in which every row is required, and only `file` and `line` are set."""
        unset_columns = dict.fromkeys(name for name in [*ROW_SCHEMA, "error"] if name not in ("file", "line"))
        rows = cells["file", "line"].with_columns(**unset_columns)
        return RowBuilder(cells, rows, is_required=pl.repeat(True, cells.height, eager=True))

    @property
    def locations(self) -> RowLocations:
        """The file and line of each row, with the current `is_required`."""
        return RowLocations.from_frame(self.rows, self.is_required)

    def get_cells(self, column_index: int) -> pl.Series:
        """Return the raw cells of the source column at `column_index` of the header."""
        return self.cells[str(column_index)]

    def set_columns(self, **columns: pl.Series | pl.Expr) -> None:
        """Add the given columns to `rows`, or replace them."""
        self.rows = self.rows.with_columns(**columns)

    def add_errors(self, **masks: pl.Series) -> None:
        """Record row errors. Each keyword is a key of ROW_ERROR_TYPES, and its value marks the rows that have it.

        A row with several errors keeps the one with the highest precedence.
        """
        self.rows = add_row_errors(self.rows, **masks)

    def add_cell_errors(self, column_index: int, error_type: str, is_invalid: pl.Series) -> None:
        """Record `error_type` for the rows marked by `is_invalid`, and that its cause is in column `column_index`."""
        if is_invalid.any():
            self.add_errors(**{error_type: is_invalid})
            self.invalid_cell_masks[column_index] = is_invalid

    def filter_rows(self, mask: pl.Series) -> None:
        """Keep only the rows that `mask` marks, in every field of this builder."""
        self.cells, self.rows = self.cells.filter(mask), self.rows.filter(mask)
        self.is_required = self.is_required.filter(mask)
        self.line_id_dates = {index: dates.filter(mask) for index, dates in self.line_id_dates.items()}
        self.invalid_cell_masks = {index: cells.filter(mask) for index, cells in self.invalid_cell_masks.items()}
