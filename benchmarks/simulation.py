"""A seeded simulation of synthetic hotels, whose export changes from day to day as a property system's does."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl

START_DATE = date(2025, 1, 1)  # day 0
RETENTION_DAYS = 1095
SEASONAL_HOTEL = "Lakeside"
CLOSING_DAY, REOPENING_DAY = 45, 135  # in the simulated year; in other years, each is up to two weeks off

_DAYS = np.arange(-1250, 550)
_NEVER = 10**6
_CHECK_OUTS_PER_ROOM = 0.25  # on an average day
_EPOCH_OFFSET = (START_DATE - date(1970, 1, 1)).days


@dataclass(frozen=True)
class ExportForm:
    """Which rows and columns a property system exports."""

    is_departures_only: bool = False
    has_cancelled_rows: bool = True
    has_booking_ids: bool = True


class Simulation:
    """Every booking of some hotels over five years, with the day of each event in its life.

    25% of the bookings are cancelled, 1.5% only up to 90 days after the stay. Parties book and cancel up to a whole
    hotel. 30% get a late charge, 5% are extended, and 0.3% are moved to another guest. 3% of the profiles are merged in
    the course of the year, and another 3% on one day. Every 30 days, guests are purged after RETENTION_DAYS.
    """

    def __init__(self, room_counts: Mapping[str, int], seed: int) -> None:
        self._random = random = np.random.default_rng(seed)
        rows = pl.concat(self._generate_stays(name, room_count) for name, room_count in room_counts.items())
        rows = rows.sort("check_out", maintain_order=True)
        count, check_out, party = rows.height, rows["check_out"].to_numpy(), rows["party"].rank("dense").to_numpy() - 1
        check_in = check_out - np.minimum(random.geometric(0.4, count), 14)[party]
        lead_days = 1 + random.exponential(40, count).astype(int)[party]

        def draw_days(probability: float, first_days: np.ndarray, span: int | np.ndarray) -> np.ndarray:
            """Return for each booking, with `probability`, a day in the `span` days from `first_days`."""
            days = first_days + (random.random(count) * span).astype(int)
            return np.where(random.random(count) < probability, days, _NEVER)

        guest = np.arange(count)
        for index in np.flatnonzero(random.random(count) < 0.3):  # a guest of the last 200 days returns
            guest[index] = guest[random.integers(np.searchsorted(check_out, check_out[index] - 200), index + 1)]
        first_of_party = np.unique(party, return_index=True)[1][party]
        is_recent = check_out > -500
        merge_day = np.minimum(draw_days(0.03, np.zeros(count, int), 365), draw_days(0.03, np.full(count, 200), 1))
        self._bookings = rows.with_columns(
            booking_id=pl.int_range(pl.len()).over("hotel") + 1000,  # each hotel numbers its own
            guest=guest,
            check_in=check_in,
            cents=(random.lognormal(4.8, 0.4, count) * (check_out - check_in)).astype(int) * 100,
            booking_day=check_in - lead_days,
            cancellation_day=np.minimum(
                draw_days(0.25, check_in - lead_days, lead_days + 2)[first_of_party], draw_days(0.015, check_out, 90)
            ),
            late_charge_day=draw_days(0.3, check_out, 20),
            extension_day=draw_days(0.05, check_out - 1, 1),
            correction_day=draw_days(0.003, check_out, 120),
            merge_day=np.where(is_recent, merge_day, _NEVER)[guest],
            survivor=np.minimum(guest + 1 + random.integers(0, 20, count)[guest], count - 1),
        ).with_columns(survivor=pl.lit(pl.Series(guest)).gather("survivor"))

    def export(self, day: int, form: ExportForm) -> pl.DataFrame:
        """Return the export of the morning of `day`."""

        def has_happened(event: str) -> pl.Expr:
            """Return a mask of the bookings whose `event` was before `day`."""
            return pl.col(f"{event}_day") < day

        guest = pl.when(has_happened("merge")).then("survivor").otherwise("guest")
        rows = self._bookings.filter(has_happened("booking")).with_columns(
            guest=pl.when(has_happened("correction")).then(-1 - pl.col("guest")).otherwise(guest),
            check_out=pl.col("check_out") + has_happened("extension"),
            cents=pl.col("cents") + has_happened("late_charge") * 2550 + has_happened("extension") * 12000,
        )
        rows = rows.filter(pl.max("check_out").over("guest") > day // 30 * 30 - RETENTION_DAYS)
        if form.is_departures_only:
            rows = rows.filter(pl.col("check_out") < day)
        if not form.has_cancelled_rows:
            rows = rows.remove(has_happened("cancellation"))
        export = rows.select(
            "booking_id",
            "hotel",
            (pl.col("check_in", "check_out") + _EPOCH_OFFSET).cast(pl.Date),
            guest_id="G" + pl.col("guest").cast(pl.String),
            amount=(pl.col("cents").cast(pl.Decimal(18, 2)) / 100).cast(pl.Decimal(18, 2)),
            status=pl.when(has_happened("cancellation")).then(pl.lit("cancelled")).otherwise(pl.lit("confirmed")),
        )
        return export if form.has_booking_ids else export.drop("booking_id")

    def _generate_stays(self, name: str, room_count: int) -> pl.DataFrame:
        """Return the `hotel`, `check_out` day and `party` of one hotel's bookings."""
        random = self._random
        rates = (
            room_count * _CHECK_OUTS_PER_ROOM * (1 + 0.4 * np.sin(_DAYS / 58.1)) * np.where(_DAYS % 7 == 4, 1.6, 0.9)
        )
        if name == SEASONAL_HOTEL:
            shifts = random.integers(-14, 15, (2, 8))[:, _DAYS // 365] * (_DAYS // 365 != 0)
            rates *= (CLOSING_DAY + shifts[0] > _DAYS % 365) | (REOPENING_DAY + shifts[1] <= _DAYS % 365)
        days = np.repeat(_DAYS, random.poisson(rates))
        sizes = np.where(random.random(len(days)) < 0.03 / room_count, random.integers(2, room_count + 1, len(days)), 1)
        parties = pl.DataFrame({"hotel": name, "check_out": days}).with_columns(
            party=name + pl.int_range(pl.len()).cast(pl.String)
        )
        return parties[np.repeat(np.arange(len(days)), sizes)]


def get_date(day: int) -> date:
    """Return the date of a simulated `day`."""
    return START_DATE + timedelta(day)


def _shuffle(*columns: str) -> Callable[[pl.DataFrame, date], pl.DataFrame]:
    """Return a fault that sorts `columns` apart from their rows."""
    return lambda export, _: export.with_columns(pl.col(columns).shuffle(seed=1))


def _cancel_upcoming(export: pl.DataFrame, today: date) -> pl.DataFrame:
    """Return `export` with 95% of the upcoming bookings cancelled."""
    is_cancelled = (pl.col("check_out") > today) & (pl.int_range(pl.len()) % 20 > 0)
    return export.with_columns(status=pl.when(is_cancelled).then(pl.lit("cancelled")).otherwise("status"))


# Each takes an export and its date, and returns a faulty export.
FAULTS: dict[str, Callable[[pl.DataFrame, date], pl.DataFrame]] = {
    "guests shuffled": _shuffle("guest_id"),
    "amounts shuffled": _shuffle("amount"),
    "dates shuffled": _shuffle("check_in", "check_out"),
    "3% of the rows lost": lambda export, _: export.filter(pl.int_range(pl.len()) % 100 >= 3),
    "second half lost": lambda export, _: export.head(export.height // 2),
    "one hotel's history lost": lambda export, today: export.remove(
        pl.col("check_out") < today - timedelta(30), hotel=SEASONAL_HOTEL
    ),
    "amounts in cents": lambda export, _: export.with_columns(pl.col("amount") * 100),
    "7% tax dropped": lambda export, _: export.with_columns(pl.col("amount") * 100 / 107),
    "rows doubled": lambda export, _: pl.concat([export, export.with_columns(pl.col("^booking_id$") + 10**7)]),
    "upcoming bookings cancelled": _cancel_upcoming,
}
