"""Scores the forecast against the sum of grades and lifetimes' models, on public logs and synthetic hotels."""

import contextlib
import io
import os
import warnings
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
lazy import lifetimes
lazy from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.data import AS_OF, generate_shaped_bookings
from benchmarks.timing import format_ratio, measure_calls_interleaved, print_table
from hotel_rfm.config.settings import GradeSettings, RfmSettings
from hotel_rfm.transforms.evaluation.backtest_metrics import forecast_at_cutoff
from hotel_rfm.transforms.forecast.training import (
    TRAINING_BOOKING_COUNT,
    combine_samples,
    fit_forecast_model,
    sample_guest_bookings,
)
from hotel_rfm.transforms.forecast.upcoming import DEFAULT_KEPT_FRACTION, filter_known_bookings
from hotel_rfm.transforms.guests.distribution import compute_distributions
from hotel_rfm.transforms.guests.grades import GRADE_COLUMNS, add_grades, choose_cutoffs
from hotel_rfm.transforms.guests.rfm import measure_guests
from hotel_rfm.transforms.guests.stays import assign_stays, sort_by_guest
from hotel_rfm.transforms.money import MONEY_UNITS

PUBLIC_DATA_DIRECTORY = Path(os.environ.get("HOTEL_RFM_SHARED", Path(__file__).parents[2] / "shared"), "data")
_PEERS = {"BG/NBD": "BetaGeoFitter", "MBG/NBD": "ModifiedBetaGeoFitter"}
_PUBLIC_CUTOFFS = {
    "cdnow_master": [("1997-06-30", 365), ("1997-09-30", 270), ("1997-12-31", 180), ("1998-03-31", 90)],
    "online_retail_2_orders": [("2010-06-30", 365), ("2010-12-09", 365), ("2011-06-09", 180), ("2011-09-09", 90)],
}
_HOTEL_CUTOFFS = [("2023-12-31", 365), ("2024-12-31", 365), ("2025-06-30", 180)]


def benchmark_forecast() -> None:
    """Print the AUC and log loss of each model at each cutoff date, and the time to fit and forecast."""
    cases = [
        (case_type, f"{name}, {cut}, {days}", _score_models(log, cut, days))
        for case_type, name, log, cut, days in _iter_cases()
    ]
    groups = {
        case_type: [scores for case_kind, _, scores in cases if case_kind == case_type] for case_type, _, _ in cases
    }
    groups["all"] = [scores for _, _, scores in cases]
    means = {f"Mean of {case_type}": np.mean(scores, axis=0) for case_type, scores in groups.items()}
    rows = {name: scores for _, name, scores in cases} | means
    models = [*_PEERS, "forecast"]
    print_table(
        "Who comes back",
        ["Data, cut, days", "AUC: grades", *models, f"Log loss: {models[0]}", *models[1:]],
        ([name, *(f"{score:.3f}" for score in scores)] for name, scores in rows.items()),
    )
    print_table(
        "The forecast's lead",
        ["Cuts", "AUC over grades", "AUC over the better peer", "Log loss under the better peer"],
        (
            [
                name,
                _format_lead(mean[3] - mean[0], 0.01),
                _format_lead(mean[3] - max(mean[1:3]), 0.005),
                _format_lead(min(mean[4:6]) - mean[6], 0),
            ]
            for name, mean in means.items()
        ),
    )
    _benchmark_speed()


def generate_seasonal_hotel(guests: int, seed: int, yearly_fraction: float) -> pl.DataFrame:
    """Return synthetic stays: some guests return about yearly and the others at random, until they churn."""
    random, history = np.random.default_rng(seed), 5 * 365
    rows = []
    for guest in range(guests):
        day, rate, spend = random.uniform(0, history), random.gamma(0.5, 1.2 / 365), random.lognormal(5.5, 0.6)
        is_yearly, churn_day = random.random() < yearly_fraction, day + random.exponential(900)
        while day < min(history, churn_day):
            rows.append((str(guest), AS_OF - timedelta(history - int(day)), spend * random.lognormal(0, 0.3)))
            day += 365 * random.geometric(0.7) + random.normal(0, 12) if is_yearly else random.exponential(1 / rate)
    return pl.DataFrame(rows, ["guest_id", "check_in", "amount"], orient="row").with_columns(check_out="check_in")


def _iter_cases() -> Iterator[tuple[str, str, pl.DataFrame, date, int]]:
    for name, cutoffs in _PUBLIC_CUTOFFS.items():
        if not (path := PUBLIC_DATA_DIRECTORY / f"{name}.parquet").exists():
            print(f"Left out: {path} is missing.")
            continue
        log = _to_bookings(
            pl.read_parquet(path).select("amount", guest_id="customer", check_in="date", check_out="date")
        )
        yield from (("public logs", name, log, date.fromisoformat(cut), days) for cut, days in cutoffs)
    hotels = {
        "synthetic demo": generate_shaped_bookings(40_000).filter(status="checked_out"),
        "synthetic city hotel": generate_seasonal_hotel(15_000, 1, yearly_fraction=0.03),
        "synthetic resort": generate_seasonal_hotel(15_000, 2, yearly_fraction=0.3),
    }
    for name, rows in hotels.items():
        log = _to_bookings(rows)
        yield from (("synthetic hotels", name, log, date.fromisoformat(cut), days) for cut, days in _HOTEL_CUTOFFS)


def _to_bookings(rows: pl.DataFrame) -> pl.DataFrame:
    amount = (pl.col("amount").cast(pl.Float64) * MONEY_UNITS).round().cast(pl.Int64)
    return sort_by_guest(
        rows.select("guest_id", "check_in", "check_out", amount, property=None, booked_at=None, rows=1)
    )


def _forecast_log(log: pl.DataFrame, cut: date, days: int) -> pl.DataFrame:
    fraction = TRAINING_BOOKING_COUNT / int((log["check_out"] <= cut).sum())
    sample = combine_samples([filter_known_bookings(sample_guest_bookings(log, fraction), cut)], cut, RfmSettings())
    return forecast_at_cutoff(log, fit_forecast_model(sample, cut, days, DEFAULT_KEPT_FRACTION), RfmSettings())


def _summarize_for_lifetimes(log: pl.DataFrame, cut: date) -> pl.DataFrame:
    """Return x, t_x and T in weeks, as lifetimes takes them, from the same stays that the forecast sees."""
    weeks_ago = (cut - pl.col("check_in")).dt.total_days() / 7
    stays = assign_stays(log, cut).filter("is_stay_start")
    return stays.group_by("guest_id").agg(x=pl.len() - 1, t_x=weeks_ago.max() - weeks_ago.min(), T=weeks_ago.max())


def _fit_peer(peer: str, history: list[Any]) -> Any:
    """Fit a model of lifetimes with the smallest penalty at which it converges."""
    for penalty in (0, 0.001, 0.01, 0.1):
        with (
            contextlib.suppress(lifetimes.utils.ConvergenceError),
            contextlib.redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
        ):
            return getattr(lifetimes, _PEERS[peer])(penalty).fit(*history)
    raise RuntimeError(f"{peer} did not converge")


def _predict_peer_probability(peer: str, guests: pl.DataFrame, days: int) -> Any:
    """Return a peer's return probabilities. Its guests churn only at a purchase, so the wait is that of the NBD."""
    x, t_x, age = history = [guests[name].cast(pl.Float64).to_numpy() for name in ("x", "t_x", "T")]
    model = _fit_peer(peer, history)
    r, alpha = model.params_["r"], model.params_["alpha"]
    active = np.ravel(model.conditional_probability_alive(x, t_x, age))
    return active * (1 - ((alpha + age) / (alpha + age + days / 7)) ** (r + x))


def _score_models(log: pl.DataFrame, cut: date, days: int) -> list[float]:
    guests = measure_guests(log, cut, RfmSettings()).guests.filter(~pl.col("likely_account"))
    guests = add_grades(guests, choose_cutoffs(compute_distributions(guests), GradeSettings()))
    guests = guests.select("guest_id", grades=pl.sum_horizontal(GRADE_COLUMNS.values()))
    guests = (
        guests.join(_summarize_for_lifetimes(log, cut), on="guest_id")
        .join(_forecast_log(log, cut, days), on="guest_id")
        .sort("guest_id")
    )
    later = assign_stays(log, cut + timedelta(days)).filter("is_stay_start", pl.col("check_out") > cut)
    returned = guests["guest_id"].is_in(later["guest_id"].implode()).to_numpy()
    probabilities = [
        *(_predict_peer_probability(peer, guests, days) for peer in _PEERS),
        guests["return_chance"].to_numpy(),
    ]
    return [
        *(roc_auc_score(returned, order) for order in [guests["grades"].to_numpy(), *probabilities]),
        *(log_loss(returned, probability.clip(1e-6, 1 - 1e-6)) for probability in probabilities),
    ]


def _format_lead(lead: float, target: float) -> str:
    return f"{lead:+.4f} ({'' if lead >= target else 'misses '}{target:g})"


def _benchmark_speed() -> None:
    """Time both models. Ours starts from bookings; lifetimes is given its summary, and forecasts no revenue."""
    log = _to_bookings(generate_shaped_bookings(2_500_000).filter(status="checked_out")).filter(
        pl.col("guest_id").rle_id() < 10**6
    )
    summary = _summarize_for_lifetimes(log, AS_OF)
    history = [summary[name].cast(pl.Float64).to_numpy() for name in ("x", "t_x", "T")]

    def run_peer(_: int) -> object:
        model = _fit_peer("BG/NBD", history)
        stays = model.conditional_expected_number_of_purchases_up_to_time(365 / 7, *history)
        return stays, model.conditional_probability_alive(*history)

    our_seconds = measure_calls_interleaved({"forecast": lambda _: _forecast_log(log, AS_OF, 365)}, rounds=3)[
        "forecast"
    ][0]
    peer_seconds = measure_calls_interleaved({"lifetimes": run_peer}, rounds=1)["lifetimes"][0]
    print_table(
        "Fit and forecast",
        ["Synthetic guests", "Forecast", "lifetimes BG/NBD", "Faster by"],
        [
            [
                f"{summary.height:,}",
                f"{our_seconds:.2f} s",
                f"{peer_seconds:.1f} s",
                format_ratio(peer_seconds / our_seconds, 15),
            ]
        ],
    )
