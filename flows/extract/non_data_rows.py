"""Detection of the rows of a report-like export that are not data: blanks, repeated headers, totals and footers."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hotel_rfm.config.errors import InputError
from hotel_rfm.config.roles import Role
from hotel_rfm.flows.extract.cells import cast_to_text, strip_text
from hotel_rfm.flows.extract.mapping.column_mapping import ColumnMapping
from hotel_rfm.flows.extract.parsers.total_labels import (
    FOOTER_PATTERN,
    NAME_LIKE_PATTERN,
    SUMMARY_PATTERN,
    TOTAL_PATTERN,
    contains_total_word,
    has_total_prefix,
    is_possible_total_label,
    is_total_label,
)
from hotel_rfm.flows.extract.raw_table import RawBatch, RawTable, SourceFile

_MAX_FOOTER_LABEL_ROWS = 3  # the last rows of a file, in which a dated row can have a footer label as its guest id
_GUEST_AND_DATE_ROLES: tuple[Role, ...] = ("guest_id", "check_in", "check_out")
_FILE_MARKER_CHARACTERS = "\ufeff\x1a"  # the byte-order mark and the DOS end-of-file character


def find_non_data_rows(
    batch: RawBatch, has_no_date: pl.Series, has_no_status: pl.Series, table: RawTable, mapping: ColumnMapping
) -> pl.Series:
    """Return a mask of the rows of `batch` to skip.

    A row with a known status is always data. So is a row with a date, unless its id is a total or footer label.
    Raise InputError if a row is a second header whose columns differ from `table.header`.
    """
    if not has_no_status.any():
        return has_no_status
    cells, file_indices = batch.cells, batch.cells["file"]
    file_ends_in_batch = file_indices.ne_missing(batch.continued_file_index)
    is_candidate = (has_no_date | _mark_label_rows(cells, file_ends_in_batch, mapping)) & has_no_status
    if not is_candidate.any():
        return is_candidate
    next_data_file_indices = pl.select(pl.when(~is_candidate).then(file_indices).backward_fill()).to_series()
    is_after_data = file_ends_in_batch & file_indices.ne_missing(next_data_file_indices)
    is_skipped = _mark_skipped_rows(cells.filter(is_candidate), is_after_data.filter(is_candidate), table, mapping)
    return is_candidate.clone().scatter(is_candidate.arg_true(), is_skipped)


def _mark_label_rows(cells: pl.DataFrame, file_ends_in_batch: pl.Series, mapping: ColumnMapping) -> pl.Series:
    """Return a mask of the rows whose guest id or booking id is a total label, as in `Total,2025-01-31,900`.

    Column 0 replaces a null guest id. In the last _MAX_FOOTER_LABEL_ROWS rows of a file, a guest id that is a footer
    label also matches, unless it can be a name.
    """
    id_columns = [cast_to_text(cells[str(index)]) for index in mapping.columns["guest_id"]]
    id_columns[0] = id_columns[0].fill_null(cast_to_text(cells["0"]))  # with no guest, the label may be in column 0
    is_near_end = file_ends_in_batch & cells["file"].ne_missing(cells["file"].shift(-_MAX_FOOTER_LABEL_ROWS))
    is_candidate = contains_total_word(id_columns[0]) | is_near_end
    id_parts = [pl.lit(strip_text(column.filter(is_candidate))) for column in id_columns]
    guest_ids = pl.select(pl.concat_str(id_parts, separator=" ", ignore_nulls=True)).to_series()
    is_footer = guest_ids.str.contains(FOOTER_PATTERN) & ~guest_ids.str.contains(NAME_LIKE_PATTERN)
    has_label = is_candidate.clone().scatter(is_candidate.arg_true(), is_total_label(guest_ids) | is_footer)
    for index in mapping.columns.get("booking_id", []):
        has_label |= is_total_label(cast_to_text(cells[str(index)]))
    return has_label


def _mark_skipped_rows(
    candidates: pl.DataFrame, is_after_data: pl.Series, table: RawTable, mapping: ColumnMapping
) -> pl.Series:
    """Return a mask of the `candidates` that are blank, or are a header, a title, a total or a footer.

    `is_after_data` marks those below the last data row of their file, where looser rules for footers apply. Raise
    InputError if a row is a second header whose columns differ from `table.header`.
    """
    column_indices = mapping.get_required_indices()
    cells = candidates.with_columns(
        strip_text(candidates[str(index)]).str.strip_chars(_FILE_MARKER_CHARACTERS).replace("", None)
        for index in column_indices
    )
    columns = {index: pl.col(str(index)) for index in column_indices}

    def match_any_cell(pattern: str) -> pl.Expr:
        """Return an expression for whether any of a row's cells in `columns` contains the regex `pattern`."""
        return pl.any_horizontal(column.str.contains(pattern) for column in columns.values()).fill_null(False)

    header = [name.lower() for name in table.header]
    filled_count = pl.sum_horizontal(column.is_not_null() for column in columns.values())
    aligned_name_count = pl.sum_horizontal(
        column.str.to_lowercase().eq_missing(header[index]) for index, column in columns.items()
    )
    is_header = pl.sum_horizontal(column.str.to_lowercase().is_in(header) for column in columns.values()) > 1
    if (different_headers := cells.filter(is_header & (aligned_name_count < filled_count))).height:
        file_index, line_number = different_headers["file", "line"].row(0)
        raise InputError(
            f"{table.files[file_index].name}, line {line_number}: a second header has different columns from the "
            "first. Save each table as a separate file."
        )

    has_total_label = pl.any_horizontal(pl.lit(is_total_label(cells[str(index)])) for index in column_indices)
    is_total = match_any_cell(SUMMARY_PATTERN) | match_any_cell(FOOTER_PATTERN) | has_total_label
    is_title = columns[0].is_in(table.titles)
    has_no_guest_or_date = pl.all_horizontal(
        columns[index].is_null() for role in _GUEST_AND_DATE_ROLES for index in mapping.columns.get(role, [])
    )
    is_note = (filled_count == 1) & match_any_cell(r"[\s:]|^\W+$")
    is_footer = pl.lit(is_after_data) & (has_no_guest_or_date | is_note | match_any_cell(TOTAL_PATTERN))
    is_skipped = (filled_count == 0) | is_header | is_total | is_title | is_footer
    return cells.select(is_skipped.fill_null(False)).to_series()


class SubtotalDetector:
    """Finds the dated subtotal rows of one table, keeping running sums from one batch to the next.

    A guest id such as `Total Smith` or `Suma` can be a label or a real guest. Its row is a subtotal only if its amount
    equals the sum of the rows above it, counted from the start of the file or from an earlier subtotal.
    """

    def __init__(self, files: Sequence[SourceFile]) -> None:
        self._files = files
        self._file_index: int | None = None
        # Shape (2,): the sum of all data rows so far, and of the valid ones. A subtotal may add up either.
        self._running_sums = np.zeros(2, np.int64)
        # For each running sum, its values at the start of the current file and at each subtotal since.
        self._start_sums: list[set[int]] = []
        self._first_amount = 0  # of the current file
        self._leading_label_line: int | None = None  # set if the file's first row has a possible total label

    def find_subtotals(
        self, rows: pl.DataFrame, guest_ids: pl.Series, has_no_status: pl.Series, is_valid: pl.Series
    ) -> pl.Series:
        """Return a mask of the subtotals in `rows`, which needs `file`, `line` and `amount`.

        Call this for each batch in order. Only a row marked by `has_no_status` can be a subtotal. Raise InputError if
        a file starts with a subtotal of the rows below it.
        """
        amounts = rows["amount"].fill_null(0).to_numpy()
        addends = np.stack([amounts, amounts * is_valid.to_numpy()])  # shape (2, row count)
        is_file_start = rows["file"].ne_missing(rows["file"].shift(fill_value=self._file_index))
        is_candidate = is_likely_label = has_no_status
        if has_no_status.any():
            # Set the other ids to null, so that the full column is searched only once.
            candidate_ids = guest_ids.set(~(has_no_status & contains_total_word(guest_ids)), None)
            is_likely_label = is_possible_total_label(candidate_ids)
            is_candidate = is_likely_label | has_total_prefix(candidate_ids)
        subtotal_indices, next_unsummed_index = [], 0
        for index in (is_file_start | is_candidate).arg_true():
            self._running_sums += addends[:, next_unsummed_index:index].sum(axis=1)
            next_unsummed_index = index
            if is_file_start[index]:
                self._file_index = rows["file"][index]
                self._start_sums = [{running_sum} for running_sum in self._running_sums.tolist()]
                self._leading_label_line = rows["line"][index] if is_likely_label[index] else None
                self._first_amount = amounts[index]
            elif not is_likely_label[index] and amounts[index] == self._first_amount and not self._file_has_subtotals:
                continue  # a guest such as Summers, who pays the same rate as the first guest
            elif self._is_sum_of_preceding_rows(amounts[index]):
                subtotal_indices.append(index)
                next_unsummed_index += 1
                for running_sum, start_sums in zip(self._running_sums.tolist(), self._start_sums, strict=True):
                    start_sums.add(running_sum)
            elif self._leading_label_line is not None:
                self._reject_leading_subtotal(rows["file"][index], self._leading_label_line)
                self._leading_label_line = None
        self._running_sums += addends[:, next_unsummed_index:].sum(axis=1)
        return pl.repeat(False, rows.height, eager=True).scatter(pl.Series(subtotal_indices, dtype=pl.UInt32), True)

    @property
    def _file_has_subtotals(self) -> bool:
        """Whether a subtotal has been found in the current file, after rows whose sum is not 0."""
        return len(self._start_sums[0]) > 1

    def _is_sum_of_preceding_rows(self, amount: int) -> bool:
        """Return whether `amount` is the sum of all rows, or all valid rows, since the file's start or a subtotal.

        `amount` is in money units. 0 gives False until the file has a subtotal.
        """
        if not amount and not self._file_has_subtotals:  # a free stay
            return False
        return any(
            running_sum - amount in start_sums
            for running_sum, start_sums in zip(self._running_sums, self._start_sums, strict=True)
        )

    def _reject_leading_subtotal(self, file_index: int, line_number: int) -> None:
        """Raise InputError if the file's first amount is the sum of the rows between it and the current label."""
        if self._is_sum_of_preceding_rows(2 * self._first_amount):  # the running sums include the first row itself
            raise InputError(
                f"{self._files[file_index].name}, line {line_number} looks like a subtotal of the rows below it, which "
                "would be counted twice. Export the file without subtotals, or with each subtotal below its rows."
            )
