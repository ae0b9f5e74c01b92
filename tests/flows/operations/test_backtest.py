import pickle
from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hotel_rfm.flows.job import plan_job
from hotel_rfm.flows.operations.backtest import run_backtest
from hotel_rfm.flows.operations.synthetic_data import generate_bookings
from hotel_rfm.flows.pipeline import read_bookings
from hotel_rfm.flows.runtime.runner import Runner
from hotel_rfm.flows.runtime.workspace import open_workspace
from hotel_rfm.flows.steps import forecast
from hotel_rfm.flows.steps.state import load_suppression_list
from support.hotel import AS_OF, run_command

CUTOFF_DATE = AS_OF - timedelta(365)
FORECAST_LABEL = "Guests, by their forecast"
BOOKINGS = generate_bookings(5000, AS_OF)


def run_one_year_backtest(hotel):
    return run_backtest(plan_job(hotel.config), 365)


def fit_run_forecast(hotel):
    with open_workspace(plan_job(hotel.config), Runner()) as workspace:
        return forecast.fit_forecast(workspace, read_bookings(workspace, load_suppression_list(workspace)), AS_OF)


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    monkeypatch.setattr(forecast, "TRAINING_BOOKING_COUNT", 2000)


def test_backtest_scores_forecast_above_grades(hotel):
    result = run_one_year_backtest(hotel.write_export(BOOKINGS))
    assert result.ranking_scores[FORECAST_LABEL].auc > result.ranking_scores["Guests, by their R + F + M"].auc
    assert result.calibration["predicted"].sum() == pytest.approx(result.calibration["returned"].sum(), rel=0.5)
    out = run_command("backtest", hotel.config).out
    assert FORECAST_LABEL in out and "Predicted" in out


@pytest.mark.parametrize("has_booked_at", [False, True])
def test_forecast_ignores_bookings_made_after_cutoff(hotel, has_booked_at):
    rows = BOOKINGS.with_columns(booked_at=pl.col("check_in") - timedelta(40))
    is_later = pl.col("booked_at" if has_booked_at else "check_out") > CUTOFF_DATE
    later = rows.filter(is_later).with_columns(pl.col("guest_id").shuffle(1), pl.col("amount") * 3)
    later = later.with_columns(
        status=pl.when(pl.int_range(pl.len()) % 2 == 0).then(pl.lit("cancelled")).otherwise("status")
    )
    first, second = (
        run_one_year_backtest(hotel.write_export(export if has_booked_at else export.drop("booked_at"))).calibration
        for export in (rows, pl.concat([rows.filter(~is_later), later]))
    )
    assert_frame_equal(first.drop("returned"), second.drop("returned"), check_exact=True)
    assert not first["returned"].equals(second["returned"])


def test_forecast_uses_bookings_made_before_cutoff(hotel):
    without = run_one_year_backtest(hotel.write_export(BOOKINGS))
    known = run_one_year_backtest(
        hotel.write_export(BOOKINGS.with_columns(booked_at=pl.col("check_in") - timedelta(120)))
    )
    assert known.ranking_scores[FORECAST_LABEL].auc > without.ranking_scores[FORECAST_LABEL].auc + 0.02


def test_scores_exclude_accounts(hotel):
    result = run_one_year_backtest(hotel.write_export(BOOKINGS).configure(rfm={"account_bookings_per_year": 3}))
    assert 0 < result.calibration["guests"].sum() < result.by_segment["guests"].sum()


def test_rows_without_guest_id_do_not_lower_kept_fraction(hotel):
    anonymous = BOOKINGS.with_columns(pl.col("booking_id") + "x", guest_id=None)
    kept_fraction = fit_run_forecast(hotel.write_export(pl.concat([BOOKINGS, anonymous]))).model.kept_fraction
    assert kept_fraction == pytest.approx(BOOKINGS["status"].is_in(["checked_out", "confirmed"]).mean())


def test_model_is_independent_of_partition_count(hotel):
    unpartitioned = fit_run_forecast(hotel.write_export(BOOKINGS))
    assert unpartitioned.model.kept_fraction == pytest.approx(
        BOOKINGS["status"].is_in(["checked_out", "confirmed"]).mean()
    )
    hotel.write_export(BOOKINGS.reverse()).configure(execution={"partitions": 8})
    assert pickle.loads(pickle.dumps(fit_run_forecast(hotel))) == unpartitioned


def test_warning_gives_reason_when_there_is_no_forecast(hotel):
    hotel.write_export(BOOKINGS).configure(rfm={"window_days": 30})
    assert "too little history" in fit_run_forecast(hotel).warning
    assert "too little history" in run_command("backtest", hotel.config).out
    assert fit_run_forecast(hotel.configure(forecast={"days": 0})) == forecast.ForecastFit(None, None)
