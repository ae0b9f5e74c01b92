"""Segment profiles: each segment's rank, size, revenue, typical guest, description and suggested action."""

from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import polars as pl

from hotel_rfm.transforms.formatting import format_rounded
from hotel_rfm.transforms.guests.grades import Cutoffs, add_grades
from hotel_rfm.transforms.guests.rfm import MEASURE_COLUMNS, MEASURE_SCALES
from hotel_rfm.transforms.money import MONEY_DTYPE, MONEY_TOTAL_DTYPE, MONEY_UNITS, sum_units, to_decimal
from hotel_rfm.transforms.segments.name_bounds import compute_name_fit
from hotel_rfm.transforms.segments.naming import ACCOUNTS_SEGMENT_NAME, SegmentName
from hotel_rfm.transforms.segments.sampling import draw_weighted_sample

_SPLIT_CHUNK_ROW_COUNT = 250_000  # splitting all guests in one call would copy them twice
_PROFILE_DTYPES: dict[str, pl.DataType] = {
    "segment_id": pl.Int32(),
    **dict.fromkeys(["revenue", "account_revenue", "expected_revenue"], MONEY_TOTAL_DTYPE),
    **dict.fromkeys(["revenue_per_guest", "median_monetary", "monetary_from", "monetary_to"], MONEY_DTYPE),
}

# The thresholds of `_suggest_action`. All but the last apply to a segment's medians.
_MAX_RECENT_DAYS = 180
_MAX_RETAINED_DAYS = 540  # a segment with a higher recency has lapsed
_MIN_HIGH_VALUE_RATIO = 1.3  # of the monetary value to the mean of all guests
_MIN_REGULAR_FREQUENCY = 3
_MIN_REPEAT_FRACTION = 0.5


def split_by_label(measures: pl.DataFrame, labels: pl.Series) -> dict[int, pl.DataFrame]:
    """Return the rows of `measures` for each distinct value of `labels`, which has one value for each row."""
    chunks_by_label = defaultdict(list)
    for chunk in measures.with_columns(label=labels).iter_slices(_SPLIT_CHUNK_ROW_COUNT):
        for (label,), members in chunk.partition_by("label", as_dict=True, include_key=False).items():
            chunks_by_label[label].append(members)
    return {label: pl.concat(chunks) for label, chunks in chunks_by_label.items()}


def rank_by_value(members_by_label: Mapping[int, pl.DataFrame]) -> list[int]:
    """Return the labels by descending revenue per guest. Ties go to the lower mean recency, then the lower label."""

    def compute_sort_key(label: int) -> tuple[Decimal, float, int]:
        """Return the negated revenue per guest, the mean recency and `label`."""
        members = members_by_label[label]
        revenue, total_recency_days = members.select(
            sum_units(pl.col("monetary")), pl.col("recency_days").cast(pl.Int64).sum()
        ).row(0)
        return -Decimal(revenue) / members.height, total_recency_days / members.height, label

    return sorted(members_by_label, key=compute_sort_key)


def profile_segments(
    members_by_segment: Mapping[int, pl.DataFrame],
    names: Mapping[int, SegmentName],
    accounts_id: int | None,
    cutoffs: Cutoffs,
    frequency_unit: str,
) -> pl.DataFrame:
    """Return one row for each segment, in the order of `rank_by_value` but with the accounts segment last.

    Args:
        members_by_segment: The guests of each segment id, with the columns of `select_measures`.
        names: The generated name of each segment except the accounts segment.
        accounts_id: The id of the accounts segment, if one has been assigned.
        cutoffs: The grade cutoffs. A segment's grades are those of its medians.
        frequency_unit: The value of `rfm.frequency`.

    Returns:
        The columns of the `segments` table, except `squared_error` and `centre_*`, which come from the fit. It also has
        `rfm_cell` and `mean_*` for each measure column, which are not published.
    """
    ranked_ids = sorted(rank_by_value(members_by_segment), key=lambda segment_id: segment_id == accounts_id)
    rows = [
        _build_profile(members_by_segment[segment_id], names.get(segment_id), frequency_unit, segment_id == accounts_id)
        for segment_id in ranked_ids
    ]
    total_guest_count = sum(row["guests"] for row in rows)
    total_revenue = sum(row["revenue"] for row in rows)
    guest_rows = [row for row in rows if not row["is_accounts"]] or rows
    mean_monetary = float(sum(row["revenue"] for row in guest_rows) / sum(row["guests"] for row in guest_rows))
    for rank, (segment_id, row) in enumerate(zip(ranked_ids, rows, strict=True), 1):
        row |= {
            "segment_id": segment_id,
            "rank": rank,
            "guest_share": row["guests"] / total_guest_count,
            "revenue_share": float(row["revenue"]) / float(total_revenue) if total_revenue else None,
            "suggested_action": _suggest_action(row, mean_monetary),
        }
    profiles = pl.DataFrame(rows, schema_overrides=_PROFILE_DTYPES, infer_schema_length=None)
    medians = profiles.select(pl.col(f"median_{column}").alias(column) for column in MEASURE_COLUMNS.values())
    grades = add_grades(medians.with_columns(pl.col("monetary").to_physical()), cutoffs).drop(MEASURE_COLUMNS.values())
    return profiles.hstack(grades)


def _build_profile(
    members: pl.DataFrame, name: SegmentName | None, frequency_unit: str, is_accounts: bool
) -> dict[str, Any]:
    """Return the values of one segment's row that do not depend on the other segments, keyed by column name.

    Money is in currency. With `name` None, the row has ACCOUNTS_SEGMENT_NAME, no bounds and a `name_fit` of 1.
    """
    monetary, expected_revenue, guest_count = pl.col("monetary"), pl.col("expected_revenue"), members.height
    aggregates = members.select(
        *(pl.median(column).name.prefix("median_") for column in MEASURE_COLUMNS.values()),
        total_recency_days=pl.col("recency_days").cast(pl.Int64).sum(),
        total_frequency=pl.col("frequency").cast(pl.Int64).sum(),
        repeat_guest_count=pl.sum("is_repeat_guest"),
        revenue=sum_units(monetary),
        account_count=pl.sum("likely_account"),
        account_revenue=sum_units(monetary.filter("likely_account")),
        expected_revenue=pl.when(expected_revenue.count() > 0).then(sum_units(expected_revenue)),
    ).row(0, named=True)
    revenue_units, expected_units = aggregates["revenue"], aggregates["expected_revenue"]
    bound_columns = {
        f"{measure}_{suffix}": bound if bound is None or MEASURE_SCALES[measure] == 1 else to_decimal(bound)
        for measure in MEASURE_COLUMNS
        for suffix, bound in zip(("from", "to"), name.bounds[measure] if name else (None, None), strict=True)
    }
    return {
        "segment_name": name.to_text(frequency_unit) if name else ACCOUNTS_SEGMENT_NAME,
        "name_fit": compute_name_fit(name.bounds, members) if name else 1.0,
        **bound_columns,
        "description": _describe_segment(members, frequency_unit, is_accounts),
        "is_accounts": is_accounts,
        "guests": guest_count,
        "likely_accounts": aggregates["account_count"],
        "repeat_share": aggregates["repeat_guest_count"] / guest_count,
        "revenue": to_decimal(revenue_units),
        "revenue_per_guest": to_decimal(round(Decimal(revenue_units) / guest_count)),
        "account_revenue": to_decimal(aggregates["account_revenue"]),
        "expected_revenue": None if expected_units is None else to_decimal(expected_units),
        "median_recency_days": aggregates["median_recency_days"],
        "median_frequency": aggregates["median_frequency"],
        "median_monetary": to_decimal(round(aggregates["median_monetary"])),
        "mean_recency_days": aggregates["total_recency_days"] / guest_count,
        "mean_frequency": aggregates["total_frequency"] / guest_count,
        "mean_monetary": revenue_units / guest_count / MONEY_UNITS,
    }


def _describe_segment(members: pl.DataFrame, frequency_unit: str, is_accounts: bool) -> str:
    """Return `segments.description`: a sentence with each measure's 10th to 90th percentile in a sample of `members`.

    The values are rounded by `format_rounded`, and equal ones are shown once. If `is_accounts`, a sentence that
    explains the accounts segment comes first.
    """
    sample, range_texts = draw_weighted_sample(members), {}
    for measure, column in MEASURE_COLUMNS.items():
        percentiles = sample[column].quantile(0.1, "lower"), sample[column].quantile(0.9, "higher")
        lower, upper = (format_rounded((value or 0) / MEASURE_SCALES[measure]) for value in percentiles)
        range_texts[measure] = lower if lower == upper else f"{lower} to {upper}"
    unit = frequency_unit.removesuffix("s") if range_texts["frequency"] == "1" else frequency_unit
    prefix = "Ids that book for other people, set apart from the guests. " if is_accounts else ""
    return (
        f"{prefix}Most have {range_texts['frequency']} {unit}, last left {range_texts['recency']} days ago "
        f"and have spent {range_texts['monetary']}."
    )


def _suggest_action(profile: Mapping[str, Any], mean_monetary: float) -> str:
    """Return `segments.suggested_action`, a fixed text, for a row from `_build_profile`.

    It depends on `is_accounts`, `repeat_share` and the medians. `mean_monetary` is in currency and excludes accounts.
    """
    if profile["is_accounts"]:
        return "Manage as accounts: review their rates and terms. Leave them out of guest campaigns."
    is_high_value = float(profile["median_monetary"]) >= _MIN_HIGH_VALUE_RATIO * mean_monetary
    is_repeat_segment = profile["repeat_share"] >= _MIN_REPEAT_FRACTION
    is_priority = is_high_value or is_repeat_segment
    if profile["median_recency_days"] > _MAX_RETAINED_DAYS:
        return "Try a personal win-back offer." if is_priority else "Keep to low-cost mailings."
    if profile["median_recency_days"] > _MAX_RECENT_DAYS:
        return "Get in touch personally, in time for their next trip." if is_priority else "Send a seasonal reminder."
    if not is_repeat_segment:
        return "Invite them back personally." if is_high_value else "Offer a reason for a second, direct booking."
    if is_high_value and profile["median_frequency"] >= _MIN_REGULAR_FREQUENCY:
        return "Recognise them with upgrades, not discounts."
    return "Invite them to a loyalty scheme."
