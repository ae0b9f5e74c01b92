"""Generated segment names. A name states bounds on the measures, and is retained while most members are within them."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from itertools import chain, count, islice

import polars as pl

from hotel_rfm.transforms.money import MONEY_UNITS
from hotel_rfm.transforms.segments.name_bounds import (
    MONTHS_BY_DAYS,
    Bounds,
    ValueRange,
    compute_name_fit,
    rank_candidate_bounds,
)
from hotel_rfm.transforms.segments.sampling import draw_weighted_sample

ACCOUNTS_SEGMENT_NAME = "Agencies and house accounts"
MIN_RETAINED_NAME_FIT = 0.80  # the fraction of a segment's members that must be within the bounds of its previous name

_MAX_COMPARISON_SAMPLE_SIZE = 40_000  # sampled guests of all segments, against which new bounds are scored
_MAX_NAME_CANDIDATES = 10  # tried for a unique text before a numeric suffix is added


@dataclass(frozen=True)
class SegmentName:
    """A generated name."""

    bounds: Bounds
    number: int = 1  # above 1, a suffix that makes the text unique where no candidate bounds do

    def to_text(self, frequency_unit: str) -> str:
        """Return the display text, such as "Repeat guests, gone over a year". `frequency_unit` is `rfm.frequency`.

        Without any bounds, the text is "All kinds of guests". A `number` above 1 is appended, as in " (2)".
        """
        phrases = [
            _format_frequency_range(self.bounds["frequency"], frequency_unit),
            _format_recency_range(self.bounds["recency"]),
            _format_monetary_range(self.bounds["monetary"]),
        ]
        text = ", ".join(filter(None, phrases)) or "all kinds of guests"
        return text[0].upper() + text[1:] + (f" ({self.number})" if self.number > 1 else "")


def assign_segment_names(
    members_by_segment: Mapping[int, pl.DataFrame],
    previous_names: Mapping[int, SegmentName],
    frequency_unit: str,
    reserved_texts: Set[str],
) -> dict[int, SegmentName]:
    """Return a name with a unique text for each segment id.

    Args:
        members_by_segment: The measure columns and `sample_key` of each segment's guests.
        previous_names: The names of the previous snapshot. Each is retained while its name fit is at least
            MIN_RETAINED_NAME_FIT.
        frequency_unit: The value of `rfm.frequency`.
        reserved_texts: The custom names in `segments.names`, which no generated name may duplicate.
    """
    names = {
        segment_id: name
        for segment_id, name in previous_names.items()
        if segment_id in members_by_segment
        and name.to_text(frequency_unit) not in reserved_texts
        and compute_name_fit(name.bounds, members_by_segment[segment_id]) >= MIN_RETAINED_NAME_FIT
    }
    unnamed_ids = [segment_id for segment_id in members_by_segment if segment_id not in names]
    if not unnamed_ids:
        return names
    samples = {segment_id: draw_weighted_sample(members) for segment_id, members in members_by_segment.items()}
    comparison_sample = _combine_samples(samples)
    used_texts = {*reserved_texts, *(name.to_text(frequency_unit) for name in names.values())}
    for segment_id in unnamed_ids:
        non_members = comparison_sample.filter(comparison_sample["segment_id"] != segment_id)
        ranked_bounds = rank_candidate_bounds(samples[segment_id], non_members)
        candidates = [SegmentName(bounds) for bounds in islice(ranked_bounds, _MAX_NAME_CANDIDATES)]
        numbered_candidates = (replace(candidates[0], number=number) for number in count(2))
        names[segment_id] = next(
            name for name in chain(candidates, numbered_candidates) if name.to_text(frequency_unit) not in used_texts
        )
        used_texts.add(names[segment_id].to_text(frequency_unit))
    return names


def _combine_samples(samples: Mapping[int, pl.DataFrame]) -> pl.DataFrame:
    """Concatenate the segments' weighted samples, with `segment_id`, and downsample to _MAX_COMPARISON_SAMPLE_SIZE."""
    combined = pl.concat(sample.with_columns(segment_id=segment_id) for segment_id, sample in samples.items())
    stride = -(-combined.height // _MAX_COMPARISON_SAMPLE_SIZE)  # ceiling division
    return combined.gather_every(stride).with_columns(pl.col("weight") * stride)


def _format_frequency_range(value_range: ValueRange, unit: str) -> str:
    """Return a phrase such as "3 to 5 stays", "3+ stays", "up to 2 stays" or "2 stays"; "" for an unbounded range.

    An upper bound of 1 is "one-timers", or "one night" if `unit` is "nights". Two or more stays are "repeat guests".
    """
    lower, upper = value_range
    if upper == 1:
        return "one night" if unit == "nights" else "one-timers"
    if lower is None:
        return f"up to {upper:,} {unit}" if upper else ""
    if upper is None:
        return "repeat guests" if lower == 2 and unit == "stays" else f"{lower:,}+ {unit}"
    return f"{lower:,} {unit}" if lower == upper else f"{lower:,} to {upper:,} {unit}"


def _format_recency_range(value_range: ValueRange) -> str:
    """Return a phrase such as "gone 6 to 24 months", "gone over a year" or "here in the last month"; "" if unbounded.

    The bounds are in days. An upper bound must be a round duration, and a lower bound one day more than one.
    """
    lower, upper = value_range
    if lower is None:
        return f"here in the last {_format_duration(upper).removeprefix('1 ')}" if upper else ""
    start_days = lower - 1  # a lower bound is one day after a round duration
    start_text = _format_duration(start_days)
    if upper is None:
        return "gone over " + (f"a {start_text.removeprefix('1 ')}" if start_text.startswith("1 ") else start_text)
    start_count, start_unit = start_text.split()
    if start_unit.startswith("month"):
        return f"gone {start_count} to {MONTHS_BY_DAYS[upper]} months"
    end_text = _format_duration(upper)
    has_same_unit = start_unit.rstrip("s") in end_text
    return f"gone {start_count if has_same_unit else start_text} to {end_text}"


def _format_duration(days: int) -> str:
    """Return `days` as a duration, such as "2 weeks", "18 months" or "1 year".

    A key of MONTHS_BY_DAYS gives months, or years for a multiple of 12 months. Other values are floored to weeks.
    """
    months = MONTHS_BY_DAYS.get(days)
    if months is None:
        number, unit = days // 7, "week"
    elif months % 12:
        number, unit = months, "month"
    else:
        number, unit = months // 12, "year"
    return f"{number} {unit}{'s' if number > 1 else ''}"


def _format_monetary_range(value_range: ValueRange) -> str:
    """Return a phrase such as "spent 4,500+", "spent up to 200" or "spent 200 to 500"; "" for an unbounded range.

    The bounds are in money units, and are shown in currency with at most one decimal. "Up to 0" is "spent nothing".
    """
    lower, upper = (
        None if units is None else f"{units / MONEY_UNITS:,.1f}".removesuffix(".0") for units in value_range
    )
    if lower is None:
        if upper is None:
            return ""
        return "spent nothing" if upper == "0" else f"spent up to {upper}"
    if upper is None:
        return f"spent {lower}+"
    return f"spent {lower}" if lower == upper else f"spent {lower} to {upper}"
