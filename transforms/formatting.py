"""Number formatting shared by the terminal output and the report. A missing value is formatted as a dash."""

import math
from decimal import Decimal

import polars as pl

Number = int | float | Decimal

_MISSING_VALUE_TEXT = "–"
_MIN_INTEGER_STATISTIC = 100  # from here on, three significant digits leave no decimals
_MIN_DISPLAYED_FRACTION = 0.0005  # anything smaller would round to 0.0%


def format_integer(value: Number | None) -> str:
    """Format `value` rounded to an integer, with thousands separators: "1,235". None is "–"."""
    return _MISSING_VALUE_TEXT if value is None else f"{value:,.0f}"


def format_count(count: int, noun: str) -> str:
    """Format `count` with a singular `noun` that takes a regular plural: "1 guest", "1,200 guests"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_money(value: Number | None) -> str:
    """Format an amount in currency with two decimals, or up to four if it has them: "1,200.50". None is "–"."""
    if value is None:
        return _MISSING_VALUE_TEXT
    text = f"{value:,.4f}"
    return text[:-2] + text[-2:].rstrip("0")


def round_significant(value: Number) -> float:
    """Round `value` to three significant digits."""
    return float(f"{float(value):.3g}")


def format_rounded(value: Number | None) -> str:
    """Format `value` with at most three significant digits and no decimals: 12345 is "12,300", and 1.26 is "1".

    None is "–".
    """
    if value is None:
        return _MISSING_VALUE_TEXT
    return f"{round_significant(value):z,.0f}"  # `z` turns "-0" into "0"


def format_statistic(value: Number | None) -> str:
    """Format a median or mean as an integer or, if its magnitude is under 100, with three significant digits.

    None is "–".
    """
    if value is None or abs(float(value)) >= _MIN_INTEGER_STATISTIC:
        return format_integer(value)
    return f"{float(value):.3g}"


def format_percent(fraction: float | None) -> str:
    """Format `fraction` as a percentage with one decimal, or as "<0.1%" if it is positive but would round to zero.

    None is "–".
    """
    if fraction is None:
        return _MISSING_VALUE_TEXT
    return "<0.1%" if 0 < fraction < _MIN_DISPLAYED_FRACTION else f"{fraction:.1%}"


def format_change(change: int | None) -> str:
    """Format a difference with its sign: "+1,200", "-3" or "0". None, for no previous value, is "new"."""
    if change is None:
        return "new"
    return f"{change:+,}" if change else "0"


def format_grade_ranges(cutoffs: pl.DataFrame, measure: str) -> dict[int, str]:
    """Return each grade's range of `measure` as text, such as "181 to 540". `cutoffs` is the table `grade_cutoffs`."""
    grades = cutoffs.filter(measure=measure).select("grade", "above", "up_to")
    return {grade: _format_grade_range(measure, above, up_to) for grade, above, up_to in grades.iter_rows()}


def _format_grade_range(measure: str, above: Decimal | None, up_to: Decimal | None) -> str:
    """Format the interval (`above`, `up_to`], where None is unbounded; "all" if both are None.

    A monetary range reads "over 100.00 up to 250.00". Recency and frequency are inclusive integer ranges that start at
    0 and 1 respectively: "181 to 540", "2" or "3 or more".
    """
    if above is None and up_to is None:
        return "all"
    if measure == "monetary":
        bounds = (("over", above), ("up to", up_to))
        return " ".join(f"{label} {format_money(bound)}" for label, bound in bounds if bound is not None)
    min_possible_value = 1 if measure == "frequency" else 0
    min_value = min_possible_value if above is None else math.floor(above) + 1
    if up_to is None:
        return f"{min_value:,} or more"
    max_value = math.floor(up_to)
    return f"{min_value:,}" if min_value == max_value else f"{min_value:,} to {max_value:,}"
