"""The search for round bounds on the measures that contain most of a segment's members and few other guests."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hotel_rfm.config.settings import Measure
from hotel_rfm.transforms.guests.rfm import MEASURE_COLUMNS
from hotel_rfm.transforms.money import MONEY_UNITS

# Inclusive (lower, upper) bounds in days, frequency or ten-thousandths of the currency. None is unbounded.
ValueRange = tuple[int | None, int | None]
Bounds = Mapping[Measure, ValueRange]

# The fraction of a segment's sampled members that new bounds must contain. The margin above the documented 85% of all
# members allows for sampling error.
MIN_NEW_NAME_FIT = 0.89
MONTHS_BY_DAYS = {
    round(months * 365.25 / 12): months for months in (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 21, 24, 30, 36, 48, 60)
}

_MAX_CANDIDATES_PER_BOUND = 5  # round values tried for each end of each measure
_FIT_WEIGHT = 0.35  # of the name fit in a candidate's score, relative to the precision
_PENALTY_PER_BOUND = 0.025  # each bound lengthens the name, so it must raise the score by more than this
_ROUND_MANTISSAS = (10, 12, 15, 20, 25, 30, 35, 40, 45, 50, 60, 70, 80, 90)
_ROUND_VALUES: dict[Measure, NDArray[np.int64]] = {
    "recency": np.array([7, 14, *MONTHS_BY_DAYS]),
    "frequency": np.array(
        [*range(1, 10), *(mantissa * 10**power for power in range(6) for mantissa in _ROUND_MANTISSAS)]
    ),
    "monetary": np.array(
        [0, *(mantissa * MONEY_UNITS // 10 * 10**power for power in range(13) for mantissa in _ROUND_MANTISSAS)]
    ),
}


def is_within_bounds(bounds: Bounds) -> pl.Expr:
    """Return a mask of the guests whose measure columns are all within `bounds`."""
    mask = pl.repeat(True, pl.len())
    for measure, (lower, upper) in bounds.items():
        column = pl.col(MEASURE_COLUMNS[measure])
        if lower is not None:
            mask &= column >= lower
        if upper is not None:
            mask &= column <= upper
    return mask


def compute_name_fit(bounds: Bounds, members: pl.DataFrame) -> float:
    """Return the fraction of `members`, which must not be empty, that is within `bounds`."""
    return int(members.select(is_within_bounds(bounds).sum()).item()) / members.height


def rank_candidate_bounds(members: pl.DataFrame, non_members: pl.DataFrame) -> Iterator[Bounds]:
    """Yield the candidate bounds that contain at least MIN_NEW_NAME_FIT of `members`, from the highest score down.

    Both frames are samples with the measure columns and `weight`. The score is the precision (the fraction of the
    guests within the bounds who are members), plus the weighted name fit, minus a penalty for each bound. The fully
    unbounded candidate always qualifies, so there is at least one result.
    """
    ranges_by_measure = {
        measure: _list_candidate_ranges(measure, members[column].to_numpy())
        for measure, column in MEASURE_COLUMNS.items()
    }
    # Each array below has one axis for each measure, indexed by that measure's candidate ranges.
    member_weights = _sum_weights_within_ranges(members, ranges_by_measure)
    non_member_weights = _sum_weights_within_ranges(non_members, ranges_by_measure)
    name_fits = member_weights / member_weights.max()  # the maximum is the unbounded candidate, with every member
    precisions = member_weights / np.maximum(member_weights + non_member_weights, 1e-9)
    bound_counts = np.meshgrid(
        *([2 - value_range.count(None) for value_range in ranges] for ranges in ranges_by_measure.values()),
        indexing="ij",
    )
    scores = precisions + _FIT_WEIGHT * name_fits - _PENALTY_PER_BOUND * np.sum(bound_counts, axis=0)
    for flat_index in np.argsort(-scores.round(9), axis=None, kind="stable"):  # rounded, so that noise breaks no ties
        if name_fits.flat[flat_index] >= MIN_NEW_NAME_FIT:
            indices = np.unravel_index(flat_index, scores.shape)
            yield {
                measure: ranges[index]
                for (measure, ranges), index in zip(ranges_by_measure.items(), indices, strict=True)
            }


def _list_candidate_ranges(measure: Measure, values: NDArray[np.signedinteger]) -> list[ValueRange]:
    """Return every pair of a candidate lower bound and a candidate upper bound for the members' `values`.

    A candidate is None, or a round value that excludes no more members than MIN_NEW_NAME_FIT allows.
    """
    sorted_values, round_values = np.sort(values), _ROUND_VALUES[measure]
    if measure == "recency":
        round_lower_bounds = round_values + 1  # "gone over a year" starts on the day after the year
    else:  # "1+ stays" and "spent 0+" would not describe a segment
        round_lower_bounds = round_values[round_values > (1 if measure == "frequency" else 0)]
    max_excluded_count = int(len(values) * (1 - MIN_NEW_NAME_FIT))
    excluded_counts = np.linspace(0, max_excluded_count, _MAX_CANDIDATES_PER_BOUND).astype(int)
    lower_indices = np.searchsorted(round_lower_bounds, sorted_values[excluded_counts], "right") - 1
    upper_indices = np.searchsorted(round_values, sorted_values[-1 - excluded_counts], "left")
    lower_bounds = [None, *sorted(set(round_lower_bounds[lower_indices[lower_indices >= 0]].tolist()), reverse=True)]
    upper_bounds = [None, *sorted(set(round_values[upper_indices[upper_indices < len(round_values)]].tolist()))]
    return list(product(lower_bounds, upper_bounds))


def _sum_weights_within_ranges(
    guests: pl.DataFrame, ranges_by_measure: dict[Measure, list[ValueRange]]
) -> NDArray[np.float64]:
    """Return the total `weight` of the guests within each combination of ranges, with one axis for each measure.

    The bounds divide each measure into a few bins. The guests are summed once into the grid of those bins, and the
    grid is then multiplied by one mask of shape (range count, bin count) for each measure.
    """
    cell_indices, bin_masks = np.zeros(guests.height, np.intp), []
    for measure, ranges in ranges_by_measure.items():
        edges = sorted(
            {lower - 1 for lower, _ in ranges if lower is not None}
            | {upper for _, upper in ranges if upper is not None}
        )
        bin_indices = np.searchsorted(edges, guests[MEASURE_COLUMNS[measure]].to_numpy())
        cell_indices = cell_indices * (len(edges) + 1) + bin_indices
        bin_maxima = [*edges, np.iinfo(np.int64).max]
        bin_mask = [
            [(lower is None or value >= lower) and (upper is None or value <= upper) for value in bin_maxima]
            for lower, upper in ranges
        ]
        bin_masks.append(np.array(bin_mask, np.float64))
    grid_shape = [mask.shape[1] for mask in bin_masks]
    cell_weights = np.bincount(cell_indices, guests["weight"].to_numpy(), int(np.prod(grid_shape)))
    weights = cell_weights.reshape(grid_shape).astype(np.float64)
    for mask in bin_masks:
        weights = np.tensordot(weights, mask, axes=(0, 1))
    return weights
