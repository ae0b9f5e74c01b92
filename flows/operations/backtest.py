"""Segments and forecasts the guests as of an earlier date, and compares that with what they did afterwards."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.extract.parsers.dates import MIN_YEAR
from hotel_rfm.flows.job import Job
from hotel_rfm.flows.pipeline import read_bookings
from hotel_rfm.flows.runtime.runner import Runner, Step
from hotel_rfm.flows.runtime.workspace import open_workspace
from hotel_rfm.flows.steps.forecast import fit_backtest_forecast
from hotel_rfm.flows.steps.measure import NoGuestsError, choose_as_of, find_export_end_date, measure_rfm
from hotel_rfm.flows.steps.state import load_suppression_list
from hotel_rfm.transforms.evaluation.backtest_metrics import (
    OutcomeTotals,
    RankingScore,
    compute_calibration,
    forecast_at_cutoff,
    measure_later_outcomes,
    score_ranking,
    sum_outcomes,
    summarize_outcomes,
)
from hotel_rfm.transforms.guests.grades import GRADE_SUM, add_grades
from hotel_rfm.transforms.segments.segmentation import build_segments


@dataclass(frozen=True)
class BacktestResult:
    """The outcomes between `cutoff_date` and `end_date` of the guests who were known on `cutoff_date`."""

    cutoff_date: date
    end_date: date
    by_segment: pl.DataFrame  # in order of rank
    by_grade_sum: pl.DataFrame  # by R + F + M, the highest first
    ranking_scores: dict[str, RankingScore]  # by the ranking's label; accounts are excluded
    calibration: pl.DataFrame | None  # from `compute_calibration`; None without a forecast
    warning: str | None  # why there is no forecast


def run_backtest(job: Job, horizon_days: int) -> BacktestResult:
    """Backtest the segments, the grades and the forecast over the last `horizon_days` of the source. Publish nothing.

    The period ends on the as-of date or, if `as_of` is not set, on the last date that the export covers.

    Raises:
        InputError: The source is invalid, or no guest had stayed by the cutoff date.
    """
    with open_workspace(job, Runner()) as workspace:
        run_step = workspace.runner.run_step
        bookings = read_bookings(workspace, load_suppression_list(workspace))
        end_date = choose_as_of(job.settings, bookings)
        if job.settings.as_of is None:  # days that the export does not cover would count as absence
            end_date = find_export_end_date(bookings) or end_date
        if horizon_days > (end_date - date(MIN_YEAR, 1, 1)).days:
            raise InputError(f"--days is {horizon_days:,}, which is before any booking. Give a smaller --days.")
        cutoff_date = end_date - timedelta(horizon_days)
        try:
            guests = run_step(Step.MEASURE_RFM, measure_rfm, workspace, bookings, cutoff_date)
        except NoGuestsError:
            raise InputError(
                f"No guest had stayed by {cutoff_date}, {horizon_days:,} days back. Give a smaller --days."
            ) from None
        segmentation = run_step(Step.CLUSTER_GUESTS, build_segments, guests.measures, job.settings)
        forecast_fit = run_step(
            Step.FIT_FORECAST, fit_backtest_forecast, workspace, bookings, cutoff_date, horizon_days
        )
        model, rfm_settings = forecast_fit.model, bookings.rfm_settings

        def evaluate_partition(
            guest_rows: pl.DataFrame, segment_ids: pl.DataFrame, booking_rows: pl.DataFrame
        ) -> OutcomeTotals:
            """Sum the outcomes after `cutoff_date` of one partition's guests, with their grades and any forecast."""
            graded = add_grades(guest_rows.hstack(segment_ids), segmentation.state.model.features.cutoffs)
            forecast = forecast_at_cutoff(booking_rows, model, rfm_settings) if model else None
            return sum_outcomes(measure_later_outcomes(graded, booking_rows, cutoff_date, end_date), forecast)

        aligned_segment_ids = guests.frame.align(segmentation.segment_ids)
        partitions = list(guests.frame.summarize(evaluate_partition, aligned_segment_ids, bookings.frame))

    segments = segmentation.segments.select("segment_id", "segment_name", "rank", GRADE_SUM)
    totals = pl.concat(partition.by_segment_and_grade_sum for partition in partitions)
    guest_totals = totals.filter(~pl.col("likely_account"))
    ranked_segments = _summarize_by_segment(guest_totals, segments)
    scores = {
        "Segments, by rank": score_ranking(ranked_segments),
        "Segments, by their R + F + M": score_ranking(ranked_segments.sort(-pl.col("score"), "rank")),
        "Guests, by their R + F + M": score_ranking(_summarize_descending([guest_totals], "score")),
    }
    calibration = None
    if model:
        by_chance = _summarize_descending((partition.by_return_chance for partition in partitions), "return_chance")
        by_revenue = _summarize_descending(
            (partition.by_expected_revenue for partition in partitions), "expected_revenue"
        )
        scores["Guests, by their forecast"] = RankingScore(
            score_ranking(by_chance).auc, score_ranking(by_revenue).top_revenue_fraction
        )
        calibration = compute_calibration(by_chance)
    return BacktestResult(
        cutoff_date=cutoff_date,
        end_date=end_date,
        by_segment=_summarize_by_segment(totals, segments),
        by_grade_sum=_summarize_descending([totals], "score"),
        ranking_scores=scores,
        calibration=calibration,
        warning=forecast_fit.warning,
    )


def _summarize_by_segment(totals: pl.DataFrame, segments: pl.DataFrame) -> pl.DataFrame:
    """Sum `totals` by segment with `summarize_outcomes`, join the columns of `segments`, and sort by `rank`."""
    return summarize_outcomes(totals, "segment_id").join(segments, on="segment_id").sort("rank")


def _summarize_descending(totals: Iterable[pl.DataFrame | None], key_column: str) -> pl.DataFrame:
    """Sum `totals` by `key_column` with `summarize_outcomes`, the highest key first. Skip items that are None."""
    combined = pl.concat(frame for frame in totals if frame is not None)
    return summarize_outcomes(combined, key_column).sort(key_column, descending=True)
