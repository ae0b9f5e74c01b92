"""Detects agencies and house accounts by how often they book and by how their bookings overlap.

A party is the rooms of one guest id that check in at one property on the same day. A party is staggered if it checks in
while an earlier one has not checked out. An id whose parties are often staggered books for other people.
"""

import polars as pl

from hotel_rfm.config.settings import RfmSettings
from hotel_rfm.transforms.guests.stays import is_run_start

_DAYS_PER_YEAR = 365.25
# An id books for other people if it reaches all three of these.
_MIN_BOOKINGS_PER_YEAR = 10
_MIN_STAGGERED_PARTY_COUNT = 6
_MIN_STAGGERED_STAY_COUNT = 3


def detect_accounts(bookings: pl.DataFrame, settings: RfmSettings) -> pl.Expr:
    """Return the column `likely_account`, for any frame with the `guest_index` and `guest_id` of `bookings`.

    `bookings` is the output of `assign_stays`. The ids in `settings.accounts` and `settings.not_accounts` override the
    detection, and must be normalized like those of the bookings.
    """
    detected_indices = _find_account_indices(bookings, settings.account_bookings_per_year)
    is_account = pl.col("guest_index").is_in(detected_indices.implode())
    if settings.accounts:
        is_account |= pl.col("guest_id").is_in(settings.accounts)
    if settings.not_accounts:
        is_account &= ~pl.col("guest_id").is_in(settings.not_accounts)
    return is_account.alias("likely_account")


def _find_account_indices(bookings: pl.DataFrame, max_bookings_per_year: float) -> pl.Series:
    """Return the `guest_index` of the ids that exceed `max_bookings_per_year` or book for other people.

    Rates are taken over at least one year. One room of each overnight party with several rooms is not counted.
    """
    # A rate is taken over at least a year, so an id with fewer bookings in total than either threshold cannot qualify.
    booking_counts = bookings["guest_index"].filter(bookings["is_in_stay"]).rle().struct.unnest()
    candidate_indices = booking_counts.filter(pl.col("len") >= min(_MIN_BOOKINGS_PER_YEAR, max_bookings_per_year))
    candidates = bookings[
        "guest_index", "timeline_index", "check_in", "check_out", "covered_until", "is_stay_start"
    ].filter(bookings["is_in_stay"] & bookings["guest_index"].is_in(candidate_indices["value"].implode()))

    check_in, check_out = pl.col("check_in"), pl.col("check_out")
    is_party_start = is_run_start("timeline_index") | is_run_start("check_in")
    parties = (
        candidates.lazy()
        .with_columns(party_index=is_party_start.cum_sum().set_sorted(), stay_index=pl.col("is_stay_start").cum_sum())
        .group_by("party_index", maintain_order=True)
        .agg(pl.first("guest_index", "stay_index", "check_in", "covered_until"), check_out.max(), room_count=pl.len())
    )
    # A family takes two rooms, so one room of each overnight party with several is not counted.
    is_family = (pl.col("room_count") > 1) & (check_out > check_in)
    is_staggered = check_in < pl.col("covered_until")
    activity = parties.group_by("guest_index").agg(
        booking_count=(pl.col("room_count") - is_family).sum(),
        active_days=(check_out.max() - check_in.min()).dt.total_days(),
        staggered_party_count=is_staggered.sum(),
        staggered_stay_count=pl.col("stay_index").filter(is_staggered).n_unique(),
    )
    years = pl.max_horizontal("active_days", _DAYS_PER_YEAR) / _DAYS_PER_YEAR
    bookings_per_year = (pl.col("booking_count") / years).round(9)  # so that a rate equal to a threshold stays equal
    books_for_others = (
        (bookings_per_year >= _MIN_BOOKINGS_PER_YEAR)
        & (pl.col("staggered_party_count") >= _MIN_STAGGERED_PARTY_COUNT)
        & (pl.col("staggered_stay_count") >= _MIN_STAGGERED_STAY_COUNT)
    )
    return activity.filter((bookings_per_year > max_bookings_per_year) | books_for_others).collect(engine="in-memory")[
        "guest_index"
    ]
