"""Parsing of the columns that give a booking's status: status words, cancellation flags and cancellation dates."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from hotel_rfm.config.errors import InputError, mark_private
from hotel_rfm.config.roles import BookingStatus
from hotel_rfm.config.settings import SourceSettings
from hotel_rfm.flows.extract.cells import cast_to_text
from hotel_rfm.flows.extract.parsers.vocabulary import (
    STATUS_BY_WORD,
    index_configured_statuses,
    normalize_word,
    parse_flag,
)
from hotel_rfm.flows.extract.raw_table import SourceFile
from hotel_rfm.transforms.bookings.schema import STATUS_DTYPE
from hotel_rfm.transforms.dictionary_encoding import DictionaryColumn
from hotel_rfm.transforms.formatting import format_count

_MAX_LISTED_WORD_COUNT = 20
_MAX_LOCATED_WORD_COUNT = 1000  # locating a word costs a scan of its batch
_MAX_QUOTED_CHARACTERS = 60
# The dates that databases store in place of null, such as 1900-01-01 or 01-Jan-70.
_PLACEHOLDER_DATE_PATTERN = r"\b(0001|1753|1899|1900|1969|1970|9999)\b|(?i)^\D*0?1\D(0?1|jan)\D(70|00)\b"


class StatusParser:
    """Parses and counts the status words of all files of a source, so that one error lists every unknown word."""

    def __init__(self, source: SourceSettings) -> None:
        self._configured_statuses = index_configured_statuses(source.statuses)
        self._null_values = source.empty
        # All three are keyed by the word as it is in the source, without surrounding whitespace.
        self.row_count_by_word: Counter[str] = Counter()
        self.status_by_word: dict[str, BookingStatus | None] = {}  # None for an unknown word
        self._location_by_unknown_word: dict[str, str] = {}

    def parse_column(self, words: DictionaryColumn, system_statuses: Mapping[str, BookingStatus]) -> pl.Series:
        """Return each row's status as STATUS_DTYPE, with null for an unknown word.

        `source.statuses` overrides `system_statuses`, the normalized words of the system that made the export, and
        those override the built-in vocabulary. An unknown word that is in `source.empty` is treated as a blank cell.
        """
        status_by_word = STATUS_BY_WORD | dict(system_statuses) | self._configured_statuses

        def get_status(word: str) -> BookingStatus | None:
            """Return the status of `word`, or None. An unknown word in `source.empty` is treated as a blank cell."""
            return status_by_word.get(normalize_word(word)) or (
                status_by_word.get("") if word.strip() in self._null_values else None
            )

        return words.map_values(get_status, STATUS_DTYPE)

    def count_statuses(
        self, words: DictionaryColumn, rows: pl.DataFrame, mask: pl.Series, files: Sequence[SourceFile]
    ) -> None:
        """Add the rows that `mask` marks to `row_count_by_word` and `status_by_word`, and locate each unknown word.

        `rows` needs `file`, an index into `files`, and `line` and `status`. After _MAX_LOCATED_WORD_COUNT unknown
        words, only the counts are updated.
        """
        row_counts = np.bincount(words.codes.filter(mask).to_numpy())
        locations = self._location_by_unknown_word
        for code in np.flatnonzero(row_counts).tolist():
            word = (words.values[code] or "").strip()
            self.row_count_by_word[word] += int(row_counts[code])
            if len(locations) < _MAX_LOCATED_WORD_COUNT and word not in locations:
                row_index = ((words.codes == code) & mask).arg_max() or 0
                file_index, line_number, status = rows["file", "line", "status"].row(row_index)
                self.status_by_word[word] = status
                if status is None:
                    locations[word] = f"{files[file_index].name}, line {line_number}"

    def list_unknown_statuses(self) -> list[str]:
        """Return the counted words that have no status, the most frequent first."""
        unknown_words = (word for word in self.row_count_by_word if not self.status_by_word.get(word))
        return sorted(unknown_words, key=lambda word: (-self.row_count_by_word[word], word))

    def reject_unknown_statuses(self) -> None:
        """Raise InputError if any counted word has no status, listing the most frequent ones with their locations."""
        if not (unknown_words := self.list_unknown_statuses()):
            return
        lines = [self._describe_unknown_word(word) for word in unknown_words[:_MAX_LISTED_WORD_COUNT]]
        if omitted_count := len(unknown_words) - len(lines):
            lines.append(f"and {omitted_count:,} more")
        listing = "".join(f"\n  {line}" for line in lines)
        example = mark_private(unknown_words[0][:_MAX_QUOTED_CHARACTERS])
        raise InputError(
            f"These statuses are not known:{listing}\nList each under source.statuses as valid, cancelled, "
            f'no_show, tentative or not_a_stay, as in `statuses: {{valid: ["{example}"]}}`.'
        )

    def _describe_unknown_word(self, word: str) -> str:
        """Return text such as `Pending: 3 rows, as in a.csv, line 7`, with the location only if it was recorded.

        `word` is truncated to _MAX_QUOTED_CHARACTERS and marked as private. A blank word is shown as `(empty)`.
        """
        quoted_word = mark_private(word[:_MAX_QUOTED_CHARACTERS] or "(empty)")
        description = f"{quoted_word}: {format_count(self.row_count_by_word[word], 'row')}"
        location = self._location_by_unknown_word.get(word)
        return f"{description}, as in {location}" if location else description


def contains_date(column: pl.Series) -> pl.Series:
    """Return a mask of the cells that have a non-zero digit and are not a placeholder date such as 1900-01-01.

    The cells are not parsed, so the result does not depend on the date format.
    """
    text = cast_to_text(column)
    return (text.str.contains("[1-9]") & ~text.str.contains(_PLACEHOLDER_DATE_PATTERN)).fill_null(False)


def parse_flags(column: pl.Series) -> pl.Series:
    """Return True for each cell that is a yes, False for a no or a blank cell, and null for anything else."""
    return DictionaryColumn.encode(cast_to_text(column)).map_values(
        lambda cell: parse_flag(cell) if cell.strip() else False, pl.Boolean
    )
