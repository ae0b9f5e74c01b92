"""Tracks when each property's bookings last changed, and reports the exports that have stopped changing."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from hotel_rfm.config.settings import Settings
from hotel_rfm.flows.steps.compare import BookingComparison
from hotel_rfm.flows.steps.resolve import ResolvedBookings
from hotel_rfm.flows.storage.manifest import ActivityRecord, RunManifest
from hotel_rfm.flows.storage.run_plan import RunPlan
from hotel_rfm.transforms.bookings.identity import normalize_name
from hotel_rfm.transforms.bookings.pairing import IS_PREVIOUS
from hotel_rfm.transforms.quality.freshness import (
    MIN_EXPECTED_CHECK_OUT_COUNT,
    ExportActivity,
    estimate_missed_check_outs,
)


@dataclass(frozen=True)
class FreshnessResult:
    """The result of `check_freshness`."""

    activity: list[ActivityRecord]  # one for each property, or one with a null property
    stale_exports: list[str]  # a message for each stale property, or one for the entire source


def get_previous_activity(manifest: RunManifest, comparison: BookingComparison) -> dict[str | None, ActivityRecord]:
    """Return the activity that `manifest` records, by each property's current normalized name."""
    renames = comparison.property_renames
    return {record.property and renames.get(record.property, record.property): record for record in manifest.activity}


def check_freshness(
    settings: Settings,
    bookings: ResolvedBookings,
    comparison: BookingComparison | None,
    plan: RunPlan,
) -> FreshnessResult:
    """Update each property's activity with `comparison`, and judge the properties that have not changed.

    Without a comparison or a previous run, every property has changed.
    """
    # `latest` stops advancing with the export, and a backfill reads today's export whatever its dates.
    today = settings.get_today() if settings.as_of == "latest" or plan.is_backfill else plan.as_of
    previous_activity: dict[str | None, ActivityRecord] = {}
    has_new_past_stay: dict[str | None, bool] = {}  # by each property that has changed
    if comparison and plan.previous_run:
        previous_activity = get_previous_activity(plan.previous_run.manifest, comparison)
        is_new_past_stay = ~IS_PREVIOUS & (pl.col("check_out") <= today)
        has_new_past_stay = dict(
            comparison.pairs.group_by("property").agg(is_new_past_stay.any()).collect().iter_rows()
        )

    upcoming_counts = bookings.daily_totals.group_by("property").agg(
        pl.col("bookings").filter(pl.col("check_out") > today).sum()
    )
    activity = []
    for name, upcoming_count in upcoming_counts.sort("property").iter_rows():
        previous = previous_activity.get(name)
        changed_on = min(previous.changed_on, today) if previous and name not in has_new_past_stay else today
        # A hotel that is closing runs out of upcoming bookings too, but it listed its last stays in advance.
        is_departures_only = not upcoming_count and has_new_past_stay.get(name)
        has_upcoming = upcoming_count >= MIN_EXPECTED_CHECK_OUT_COUNT or bool(
            previous and previous.has_upcoming_bookings and not is_departures_only
        )
        activity.append(ActivityRecord(property=name, changed_on=changed_on, has_upcoming_bookings=has_upcoming))
    return FreshnessResult(activity, _find_stale_exports(settings, bookings, activity, today))


def _find_stale_exports(
    settings: Settings, bookings: ResolvedBookings, activity: list[ActivityRecord], today: date
) -> list[str]:
    """Return a message for each property that has missed too many check-outs, or one if all have, taken together."""
    limits = settings.source.stale_after_days
    limit_by_property: dict[str | None, int] = {}
    if isinstance(limits, dict):
        limit_by_property = dict(
            zip(normalize_name(pl.Series(list(limits), dtype=pl.String)), limits.values(), strict=True)
        )
    default_limit = limits if isinstance(limits, int) else 1

    def count_missed_check_outs(record: ActivityRecord, since: date) -> float:
        """Return the check-outs that a property should have had after `since`, or 0 within its `stale_after_days`."""
        if (today - since).days < limit_by_property.get(record.property, default_limit):
            return 0
        days = bookings.daily_totals.filter(pl.col("property").eq_missing(record.property))
        export_activity = ExportActivity(since, record.has_upcoming_bookings)
        return estimate_missed_check_outs(dict(days["check_out", "bookings"].iter_rows()), export_activity, today)

    hint = "Check that it is being refreshed. If the pause is intended, set source.stale_after_days."
    last_change = max((record.changed_on for record in activity), default=today)
    if sum(count_missed_check_outs(record, last_change) for record in activity) >= MIN_EXPECTED_CHECK_OUT_COUNT:
        return [f"The export has stopped changing: its bookings are the same as on {last_change}. {hint}"]
    return [
        f"The export of {bookings.property_names[record.property]} has stopped changing: its bookings are the same as "
        f"on {record.changed_on}. {hint}"
        for record in activity
        if record.property and count_missed_check_outs(record, record.changed_on) >= MIN_EXPECTED_CHECK_OUT_COUNT
    ]
