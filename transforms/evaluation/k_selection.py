"""Selection of k, the number of clusters: quality metrics for each candidate, and a recommendation."""

from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import numpy as np
import polars as pl

from hotel_rfm.clustering import Points, compute_adjusted_rand_index, compute_silhouette
from hotel_rfm.config.settings import Settings
from hotel_rfm.transforms.guests.distribution import compute_distributions
from hotel_rfm.transforms.guests.grades import choose_cutoffs
from hotel_rfm.transforms.segments.feature_space import fit_feature_space
from hotel_rfm.transforms.segments.sampling import draw_sample

SEED_COUNT = 4  # fits for each k
MIN_STABILITY = 0.9  # the `KCandidate.stability` from which a k counts as stable
MIN_VARIANCE_GAIN = 0.02  # the fraction of the total Jc that one more cluster must explain


@dataclass(frozen=True)
class KCandidate:
    """The metrics of one k. All but `stability` are those of the fit with `clustering.seed`."""

    k: int
    jc: float
    silhouette: float | None  # on a sample; None where it is undefined
    stability: float  # the mean adjusted Rand index over all pairs of seeds, on a sample
    smallest_segment_size: int


class KEvaluator:
    """An evaluator of values of k on one set of guests, whose features are computed once.

    `total_jc` is Jc for k = 1: the total variation that the clusters can explain.
    """

    def __init__(self, measures: pl.DataFrame, settings: Settings) -> None:
        """Fit the feature space to `measures`, which has the columns of `select_measures` and excludes accounts."""
        self._settings = settings.clustering
        distributions = compute_distributions(measures)
        cutoffs = choose_cutoffs(distributions, settings.grades)
        feature_space = fit_feature_space(distributions, cutoffs, settings.clustering, settings.rfm)
        self._points = Points(feature_space.transform_guests(measures))
        sample = draw_sample(measures.lazy().with_row_index("row_index"), measures.height)
        self._sample_points = feature_space.transform_guests(sample)
        self._sample_indices = sample["row_index"].to_numpy()
        self.total_jc = self._points.fit(1).jc

    def evaluate(self, k: int) -> KCandidate:
        """Fit `k` clusters with SEED_COUNT seeds. The result's `k` is lower if there are fewer distinct points."""
        settings = self._settings
        fits = (
            self._points.fit(k, settings.xi, settings.algorithm, None, settings.seed + offset, settings.max_iterations)
            for offset in range(SEED_COUNT)
        )
        first_fit = next(fits)
        labels_by_seed = [first_fit.labels[self._sample_indices], *(fit.labels[self._sample_indices] for fit in fits)]
        return KCandidate(
            k=len(first_fit.centres),
            jc=first_fit.jc,
            silhouette=compute_silhouette(self._sample_points, labels_by_seed[0]),
            stability=fmean(compute_adjusted_rand_index(*pair) for pair in combinations(labels_by_seed, 2)),
            smallest_segment_size=int(np.bincount(first_fit.labels).min()),
        )


def recommend_k(candidates: list[KCandidate], total_jc: float) -> tuple[int, str]:
    """Return the recommended k of `candidates`, which ascend by k, and the reason as a clause for the user.

    It is the smallest stable k for which k + 1 lowers Jc by less than MIN_VARIANCE_GAIN of `total_jc`; otherwise the
    largest stable k; otherwise the most stable k. The silhouette is not used, because it would always select 2 or 3.
    """
    stable_ks = [candidate.k for candidate in candidates if candidate.stability >= MIN_STABILITY]
    jc_by_k = {candidate.k: candidate.jc for candidate in candidates}
    for k in stable_ks:
        if k + 1 in jc_by_k and jc_by_k[k] - jc_by_k[k + 1] < MIN_VARIANCE_GAIN * total_jc:
            gain = f"{MIN_VARIANCE_GAIN:.0%}"
            return k, f"the seeds agree on it, and one more would explain under {gain} more of the variation"
    if stable_ks:
        return stable_ks[-1], "it is the largest k tried that the seeds agree on; a larger one may be better still"
    best_candidate = max(candidates, key=lambda candidate: candidate.stability)
    return best_candidate.k, "the seeds agree on no k, but most nearly on this one"
