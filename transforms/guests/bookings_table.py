"""Builds the published table `bookings`: the counted and upcoming bookings, with their stays and segments."""

from collections.abc import Mapping
from datetime import date

import polars as pl

from hotel_rfm.transforms.bookings.outcomes import IS_COUNTED, IS_UPCOMING
from hotel_rfm.transforms.bookings.schema import DIMENSION_PREFIX, list_prefixed_columns
from hotel_rfm.transforms.guests.stays import assign_stays, compute_stay_numbers, count_guests
from hotel_rfm.transforms.money import cast_to_decimal


def build_bookings_table(
    bookings: pl.DataFrame,
    segments: pl.DataFrame,
    as_of: date,
    window_days: int | None,
    property_names: Mapping[str, str],
) -> pl.DataFrame:
    """Return one partition's counted and upcoming bookings, with the columns of the table `bookings`.

    Args:
        bookings: In the order of `sort_by_guest`.
        segments: The `segment_id` of each guest who has a stay, in the same order.
        as_of: The run's as-of date.
        window_days: The value of `rfm.window_days`.
        property_names: The published name of each normalized property name.
    """
    bookings = assign_stays(bookings, as_of, window_days)
    segmented_indices = bookings["guest_index"].filter(bookings["is_stay_start"]).rle().struct.field("value")
    segment_by_guest = segments["segment_id"].clear(count_guests(bookings))
    segment_by_guest.scatter(segmented_indices, segments["segment_id"])
    table = bookings.select(
        pl.col("guest_id", "booking_id", *list_prefixed_columns(DIMENSION_PREFIX, bookings)).cast(pl.String),
        "check_in",
        "check_out",
        outcome=pl.when(IS_COUNTED).then(pl.lit("counted")).otherwise(pl.lit("upcoming")),
        property=restore_property_names(pl.col("property"), property_names),
        nights=pl.col("check_out").to_physical() - pl.col("check_in").to_physical(),
        amount=cast_to_decimal(pl.col("amount")),
        stay_number=compute_stay_numbers(bookings),
        segment_id=segment_by_guest.gather(bookings["guest_index"]),
    )
    return table.filter(bookings.select(IS_COUNTED | IS_UPCOMING).to_series())


def restore_property_names(properties: pl.Expr, property_names: Mapping[str, str]) -> pl.Expr:
    """Replace normalized `properties` with the published names that `choose_property_names` gave."""
    text = properties.cast(pl.String)
    return text.replace(dict(property_names)) if property_names else text


def choose_property_names(normalized_by_raw: Mapping[str, str]) -> dict[str, str]:
    """Map each normalized property name to the raw spelling to publish, preferring mixed case and then the shortest."""
    preferred_last = sorted(
        normalized_by_raw, key=lambda name: (not (name.islower() or name.isupper()), -len(name), name)
    )
    return {normalized_by_raw[name]: name for name in preferred_last}
