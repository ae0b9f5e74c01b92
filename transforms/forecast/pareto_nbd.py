"""The Pareto/NBD model of Schmittlein, Morrison and Colombo (1987), with time in days.

A guest stays at a constant rate, drawn from gamma(r, alpha), until they churn at a rate drawn from gamma(s, beta).
The paper's x, t_x and T are `repeat_count`, `span_days` and `age_days` here, each an array of shape (n,).
Gauss-Legendre quadrature replaces its hypergeometric function.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
lazy from scipy.optimize import minimize

Float64Array = NDArray[np.float64]
Int64Array = NDArray[np.int64]

_PRIOR_VARIANCE = 9.0  # of each parameter's logarithm: weak, but it gives every history a finite optimum
_MAX_LOG_DISTANCE_FROM_PRIOR = 20.0  # bounds the search, so that no trial step overflows
_MAX_LOG_ODDS = 200.0
_LOG_TIME_OFFSET_DAYS = 10.0
_BLOCK_HISTORY_COUNT = 1000  # so that a block's arrays fit in the CPU cache


def _compute_quadrature(node_count: int) -> list[tuple[float, float]]:
    """Return the Gauss-Legendre (node, weight) pairs for an integral from 0 to 1."""
    nodes, weights = np.polynomial.legendre.leggauss(node_count)
    return list(zip(((nodes + 1) / 2).tolist(), (weights / 2).tolist(), strict=True))


_PAST_QUADRATURE = _compute_quadrature(12)
_FUTURE_QUADRATURE = _compute_quadrature(5)


@dataclass(frozen=True)
class ParetoNbd:
    """The model's four parameters, and its predictions."""

    r: float
    alpha: float
    s: float
    beta: float

    def predict_active_probability(
        self, repeat_count: Int64Array, span_days: Int64Array, age_days: Int64Array
    ) -> Float64Array:
        """Return the probability that each guest has not churned."""
        shape = self.r + repeat_count
        log_active_term = shape * np.log(self.alpha + age_days) + self.s * np.log(self.beta + age_days)
        churn_odds = np.zeros(len(age_days))
        for day, weight in _iter_churn_days(span_days, age_days):
            log_odds = log_active_term - shape * np.log(self.alpha + day) - (self.s + 1) * np.log(self.beta + day)
            churn_odds += weight * np.exp(np.minimum(log_odds, _MAX_LOG_ODDS))
        return 1 / (1 + self.s * churn_odds)

    def predict_return_if_active(
        self, repeat_count: Int64Array, age_days: Int64Array, horizon_days: int
    ) -> Float64Array:
        """Return the probability that an active guest's next stay comes within `horizon_days` and before churn."""
        shape, scale = self.r + repeat_count, self.alpha + age_days
        within_horizon = -np.expm1(-shape * np.log1p(horizon_days / scale))
        relative_scale, survival = scale / (self.beta + age_days), np.zeros(len(age_days))
        for node, weight in _FUTURE_QUADRATURE:  # the nodes are quantiles of the wait for the next stay
            wait = np.exp(np.log(1 - node * within_horizon) / -shape) - 1
            survival += weight * np.exp(-self.s * np.log(1 + wait * relative_scale))
        return np.asarray(within_horizon * survival)

    def predict_stays_if_active(
        self, repeat_count: Int64Array, age_days: Int64Array, horizon_days: int
    ) -> Float64Array:
        """Return an active guest's expected number of stays within `horizon_days`."""
        scale, power = self.beta + age_days, 1 - self.s
        growth = np.log1p(horizon_days / scale)
        active_days = scale * (np.expm1(power * growth) / power if power else growth)
        return np.asarray((self.r + repeat_count) / (self.alpha + age_days) * active_days)


def fit_pareto_nbd(
    repeat_count: Int64Array, span_days: Int64Array, age_days: Int64Array, prior_variance: float = _PRIOR_VARIANCE
) -> ParetoNbd:
    """Return the maximum a posteriori parameters, under a normal prior on their logarithms.

    The result does not depend on the order of the guests.
    """
    dimensions = (int(repeat_count.max()) + 1, int(span_days.max()) + 1, int(age_days.max()) + 1)
    history_keys, guest_counts = np.unique(
        np.ravel_multi_index((repeat_count, span_days, age_days), dimensions), return_counts=True
    )
    key_blocks = np.array_split(history_keys, math.ceil(len(history_keys) / _BLOCK_HISTORY_COUNT))
    blocks = [_HistoryBlock(*np.unravel_index(keys, dimensions)) for keys in key_blocks]
    prior_mean = np.log([1, max(int(age_days.sum()), 1) / (repeat_count.sum() + 1), 1, 365])

    def compute_loss(log_parameters: Float64Array) -> tuple[float, Float64Array]:
        """Return the negative log posterior and its gradient."""
        likelihoods, gradients = zip(*(block.compute_log_likelihood(log_parameters) for block in blocks), strict=True)
        distance = log_parameters - prior_mean
        loss = (distance**2).sum() / (2 * prior_variance) - (np.concatenate(likelihoods) * guest_counts).sum()
        return float(loss), distance / prior_variance - (np.concatenate(gradients, axis=1) * guest_counts).sum(axis=1)

    bounds = [(mean - _MAX_LOG_DISTANCE_FROM_PRIOR, mean + _MAX_LOG_DISTANCE_FROM_PRIOR) for mean in prior_mean]
    optimum = minimize(compute_loss, prior_mean, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-12})
    return ParetoNbd(*np.exp(optimum.x).tolist())


def _iter_churn_days(span_days: Int64Array, age_days: Int64Array) -> Iterator[tuple[Float64Array, Float64Array]]:
    """Yield the quadrature's (day, weight) for a churn between the last stay and now, spaced in log time."""
    start = span_days + _LOG_TIME_OFFSET_DAYS
    log_width = np.log((age_days + _LOG_TIME_OFFSET_DAYS) / start)
    for node, weight in _PAST_QUADRATURE:
        offset_day = start * np.exp(node * log_width)
        yield offset_day - _LOG_TIME_OFFSET_DAYS, weight * log_width * offset_day


class _HistoryBlock:
    """A block of n distinct histories, with the quadrature precomputed for repeated evaluation."""

    def __init__(self, repeat_count: Int64Array, span_days: Int64Array, age_days: Int64Array) -> None:
        self._repeat_count = repeat_count
        days, weights = zip(*_iter_churn_days(span_days, age_days), strict=True)
        # One row per possible day of churn, and a last row for a guest who is still active.
        self._days, self._weights = np.array([*days, age_days]), np.array(weights)

    def compute_log_likelihood(self, log_parameters: Float64Array) -> tuple[Float64Array, Float64Array]:
        """Return the log likelihoods (n,) and their gradients (4, n) with respect to log (r, alpha, s, beta)."""
        r, alpha, s, beta = map(math.exp, log_parameters)
        _, log_alpha, _, log_beta = log_parameters
        shape, stay_scale, churn_scale = r + self._repeat_count, alpha + self._days, beta + self._days
        log_stay_scale, log_churn_scale = np.log(stay_scale), np.log(churn_scale)
        exponents = -shape * log_stay_scale - s * log_churn_scale
        max_exponent = exponents[0]  # the exponent decreases with the day
        posterior = np.exp(exponents - max_exponent)
        posterior[:-1] *= s * self._weights / churn_scale[:-1]
        normalizer = posterior.sum(axis=0)
        posterior /= normalizer

        factors = r + np.arange(self._repeat_count.max())  # Γ(r + x) / Γ(r) is the product of the first x of these
        log_gamma_ratio = np.append(0, np.log(factors).cumsum())[self._repeat_count]
        digamma_difference = np.append(0, (1 / factors).cumsum())[self._repeat_count]
        log_likelihood = log_gamma_ratio + r * log_alpha + s * log_beta + max_exponent + np.log(normalizer)
        posterior_per_scale = posterior / churn_scale
        gradients = [
            r * (digamma_difference + log_alpha - np.einsum("dn,dn->n", posterior, log_stay_scale)),
            r - alpha * shape * (posterior / stay_scale).sum(axis=0),
            s * (log_beta - np.einsum("dn,dn->n", posterior, log_churn_scale)) + 1 - posterior[-1],
            s - beta * ((s + 1) * posterior_per_scale.sum(axis=0) - posterior_per_scale[-1]),
        ]
        return log_likelihood, np.array(gradients)
