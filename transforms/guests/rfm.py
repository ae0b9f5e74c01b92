"""Measures each guest's recency, frequency and monetary value as of a date."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from hotel_rfm.config.errors import InputError
from hotel_rfm.config.settings import Measure, RfmSettings
from hotel_rfm.transforms.bookings.ledger import get_outcome_amount, sum_by_outcome
from hotel_rfm.transforms.bookings.outcomes import IS_COUNTED, IS_UPCOMING
from hotel_rfm.transforms.bookings.schema import IS_REFUND
from hotel_rfm.transforms.guests.accounts import detect_accounts
from hotel_rfm.transforms.guests.stays import assign_stays, count_new_nights, is_run_start, select_stay_starts
from hotel_rfm.transforms.money import MONEY_UNITS, sum_units

MEASURE_COLUMNS: dict[Measure, str] = {"recency": "recency_days", "frequency": "frequency", "monetary": "monetary"}
MEASURE_SCALES: dict[Measure, int] = {"recency": 1, "frequency": 1, "monetary": MONEY_UNITS}  # stored units per unit

_MAX_MONETARY_UNITS = 10**14 * MONEY_UNITS  # exclusive; the published column has 14 digits before the decimal point


@dataclass(frozen=True)
class BookingTotals:
    """Totals of one partition's bookings, which are added up over all partitions."""

    ledger: pl.DataFrame
    null_amount_count: int  # bookings in a stay whose amount is empty


@dataclass(frozen=True)
class RfmResult:
    """The guests of one partition, and what they were derived from."""

    guests: pl.DataFrame  # one row per guest with a stay, in order of `guest_index`
    bookings: pl.DataFrame  # the output of `assign_stays`
    totals: BookingTotals


def measure_guests(bookings: pl.DataFrame, as_of: date, settings: RfmSettings) -> RfmResult:
    """Aggregate bookings into one row per guest who has a stay as of `as_of`.

    `bookings` must be in the order of `sort_by_guest`, and have all bookings of its guests. The guests' columns are
    those of the table `guest_segments` that need no segment, grade or forecast, with money in integer units.

    Raises:
        InputError: The absolute sum of a guest's amounts is 10¹⁴ or more, the limit of the published column.
    """
    bookings = assign_stays(bookings, as_of, settings.window_days)
    guests = _aggregate_counted_bookings(bookings).with_columns(
        *_find_first_stays(bookings),
        detect_accounts(bookings, settings),
        recency_days=(as_of - pl.col("last_stay")).dt.total_days().cast(pl.Int32),
    )
    for attribute in (_find_next_arrivals(bookings), _find_home_properties(bookings)):
        guests = join_guest_attribute(guests, attribute)

    frequency = guests[settings.frequency]
    if settings.frequency == "nights":  # a day-use stay counts as one night
        frequency += join_guest_attribute(guests, _count_day_use_stays(bookings))["day_use_stays"].fill_null(0)
    guests = guests.with_columns(frequency=frequency)

    ledger = sum_by_outcome(bookings["rows", "amount", "outcome"])
    _validate_monetary_range(guests, ledger)
    null_amount_count = int((bookings["is_in_stay"] & bookings["amount"].is_null()).sum())
    return RfmResult(guests, bookings, BookingTotals(ledger, null_amount_count))


def _aggregate_counted_bookings(bookings: pl.DataFrame) -> pl.DataFrame:
    """Return `guest_index`, `guest_id`, `last_stay` (the last check-out) and sums of each guest's counted bookings.

    The sums are `stays`, `bookings`, `nights`, `monetary` (in money units) and `source_rows`. A refund lowers
    `monetary` and affects no date.
    """
    summands = {
        "stays": pl.col("is_stay_start").cast(pl.Int32),
        "bookings": pl.col("is_in_stay").cast(pl.Int32),
        "nights": count_new_nights(),
        "monetary": pl.col("amount").fill_null(0),
        "source_rows": pl.col("rows"),
    }
    # A guest's sum is the increase of the running total over their rows. With groups of one or two rows, that is
    # several times as fast as `sum` in the aggregation.
    sums = pl.col(*summands)
    return (
        bookings.select("guest_index", "guest_id", last_stay=pl.when("is_in_stay").then("check_out"), **summands)
        .filter(bookings.select(IS_COUNTED).to_series())
        .with_columns(sums.cum_sum())
        .group_by("guest_index", maintain_order=True)
        .agg(pl.first("guest_id"), pl.max("last_stay"), sums.last())
        .with_columns(sums - sums.shift(fill_value=0))
    )


def _find_first_stays(bookings: pl.DataFrame) -> pl.DataFrame:
    """Return `first_stay` and `second_stay`, the two earliest dates on which each guest with a stay began one.

    The rows are in order of `guest_index`, which is not a column. `second_stay` is null if there is no second date.
    """
    is_new_date = is_run_start("guest_index") | is_run_start("check_in")
    return (
        select_stay_starts(bookings)
        .filter(is_new_date)
        .with_columns(next_check_in=pl.when(~is_run_start("guest_index")).then("check_in").shift(-1))
        .filter(is_run_start("guest_index"))
        .select(first_stay="check_in", second_stay="next_check_in")
    )


def _find_next_arrivals(bookings: pl.DataFrame) -> pl.DataFrame:
    """Return `next_arrival`, the earliest check-in of an upcoming booking, for the guests who have one."""
    upcoming = bookings["guest_index", "check_in", "amount", "outcome"].filter(IS_UPCOMING).filter(~IS_REFUND)
    return upcoming.group_by("guest_index").agg(next_arrival=pl.min("check_in"))


def _find_home_properties(bookings: pl.DataFrame) -> pl.DataFrame:
    """Return `home_property`: that with the most stays, then that of the latest stay, then the last by name.

    There is one row per `guest_index` that has a stay with a non-null `property`.
    """
    starts = bookings["guest_index", "timeline_index", "check_in", "property"].filter(
        bookings["is_stay_start"] & bookings["property"].is_not_null()
    )
    return (
        starts.group_by("timeline_index", maintain_order=True)
        .agg(pl.last("guest_index", "check_in", "property"), stay_count=pl.len())
        .filter(pl.col("stay_count") == pl.max("stay_count").over("guest_index"))
        .filter(pl.col("check_in") == pl.max("check_in").over("guest_index"))
        .group_by("guest_index")
        .agg(home_property=pl.last("property"))
    )


def _count_day_use_stays(bookings: pl.DataFrame) -> pl.DataFrame:
    """Return `day_use_stays`, the number of stays with no night, for the guests who have one."""
    return (
        bookings.group_by(stay_index=pl.col("is_stay_start").cum_sum())
        .agg(pl.first("guest_index", "is_stay_start"), nights=count_new_nights().sum())
        .filter("is_stay_start", nights=0)
        .group_by("guest_index")
        .agg(day_use_stays=pl.len().cast(pl.Int32))
    )


def join_guest_attribute(guests: pl.DataFrame, attribute: pl.DataFrame) -> pl.DataFrame:
    """Left-join `attribute` to `guests` on `guest_index`, keeping the order of `guests`."""
    return guests.join(attribute, on="guest_index", how="left", maintain_order="left")


def _validate_monetary_range(guests: pl.DataFrame, ledger: pl.DataFrame) -> None:
    """Raise InputError if a guest's absolute `monetary` is 10¹⁴ or more in currency, or has overflowed.

    An overflow is detected by comparing the guests' total with the 128-bit `counted` amount of `ledger`.
    """
    monetary = pl.col("monetary")
    total_units, max_units = guests.select(sum_units(monetary), max_units=monetary.abs().max()).row(0)
    if total_units != get_outcome_amount(ledger, "counted") or (max_units or 0) >= _MAX_MONETARY_UNITS:
        raise InputError(
            "One guest's amounts add up to 10¹⁴ or more, which is over the limit of the column monetary. "
            "Check that source.columns.amount names a column of money."
        )
