"""`hotel-rfm backtest`."""

from datetime import date, timedelta

import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from hotel_rfm.flows.job import plan_job
from hotel_rfm.flows.operations.backtest import run_backtest
from hotel_rfm.transforms.evaluation.backtest_metrics import score_ranking
from support.hotel import AS_OF, HEADER, run_command


def test_backtest_matches_reference_and_publishes_nothing(published_hotel, hotel):
    manifest, cutoff_date = published_hotel.read_manifest(), AS_OF - timedelta(365)
    bookings = published_hotel.bookings
    guests_at_cutoff = hotel.write_export(bookings).run("--as-of", cutoff_date).read_table("guest_segments")
    later_revenue = (
        bookings.filter(pl.col("status") == "checked_out", pl.col("check_out").is_between(cutoff_date, AS_OF, "right"))
        .group_by("guest_id")
        .agg(pl.sum("amount"))
    )
    current_stays = published_hotel.read_table("guest_segments").select("guest_id", current_stays="stays")
    guests = guests_at_cutoff.join(current_stays, on="guest_id").join(later_revenue, on="guest_id", how="left")
    has_returned = pl.col("current_stays") > pl.col("stays")
    expected = (
        guests.group_by("segment_id")
        .agg(return_rate=has_returned.mean(), revenue_per_guest=pl.col("amount").cast(pl.Float64).sum() / pl.len())
        .sort("segment_id")
    )

    result = run_backtest(plan_job(published_hotel.config), 365)

    for column in ("return_rate", "revenue_per_guest"):
        assert result.by_segment[column].to_list() == pytest.approx(expected[column].to_list())
    labels, scores = guests.select(has_returned, score=pl.sum_horizontal("r_grade", "f_grade", "m_grade"))
    assert score_ranking(result.by_grade_sum).auc == pytest.approx(roc_auc_score(labels, scores))
    assert "Came back" in run_command("backtest", published_hotel.config).out
    assert published_hotel.read_manifest() == manifest


def test_backtest_fails_when_history_is_shorter_than_days(hotel):
    result = run_command("backtest", hotel.write_export(HEADER + "1,a,2025-12-01,2025-12-02,5,ok\n").config)
    assert result.status == 2
    assert "--days" in result.err


def test_backtest_ends_at_latest_check_out_when_as_of_is_unset(hotel):
    end_date = date.today() - timedelta(200)
    hotel.write_export(f"guest_id,check_out,amount\na,{end_date - timedelta(400)},5\na,{end_date},5\n")
    assert run_backtest(plan_job(hotel.configure(as_of=None).config), 365).end_date == end_date
