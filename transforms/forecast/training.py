"""Fits the forecast model to a sample of guests. A hash selects them, so row order and partitions have no effect."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl
from numpy.typing import NDArray
lazy from scipy.special import expit

from hotel_rfm.config.settings import RfmSettings
from hotel_rfm.transforms.forecast.calibration import PERIODS_PER_HORIZON, TrainingPeriod, fit_intercept, fit_weights
from hotel_rfm.transforms.forecast.features import DEFAULT_WEIGHTS, compute_features
from hotel_rfm.transforms.forecast.histories import StayStarts, build_histories, extract_stay_starts, sum_guest_spend
from hotel_rfm.transforms.forecast.pareto_nbd import Int64Array, ParetoNbd, fit_pareto_nbd
from hotel_rfm.transforms.forecast.upcoming import summarize_upcoming_stays
from hotel_rfm.transforms.formatting import format_count
from hotel_rfm.transforms.guests.accounts import detect_accounts
from hotel_rfm.transforms.guests.stays import assign_stays

TRAINING_BOOKING_COUNT = 50_000  # the approximate size of the sample; nine parameters need no more

_SAMPLE_HASH_SEED = 7  # differs from the seed that assigns guests to partitions
_MAX_HASH = 2**64 - 1
_MIN_GUEST_COUNT = 50
_MIN_REPEAT_GUEST_COUNT = 10
_MIN_HISTORY_DAYS = 90
_MAX_HORIZON_TO_HISTORY_RATIO = 5
_MAX_TRAINING_PERIOD_COUNT = 8
_MIN_UNBOOKED_FRACTION = 0.25


class InsufficientHistoryError(Exception):
    """The sample is too small or too short for a forecast. The message completes a published warning."""


@dataclass(frozen=True)
class ForecastModel:
    """Everything needed to forecast any partition's guests. Spend is in money units."""

    as_of: date
    horizon_days: int
    base: ParetoNbd
    weights: tuple[float, ...]
    intercept: float  # keeps the expected number of returns at Pareto/NBD's, whatever the weights
    median_stay_spend: float  # the median over guests of their spend per stay
    mean_stay_spend: float
    kept_fraction: float  # of bookings, those not cancelled
    unbooked_fraction: float  # of the expected stays, those not booked yet


def sample_guest_bookings(bookings: pl.DataFrame, fraction: float) -> pl.DataFrame:
    """Return all bookings of approximately `fraction` of the guests, in their original order."""
    if fraction >= 1:
        return bookings
    return bookings.filter(bookings["guest_id"].hash(_SAMPLE_HASH_SEED) <= int(fraction * _MAX_HASH))


def combine_samples(samples: Iterable[pl.DataFrame], as_of: date, settings: RfmSettings) -> pl.DataFrame:
    """Concatenate the partitions' samples in order of guest id, drop the accounts, and apply `assign_stays`."""
    bookings = pl.concat(samples, how="vertical_relaxed").sort("guest_id", maintain_order=True)
    with_accounts = assign_stays(bookings, as_of, settings.window_days)
    is_account = with_accounts.select(detect_accounts(with_accounts, settings)).to_series()
    return assign_stays(bookings.filter(~is_account), as_of, settings.window_days)


def fit_forecast_model(sample: pl.DataFrame, as_of: date, horizon_days: int, kept_fraction: float) -> ForecastModel:
    """Fit the model for the `horizon_days` after `as_of` to the output of `combine_samples`.

    Raises:
        InsufficientHistoryError: The sample has too few guests, repeat guests or days.
    """
    stays = extract_stay_starts(sample, as_of)
    if not len(stays.guest_index):
        raise InsufficientHistoryError("no guest has stayed yet, accounts aside")
    histories = build_histories(stays, horizon_days)
    span_days = histories.patterns.span_days[histories.pattern_index]
    age_days = histories.patterns.age_days[histories.pattern_index]
    _validate_history(span_days, age_days, horizon_days)

    base = fit_pareto_nbd(histories.stay_count - 1, span_days, age_days)
    spend = np.maximum(sum_guest_spend(sample)[histories.guest_index], 0)
    stay_spends = (spend / histories.stay_count)[spend > 0]
    median_stay_spend = float(np.median(stay_spends)) if len(stay_spends) else 1.0

    def build_period(days_back: int) -> TrainingPeriod:
        """Return the guests' features as of `days_back` days before `as_of`, and whether each then returned."""
        earlier = build_histories(stays.shift_as_of(days_back), horizon_days)
        earlier_spend = sum_guest_spend(sample, as_of - timedelta(days_back))[earlier.guest_index]
        return TrainingPeriod(
            features=compute_features(earlier, earlier_spend, base, median_stay_spend, horizon_days),
            has_returned=_flag_returning_guests(stays, days_back, horizon_days)[earlier.guest_index],
        )

    # A training period needs one horizon of history before its start, and one after it.
    step_days = max(horizon_days // PERIODS_PER_HORIZON, 1)
    period_starts = range(horizon_days, int(age_days.max()) - horizon_days + 1, step_days)[:_MAX_TRAINING_PERIOD_COUNT]
    weights = fit_weights(list(map(build_period, period_starts))) if period_starts else DEFAULT_WEIGHTS

    features = compute_features(histories, spend, base, median_stay_spend, horizon_days)
    log_odds = features.compute_log_odds(weights)
    intercept = fit_intercept(log_odds, float(expit(features.compute_log_odds()).sum()))
    expected_stay_count = float((expit(log_odds + intercept) * features.stays_given_return).sum())
    upcoming = summarize_upcoming_stays(sample, as_of, horizon_days)
    booked_stay_count = int(upcoming.filter(pl.col("guest_index").is_in(histories.guest_index))["stay_count"].sum())
    return ForecastModel(
        as_of=as_of,
        horizon_days=horizon_days,
        base=base,
        weights=weights,
        intercept=intercept,
        median_stay_spend=median_stay_spend,
        mean_stay_spend=float(spend.sum(dtype=np.float64)) / len(stays.guest_index),
        kept_fraction=kept_fraction,
        unbooked_fraction=max(_MIN_UNBOOKED_FRACTION, 1 - kept_fraction * booked_stay_count / expected_stay_count),
    )


def _validate_history(span_days: Int64Array, age_days: Int64Array, horizon_days: int) -> None:
    """Raise InsufficientHistoryError unless there are enough days, guests and repeat guests.

    The minimums are 90 days (or a fifth of `horizon_days`, if that is more), 50 guests and 10 repeat guests.
    """
    history_days = int(age_days.max())
    required_days = max(_MIN_HISTORY_DAYS, horizon_days // _MAX_HORIZON_TO_HISTORY_RATIO)
    if history_days < required_days:
        raise InsufficientHistoryError(
            f"the stays cover {format_count(history_days, 'day')}, and it needs {required_days:,}"
        )
    if (guest_count := len(age_days)) < _MIN_GUEST_COUNT:
        raise InsufficientHistoryError(f"it needs {_MIN_GUEST_COUNT} guests, and found {guest_count}")
    if (repeat_guest_count := np.count_nonzero(span_days)) < _MIN_REPEAT_GUEST_COUNT:
        raise InsufficientHistoryError(
            f"it needs {_MIN_REPEAT_GUEST_COUNT} guests who have come back, and found {repeat_guest_count}"
        )


def _flag_returning_guests(stays: StayStarts, days_back: int, horizon_days: int) -> NDArray[np.bool_]:
    """Return, indexed by `guest_index`, whether a stay began in the horizon that started `days_back` days ago."""
    has_returned = np.zeros(stays.guest_index[-1] + 1, np.bool_)
    is_in_horizon = (stays.days_ago < days_back) & (stays.days_ago >= days_back - horizon_days)
    has_returned[stays.guest_index[is_in_horizon]] = True
    return has_returned
