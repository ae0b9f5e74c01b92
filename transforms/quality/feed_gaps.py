"""Detection of gaps in a feed of daily files. It uses no stored state, so a gap is reported until it is filled."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import pairwise

import polars as pl

_MIN_SERIES_FILE_COUNT = 5
_MIN_CONSECUTIVE_FRACTION = 0.7  # of the steps between a series' dates or numbers, for it to be a daily feed
_MAX_DELAY_DAYS = 2  # from the last file's date to the as-of date
_MEDIAN_WINDOW_FILE_COUNT = 15  # centred on each file
_MIN_MEDIAN_ROW_COUNT = 6  # with a lower median, a file may be empty by chance
_MAX_LISTED_ITEM_COUNT = 5
_DATE_DIGIT_COUNT = 8
# Three groups of digits with optional separators, which a time of 4 to 6 digits may follow.
_DATE_PATTERN = re.compile(r"(?<!\d)(\d{4}|\d\d)[-_./]?(\d\d)[-_./]?(\d{4}|\d\d)(?=\d{4,6}(?!\d)|\D|$)")
_LAST_NUMBER_PATTERN = re.compile(r"\d{1,9}(?=\D*$)")


def find_feed_gaps(row_count_by_file: Mapping[str, int], property_row_counts: pl.DataFrame, as_of: date) -> list[str]:
    """Return warnings about daily feeds that have stopped, lack files, or have unexpectedly empty files.

    A daily feed is a series of files whose names differ only in a date or a number that is mostly consecutive.

    Args:
        row_count_by_file: The row count of each file name, in the order of the file indices.
        property_row_counts: The number of `rows` for each `file` index and `property`.
        as_of: The date that a dated feed is expected to reach, within `_MAX_DELAY_DAYS`.
    """
    file_names, warnings = list(row_count_by_file), []
    file_row_counts = pl.DataFrame({"rows": list(row_count_by_file.values())}).with_row_index("file")
    for file_indices in _group_file_series(file_names):
        series_names = [file_names[index] for index in file_indices]
        date_ordinals = _parse_date_ordinals(series_names)
        is_dated = bool(date_ordinals)
        sequence_numbers = date_ordinals or [_parse_last_number(name) for name in series_names]
        steps = list(pairwise(sorted(set(sequence_numbers))))
        consecutive_count = sum(end - start == 1 for start, end in steps)
        if len(steps) < _MIN_SERIES_FILE_COUNT - 1 or consecutive_count < _MIN_CONSECUTIVE_FRACTION * len(steps):
            continue
        # A series that is followed by other files has been replaced, and has not stopped.
        has_last_file = len(file_names) - 1 in file_indices
        if is_dated and has_last_file and max(date_ordinals) < as_of.toordinal() - _MAX_DELAY_DAYS:
            last_date = date.fromordinal(max(date_ordinals))
            warnings.append(f"The daily files stop at {last_date}. Are they still being sent?")
        if gaps := [_format_gap(start + 1, end - 1, is_dated) for start, end in steps if end - start > 1]:
            warnings.append(f"The daily files have gaps: there is none for {_format_last_items(gaps)}.")
        sorted_indices = [index for _, index in sorted(zip(sequence_numbers, file_indices, strict=True))]
        warnings += _collect_empty_file_warnings(sorted_indices, file_names, file_row_counts, property_row_counts)
    return warnings


def _group_file_series(file_names: Sequence[str]) -> list[list[int]]:
    """Return the file indices of each group of _MIN_SERIES_FILE_COUNT or more names that differ only in digits."""
    indices_by_pattern = defaultdict(list)
    for index, name in enumerate(file_names):
        indices_by_pattern[re.sub(r"\d+", "#", name)].append(index)
    return [indices for indices in indices_by_pattern.values() if len(indices) >= _MIN_SERIES_FILE_COUNT]


def _parse_date_ordinals(file_names: list[str]) -> list[int]:
    """Return the ordinal of the last date in each name, or an empty list if no single date format fits all names.

    A date has 8 digits, in the order YMD, DMY or MDY. If several fit, use the one that gives the shortest date range.
    """
    date_texts = ["".join(matches[-1]) if (matches := _DATE_PATTERN.findall(name)) else "" for name in file_names]
    if any(len(text) != _DATE_DIGIT_COUNT for text in date_texts):
        return []
    candidates = []
    for date_format in ("%Y%m%d", "%d%m%Y", "%m%d%Y"):
        with suppress(ValueError):
            candidates.append([datetime.strptime(text, date_format).toordinal() for text in date_texts])
    return min(candidates, key=lambda ordinals: max(ordinals) - min(ordinals), default=[])


def _parse_last_number(file_name: str) -> int:
    """Return the last number in `file_name`, truncated to its last 9 digits, or 0 if it has none."""
    return int(match[0]) if (match := _LAST_NUMBER_PATTERN.search(file_name)) else 0


def _collect_empty_file_warnings(
    file_indices: list[int], file_names: Sequence[str], file_row_counts: pl.DataFrame, property_row_counts: pl.DataFrame
) -> list[str]:
    """Return warnings about the files that have no rows, or none of one property, although their neighbours have many.

    `file_indices` lists the files of one series, in the order of their dates or numbers.
    Only the first _MAX_LISTED_ITEM_COUNT warnings are returned.
    """
    series_files = pl.DataFrame({"file": file_indices}, {"file": pl.UInt32})

    def find_empty_files(row_counts: pl.DataFrame) -> list[int]:
        """Return the indices of the files with no rows whose rolling median is at least _MIN_MEDIAN_ROW_COUNT."""
        row_counts = series_files.join(row_counts, on="file", how="left", maintain_order="left").fill_null(0)
        median = pl.col("rows").rolling_median(_MEDIAN_WINDOW_FILE_COUNT, center=True, min_samples=1)
        return row_counts.filter(pl.col("rows") == 0, median >= _MIN_MEDIAN_ROW_COUNT)["file"].to_list()

    warnings = []
    if empty_indices := find_empty_files(file_row_counts):
        names = [file_names[index] for index in empty_indices]
        warnings.append(f"These daily files have no rows: {_format_last_items(names)}.")
    series_row_counts = property_row_counts.filter(pl.col("file").is_in(file_indices)).drop_nulls("property")
    for (property_name,), row_counts in sorted(series_row_counts.partition_by("property", as_dict=True).items()):
        indices = find_empty_files(row_counts["file", "rows"])
        if names := [file_names[index] for index in indices if index not in empty_indices]:
            warnings.append(f"These daily files have no rows of {property_name}: {_format_last_items(names)}.")
    return warnings[:_MAX_LISTED_ITEM_COUNT]


def _format_gap(first: int, last: int, is_dated: bool) -> str:
    """Format an inclusive range of date ordinals or file numbers: "2025-12-19", or "no.4 to no.6"."""
    bounds = dict.fromkeys(str(date.fromordinal(bound)) if is_dated else f"no.{bound}" for bound in (first, last))
    return " to ".join(bounds)


def _format_last_items(items: list[str]) -> str:
    """Join the last _MAX_LISTED_ITEM_COUNT `items` with commas, and append " and N earlier" for any others."""
    omitted_count = len(items) - _MAX_LISTED_ITEM_COUNT
    suffix = f" and {omitted_count:,} earlier" if omitted_count > 0 else ""
    return ", ".join(items[-_MAX_LISTED_ITEM_COUNT:]) + suffix
