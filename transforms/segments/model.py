"""The k-means model of the segments. A fit is warm-started from the previous centres to keep the segments stable."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hotel_rfm.clustering import Fit, Points
from hotel_rfm.config.settings import ClusteringSettings
from hotel_rfm.transforms.segments.feature_space import FeatureSpace, FloatArray

# The values of `runs.start`: "warm", or the reason for a cold start.
StartReason = Literal["first", "warm", "refit", "better_fit", "k_changed", "features_changed"]

# A cold-started fit replaces the warm-started one only if its Jc is lower by more than this fraction.
MIN_REFIT_JC_GAIN = 0.10
_JC_TOLERANCE = 1e-9  # both values of Jc can be rounding noise around 0


@dataclass(frozen=True)
class SegmentModel:
    """The parameters needed to assign a guest to a segment."""

    features: FeatureSpace
    k: int  # `clustering.k`; there are fewer centres if there are fewer distinct points
    centres: list[list[float]]  # in real units; row i belongs to `segment_ids[i]`
    segment_ids: list[int]
    max_segment_id: int  # the highest id ever assigned, so that a retired id is never reused
    accounts_id: int | None = None  # the id of the accounts segment, which has no centre

    def get_feature_centres(self) -> FloatArray:
        """Return the centres in the feature space, with shape (centre count, 3)."""
        return self.features.transform_centres(self.centres)

    def predict_segments(self, guests: pl.DataFrame) -> NDArray[np.int32]:
        """Return the segment id of the nearest centre for each row of `guests`, which has the three measure columns."""
        if guests.is_empty():
            return np.empty(0, np.int32)
        labels = Points(self.features.transform_guests(guests)).find_nearest_centres(self.get_feature_centres())
        return np.array(self.segment_ids, np.int32)[labels]


def fit_centres(
    guests: pl.DataFrame,
    feature_space: FeatureSpace,
    settings: ClusteringSettings,
    previous_model: SegmentModel | None,
    refit: bool,
) -> tuple[Fit, StartReason]:
    """Run k-means on `guests`, and return the selected fit and how it was initialized.

    The warm start from the centres of `previous_model` is selected unless there is no such model, its features or k
    differ, `refit` is set, or a cold start lowers Jc by more than MIN_REFIT_JC_GAIN.
    """
    run_kmeans = partial(
        Points(feature_space.transform_guests(guests)).fit,
        k=settings.k,
        xi=settings.xi,
        algorithm=settings.algorithm,
        seed=settings.seed,
        max_iterations=settings.max_iterations,
    )
    cold_fit = run_kmeans()
    if previous_model is None:
        return cold_fit, "first"
    if not feature_space.is_compatible_with(previous_model.features):
        return cold_fit, "features_changed"
    if previous_model.k != settings.k or len(previous_model.centres) != len(cold_fit.centres):
        return cold_fit, "k_changed"
    if refit:
        return cold_fit, "refit"
    warm_fit = run_kmeans(k=len(previous_model.centres), init=feature_space.transform_centres(previous_model.centres))
    if cold_fit.jc < (1 - MIN_REFIT_JC_GAIN) * warm_fit.jc - _JC_TOLERANCE:
        return cold_fit, "better_fit"
    return warm_fit, "warm"
