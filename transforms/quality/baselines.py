"""Daily totals, and the baselines that make a slow loss of past bookings accumulate until it stops a run.

*Daily totals* have the columns `DAILY_KEY`, `bookings` and `revenue`, in money units. A day's baseline is its totals
when it was finalized, less the bookings that have since been left out of the comparison, such as an erased guest's.
"""

from collections.abc import Iterable
from datetime import date, timedelta

import polars as pl

from hotel_rfm.transforms.bookings.pairing import IS_CURRENT, IS_PREVIOUS
from hotel_rfm.transforms.formatting import format_money
from hotel_rfm.transforms.money import sum_units, to_decimal

DAILY_KEY = ["property", "check_out"]
FINALIZATION_PERIOD = timedelta(days=60)  # late charges and cancellations arrive within this period after check-out
MAX_NEGLIGIBLE_BOOKING_COUNT = 5  # a change to this many bookings, or of their mean revenue, never stops a run

_MAX_DRIFT_FRACTION = 0.05
_MIN_TRUNCATED_BOOKING_COUNT = 10


def compute_daily_totals(bookings: pl.DataFrame) -> pl.DataFrame:
    """Return the number of `bookings` and their `revenue` by `property` and `check_out`, including upcoming ones."""
    has_properties = bookings["property"].count() > 0
    totals = bookings.group_by(DAILY_KEY if has_properties else "check_out").agg(
        bookings=pl.len().cast(pl.Int64), revenue=sum_units(pl.col("amount"))
    )
    property_column = pl.col("property") if has_properties else pl.lit(None, pl.String).alias("property")
    return totals.select(property_column, "check_out", "bookings", "revenue")


def combine_daily_totals(partial_totals: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Sum every measure of `partial_totals` into one row per `DAILY_KEY`. A measure that a frame lacks counts as 0."""
    return pl.concat(partial_totals, how="diagonal_relaxed").group_by(DAILY_KEY).sum()


def compute_previous_totals(current_totals: pl.DataFrame, pairs: pl.LazyFrame) -> pl.DataFrame:
    """Return the daily totals that the source would have without the changes in `pairs`."""
    previous = pairs.filter(IS_PREVIOUS).group_by(DAILY_KEY)
    current = pairs.filter(IS_CURRENT).group_by(property="new_property", check_out="new_check_out")
    corrections = [
        previous.agg(bookings=pl.len().cast(pl.Int64), revenue=sum_units(pl.col("amount"))),
        current.agg(bookings=-pl.len().cast(pl.Int64), revenue=sum_units(-pl.col("new_amount"))),
    ]
    return combine_daily_totals([current_totals, *pl.collect_all(corrections)])


def carry_baselines(
    current_totals: pl.DataFrame, previous_totals: pl.DataFrame, stored_totals: pl.DataFrame, previous_as_of: date
) -> pl.DataFrame:
    """Return `current_totals` with `baseline_bookings` and `baseline_revenue`.

    A day that was finalized at `previous_as_of` has its `previous_totals`, plus the difference from its baseline that
    it had in `stored_totals`, the previous run's table. Any other day has its current totals.
    """
    is_finalized = pl.col("check_out") <= previous_as_of - FINALIZATION_PERIOD
    differences = stored_totals.select(
        *DAILY_KEY, **{name: pl.col(f"baseline_{name}") - pl.col(name) for name in ("bookings", "revenue")}
    )
    baselines = pl.concat([previous_totals.filter(is_finalized), differences, current_totals.remove(is_finalized)])
    baselines = baselines.rename({"bookings": "baseline_bookings", "revenue": "baseline_revenue"})
    return combine_daily_totals([current_totals, baselines]).remove(pl.all_horizontal(pl.exclude(DAILY_KEY) == 0))


def find_drift(totals: pl.DataFrame, previous_as_of: date) -> list[tuple[str | None, str]]:
    """Describe each sum over the finalized days of `totals` that is over _MAX_DRIFT_FRACTION from its baseline.

    Return the property, or None for all of them together, with each description.
    """
    finalized_until = previous_as_of - FINALIZATION_PERIOD
    days = add_overall_scope(totals.filter(pl.col("check_out") <= finalized_until).drop("check_out"))
    findings = []
    for sums in days.group_by("property").sum().sort("property").iter_rows(named=True):
        mean_revenue = abs(sums["baseline_revenue"]) / max(sums["baseline_bookings"], 1)
        for measure, unit in (("bookings", 1), ("revenue", mean_revenue)):
            values = baseline, current = sums[f"baseline_{measure}"], sums[measure]
            tolerance = max(_MAX_DRIFT_FRACTION * abs(baseline), MAX_NEGLIGIBLE_BOOKING_COUNT * unit)
            if baseline and abs(current - baseline) > tolerance:
                before, now = (format_money(to_decimal(x)) if measure == "revenue" else f"{x:,}" for x in values)
                text = f"{measure} up to {finalized_until} went from a baseline of {before} to {now}"
                findings.append((sums["property"], f"{text} ({(current - baseline) / abs(baseline):+.1%})"))
    return findings


def find_truncated_start(totals: pl.DataFrame) -> tuple[date, date] | None:
    """Return the first check-out of the baselines and of the source if the oldest bookings are gone, or else None.

    At least _MIN_TRUNCATED_BOOKING_COUNT bookings of the baselines must precede the source's first check-out.
    """
    current_start = totals.filter(pl.col("bookings") > 0).select(pl.min("check_out")).item()
    lost_days = totals.filter(pl.col("check_out") < (current_start or date.min), pl.col("baseline_bookings") > 0)
    baseline_start, lost_count = lost_days.select(pl.min("check_out"), pl.sum("baseline_bookings")).row(0)
    return (baseline_start, current_start) if lost_count >= _MIN_TRUNCATED_BOOKING_COUNT else None


def add_overall_scope(rows: pl.DataFrame) -> pl.DataFrame:
    """Return all `rows` with a null `property` and, if there are several properties, once more under their own."""
    overall = rows.with_columns(property=pl.lit(None, pl.String))
    return pl.concat([overall, rows.drop_nulls("property")]) if rows["property"].n_unique() > 1 else overall
