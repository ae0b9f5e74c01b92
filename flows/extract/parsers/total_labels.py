"""Patterns and predicates that distinguish the label of a total or a footer from a guest's name.

The words are the `labels` of vocabulary.yaml. Each predicate takes a String column and returns a mask with no nulls.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache

import polars as pl

from hotel_rfm.flows.extract.parsers.cldr import list_month_names
from hotel_rfm.flows.extract.parsers.vocabulary import LABEL_WORDS
from hotel_rfm.transforms.dictionary_encoding import DictionaryColumn


def _build_alternation(*word_lists: Iterable[str]) -> str:
    """Return a non-capturing regex group that matches any of the words literally."""
    return f"(?:{'|'.join(re.escape(word) for words in word_lists for word in words)})"


_TOTAL_WORDS = [*LABEL_WORDS["totals"], *LABEL_WORDS["non_name_totals"]]
# A total word that, unlike `Suma`, cannot be a guest's entire name.
_UNAMBIGUOUS_TOTAL = _build_alternation(word for word in _TOTAL_WORDS if word not in LABEL_WORDS["name_like_labels"])
# A total word, such as `Subtotal`, that cannot even be part of a name.
_NON_NAME_TOTAL = _build_alternation(LABEL_WORDS["non_name_totals"])
_WORD_BOUNDARY = r"[^\p{Latin}]"  # any non-Latin character, because Chinese has no spaces between words
_PARTIAL_DATE = r"(?:\d{1,4}[-./]\d\d?|\d\d?[-./]\d{4})(?:$|\D)"

# Starts with the letters of a total word.
TOTAL_PATTERN = rf"(?i)^\W*{_build_alternation(_TOTAL_WORDS)}"
# Starts with a complete total word, or ends with one or with the name of a statistic such as `Average`.
SUMMARY_PATTERN = (
    rf"{TOTAL_PATTERN}(?:$|{_WORD_BOUNDARY})"
    rf"|{_WORD_BOUNDARY}{_build_alternation(_TOTAL_WORDS, LABEL_WORDS['statistics'])}\W*$"
)
# Is only a total word, or a footer label such as `Printed on:`.
FOOTER_PATTERN = rf"(?i)^\W*{_build_alternation(_TOTAL_WORDS, LABEL_WORDS['footers'])}\W*$"
# Is a total word or a footer label that can also be a guest's entire name.
NAME_LIKE_PATTERN = rf"(?i)^{_build_alternation(LABEL_WORDS['name_like_labels'])}$"


def contains_total_word(cells: pl.Series) -> pl.Series:
    """Mark the cells that have a total word as a substring. This is a fast prefilter for the regex predicates."""
    return cells.str.contains_any(_TOTAL_WORDS, ascii_case_insensitive=True).fill_null(False)


def is_total_label(cells: pl.Series) -> pl.Series:
    """Mark the cells that are certainly a total label, such as `Total`, `Subtotal Smith` or `Monthly total January`."""

    def match_label(text: pl.Expr) -> pl.Expr:
        label_word = _build_label_word_pattern()
        # A total word needs a second label word, because TOTAL01 may be an id.
        is_qualified = text.str.contains(rf"(?i){_UNAMBIGUOUS_TOTAL}.*{label_word}|{label_word}.*{_UNAMBIGUOUS_TOTAL}")
        is_explicit = text.str.contains(
            rf"(?i)^\W*(?:{_UNAMBIGUOUS_TOTAL}\W*$|{_NON_NAME_TOTAL}[\s:(])|{_NON_NAME_TOTAL}\W*$"
        )
        return is_explicit | (is_qualified & _has_only_label_words(text))

    return _apply_predicate(cells, match_label)


def is_possible_total_label(cells: pl.Series) -> pl.Series:
    """Mark the cells that may be a total label, such as `Total Smith`, `Kassensumme` or `Suma`, not `Ann Summers`."""

    def match_label(text: pl.Expr) -> pl.Expr:
        pattern = rf"(?i){_UNAMBIGUOUS_TOTAL}{_build_label_word_pattern()}*(?:$|{_WORD_BOUNDARY})"
        return text.str.contains(pattern) | _has_only_label_words(text)

    return _apply_predicate(cells, match_label)


def has_total_prefix(cells: pl.Series) -> pl.Series:
    """Mark the cells that start with the letters of a total word, such as `Gesamtkosten`, but also `Summers`."""
    return _apply_predicate(cells, lambda text: text.str.contains(TOTAL_PATTERN))


def _apply_predicate(cells: pl.Series, predicate: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """Evaluate `predicate` once per distinct cell that contains a total word. Every other cell is False."""
    is_candidate = contains_total_word(cells)
    if not is_candidate.any():
        return is_candidate
    candidates = DictionaryColumn.encode(cells.filter(is_candidate))
    matches = pl.select(predicate(pl.lit(candidates.values))).to_series()
    return is_candidate.clone().scatter(is_candidate.arg_true(), candidates.expand(matches))


def _has_only_label_words(text: pl.Expr) -> pl.Expr:
    """Return an expression for whether `text` has only label words, linking words, digits and non-word characters."""
    linking_word = _build_alternation(LABEL_WORDS["linking_words"])
    return text.str.contains(rf"(?i)^(?:{_build_label_word_pattern()}|{linking_word}|[\W\d])*$")


@cache
def _build_label_word_pattern() -> str:
    """Return a regex for one word of a label: a total, a period, a measure, a month name or a partial date.

    A month name must be a separate word, because `Total Lamar` is not the total of March.
    """
    vocabulary_word = _build_alternation(_TOTAL_WORDS, LABEL_WORDS["periods"], LABEL_WORDS["measures"])
    return rf"(?:{vocabulary_word}|\b{_build_alternation(list_month_names())}\b|{_PARTIAL_DATE})"
