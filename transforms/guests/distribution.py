"""The empirical distribution of each measure. Statistics computed from it do not depend on the guests' row order."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from hotel_rfm.config.settings import Measure
from hotel_rfm.transforms.guests.rfm import MEASURE_COLUMNS


@dataclass(frozen=True)
class Distribution:
    """The distinct values of one integer measure, in the units of its column, with cumulative guest counts."""

    values: NDArray[np.int64]  # (n,): distinct and ascending
    cumulative_counts: NDArray[np.int64]  # (n + 1,): the number of guests below each value, then the total

    @staticmethod
    def from_series(column: pl.Series) -> Distribution:
        """Build the distribution of an integer `column`, which must have at least one value and no nulls."""
        sorted_values = column.to_numpy(writable=True)
        sorted_values.sort()
        boundaries = np.flatnonzero(np.concatenate([[True], sorted_values[1:] != sorted_values[:-1], [True]]))
        return Distribution(sorted_values[boundaries[:-1]].astype(np.int64), boundaries)

    @property
    def guest_count(self) -> int:
        """The total number of guests."""
        return int(self.cumulative_counts[-1])

    @property
    def counts(self) -> NDArray[np.int64]:
        """The number of guests with each of `values`."""
        return np.diff(self.cumulative_counts)

    def get_value_at_rank(self, rank: int) -> int:
        """Return the value of the guest at the zero-based `rank` in ascending order."""
        return int(self.values[np.searchsorted(self.cumulative_counts, rank, "right") - 1])

    def count_up_to(self, thresholds: ArrayLike) -> NDArray[np.int64]:
        """Count the guests whose value is at most each of `thresholds`."""
        return self.cumulative_counts[np.searchsorted(self.values, np.asarray(thresholds), "right")]

    def filter_above(self, threshold: int) -> Distribution:
        """Return the distribution of the guests whose value is greater than `threshold`. It may be empty."""
        start = np.searchsorted(self.values, threshold, "right")
        return Distribution(self.values[start:], self.cumulative_counts[start:] - self.cumulative_counts[start])


Distributions = dict[Measure, Distribution]


def compute_distributions(guests: pl.DataFrame) -> Distributions:
    """Return the distribution of each of the three measure columns of `guests`."""
    return {measure: Distribution.from_series(guests[column]) for measure, column in MEASURE_COLUMNS.items()}
