"""Computes Pareto/NBD's log odds of a return, and the features that adjust them, such as a yearly pattern."""

import math
from dataclasses import dataclass

import numpy as np

from hotel_rfm.transforms.forecast.histories import DECAYED_STAY_UNITS, GuestHistories
from hotel_rfm.transforms.forecast.pareto_nbd import Float64Array, Int64Array, ParetoNbd

# For spend, has returned, decayed stays, anniversaries and yearly pattern. They are the prior mean of a hotel's own.
DEFAULT_WEIGHTS = (0.25, 0.0, 0.1, 0.5, 0.5)
_ZERO_WEIGHTS = (0.0,) * len(DEFAULT_WEIGHTS)
_MIN_PROBABILITY = 1e-9  # keeps the log odds finite


@dataclass(frozen=True)
class ForecastFeatures:
    """The inputs of the logistic adjustment. Those that depend only on stay dates are stored per pattern."""

    pattern_index: Int64Array  # (guests,)
    spend: Float64Array  # (guests,) log spend per stay, relative to the median
    stays_given_return: Float64Array  # (guests,) expected stays, given at least one
    base_log_odds: Float64Array  # (patterns,) of a return, by Pareto/NBD alone
    timing: list[Float64Array]  # each (patterns,)

    def to_matrix(self) -> Float64Array:
        """Return the features as an array (features, guests), in the order of the weights."""
        return np.array([self.spend, *(values[self.pattern_index] for values in self.timing)])

    def compute_log_odds(self, weights: tuple[float, ...] = _ZERO_WEIGHTS, intercept: float = 0) -> Float64Array:
        """Return each guest's log odds of a return. The defaults give those of Pareto/NBD alone."""
        # A matrix product would round differently depending on the number of guests in the partition.
        pattern_log_odds = self.base_log_odds + intercept
        for weight, values in zip(weights[1:], self.timing, strict=True):
            pattern_log_odds += weight * values
        return pattern_log_odds[self.pattern_index] + weights[0] * self.spend


def compute_features(
    histories: GuestHistories, spend: Int64Array, base: ParetoNbd, median_stay_spend: float, horizon_days: int
) -> ForecastFeatures:
    """Return the features of the guests in `histories`, whose total `spend` is in the same order, in money units."""
    patterns = histories.patterns
    active = base.predict_active_probability(patterns.repeat_count, patterns.span_days, patterns.age_days)
    return_if_active = base.predict_return_if_active(patterns.repeat_count, patterns.age_days, horizon_days)
    stays_if_active = base.predict_stays_if_active(patterns.repeat_count, patterns.age_days, horizon_days)
    probability = (active * return_if_active).clip(_MIN_PROBABILITY, 1 - _MIN_PROBABILITY)
    stays_given_return = np.maximum(stays_if_active / np.maximum(return_if_active, _MIN_PROBABILITY), 1)
    relative_spend = spend / (histories.stay_count * median_stay_spend)
    return ForecastFeatures(
        pattern_index=histories.pattern_index,
        spend=np.log((relative_spend + 0.1).clip(math.exp(-2), math.exp(2))),
        stays_given_return=stays_given_return[histories.pattern_index],
        base_log_odds=np.log(probability / (1 - probability)),
        timing=[
            (patterns.repeat_count > 0).astype(np.float64),
            np.log(1 + np.minimum(patterns.decayed_stays / DECAYED_STAY_UNITS, 10)),
            np.log(1 + 0.25 * patterns.anniversary_count / (active * stays_if_active + 0.02)),
            patterns.is_yearly.astype(np.float64),
        ],
    )
