"""Column profiling: language-independent statistics and type tests on the sampled rows of a table."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import compress

import polars as pl

from hotel_rfm.config.errors import mark_private
from hotel_rfm.config.roles import Role
from hotel_rfm.flows.extract.parsers.amounts import DECIMAL_COMMA, DECIMAL_POINT, parse_amounts
from hotel_rfm.flows.extract.parsers.currency_labels import is_currency_cell, split_currency_suffix
from hotel_rfm.flows.extract.parsers.dates import parse_date_cell
from hotel_rfm.flows.extract.parsers.total_labels import is_possible_total_label
from hotel_rfm.flows.extract.parsers.vocabulary import (
    ROLE_BY_HEADER,
    has_header_hint,
    has_id_suffix,
    normalize_word,
    parse_flag,
)
from hotel_rfm.flows.extract.raw_table import RawTable
from hotel_rfm.transforms.money import MONEY_UNITS

DAY_FIRST_INDEX = 0
MONTH_FIRST_INDEX = 1
DATE_ORDER_INDICES = (DAY_FIRST_INDEX, MONTH_FIRST_INDEX)  # into the result of `parse_date_cell`

_PRECHECK_CELL_COUNT = 20  # a type test fails early if none of this many leading cells matches
_MIN_DENSE_FRACTION = 0.9
_MAX_NON_MONEY_INTEGER = 20  # a column of integers up to this value is not money
_MAX_FLAG_VALUE_COUNT = 4
_MAX_CURRENCY_COUNT = 50
_MAX_DEPENDENCY_VIOLATION_FRACTION = 0.1
_MAX_EXAMPLE_CHARACTERS = 30

_EMAIL_PATTERN = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_NAME_PATTERN = re.compile(r"[^\W\d_][^\d@]*[\s,][^\d@]*[^\W\d_]\.?|[\u4e00-\u9fff\uac00-\ud7af]{2,4}")
_NUMBER_PATTERN = re.compile(r"\D{0,7}\d[\d.,'’\s]*\D{0,7}")
_SMALL_INTEGER_PATTERN = re.compile(r"-?\d{1,2}(\.0)?")
_FRACTIONAL_NUMBER_PATTERN = re.compile(r"\D*\d+[.,]\d*[1-9]\d*\D*")
_CODE_PATTERN = re.compile(r"\S*\d\S*|[A-Z]{6,}")
_PREFIXED_CODE_PATTERN = re.compile(r"[A-Za-z]+\d+")


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    """The sampled cells of one column, with lazily computed statistics. Profiles compare and hash by identity."""

    column_index: int
    header: str
    cells: list[str]  # one for each sampled row; "" for an empty cell

    @cached_property
    def non_empty_cells(self) -> list[str]:
        """The cells that have a value, in row order."""
        return [cell for cell in self.cells if cell]

    @cached_property
    def value_counts(self) -> Counter[str]:
        """The number of rows for each distinct non-empty value."""
        return Counter(self.non_empty_cells)

    @property
    def non_empty_count(self) -> int:
        """The number of cells that have a value."""
        return len(self.non_empty_cells)

    @property
    def distinct_count(self) -> int:
        """The number of distinct non-empty values."""
        return len(self.value_counts)

    @property
    def duplicate_count(self) -> int:
        """The number of non-empty cells that repeat an earlier value."""
        return self.non_empty_count - self.distinct_count

    @cached_property
    def header_role(self) -> Role | None:
        """The role that the vocabulary gives the header, with or without a currency suffix such as `(EUR)`."""
        return ROLE_BY_HEADER.get(normalize_word(self.header)) or ROLE_BY_HEADER.get(
            normalize_word(split_currency_suffix(self.header)[0])
        )

    @cached_property
    def dates_by_order(self) -> list[list[date | None]]:
        """The cells parsed as dates, once for each of `DATE_ORDER_INDICES`. An unparsable cell is None."""
        candidates = [parse_date_cell(cell) for cell in self.cells]
        return [[dates[order_index] for dates in candidates] for order_index in DATE_ORDER_INDICES]

    @cached_property
    def numbers(self) -> list[float | None]:
        """The number in each cell, not in money units, under the decimal separator that parses the most cells.

        An empty or unparsable cell is None. The list is empty for a date column, and unless most non-empty cells are
        numbers.
        """
        if not self._has_matches(_NUMBER_PATTERN.fullmatch) or self.is_date:
            return []
        amounts = parse_amounts(pl.Series(self.cells))
        units = max(amounts[DECIMAL_POINT], amounts[DECIMAL_COMMA], key=pl.Series.count)
        return (units / MONEY_UNITS).to_list() if units.count() > self.non_empty_count / 2 else []

    @property
    def is_dense(self) -> bool:
        """Whether the sample has rows, and at least `_MIN_DENSE_FRACTION` of them have a value."""
        return self.non_empty_count >= _MIN_DENSE_FRACTION * len(self.cells) > 0

    @cached_property
    def is_date(self) -> bool:
        """Whether most values are dates, in either day-first or month-first order."""
        return self._has_matches(lambda cell: any(parse_date_cell(cell)))

    @cached_property
    def is_count(self) -> bool:
        """Whether over 90% of the values are integers of one or two digits, like numbers of nights or people."""
        return self._has_matches(_SMALL_INTEGER_PATTERN.fullmatch, min_fraction=0.9)

    @cached_property
    def is_money(self) -> bool:
        """Whether the values are numbers that resemble amounts, and not flags, ids, counts or phone numbers."""
        if not self.numbers or self.is_flag or has_id_suffix(self.header) or has_header_hint("count", self.header):
            return False
        if self._has_matches(_PREFIXED_CODE_PATTERN.fullmatch):  # R7020 is a code, not an amount in rand
            return False
        integer_cells = [cell for cell in self.non_empty_cells if cell.isdecimal()]
        if len(integer_cells) < self.non_empty_count:
            return not self._has_matches(lambda cell: cell.startswith("+"))  # phone numbers
        # Unlike amounts, ids and room numbers have a narrow range and are rarely multiples of 5.
        round_fraction = sum(cell.endswith(("0", "5")) for cell in integer_cells) / len(integer_cells)
        minimum, maximum = min(map(int, integer_cells)), max(map(int, integer_cells))
        has_wide_range = maximum > 2 * minimum and maximum - minimum > 3 * self.distinct_count
        return maximum > _MAX_NON_MONEY_INTEGER and (round_fraction > 0.5 or has_wide_range)

    @cached_property
    def is_email(self) -> bool:
        """Whether most values are e-mail addresses."""
        return self._has_matches(_EMAIL_PATTERN.fullmatch)

    @cached_property
    def is_name(self) -> bool:
        """Whether over 60% of the values are several words without digits, or 2 to 4 Han or Hangul characters."""
        return self._has_matches(_NAME_PATTERN.fullmatch, min_fraction=0.6)

    @cached_property
    def is_code(self) -> bool:
        """Whether over 90% of the values resemble identifiers: one token with a digit, or 6 or more capital letters.

        False for a column of dates or e-mail addresses, or if over 10% of the values are fractional numbers.
        """
        if not self._has_matches(_CODE_PATTERN.fullmatch, min_fraction=0.9):
            return False
        is_fractional = self._has_matches(_FRACTIONAL_NUMBER_PATTERN.fullmatch, min_fraction=0.1)
        return not (is_fractional or self.is_email or self.is_date)

    @property
    def is_flag(self) -> bool:
        """Whether the column has 1 to `_MAX_FLAG_VALUE_COUNT` distinct values, each of which parses as a boolean."""
        return 0 < self.distinct_count <= _MAX_FLAG_VALUE_COUNT and None not in map(parse_flag, self.value_counts)

    @property
    def is_mostly_flag(self) -> bool:
        """Whether at least half of the values parse as booleans, and none of the others is a number.

        A word such as `unknown` can occur in a flag column, but a number such as 3 indicates a count. False if the
        column is empty.
        """
        other_counts = {value: count for value, count in self.value_counts.items() if parse_flag(value) is None}
        has_other_numbers = any(map(_NUMBER_PATTERN.fullmatch, other_counts))
        return 0 < self.non_empty_count >= 2 * sum(other_counts.values()) and not has_other_numbers

    @property
    def is_currency(self) -> bool:
        """Whether the column has 1 to `_MAX_CURRENCY_COUNT` distinct values, each of which names a currency."""
        return 0 < self.distinct_count <= _MAX_CURRENCY_COUNT and all(map(is_currency_cell, self.value_counts))

    def is_determinant_of(self, other: ColumnProfile) -> bool:
        """Return whether rows with the same non-empty value in this column nearly always agree in `other`.

        Up to 10% of the repeated cells may add a different value of `other`. True if no value repeats.
        """
        pairs = {(cell, other_cell) for cell, other_cell in zip(self.cells, other.cells, strict=True) if cell}
        return len(pairs) - self.distinct_count <= _MAX_DEPENDENCY_VIOLATION_FRACTION * self.duplicate_count

    def format_with_examples(self, max_example_count: int = 4) -> str:
        """Return the header and the most frequent values, as in `Status (ok · cancelled)`, marked as private.

        Each value is truncated to `_MAX_EXAMPLE_CHARACTERS`, and `…` replaces those beyond `max_example_count`.
        """
        examples = [value[:_MAX_EXAMPLE_CHARACTERS] for value, _ in self.value_counts.most_common(max_example_count)]
        if self.distinct_count > max_example_count:
            examples.append("…")
        return mark_private(f"{self.header} ({' · '.join(examples)})")

    def _has_matches(self, predicate: Callable[[str], object], min_fraction: float = 0.5) -> bool:
        """Return whether `predicate` is true for more than `min_fraction` of the non-empty cells.

        Return False without testing the rest if it is true for none of the first `_PRECHECK_CELL_COUNT`.
        """
        if not any(map(predicate, self.non_empty_cells[:_PRECHECK_CELL_COUNT])):
            return False
        match_count = sum(count for value, count in self.value_counts.items() if predicate(value))
        return match_count > min_fraction * self.non_empty_count


def profile_columns(table: RawTable, null_values: Collection[str]) -> list[ColumnProfile]:
    """Return one profile for each column of `table`, built from its sample.

    Cells are stripped, and those in `null_values` become empty. Evident non-data rows are omitted: repeated headers,
    rows with at most half of the median number of values, and rows that start with a total label (unless all do).
    """
    replacements = dict.fromkeys(null_values, "")
    rows = [[replacements.get(text := cell.strip(), text) for cell in row] for row in table.sample]
    non_empty_counts = [len(row) - row.count("") for row in rows]
    median_count = sorted(non_empty_counts)[len(rows) // 2] if rows else 0
    rows = [
        row
        for row, non_empty_count in zip(rows, non_empty_counts, strict=True)
        if non_empty_count > median_count / 2 and row != table.header
    ]
    first_values = pl.Series([next(filter(None, row)) for row in rows], dtype=pl.String)
    rows = list(compress(rows, ~is_possible_total_label(first_values))) or rows
    return [
        ColumnProfile(column_index, header, [row[column_index] for row in rows])
        for column_index, header in enumerate(table.header)
    ]


def format_columns(profiles: Iterable[ColumnProfile], conjunction: str = "or") -> str:
    """Return the headers and example values of `profiles`, joined by `conjunction`, for use in a message."""
    return f" {conjunction} ".join(profile.format_with_examples() for profile in profiles)
