"""Measures what guests did after a cutoff date, and scores how well a ranking or forecast predicted it."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
lazy from sklearn.metrics import roc_auc_score  # type: ignore[import-untyped]

from hotel_rfm.config.settings import RfmSettings
from hotel_rfm.transforms.bookings.outcomes import IS_COUNTED
from hotel_rfm.transforms.forecast.prediction import forecast_guests
from hotel_rfm.transforms.forecast.training import ForecastModel
from hotel_rfm.transforms.forecast.upcoming import filter_known_bookings
from hotel_rfm.transforms.guests.grades import GRADE_SUM
from hotel_rfm.transforms.guests.rfm import measure_guests
from hotel_rfm.transforms.guests.stays import assign_stays
from hotel_rfm.transforms.money import MONEY_UNITS, sum_units

TOP_GUEST_FRACTION = 0.2
PROBABILITY_BAND_COUNT = 5


@dataclass(frozen=True)
class OutcomeTotals:
    """One partition's sums of `guests`, `returned` and `revenue`. The groupings by forecast exclude accounts."""

    by_segment_and_grade_sum: pl.DataFrame  # also by `likely_account`
    by_return_chance: pl.DataFrame | None = None
    by_expected_revenue: pl.DataFrame | None = None


@dataclass(frozen=True)
class RankingScore:
    """How well a ranking of guests predicted their outcomes."""

    auc: float | None  # for returning; None if all guests returned, or none did
    top_revenue_fraction: float | None  # from the top TOP_GUEST_FRACTION of guests; None unless revenue is positive


def forecast_at_cutoff(bookings: pl.DataFrame, model: ForecastModel, settings: RfmSettings) -> pl.DataFrame:
    """Return `guest_id` and the forecast columns, from only the bookings that were known on the model's as-of date."""
    known = measure_guests(filter_known_bookings(bookings, model.as_of), model.as_of, settings)
    return forecast_guests(known, model).with_columns(known.guests["guest_id"])


def measure_later_outcomes(
    guests: pl.DataFrame, bookings: pl.DataFrame, cutoff_date: date, end_date: date
) -> pl.DataFrame:
    """Return for each of the graded `guests` whether they `returned` after `cutoff_date`, and their `revenue`.

    Bookings count if they checked out by `end_date`. Extending a stay adds revenue, but is not a return.
    `revenue` is in money units, and null for a guest with no such booking. The other columns are `guest_id`,
    `segment_id`, `score`, `likely_account` and `guests`, which is 1.
    """
    # Rooms that check in together are in no particular order, so the first of them to check out dates the stay.
    first_check_out = pl.when("is_in_stay").then("check_out").min().over("timeline_index", "check_in")
    outcomes = (
        assign_stays(bookings, end_date)
        .with_columns(is_return=pl.col("is_stay_start") & (first_check_out > cutoff_date))
        .filter(IS_COUNTED, pl.col("check_out") > cutoff_date)
        .group_by("guest_id")
        .agg(returned=pl.any("is_return"), revenue=sum_units(pl.col("amount")))
    )
    return (
        guests.select("guest_id", "segment_id", GRADE_SUM, "likely_account")
        .join(outcomes, on="guest_id", how="left")
        .with_columns(pl.col("returned").fill_null(False), guests=pl.lit(1, pl.UInt32))
    )


def sum_outcomes(outcomes: pl.DataFrame, forecast: pl.DataFrame | None) -> OutcomeTotals:
    """Sum the output of `measure_later_outcomes` by segment, grade sum and `likely_account`.

    With a `forecast` from `forecast_at_cutoff`, also sum its guests, without the accounts, by `return_chance` and by
    `expected_revenue`.
    """
    totals = _sum_by(outcomes, "segment_id", "score", "likely_account")
    if forecast is None:
        return OutcomeTotals(totals)
    guests = outcomes.filter(~pl.col("likely_account")).join(forecast, on="guest_id")
    return OutcomeTotals(totals, _sum_by(guests, "return_chance"), _sum_by(guests, "expected_revenue"))


def summarize_outcomes(totals: pl.DataFrame, key_column: str) -> pl.DataFrame:
    """Sum `guests`, `returned` and `revenue` by `key_column`, and add `return_rate` and `revenue_per_guest`.

    `revenue` stays in money units, but `revenue_per_guest` is a float in currency. The row order is unspecified.
    """
    return _sum_by(totals, key_column).with_columns(
        return_rate=pl.col("returned") / pl.col("guests"),
        revenue_per_guest=pl.col("revenue").cast(pl.Float64) / MONEY_UNITS / pl.col("guests"),
    )


def compute_calibration(by_return_chance: pl.DataFrame) -> pl.DataFrame:
    """Return the `guests`, and the `predicted` and actual (`returned`) returns, in each `band` of probability.

    The highest band comes first. Band 0 is under 20%, and band 4 is 80% or more. A band with no guests is omitted.
    """
    probability = pl.col("return_chance")
    band = (probability * PROBABILITY_BAND_COUNT).floor().clip(0, PROBABILITY_BAND_COUNT - 1).cast(pl.Int32)
    millionths = (probability * 1e6).round().cast(pl.Int64)  # an integer sum does not depend on the order
    return (
        by_return_chance.group_by(band=band)
        .agg(pl.sum("guests", "returned"), predicted=(millionths * pl.col("guests")).sum() / 1e6)
        .sort("band", descending=True)
    )


def score_ranking(ranked_totals: pl.DataFrame) -> RankingScore:
    """Score a ranking from the outcome totals of its groups, the best first. Guests in one group are tied.

    `auc` is None if all guests returned or none did, and `top_revenue_fraction` unless the total revenue is positive.
    """
    guests, returned, revenue = (
        ranked_totals[column].cast(pl.Float64).to_numpy() for column in ("guests", "returned", "revenue")
    )
    auc = top_revenue_fraction = None
    if 0 < returned.sum() < guests.sum():
        # Each group is two weighted samples with the same score: those who returned, and those who did not.
        labels, scores = np.repeat([True, False], len(guests)), np.tile(-np.arange(len(guests)), 2)
        auc = float(roc_auc_score(labels, scores, sample_weight=np.concatenate([returned, guests - returned])))
    if revenue.sum() > 0:
        top_revenue = np.interp(TOP_GUEST_FRACTION * guests.sum(), [0, *guests.cumsum()], [0, *revenue.cumsum()])
        top_revenue_fraction = float(top_revenue / revenue.sum())
    return RankingScore(auc, top_revenue_fraction)


def _sum_by(outcomes: pl.DataFrame, *key_columns: str) -> pl.DataFrame:
    """Sum `guests`, `returned` and `revenue` by `key_columns`, in no particular order."""
    return outcomes.group_by(*key_columns).agg(pl.sum("guests", "returned", "revenue"))
