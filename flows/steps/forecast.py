"""The step that fits the forecast model on a sample of guests, so that each partition can then forecast its own."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

import polars as pl

from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.steps.resolve import ResolvedBookings
from hotel_rfm.transforms.forecast.training import (
    TRAINING_BOOKING_COUNT,
    ForecastModel,
    InsufficientHistoryError,
    combine_samples,
    fit_forecast_model,
    sample_guest_bookings,
)
from hotel_rfm.transforms.forecast.upcoming import DEFAULT_KEPT_FRACTION, estimate_kept_fraction, filter_known_bookings


@dataclass(frozen=True)
class ForecastFit:
    """The fitted model, or a warning that says why there is none. Both are None if `forecast.days` is 0."""

    model: ForecastModel | None = None
    warning: str | None = None


def fit_forecast(workspace: Workspace, bookings: ResolvedBookings, as_of: date) -> ForecastFit:
    """Fit the model for the `forecast.days` after `as_of`.

    The result has no model if `forecast.days` is 0, and a warning instead of a model if the history is too short.
    """
    if not (horizon_days := workspace.settings.forecast.days):
        return ForecastFit()
    sample = combine_samples(_sample_partitions(bookings, as_of), as_of, bookings.rfm_settings)
    return _fit_sample(sample, as_of, horizon_days, estimate_kept_fraction(bookings.ledger, bookings.source.row_count))


def fit_backtest_forecast(
    workspace: Workspace, bookings: ResolvedBookings, cutoff_date: date, horizon_days: int
) -> ForecastFit:
    """Fit the model for the `horizon_days` after `cutoff_date`, from only the bookings that were known on that date.

    The ledger includes later cancellations, so DEFAULT_KEPT_FRACTION is used instead of an estimate. The result has no
    model if `forecast.days` is 0, and a warning instead of a model if the history is too short.
    """
    if not workspace.settings.forecast.days:
        return ForecastFit()
    known = (filter_known_bookings(sample, cutoff_date) for sample in _sample_partitions(bookings, cutoff_date))
    sample = combine_samples(known, cutoff_date, bookings.rfm_settings)
    return _fit_sample(sample, cutoff_date, horizon_days, DEFAULT_KEPT_FRACTION)


def _sample_partitions(bookings: ResolvedBookings, as_of: date) -> Iterator[pl.DataFrame]:
    """Yield each partition's part of a sample of about TRAINING_BOOKING_COUNT bookings."""
    window_days = bookings.rfm_settings.window_days
    window_start = as_of - timedelta(window_days) if window_days else date.min
    # Only past bookings set the fraction, so that later ones cannot change which guests are sampled.
    past_totals = bookings.daily_totals.filter(pl.col("check_out").is_between(window_start, as_of))
    fraction = TRAINING_BOOKING_COUNT / max(int(past_totals["bookings"].sum()), 1)
    return bookings.frame.summarize(partial(sample_guest_bookings, fraction=fraction))


def _fit_sample(sample: pl.DataFrame, as_of: date, horizon_days: int, kept_fraction: float) -> ForecastFit:
    """Fit the model, and turn an InsufficientHistoryError into a warning."""
    try:
        return ForecastFit(fit_forecast_model(sample, as_of, horizon_days, kept_fraction))
    except InsufficientHistoryError as error:
        return ForecastFit(warning=f"There is too little history for a forecast: {error}.")
