"""Decides whether an export that has not changed is stale, or belongs to a hotel that is quiet or closed.

An export is stale once enough guests should have checked out since its last change that chance is no explanation.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

# If this many check-outs are expected, the Poisson probability that there is none is 0.000006.
MIN_EXPECTED_CHECK_OUT_COUNT = 12

_WEEK = timedelta(weeks=1)
_YEAR = timedelta(weeks=52)
_SEASON_MARGIN = timedelta(weeks=4)  # a season can start or end this much earlier or later than a year before
_RECENT_WEEK_COUNT = 4


@dataclass(frozen=True)
class ExportActivity:
    """What earlier runs have seen of one property's export."""

    changed_on: date  # the date of the last run that found a new, changed or removed booking
    has_upcoming_bookings: bool  # whether the export lists bookings before their check-out


def estimate_missed_check_outs(check_out_counts: Mapping[date, int], activity: ExportActivity, today: date) -> float:
    """Return how many check-outs one property should have had after `activity.changed_on`, up to `today`.

    `check_out_counts` has its bookings by check-out date, and is not empty. A day's estimate is its bookings if the
    export lists upcoming ones, and otherwise the mean of the same weekday in the weeks before the last change. A day
    counts as 0 if the property was closed around that time a year earlier.
    """
    first_date, changed_on = min(check_out_counts), activity.changed_on

    def was_closed(day: date) -> bool:
        """Return whether the history covers the week around `day`, and has no check-out in it."""
        week = [day + timedelta(offset) for offset in range(-3, 4)]
        return first_date <= week[0] and not any(map(check_out_counts.get, week))

    def estimate_day(day: date) -> float:
        """Return the expected number of check-outs on `day`."""
        if any(was_closed(day - _YEAR + shift * _SEASON_MARGIN) for shift in (-1, 0, 1)):
            return 0
        if activity.has_upcoming_bookings:
            return check_out_counts.get(day, 0)
        last_same_weekday = changed_on - timedelta((changed_on - day).days % _WEEK.days)
        recent_days = (last_same_weekday - index * _WEEK for index in range(_RECENT_WEEK_COUNT))
        return sum(check_out_counts.get(recent_day, 0) for recent_day in recent_days) / _RECENT_WEEK_COUNT

    return sum(estimate_day(changed_on + timedelta(offset + 1)) for offset in range((today - changed_on).days))
