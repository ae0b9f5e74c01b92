"""Deterministic samples of guests that do not depend on row order.

A guest is selected by `sample_key`, a 32-bit hash of the guest id that `select_measures` adds.
"""

import polars as pl

from hotel_rfm.transforms.guests.rfm import MEASURE_COLUMNS

MAX_SAMPLE_SIZE = 2000  # guests in a uniform sample
_SEGMENT_SAMPLE_SIZE = 4000  # the expected number of guests in the weighted sample of a larger segment
_SAMPLE_KEY_COUNT = 2**32


def draw_sample(measures: pl.LazyFrame, guest_count: int) -> pl.DataFrame:
    """Return a uniform sample of up to MAX_SAMPLE_SIZE rows: those with the lowest `sample_key`.

    `guest_count` is the number of rows in `measures`. All columns are kept.
    """
    candidates = measures.filter(_is_sampled(2 * MAX_SAMPLE_SIZE, guest_count)).collect()  # avoids sorting every row
    return candidates.sort("sample_key", *MEASURE_COLUMNS.values()).head(MAX_SAMPLE_SIZE)


def draw_weighted_sample(members: pl.DataFrame) -> pl.DataFrame:
    """Return about _SEGMENT_SAMPLE_SIZE of one segment's `members`, or all if there are fewer, sorted by the measures.

    The result has the measure columns and `weight`, the number of members that each row represents.
    """
    sample = members.filter(_is_sampled(_SEGMENT_SAMPLE_SIZE, members.height))
    if sample.is_empty():
        sample = members
    weight = pl.lit(members.height / sample.height)
    return sample.select(*MEASURE_COLUMNS.values(), weight=weight).sort(MEASURE_COLUMNS.values())


def _is_sampled(sample_size: int, guest_count: int) -> pl.Expr:
    """Return a mask that selects about `sample_size` of `guest_count` guests."""
    return pl.col("sample_key") <= min(_SAMPLE_KEY_COUNT - 1, _SAMPLE_KEY_COUNT * sample_size // guest_count)
