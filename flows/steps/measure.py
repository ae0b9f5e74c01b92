"""The step that chooses the as-of date and measures each guest's recency, frequency and monetary value."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

import polars as pl

from hotel_rfm.config.errors import InputError
from hotel_rfm.config.settings import RfmSettings, Settings
from hotel_rfm.flows.runtime.partitions import PartitionedFrame, PartitionResult
from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.steps.forecast import ForecastFit
from hotel_rfm.flows.steps.resolve import ResolvedBookings
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.transforms.bookings.consent import REFUSAL_SCHEMA, resolve_consent
from hotel_rfm.transforms.bookings.contacts import add_recording_times, select_latest_values
from hotel_rfm.transforms.bookings.hashing import hash_guests
from hotel_rfm.transforms.bookings.ledger import combine_ledgers, get_outcome_row_count
from hotel_rfm.transforms.bookings.schema import CARRY_PREFIX, list_prefixed_columns
from hotel_rfm.transforms.forecast.prediction import add_forecast
from hotel_rfm.transforms.forecast.training import ForecastModel
from hotel_rfm.transforms.guests.rfm import BookingTotals, join_guest_attribute, measure_guests
from hotel_rfm.transforms.guests.stays import is_run_start
from hotel_rfm.transforms.segments.segmentation import select_measures

_MAX_DEFAULT_EXPORT_AGE = timedelta(365)
# This many check-outs after the last arrival show that the export was filtered by arrival date.
_MIN_TRAILING_BOOKING_COUNT = 10


class NoGuestsError(InputError):
    """No guest has a counted stay as of the chosen date."""


@dataclass(frozen=True)
class MeasuredGuests:
    """The result of `measure_rfm`."""

    as_of: date
    frame: PartitionedFrame  # one row per guest, with all columns
    measures: pl.DataFrame  # the columns that clustering needs, in memory and in the same order
    ledger: pl.DataFrame  # of all source rows
    null_amount_count: int
    forecast_fit: ForecastFit
    refusals: pl.DataFrame  # the rows of the table `refusals`


def choose_as_of(settings: Settings, bookings: ResolvedBookings, previous_run: RunDirectory | None = None) -> date:
    """Resolve the setting `as_of` to a date: the configured date, today or, for `latest`, the export's end date.

    `latest` gives today if there is no past stay. It is before the as-of date of `previous_run` only if the latest
    check-out is too.

    Raises:
        InputError: `as_of` is not set, and the latest check-out is over a year old.
    """
    today, latest_check_out = settings.get_today(), bookings.latest_past_check_out
    if isinstance(settings.as_of, date):
        return settings.as_of
    if settings.as_of is None and latest_check_out and latest_check_out < today - _MAX_DEFAULT_EXPORT_AGE:
        raise InputError(
            f"as_of is not set and the latest check-out is {latest_check_out}, over a year ago, so as of today every "
            f"guest would look lapsed. Use `--as-of latest` (or `as_of: latest`) to segment as of "
            f"{find_export_end_date(bookings)}, or `today` if that is intended."
        )
    if settings.as_of != "latest" or not latest_check_out:
        return today
    # The date is earlier than the previous run's only if the export has lost its latest bookings.
    lower_bound = min(previous_run.manifest.as_of, latest_check_out) if previous_run else date.min
    return max(find_export_end_date(bookings) or latest_check_out, lower_bound)


def find_export_end_date(bookings: ResolvedBookings) -> date | None:
    """Return the last date that the export covers completely, or None if it has no past stay.

    That is the latest past check-out, or the day after the last past arrival if at least _MIN_TRAILING_BOOKING_COUNT
    bookings check out later than that day, which shows that the export was filtered by arrival date.
    """
    if not (bookings.latest_past_check_in and bookings.latest_past_check_out):
        return None
    day_after_last_arrival = bookings.latest_past_check_in + timedelta(1)
    is_trailing = pl.col("check_out").is_between(day_after_last_arrival, bookings.latest_past_check_out, closed="right")
    trailing_count = bookings.daily_totals.filter(is_trailing)["bookings"].sum()
    return day_after_last_arrival if trailing_count >= _MIN_TRAILING_BOOKING_COUNT else bookings.latest_past_check_out


def measure_rfm(
    workspace: Workspace,
    bookings: ResolvedBookings,
    as_of: date,
    forecast_fit: ForecastFit | None = None,
    stored_refusals: pl.LazyFrame | None = None,
) -> MeasuredGuests:
    """Measure and forecast the guests of every partition as of `as_of`, and complete the ledger.

    `stored_refusals` has REFUSAL_SCHEMA, and the guests' current ids.

    Raises:
        NoGuestsError: No guest has a counted stay.
        InputError: There are too many guests to cluster within `execution.memory_limit`.
    """
    forecast_fit = forecast_fit or ForecastFit()
    measure_partition = partial(
        _measure_partition,
        as_of=as_of,
        settings=bookings.rfm_settings,
        model=forecast_fit.model,
        file_ranks=bookings.file_ranks,
    )
    refusals = PartitionedFrame(workspace, len(bookings.frame), REFUSAL_SCHEMA)
    if stored_refusals is not None:
        refusals.append_all(stored_refusals, hash_guests)
    guests = bookings.frame.map(measure_partition, refusals, *filter(None, [bookings.contacts]))
    ledger = combine_ledgers([bookings.ledger, *(totals.ledger for totals, _ in guests.summaries)])
    if not get_outcome_row_count(ledger, "counted"):
        outcomes = ", ".join(f"{row_count:,} {outcome}" for outcome, row_count, _ in ledger.iter_rows() if row_count)
        raise NoGuestsError(
            f"No guest has a stay that counts as of {as_of}. The rows are: {outcomes}. Check as_of and the source."
        )
    workspace.memory.validate_guest_count(sum(guests.frame.row_counts))
    measures = select_measures(guests.frame.scan()).collect(engine="in-memory")  # this engine copies no column
    null_amount_count = sum(totals.null_amount_count for totals, _ in guests.summaries)
    new_refusals = pl.concat(partition_refusals for _, partition_refusals in guests.summaries)
    return MeasuredGuests(as_of, guests.frame, measures, ledger, null_amount_count, forecast_fit, new_refusals)


def _measure_partition(
    bookings: pl.DataFrame,
    refusals: pl.DataFrame,
    contacts: pl.DataFrame | None = None,
    *,
    as_of: date,
    settings: RfmSettings,
    model: ForecastModel | None,
    file_ranks: list[int],
) -> PartitionResult[tuple[BookingTotals, pl.DataFrame]]:
    """Return one partition's guests with their RFM values, forecast and contact details, its totals and its refusals.

    `may_contact` is false for a guest with no answer.
    """
    result = measure_guests(bookings, as_of, settings)
    guests = add_forecast(result, model)
    if contacts is not None:
        booked_guests = result.bookings["guest_index", "guest_id"].filter(is_run_start("guest_index"))
        details = add_recording_times(booked_guests, contacts, as_of, file_ranks)
        consent, refusals = resolve_consent(booked_guests, details, refusals, as_of)
        carried_values = (select_latest_values(details, name) for name in list_prefixed_columns(CARRY_PREFIX, details))
        for attribute in (consent, *carried_values):
            guests = join_guest_attribute(guests, attribute)
        guests = guests.with_columns(pl.col("may_contact").fill_null(False))
    return PartitionResult(guests.drop("guest_index"), (result.totals, refusals))
