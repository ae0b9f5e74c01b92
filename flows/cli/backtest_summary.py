"""`hotel-rfm backtest`: print the outcomes and scores of a backtest."""

from pathlib import Path

import polars as pl

from hotel_rfm.flows.cli import terminal
from hotel_rfm.flows.job import plan_job
from hotel_rfm.flows.operations.backtest import run_backtest
from hotel_rfm.transforms.evaluation.backtest_metrics import PROBABILITY_BAND_COUNT, summarize_outcomes
from hotel_rfm.transforms.formatting import format_integer, format_percent

_OUTCOME_HEADERS = [">Guests", ">Came back", ">Revenue per guest"]


def print_backtest(config: Path, output: Path | None, as_of: str | None, days: int) -> None:
    """Run a backtest over the last `days` days, and print its outcomes, calibration and ranking scores.

    `output` and `as_of` override the settings. Raise InputError if the settings or the source are invalid, or no guest
    had stayed by the cutoff date.
    """
    result = run_backtest(plan_job(config, output=output, as_of=as_of), days)
    overall = summarize_outcomes(result.by_grade_sum.with_columns(rank=None), "rank")
    segment_rows = [
        *_format_outcome_rows(result.by_segment, "rank", "segment_name"),
        *_format_outcome_rows(overall.with_columns(segment_name=pl.lit("All guests")), "rank", "segment_name"),
    ]
    terminal.print_message(
        f"The segments as of {result.cutoff_date}, and what their guests did from then until {result.end_date}.\n",
        "bold",
    )
    terminal.print_table([">Rank", "Segment", *_OUTCOME_HEADERS], segment_rows)

    terminal.print_message("The baseline: the same guests by the sum of their three grades.\n", "bold")
    terminal.print_table([">R + F + M", *_OUTCOME_HEADERS], _format_outcome_rows(result.by_grade_sum, "score"))

    if result.calibration is not None:
        terminal.print_message(
            "The forecast: how many guests it predicted would come back, and how many did.\n", "bold"
        )
        terminal.print_table(
            ["Chance of coming back", ">Guests", ">Predicted", ">Came back"],
            _format_calibration_rows(result.calibration),
        )

    terminal.print_table(
        ["Ordered as", ">AUC for coming back", ">Top fifth's revenue"],
        (
            [label, "–" if score.auc is None else f"{score.auc:.3f}", format_percent(score.top_revenue_fraction)]
            for label, score in result.ranking_scores.items()
        ),
    )
    terminal.print_message(
        "An order that predicts nothing scores 0.500 and 20%. Accounts are left out of these scores."
    )
    if result.warning:
        terminal.print_message(f"{result.warning} Give a smaller --days.")


def _format_calibration_rows(calibration: pl.DataFrame) -> list[list[object]]:
    """Return a table row for each probability band, and one for the total."""
    labels = [
        f"{band / PROBABILITY_BAND_COUNT:.0%} to {(band + 1) / PROBABILITY_BAND_COUNT:.0%}"
        for band in calibration["band"]
    ]
    counts = calibration["guests", "predicted", "returned"]
    rows = zip([*labels, "All but accounts"], [*counts.rows(), counts.sum().row(0)], strict=True)
    return [[label, *map(format_integer, row)] for label, row in rows]


def _format_outcome_rows(outcomes: pl.DataFrame, *label_columns: str) -> list[list[object]]:
    """Return a table row for each group in `outcomes`: its labels, and then the cells of _OUTCOME_HEADERS."""
    return [
        [
            *(row[column] for column in label_columns),
            format_integer(row["guests"]),
            format_percent(row["return_rate"]),
            f"{row['revenue_per_guest']:,.2f}",
        ]
        for row in outcomes.iter_rows(named=True)
    ]
