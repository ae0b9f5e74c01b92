"""Generates synthetic hotel bookings: most guests stay once, amounts are skewed, and a few ids are agencies."""

from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

_HISTORY_DAYS = 4 * 365
_FUTURE_DAYS = 60
_STATUSES = ["checked_out", "confirmed", "cancelled", "no_show"]
_HOTELS = ["Harbour", "Old Town", "Lakeside"]
_CHANNELS = ["Direct", "Online agency", "Phone", "Corporate"]


def generate_group_bookings(booking_count: int, today: date, seed: int = 0) -> pl.DataFrame:
    """Return the synthetic bookings of `generate_bookings` for three hotels. The same arguments give the same result.

    The added columns are `booked_at` (at most `today`), `Hotel`, `Channel`, `Email` (null for online agency bookings)
    and `Newsletter` (yes, no or null).
    """
    bookings, random = generate_bookings(booking_count, today, seed), np.random.default_rng([seed, 1])
    guest_index = bookings["guest_id"].rank("dense").to_numpy() - 1
    booking_counts = np.bincount(guest_index)[guest_index]

    def draw_with_preference(probabilities: list[float], loyalty: float) -> NDArray[np.int64]:
        """Return a category for each booking: its guest's preferred one with probability `loyalty`, or a random one."""
        preferred = random.choice(len(probabilities), guest_index.max() + 1, p=probabilities)[guest_index]
        return np.where(
            random.random(booking_count) < loyalty,
            preferred,
            random.choice(len(probabilities), booking_count, p=probabilities),
        )

    hotel = np.where((booking_counts > 3) & (guest_index % 3 > 0), 1, draw_with_preference([0.45, 0.3, 0.25], 0.8))
    channel = np.where(
        random.random(booking_count) < 0.07 * np.minimum(booking_counts, 8),
        0,
        draw_with_preference([0.15, 0.6, 0.1, 0.15], 0.7),
    )
    booked_at = pl.col("check_in") - pl.duration(
        days=pl.lit(pl.Series(random.exponential(35, booking_count).astype(np.int32)))
    )
    return bookings.with_columns(
        booked_at=pl.min_horizontal(booked_at, today),
        Hotel=pl.Series(_HOTELS).gather(hotel),
        Channel=pl.Series(_CHANNELS).gather(channel),
        Email=pl.when(pl.Series(channel != 1)).then(pl.col("guest_id").str.to_lowercase() + "@example.org"),
        Newsletter=pl.Series(["yes", "no", None]).gather(draw_with_preference([0.6, 0.25, 0.15], 0.9)),
    )


def generate_bookings(booking_count: int, today: date, seed: int = 0, loyalty: float = 2.0) -> pl.DataFrame:
    """Return `booking_count` bookings from four years before `today` to 60 days after it, the oldest first.

    The columns are `booking_id`, `guest_id`, `check_in`, `check_out`, `amount` and `status`. `loyalty` scales how often
    repeat guests return. The same `seed` gives the same bookings.
    """
    random = np.random.default_rng(seed)
    booking_counts = np.ones(booking_count, np.int32)
    guest_type_draw = random.random(booking_count, np.float32)
    is_repeat_guest, is_agency = guest_type_draw < 0.26, guest_type_draw < 0.0004
    booking_counts[is_repeat_guest] = 2 + np.minimum(random.pareto(2.0, is_repeat_guest.sum()) * loyalty, 150)
    booking_counts[is_agency] = random.integers(220, 420, is_agency.sum())
    booking_counts = booking_counts[: np.searchsorted(booking_counts.cumsum(), booking_count) + 1]
    guest_count = len(booking_counts)
    guest_index = np.repeat(np.arange(guest_count, dtype=np.int32), booking_counts)[:booking_count]

    span_days = _HISTORY_DAYS + _FUTURE_DAYS
    first_day = np.where(
        is_agency[:guest_count], 0, span_days * random.random(guest_count) ** np.where(booking_counts > 1, 1.6, 0.8)
    )
    lifetime_days = np.minimum(
        span_days - first_day, random.exponential(250.0 * booking_counts) + 20 * booking_counts
    ) * (booking_counts > 1)
    day = (first_day[guest_index] + lifetime_days[guest_index] * random.random(booking_count)).astype(np.int32)
    date_order = np.argsort(day.astype(np.int16), kind="stable")
    guest_index, day = guest_index[date_order], day[date_order]

    nights = np.minimum(random.geometric(0.42, booking_count), 21).astype(np.int32)
    rate = random.lognormal(4.8, 0.42, guest_count)[guest_index] * random.lognormal(0, 0.15, booking_count)
    outcome_draw = random.random(booking_count, np.float32)
    cents = (rate * nights * 100 * np.select([outcome_draw < 0.003, outcome_draw < 0.008], [-0.3, 0], 1)).astype(
        np.int64
    )
    status = np.select([outcome_draw > 0.988, outcome_draw > 0.89, day + nights > _HISTORY_DAYS], [3, 2, 1], 0)
    check_in = day + (today - date(1970, 1, 1)).days - _HISTORY_DAYS
    return pl.DataFrame({"guest": guest_index, "check_in": check_in, "nights": nights, "cents": cents}).select(
        booking_id="B" + (pl.int_range(pl.len()) + 100_001).cast(pl.String),
        guest_id="G" + (pl.col("guest") + 10_001).cast(pl.String),
        check_in=pl.col("check_in").cast(pl.Date),
        check_out=(pl.col("check_in") + pl.col("nights")).cast(pl.Date),
        amount=(pl.col("cents").cast(pl.Decimal(18, 2)) / 100).cast(pl.Decimal(18, 2)),
        status=pl.lit(pl.Series(_STATUSES).gather(status)),
    )
