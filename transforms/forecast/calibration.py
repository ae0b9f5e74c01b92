"""Fits the features' weights on earlier dates whose outcome is known, and the intercept that preserves the total."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
lazy from scipy.optimize import brentq, minimize
lazy from scipy.special import expit

from hotel_rfm.transforms.forecast.features import DEFAULT_WEIGHTS, ForecastFeatures
from hotel_rfm.transforms.forecast.pareto_nbd import Float64Array

PERIODS_PER_HORIZON = 4  # training periods overlap, so each stay is the outcome of this many

_WEIGHT_PENALTY = 10.0  # L2 penalty on the distance from DEFAULT_WEIGHTS
_INTERCEPT_PENALTY = 0.1
_MAX_ABSOLUTE_INTERCEPT = 200.0  # brackets the root; log odds are far smaller


@dataclass(frozen=True)
class TrainingPeriod:
    """The guests' features on an earlier date, and whether each returned within the horizon."""

    features: ForecastFeatures
    has_returned: NDArray[np.bool_]


def fit_weights(periods: list[TrainingPeriod]) -> tuple[float, ...]:
    """Return the features' weights from a ridge logistic regression, with Pareto/NBD's log odds as the offset.

    Each period has its own intercept, so that a generally good or bad year does not affect the weights.
    """
    weight_count = len(DEFAULT_WEIGHTS)
    prior_mean = np.array([*DEFAULT_WEIGHTS, *[0.0] * len(periods)])
    penalties = np.array([_WEIGHT_PENALTY] * weight_count + [_INTERCEPT_PENALTY] * len(periods))
    designs = [np.vstack([period.features.to_matrix(), np.ones(len(period.has_returned))]) for period in periods]
    offsets = [period.features.compute_log_odds() for period in periods]
    parameter_indices = [[*range(weight_count), weight_count + number] for number in range(len(periods))]

    # einsum is used because a BLAS product rounds differently depending on the number of threads.
    def compute_log_odds(parameters: Float64Array) -> list[Float64Array]:
        """Return each period's log odds (guests,). `parameters` has the weights, then one intercept per period."""
        return [
            offset + np.einsum("i,in->n", parameters[indices], design)
            for offset, indices, design in zip(offsets, parameter_indices, designs, strict=True)
        ]

    def compute_loss(parameters: Float64Array) -> tuple[float, Float64Array]:
        """Return the penalized negative log likelihood and its gradient."""
        distance = parameters - prior_mean
        loss, gradient = (penalties * distance**2).sum() / 2, penalties * distance
        for period, log_odds, indices, design in zip(
            periods, compute_log_odds(parameters), parameter_indices, designs, strict=True
        ):
            loss += (np.log1p(np.exp(log_odds)) - period.has_returned * log_odds).sum() / PERIODS_PER_HORIZON
            gradient[indices] += (
                np.einsum("in,n->i", design, expit(log_odds) - period.has_returned) / PERIODS_PER_HORIZON
            )
        return float(loss), gradient

    def compute_hessian(parameters: Float64Array) -> Float64Array:
        """Return the Hessian of `compute_loss` at `parameters`."""
        hessian = np.diag(penalties)
        for log_odds, indices, design in zip(compute_log_odds(parameters), parameter_indices, designs, strict=True):
            probability = expit(log_odds)
            variance = probability * (1 - probability) / PERIODS_PER_HORIZON
            hessian[np.ix_(indices, indices)] += np.einsum("in,jn->ij", design * variance, design)
        return hessian

    optimum = minimize(compute_loss, prior_mean, jac=True, hess=compute_hessian, method="trust-exact")
    return tuple(optimum.x[:weight_count].tolist())


def fit_intercept(log_odds: Float64Array, expected_return_count: float) -> float:
    """Return the value to add to all `log_odds` so that the probabilities sum to `expected_return_count`.

    Raise ValueError if there is no such value within ±_MAX_ABSOLUTE_INTERCEPT.
    """

    def compute_excess(intercept: float) -> float:
        """Return the sum of the probabilities with `intercept`, minus `expected_return_count`."""
        return float(expit(log_odds + intercept).sum()) - expected_return_count

    return float(brentq(compute_excess, -_MAX_ABSOLUTE_INTERCEPT, _MAX_ABSOLUTE_INTERCEPT))
