"""The transformation between RFM measures and the features that k-means clusters.

"Real units" are days, the unit of `rfm.frequency`, and currency. With `clustering.features: grades`, the real units of
a centre are grades.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from hotel_rfm.config.settings import ClusteringSettings, FeatureType, Measure, RfmSettings
from hotel_rfm.transforms.guests.distribution import Distribution, Distributions
from hotel_rfm.transforms.guests.grades import Cutoffs, compute_grade
from hotel_rfm.transforms.guests.rfm import MEASURE_COLUMNS, MEASURE_SCALES

FloatArray = NDArray[np.float64]

_CHUNK_ROW_COUNT = 65_536  # keeps the temporary arrays in the CPU cache


@dataclass(frozen=True)
class FeatureSpace:
    """A fitted feature transformation.

    "scaled" features cap recency, take the logarithms of frequency and monetary value, and standardize all three.
    "grades" features are the three grades, and "raw" features are the measures in real units.
    """

    feature_type: FeatureType
    frequency_definition: str  # `rfm.frequency` and `rfm.window_days` as text, such as "stays in all days"
    cutoffs: Cutoffs
    recency_cap_days: int  # in days
    money_floor: float  # in currency; lower values are raised to it before the logarithm
    means: list[float]  # of each feature before standardization; 0 unless `feature_type` is "scaled"
    standard_deviations: list[float]  # 1 for a constant feature, and unless `feature_type` is "scaled"

    def is_compatible_with(self, other: FeatureSpace) -> bool:
        """Return whether a centre in real units has the same meaning in both spaces.

        They must agree in `feature_type`, `frequency_definition` and `recency_cap_days`.
        """
        return (self.feature_type, self.frequency_definition, self.recency_cap_days) == (
            other.feature_type,
            other.frequency_definition,
            other.recency_cap_days,
        )

    def transform_guests(self, guests: pl.DataFrame) -> FloatArray:
        """Return the features of `guests`, which has the three measure columns, with shape (guest count, 3)."""
        if self.feature_type == "grades":
            grades = guests.select(
                compute_grade(pl.col(column), measure, self.cutoffs) for measure, column in MEASURE_COLUMNS.items()
            )
            return grades.to_numpy(order="c").astype(np.float64)
        points = np.empty((guests.height, len(MEASURE_COLUMNS)))

        def transform_chunk(start: int) -> None:
            """Write the features of up to _CHUNK_ROW_COUNT guests, from row `start`, into `points`."""
            chunk = guests.slice(start, _CHUNK_ROW_COUNT)
            for index, (measure, column) in enumerate(MEASURE_COLUMNS.items()):
                values = chunk[column].to_numpy() / MEASURE_SCALES[measure]
                points[start : start + _CHUNK_ROW_COUNT, index] = self._transform_measure(values, index, measure)

        with ThreadPoolExecutor(pl.thread_pool_size()) as executor:
            list(executor.map(transform_chunk, range(0, guests.height, _CHUNK_ROW_COUNT)))
        return points

    def transform_centres(self, centres: ArrayLike) -> FloatArray:
        """Convert `centres` of shape (k, 3) from real units to features."""
        values = np.asarray(centres, np.float64)
        return np.column_stack(
            [self._transform_measure(values[:, index], index, measure) for index, measure in enumerate(MEASURE_COLUMNS)]
        )

    def inverse_transform_centres(self, centres: FloatArray) -> FloatArray:
        """Convert `centres` of shape (k, 3) from features to real units."""
        values: FloatArray = centres * self.standard_deviations + self.means
        if self.feature_type == "scaled":
            values[:, 1:] = np.exp(values[:, 1:])
        return values

    def _transform_measure(self, values: FloatArray, feature_index: int, measure: Measure) -> FloatArray:
        """Convert the values of one measure from real units to its feature."""
        if self.feature_type != "scaled":
            return values
        unscaled = _reduce_skew(values, measure, self.recency_cap_days, self.money_floor)
        return (unscaled - self.means[feature_index]) / self.standard_deviations[feature_index]


def fit_feature_space(
    distributions: Distributions, cutoffs: Cutoffs, settings: ClusteringSettings, rfm_settings: RfmSettings
) -> FeatureSpace:
    """Fit the transformation that `settings.features` selects to the distributions of the clustered guests.

    `money_floor` is the first percentile of the positive monetary values, or 1 if there are none.
    """
    positive_monetary = distributions["monetary"].filter_above(0)
    money_floor = 1.0
    if positive_monetary.guest_count:
        money_floor = _compute_first_percentile(positive_monetary) / MEASURE_SCALES["monetary"]
    means, spreads = [0.0] * len(MEASURE_COLUMNS), [1.0] * len(MEASURE_COLUMNS)
    if settings.features == "scaled":
        for index, (measure, distribution) in enumerate(distributions.items()):
            values = distribution.values / MEASURE_SCALES[measure]
            unscaled = _reduce_skew(values, measure, settings.recency_cap_days, money_floor)
            if unscaled[0] == unscaled[-1]:  # a constant feature becomes exactly 0
                means[index] = float(unscaled[0])
                continue
            means[index] = float(np.average(unscaled, weights=distribution.counts))
            spreads[index] = float(np.sqrt(np.average((unscaled - means[index]) ** 2, weights=distribution.counts)))
    counting = f"{rfm_settings.frequency} in {rfm_settings.window_days or 'all'} days"
    return FeatureSpace(settings.features, counting, cutoffs, settings.recency_cap_days, money_floor, means, spreads)


def _compute_first_percentile(distribution: Distribution) -> float:
    """Return the first percentile, interpolated linearly between the two nearest ranks."""
    rank = (distribution.guest_count - 1) / 100
    lower, upper = distribution.get_value_at_rank(math.floor(rank)), distribution.get_value_at_rank(math.ceil(rank))
    return lower + (upper - lower) * (rank % 1)


def _reduce_skew(values: FloatArray, measure: Measure, recency_cap: int, money_floor: float) -> FloatArray:
    """Cap recency, or take the logarithm of frequency or of the floored monetary value. `values` are in real units."""
    if measure == "recency":
        return np.minimum(values, recency_cap)
    return np.log(np.maximum(values, money_floor) if measure == "monetary" else values)
