"""Applies a fitted model to one partition's guests."""

import numpy as np
import polars as pl

from hotel_rfm.transforms.forecast.features import compute_features
from hotel_rfm.transforms.forecast.histories import build_histories, extract_stay_starts
from hotel_rfm.transforms.forecast.pareto_nbd import Float64Array
from hotel_rfm.transforms.forecast.training import ForecastModel
from hotel_rfm.transforms.forecast.upcoming import summarize_upcoming_stays
from hotel_rfm.transforms.guests.rfm import RfmResult
from hotel_rfm.transforms.money import MONEY_UNITS

_FORECAST_SCHEMA = pl.Schema({"return_chance": pl.Float64, "expected_stays": pl.Float64, "expected_revenue": pl.Int64})
_DECIMALS = 6
_UNITS_PER_CENT = MONEY_UNITS // 100
_MAX_REVENUE_CENTS = 10**15  # fits the published column
_PRIOR_STAY_COUNT = 0.3  # a guest's spend per stay is shrunk by this many stays at the hotel's mean


def add_forecast(rfm: RfmResult, model: ForecastModel | None) -> pl.DataFrame:
    """Return `rfm.guests` with the columns of `forecast_guests`. They are null for accounts, and without a `model`."""
    guests = rfm.guests
    if model is None:
        return guests.hstack(_FORECAST_SCHEMA.to_frame().clear(guests.height))
    return guests.hstack([column.set(guests["likely_account"], None) for column in forecast_guests(rfm, model)])


def forecast_guests(rfm: RfmResult, model: ForecastModel) -> pl.DataFrame:
    """Return `return_chance`, `expected_stays` and `expected_revenue` (in money units) for each row of `rfm.guests`.

    `rfm` must be measured on the model's as-of date.
    The first two are rounded to 6 decimals. The revenue is rounded to hundredths of the currency, and capped at
    _MAX_REVENUE_CENTS. Stays that are already booked are included, weighted by `model.kept_fraction`.
    """
    if rfm.guests.is_empty():
        return _FORECAST_SCHEMA.to_frame()
    probability, stay_count, stay_spend = _predict_unbooked_stays(rfm, model)
    revenue = stay_count * stay_spend

    upcoming = summarize_upcoming_stays(rfm.bookings, model.as_of, model.horizon_days)
    upcoming = rfm.guests.select("guest_index").with_row_index("row_index").join(upcoming, on="guest_index")
    rows, booked_count, amount, refunds = (
        upcoming[column].to_numpy() for column in ("row_index", "stay_count", "amount", "refunds")
    )
    probability[rows] = 1 - (1 - probability[rows]) * (1 - model.kept_fraction) ** booked_count
    stay_count[rows] += model.kept_fraction * booked_count
    booked_revenue = np.where(amount > 0, amount, booked_count * stay_spend[rows])
    revenue[rows] += model.kept_fraction * np.maximum(booked_revenue + refunds, 0)

    revenue_cents = np.rint(np.minimum(revenue / _UNITS_PER_CENT, _MAX_REVENUE_CENTS)).astype(np.int64)
    return pl.DataFrame(
        {
            "return_chance": probability.round(_DECIMALS),
            "expected_stays": np.maximum(stay_count, probability).round(_DECIMALS),
            "expected_revenue": revenue_cents * _UNITS_PER_CENT,
        }
    )


def _predict_unbooked_stays(rfm: RfmResult, model: ForecastModel) -> tuple[Float64Array, Float64Array, Float64Array]:
    """Return each guest's probability of a stay that is not booked yet, the expected number, and the spend on one.

    The spend is in money units, and is shrunk towards `model.mean_stay_spend`.
    """
    histories = build_histories(extract_stay_starts(rfm.bookings, model.as_of), model.horizon_days)
    spend = np.maximum(rfm.guests["monetary"].to_numpy(), 0)
    features = compute_features(histories, spend, model.base, model.median_stay_spend, model.horizon_days)
    odds = np.exp(features.compute_log_odds(model.weights, model.intercept))
    # The booked stays are among those that the model expects, so only `unbooked_fraction` of them remain.
    probability = 1 - np.exp(-model.unbooked_fraction * np.log(1 + odds))
    stay_count = model.unbooked_fraction * odds / (1 + odds) * features.stays_given_return
    stay_spend = (spend + _PRIOR_STAY_COUNT * model.mean_stay_spend) / (histories.stay_count + _PRIOR_STAY_COUNT)
    return probability, stay_count, stay_spend
