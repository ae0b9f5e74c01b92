"""Classifies the differences between two runs' bookings, and finds those that are far beyond a hotel's normal ones.

A booking's *period* is the age of its check-out when its property's export last changed.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import polars as pl

from hotel_rfm.transforms.bookings.pairing import BOOKING_COLUMNS, IS_CURRENT, IS_PREVIOUS
from hotel_rfm.transforms.formatting import format_money
from hotel_rfm.transforms.money import sum_units, to_decimal
from hotel_rfm.transforms.quality.baselines import (
    FINALIZATION_PERIOD,
    MAX_NEGLIGIBLE_BOOKING_COUNT,
    add_overall_scope,
)

_PERIODS = ["over 60 days ago", "7 to 60 days ago", "in the last 7 days", "in the future"]
_PERIOD_MIN_AGE_DAYS = [FINALIZATION_PERIOD.days, 7, 0]
# One party can book a whole hotel, so in a period that is not finalized this many bookings may always change, plus
# the check-outs of this many average days.
_MAX_PARTY_BOOKING_COUNT, _MAX_PARTY_DAYS = 10, 3
_DAYS_PER_YEAR = 365
_EXAMPLE_COUNT = 2


@dataclass(frozen=True)
class _ChangeType:
    """One type of change. `max_fractions` has the fraction of each period's bookings, or revenue, that may change."""

    condition: pl.Expr
    description: str
    max_fractions: tuple[float, float, float, float]


def _has_changed(*columns: str) -> pl.Expr:
    """Return a mask of the bookings that both runs have, with another value in any of `columns`."""
    differences = (pl.col(name).ne_missing(pl.col(f"new_{name}")) for name in columns)
    return IS_PREVIOUS & IS_CURRENT & pl.any_horizontal(differences)


_IS_CANCELLED, _IS_MERGED = pl.col("is_cancelled"), pl.col("is_merged")
_STRICT_FRACTIONS = (0.02, 0.15, 0.5, 0.5)
_CHANGE_TYPES = {
    "removed": _ChangeType(~IS_CURRENT & ~_IS_CANCELLED, "were removed, worth {amount}", _STRICT_FRACTIONS),
    "cancelled": _ChangeType(~IS_CURRENT & _IS_CANCELLED, "were cancelled, worth {amount}", _STRICT_FRACTIONS),
    "added": _ChangeType(~IS_PREVIOUS & pl.col("is_past"), "were added, worth {amount}", (0.02, 0.4, 1, math.inf)),
    "amount_changed": _ChangeType(_has_changed("amount"), "changed in amount, by {amount} net", (0.02, 0.4, 3, 3)),
    "dates_changed": _ChangeType(_has_changed("check_in", "check_out"), "changed in dates", (0.02, 0.15, 1, 1)),
    "property_changed": _ChangeType(_has_changed("property"), "moved to another property", _STRICT_FRACTIONS),
    "moved": _ChangeType(_has_changed("guest_id") & ~_IS_MERGED, "moved to another guest", _STRICT_FRACTIONS),
    "merged": _ChangeType(_has_changed("guest_id") & _IS_MERGED, "have a new guest id", (0.2, 0.5, 0.5, 0.5)),
}


def add_periods(
    rows: pl.LazyFrame, previous_totals: pl.DataFrame, changed_on: Mapping[str | None, date], previous_as_of: date
) -> pl.LazyFrame:
    """Add `age_days`, `period` (an index into _PERIODS) and `is_past` to `rows`, by `property` and `check_out`.

    An export may lag, so a day after its property's last check-out in `previous_totals` is in the future period.
    `changed_on` has the date of each property's last change.
    """
    last_change = pl.col("property").replace_strict(dict(changed_on), default=None, return_dtype=pl.Date)
    properties = previous_totals.filter(pl.col("bookings") > 0).group_by("property").agg(end=pl.max("check_out"))
    properties = properties.with_columns(changed_on=last_change)
    age_days = (pl.min_horizontal("changed_on", previous_as_of) - pl.col("check_out")).dt.total_days()
    is_covered = (pl.col("check_out") <= pl.col("end")).fill_null(True)
    period = pl.sum_horizontal((age_days < min_age) | ~is_covered for min_age in _PERIOD_MIN_AGE_DAYS)
    is_past = (period < len(_PERIOD_MIN_AGE_DAYS)) | (age_days >= _PERIOD_MIN_AGE_DAYS[1])
    rows = rows.join(properties.lazy(), on="property", how="left", nulls_equal=True)
    return rows.with_columns(age_days=age_days, period=period, is_past=is_past)


def count_changes(pairs: pl.LazyFrame) -> pl.DataFrame:
    """Return the `bookings`, `amount` and `absolute_amount` of `pairs` by `property`, `period` and `change`.

    `pairs` has periods, `is_cancelled` and `is_merged`. A booking counts under each change that applies to it. The
    amount of `amount_changed` is the difference.
    """
    difference = pl.col("new_amount").fill_null(0) - pl.col("amount").fill_null(0)
    masks = {name: change_type.condition for name, change_type in _CHANGE_TYPES.items()}
    index = ["property", "period", "amount"]
    changes = pairs.select(*index, difference=difference, **masks).unpivot(
        list(masks), index=[*index, "difference"], variable_name="change"
    )
    amount = pl.when(change="amount_changed").then("difference").otherwise("amount")
    totals = changes.filter("value").group_by("property", "period", "change")
    return totals.agg(
        bookings=pl.len().cast(pl.Int64), amount=sum_units(amount), absolute_amount=sum_units(amount.abs())
    ).collect()


def find_excessive_changes(counts: pl.DataFrame, previous_totals: pl.DataFrame) -> pl.DataFrame:
    """Return each scope's changes that exceed their limit, with their `text`, for the period that has the most.

    `counts` is from `count_changes`, and `previous_totals` has periods. Each property is judged, and so are all
    together, under a null `property`.
    """
    totals = add_overall_scope(previous_totals)
    scopes = totals.group_by("property").agg(
        mean_amount=pl.sum("revenue").abs().cast(pl.Float64) / pl.sum("bookings"),
        daily_count=pl.col("bookings").filter(pl.col("age_days").is_between(0, _DAYS_PER_YEAR)).sum() / _DAYS_PER_YEAR,
    )
    periods = totals.group_by("property", "period").agg(previous_count=pl.sum("bookings"))
    overall_counts = counts.with_columns(property=pl.lit(None, pl.String))
    scoped_counts = pl.concat([overall_counts, counts.join(scopes, on="property", how="semi")])
    rows = (
        scoped_counts.group_by("property", "period", "change")
        .sum()
        .join(scopes, on="property", how="left", nulls_equal=True)
        .join(periods, on=["property", "period"], how="left", nulls_equal=True)
        .with_columns(pl.col("previous_count", "daily_count").fill_null(0))
    )
    party_count = _MAX_PARTY_BOOKING_COUNT + _MAX_PARTY_DAYS * pl.col("daily_count")
    negligible_count = pl.when(period=0).then(MAX_NEGLIGIBLE_BOOKING_COUNT).otherwise(party_count)
    average_bookings = pl.col("absolute_amount").cast(pl.Float64) / pl.col("mean_amount")
    size = pl.when(change="amount_changed").then(average_bookings).otherwise("bookings")
    max_fraction = pl.coalesce(
        pl.when(change=name).then(pl.lit(pl.Series(change_type.max_fractions, dtype=pl.Float64)).gather("period"))
        for name, change_type in _CHANGE_TYPES.items()
    )
    excessive = rows.filter(pl.col("bookings") > negligible_count, size > max_fraction * pl.col("previous_count"))
    excessive = excessive.sort("property", "bookings", "change", "period", descending=[False, True, False, False])
    excessive = excessive.unique(["property", "change"], keep="first", maintain_order=True)
    texts = [
        f"{row['bookings']:,} bookings with a check-out {_PERIODS[row['period']]} "
        + _CHANGE_TYPES[row["change"]].description.format(amount=format_money(to_decimal(row["amount"])))
        + f"; there were {row['previous_count']:,}"
        for row in excessive.iter_rows(named=True)
    ]
    return excessive.with_columns(text=pl.Series(texts, dtype=pl.String))


def format_examples(pairs: pl.LazyFrame, change: str, period: int) -> list[str]:
    """Describe up to _EXAMPLE_COUNT of the `pairs` with `change` in `period`."""
    pairs = pairs.filter(_CHANGE_TYPES[change].condition, period=period)
    examples = []
    for pair in pairs.bottom_k(_EXAMPLE_COUNT, by=["check_in", *BOOKING_COLUMNS[:2]]).collect().iter_rows(named=True):
        fields = []
        for name in BOOKING_COLUMNS:
            values = [pair[name], pair[f"new_{name}"]] if pair["new_guest_id"] else [pair[name]]
            texts = [format_money(to_decimal(x)) if name == "amount" and x is not None else x for x in values]
            if any(texts):
                fields.append(f"{name} {' -> '.join(map(str, dict.fromkeys(texts)))}")
        examples.append(", ".join(fields))
    return examples
