"""Summarizes each guest's past stays for the forecast. All values are integers, so no sum depends on row order."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hotel_rfm.transforms.bookings.outcomes import IS_COUNTED
from hotel_rfm.transforms.forecast.pareto_nbd import Int64Array
from hotel_rfm.transforms.guests.stays import count_guests, select_stay_starts

DECAYED_STAY_UNITS = 1 << 20  # fixed-point value of a stay that began on the as-of date

_YEAR_DAYS = 365
_YEARLY_TOLERANCE_DAYS = 30  # a gap this close to a multiple of a year counts as yearly
_MAX_YEARLY_RECENCY_DAYS = 400  # exclusive; a yearly guest who is absent for this long is no longer yearly


@dataclass(frozen=True)
class StayStarts:
    """One element per stay, ordered by guest and then from the oldest."""

    guest_index: Int64Array
    days_ago: Int64Array  # from the check-in to the as-of date

    def shift_as_of(self, days_back: int) -> StayStarts:
        """Return the stays that had begun `days_back` days earlier, with `days_ago` counted from that day."""
        has_begun = self.days_ago >= days_back
        return StayStarts(self.guest_index[has_begun], self.days_ago[has_begun] - days_back)


@dataclass(frozen=True)
class StayPatterns:
    """One element per pattern of stay dates."""

    repeat_count: Int64Array  # stays after the first
    span_days: Int64Array  # from the first stay to the last
    age_days: Int64Array  # since the first stay
    decayed_stays: Int64Array  # the sum of exp(-days ago / 365) over the stays, in DECAYED_STAY_UNITS
    anniversary_count: Int64Array  # stays of the last year whose anniversary is within the horizon
    is_yearly: NDArray[np.bool_]  # two consecutive stays were about n years apart, and the next is not overdue


@dataclass(frozen=True)
class GuestHistories:
    """One element per guest who has a stay.

    Most guests stay once, and those who did so on the same day share a pattern, which is evaluated only once.
    """

    guest_index: Int64Array
    stay_count: Int64Array
    pattern_index: Int64Array
    patterns: StayPatterns


def extract_stay_starts(bookings: pl.DataFrame, as_of: date) -> StayStarts:
    """Return the stays in `bookings`, which is the output of `assign_stays` for `as_of`."""
    days_ago = (as_of - pl.col("check_in")).dt.total_days()
    arrays = select_stay_starts(bookings).select(pl.col("guest_index").cast(pl.Int64), days_ago=days_ago)
    return StayStarts(arrays["guest_index"].to_numpy(), arrays["days_ago"].to_numpy())


def sum_guest_spend(bookings: pl.DataFrame, checked_in_by: date = date.max) -> Int64Array:
    """Return each guest's counted amounts up to a check-in date, indexed by `guest_index`, in money units."""
    counted = bookings["guest_index", "amount", "outcome", "check_in"].filter(
        IS_COUNTED, pl.col("check_in") <= checked_in_by
    )
    totals = counted.group_by("guest_index").agg(pl.sum("amount"))
    spend = np.zeros(count_guests(bookings), np.int64)
    spend[totals["guest_index"].to_numpy()] = totals["amount"].to_numpy()
    return spend


def build_histories(stays: StayStarts, horizon_days: int) -> GuestHistories:
    """Return the history of each guest in `stays`, which must not be empty."""
    is_last_stay = np.append(stays.guest_index[1:] != stays.guest_index[:-1], True)
    last_stay_indices = np.flatnonzero(is_last_stay)
    stay_counts = np.diff(last_stay_indices, prepend=-1)
    repeat_guests = np.flatnonzero(stay_counts > 1)
    repeat_guest_stays = np.flatnonzero(~(is_last_stay & np.roll(is_last_stay, 1)))

    # Pattern i is a single stay i days ago. One pattern for each repeat guest follows those.
    single_stay_days = np.arange(stays.days_ago.max() + 1)
    pattern_index = stays.days_ago[last_stay_indices]
    pattern_index[repeat_guests] = len(single_stay_days) + np.arange(len(repeat_guests))
    patterns = _summarize_patterns(
        days_ago=np.append(single_stay_days, stays.days_ago[repeat_guest_stays]),
        stay_counts=np.append(np.ones_like(single_stay_days), stay_counts[repeat_guests]),
        horizon_days=horizon_days,
    )
    return GuestHistories(stays.guest_index[last_stay_indices], stay_counts, pattern_index, patterns)


def _summarize_patterns(days_ago: Int64Array, stay_counts: Int64Array, horizon_days: int) -> StayPatterns:
    """Summarize patterns whose stays are concatenated in `days_ago`; pattern i has `stay_counts[i]` of them."""
    last_indices = stay_counts.cumsum() - 1
    first_indices = last_indices - stay_counts + 1
    age_days, recency_days = days_ago[first_indices], days_ago[last_indices]
    gap_days = np.roll(days_ago, 1) - days_ago
    gap_days[first_indices] = 0

    def sum_by_pattern(values: Int64Array) -> Int64Array:
        """Sum `values`, which has one element per stay, over the stays of each pattern."""
        return np.asarray(np.diff(values.cumsum()[last_indices], prepend=0))

    # Lookup tables, indexed by a number of days.
    days = np.arange(age_days.max() + 1)
    decay = np.rint(DECAYED_STAY_UNITS * np.exp(-days / _YEAR_DAYS)).astype(np.int64)
    has_anniversary = ((days < _YEAR_DAYS) & (days >= _YEAR_DAYS - horizon_days)).astype(np.int64)
    is_yearly_gap = (days > _YEAR_DAYS / 2) & ((days + _YEARLY_TOLERANCE_DAYS) % 365.25 <= 2 * _YEARLY_TOLERANCE_DAYS)
    has_yearly_gap = sum_by_pattern(is_yearly_gap.astype(np.int64)[gap_days]) > 0
    return StayPatterns(
        repeat_count=stay_counts - 1,
        span_days=age_days - recency_days,
        age_days=age_days,
        decayed_stays=sum_by_pattern(decay[days_ago]),
        anniversary_count=sum_by_pattern(has_anniversary[days_ago]),
        is_yearly=has_yearly_gap & (recency_days < _MAX_YEARLY_RECENCY_DAYS),
    )
