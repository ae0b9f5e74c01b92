from dataclasses import astuple
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import integrate, special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from hotel_rfm.config.settings import RfmSettings
from hotel_rfm.flows.operations.synthetic_data import generate_bookings
from hotel_rfm.transforms.forecast.calibration import TrainingPeriod, fit_weights
from hotel_rfm.transforms.forecast.features import DEFAULT_WEIGHTS, ForecastFeatures
from hotel_rfm.transforms.forecast.pareto_nbd import ParetoNbd, fit_pareto_nbd
from hotel_rfm.transforms.forecast.prediction import forecast_guests
from hotel_rfm.transforms.forecast.training import (
    InsufficientHistoryError,
    combine_samples,
    fit_forecast_model,
    sample_guest_bookings,
)
from hotel_rfm.transforms.guests.rfm import measure_guests
from hotel_rfm.transforms.guests.stays import sort_by_guest
from support.hotel import AS_OF, get_public_data_path


def to_bookings(rows):
    defaults = {"property": pl.lit(None), "booked_at": pl.lit(None), "check_out": pl.col("check_in")}
    rows = rows.with_columns(**{name: value for name, value in defaults.items() if name not in rows.columns})
    amount = (pl.col("amount").cast(pl.Float64) * 10_000).round().cast(pl.Int64)
    return sort_by_guest(rows.select("guest_id", "check_in", amount, *defaults, rows=1))


def fit_model(partitions, as_of=AS_OF, days=365, fraction=1):
    return fit_forecast_model(
        combine_samples([sample_guest_bookings(partition, fraction) for partition in partitions], as_of, RfmSettings()),
        as_of,
        days,
        0.8,
    )


def forecast_by_guest_id(bookings, model):
    rfm = measure_guests(bookings, model.as_of, RfmSettings())
    return forecast_guests(rfm, model).with_columns(rfm.guests["guest_id"]).sort("guest_id")


def forecast_single_guest(model, *stays):
    """Return one guest's forecast. A stay is (check-in, nights, optional booked_at), in days from AS_OF."""
    rows = [
        (
            "a",
            AS_OF + timedelta(day),
            AS_OF + timedelta(day + nights),
            200,
            AS_OF + timedelta(min(booked, default=-900)),
        )
        for day, nights, *booked in stays
    ]
    rows = pl.DataFrame(rows, ["guest_id", "check_in", "check_out", "amount", "booked_at"], orient="row")
    return forecast_by_guest_id(to_bookings(rows), model).row(0, named=True)


@pytest.fixture(scope="module")
def rows():
    return generate_bookings(8000, AS_OF).filter(pl.col("status") != "cancelled")


@pytest.fixture(scope="module")
def model(rows):
    return fit_model([to_bookings(rows)])


def test_fit_reproduces_fader_and_hardies_parameters():
    table = pl.read_csv(get_public_data_path("data/cdnow_summary.csv"))
    span, age = ((table[name] * 7).round().cast(pl.Int64).to_numpy() for name in ("t_x", "T"))
    published = (0.553, 10.578 * 7, 0.606, 11.669 * 7)
    no_prior = fit_pareto_nbd(table["x"].to_numpy(), span, age, prior_variance=1e9)
    assert astuple(no_prior) == pytest.approx(published, rel=0.003)
    assert astuple(fit_pareto_nbd(table["x"].to_numpy(), span, age)) == pytest.approx(published, rel=0.06)


@pytest.mark.parametrize(
    "base", [ParetoNbd(0.55, 74, 0.6, 82), ParetoNbd(0.3, 400, 1.0, 150), ParetoNbd(2, 30, 3, 900)]
)
@pytest.mark.parametrize(("x", "span", "age"), [(0, 0, 0), (0, 0, 1400), (1, 3, 200), (4, 700, 900), (40, 950, 1000)])
def test_quadrature_agrees_with_the_closed_forms(base, x, span, age):
    r, alpha, s, beta = astuple(base)
    power, larger, second = r + s + x, max(alpha, beta), s + 1 if alpha >= beta else r + x

    def compute_tail(day):
        series = special.hyp2f1(power, second, power + 1, abs(alpha - beta) / (larger + day))
        return series * ((alpha + age) / (larger + day)) ** (r + x) * ((beta + age) / (larger + day)) ** s

    def compute_survival(day):
        return (1 + day / (beta + age)) ** -s

    def compute_next_stay_density(day):
        return (r + x) / (alpha + age) * (1 + day / (alpha + age)) ** -(r + x + 1) * compute_survival(day)

    xs, spans, ages = np.array([[x], [span], [age]])
    assert base.predict_active_probability(xs, spans, ages)[0] == pytest.approx(
        1 / (1 + s / power * (compute_tail(span) - compute_tail(age)))
    )
    assert base.predict_return_if_active(xs, ages, 365)[0] == pytest.approx(
        integrate.quad(compute_next_stay_density, 0, 365)[0], abs=0.005
    )
    stays = (r + x) / (alpha + age) * integrate.quad(compute_survival, 0, 365)[0]
    assert base.predict_stays_if_active(xs, ages, 365)[0] == pytest.approx(stays)


@pytest.mark.parametrize(
    ("name", "cutoff_date", "auc"),
    [
        ("cdnow_master", date(1997, 6, 30), 0.727),
        ("online_retail_2_orders", date(2010, 6, 30), 0.750),
        ("online_retail_2_orders", date(2010, 12, 9), 0.780),
    ],
)
def test_auc_on_public_logs_matches_known_value(name, cutoff_date, auc):
    log = pl.read_parquet(get_public_data_path(f"data/{name}.parquet")).rename(
        {"customer": "guest_id", "date": "check_in"}
    )
    past = to_bookings(log.filter(pl.col("check_in") <= cutoff_date))
    guests = forecast_by_guest_id(past, fit_model([past], cutoff_date))
    later = log.filter(pl.col("check_in").is_between(cutoff_date, cutoff_date + timedelta(365), "right"))["guest_id"]
    returned = guests["guest_id"].is_in(later.implode())
    assert roc_auc_score(returned, guests["return_chance"]) == pytest.approx(auc, abs=0.003)


def test_forecast_is_independent_of_row_order_and_partitions(rows):
    second_rooms = rows.gather_every(5).with_columns(pl.col("check_out") + timedelta(2))
    rows = pl.concat([rows, second_rooms]).with_columns(property=(pl.col("booking_id").hash() % 3).cast(pl.String))
    unpartitioned = to_bookings(rows)
    shuffled = rows.sample(fraction=1, shuffle=True, seed=1)
    partitions = [to_bookings(shuffled.filter(pl.col("guest_id").hash() % 7 == number)) for number in range(7)]

    model = fit_model([unpartitioned], fraction=0.6)

    assert fit_model(partitions, fraction=0.6) == model
    partitioned_forecast = pl.concat(forecast_by_guest_id(partition, model) for partition in partitions).sort(
        "guest_id"
    )
    assert_frame_equal(partitioned_forecast, forecast_by_guest_id(unpartitioned, model), check_exact=True)


@pytest.mark.parametrize("days", [1, 30, 365, 3650])
@pytest.mark.parametrize("amount", [pl.col("amount"), pl.lit(None), pl.lit(0)])
def test_forecast_values_are_in_range(rows, days, amount):
    bookings = to_bookings(rows.with_columns(amount=amount))
    guests = forecast_by_guest_id(bookings, fit_model([bookings], days=days))
    assert (
        guests.height
        == rows.filter(pl.col("check_out") <= AS_OF, (amount.cast(pl.Float64) >= 0).fill_null(True))[
            "guest_id"
        ].n_unique()
    )
    assert guests["return_chance"].is_between(0, 1).all()
    assert (guests["expected_stays"].is_finite() & (guests["expected_stays"] >= guests["return_chance"])).all()
    assert ((guests["expected_revenue"] >= 0) & (guests["expected_revenue"] % 100 == 0)).all()


def test_fitted_weights_match_scikit_learn():
    """With so many guests the ridge penalty is negligible, and the true log odds have no offset."""
    random = np.random.default_rng(0)
    matrix = random.normal(size=(len(DEFAULT_WEIGHTS), 40_000))
    has_returned = random.random(matrix.shape[1]) < special.expit([1, -0.5, 0, 0.3, 2] @ matrix - 1)
    guest_indices = np.arange(matrix.shape[1])
    features = ForecastFeatures(guest_indices, matrix[0], np.ones_like(matrix[0]), 0 * matrix[0], list(matrix[1:]))
    expected = LogisticRegression(alpha=0).fit(matrix.T, has_returned).coef_[0]
    assert fit_weights([TrainingPeriod(features, has_returned)]) == pytest.approx(expected, abs=0.05)


def test_forecast_is_empty_for_empty_partition(rows, model):
    assert forecast_by_guest_id(to_bookings(rows).clear(), model).is_empty()


def test_upcoming_stay_counts_once_and_only_when_booked_by_as_of(model):
    past = (-300, 2)
    unbooked, booked = forecast_single_guest(model, past), forecast_single_guest(model, past, (20, 2))
    assert booked["return_chance"] > 0.8 > unbooked["return_chance"]
    assert booked["expected_stays"] == pytest.approx(unbooked["expected_stays"] + 0.8)
    assert forecast_single_guest(model, past, (20, 2), (20, 3))["expected_stays"] == booked["expected_stays"]
    assert forecast_single_guest(model, past, (20, 2, 5)) == forecast_single_guest(model, past, (400, 2)) == unbooked


@pytest.mark.parametrize(("refund", "net_amount"), [(4000, 1000), (5000, 0), (6000, 0)])
def test_refund_is_subtracted_from_upcoming_booking(model, refund, net_amount):
    def predict_revenue(*amounts):
        days = [AS_OF - timedelta(300), *[AS_OF + timedelta(20)] * len(amounts)]
        rows = pl.DataFrame({"guest_id": "a", "check_in": days, "amount": [100, *amounts]})
        return forecast_by_guest_id(to_bookings(rows), model)["expected_revenue"].item() / 10_000

    assert predict_revenue(5000, -refund) == pytest.approx(predict_revenue() + 0.8 * net_amount, abs=0.011)


@pytest.mark.parametrize(("past", "longer"), [((-2, 2), (0, 3)), ((-4, 2), (-4, 9))])
def test_extending_a_stay_is_not_a_return(model, past, longer):
    assert (
        forecast_single_guest(model, past, longer)["return_chance"]
        == forecast_single_guest(model, past)["return_chance"]
    )


def test_yearly_guest_has_higher_probability_in_their_season():
    random = np.random.default_rng(0)
    first, years = random.integers(0, 1500, 1500), random.geometric(0.4, 1500)
    stays = [
        (str(number), AS_OF - timedelta(int(first[number] - 365 * year + random.integers(10))), 100)
        for number in range(1500)
        for year in range(years[number])
    ]
    rows = pl.DataFrame(stays, ["guest_id", "check_in", "amount"], orient="row").filter(pl.col("check_in") <= AS_OF)
    model = fit_model([to_bookings(rows)], days=90)
    due, recently_left = (
        forecast_single_guest(model, (-685, 2), (-320, 2)),
        forecast_single_guest(model, (-465, 2), (-100, 2)),
    )
    assert due["return_chance"] > 2 * recently_left["return_chance"]


@pytest.mark.parametrize(
    ("guest_count", "days_ago", "message"),
    [(60, [0], "cover 0 days"), (20, [400, 9], "50 guests"), (60, [400], "come back"), (60, [-5], "no guest")],
)
def test_fit_raises_when_history_is_insufficient(guest_count, days_ago, message):
    stays = [(str(number), AS_OF - timedelta(day), 100) for number in range(guest_count) for day in days_ago]
    with pytest.raises(InsufficientHistoryError, match=message):
        fit_model([to_bookings(pl.DataFrame(stays, ["guest_id", "check_in", "amount"], orient="row"))])
