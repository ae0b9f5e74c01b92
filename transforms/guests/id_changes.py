"""Follows guests whose profiles were merged or renumbered, and finds those whom the property system has purged.

*Id changes* have the columns `former_id` and `guest_id`. `pairs` is described in `bookings.pairing`.
"""

from dataclasses import dataclass
from datetime import date

import polars as pl

from hotel_rfm.transforms.bookings.pairing import IS_CURRENT, IS_PREVIOUS

ID_CHANGE_SCHEMA = pl.Schema({"former_id": pl.String(), "guest_id": pl.String()})

_MAX_PROFILES_PER_MERGE = 10  # more ids than this that become one have been overwritten, and not merged
_ID = pl.col("guest_id")


@dataclass(frozen=True)
class ExportedGuests:
    """The guest ids of the current export, including those whose rows are all cancelled, excluded or unreadable."""

    counts: pl.DataFrame  # `guest_hash` and the `booking_count` of counted and upcoming bookings; a hash can repeat

    def add_booking_counts(self, guests: pl.DataFrame) -> pl.DataFrame:
        """Add the `booking_count` of each `guest_id` of `guests`. It is null for an id that has left the export."""
        guests = guests.with_columns(guest_hash=_ID.hash())
        matches = self.counts.filter(pl.col("guest_hash").is_in(guests["guest_hash"].implode()))
        return guests.join(matches.group_by("guest_hash").sum(), on="guest_hash", how="left").drop("guest_hash")


def count_bookings_by_guest(bookings: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of `ExportedGuests.counts` for `bookings`, whose guests are each contiguous.

    `bookings` has `is_published`, and the hash of `guest_id` as `guest_index`.
    """
    is_guest_end = pl.col("guest_index").ne_missing(pl.col("guest_index").shift(-1))
    totals = bookings.select(guest_hash="guest_index", booking_count=pl.col("is_published").cum_sum())
    counts = pl.col("booking_count")
    return totals.filter(bookings.select(is_guest_end).to_series()).with_columns(counts - counts.shift(fill_value=0))


def find_id_changes(
    pairs: pl.LazyFrame, exported: ExportedGuests, previous_as_of: date, is_migration: bool
) -> pl.DataFrame:
    """Return the id changes of the profiles that have left the export, and whose bookings all have one other id.

    An upcoming booking that is gone is disregarded. If `is_migration` is true, so is a past one, and a profile is also
    followed if its id has kept none of its bookings, since the id may have been given to another profile. The
    added column `has_stay` is false for a profile with only upcoming bookings.
    """
    is_past = pl.col("check_out") <= previous_as_of
    is_lost_stay = ~IS_CURRENT & is_past & (not is_migration)
    candidates = (
        pairs.filter(IS_PREVIOUS)
        .group_by("guest_id")
        .agg(
            new_id=pl.min("new_guest_id"),
            last_id=pl.max("new_guest_id"),
            has_lost_stay=is_lost_stay.any(),
            has_stay=is_past.any(),
        )
        .filter(pl.col("new_id") == pl.col("last_id"), pl.col("new_id") != _ID, ~pl.col("has_lost_stay"))
        .select("guest_id", "new_id", "has_stay")
        .collect()
    )
    has_left = pl.col("booking_count").is_null()
    if is_migration:
        reused_ids = find_new_profiles(candidates.select("guest_id"), pairs, exported, is_migration)
        has_left |= (pl.col("booking_count") == 0) | _ID.is_in(reused_ids.implode())
    return (
        exported.add_booking_counts(candidates)
        .filter(has_left)
        .select("has_stay", former_id="guest_id", guest_id="new_id")
    )


def select_plausible_merges(id_changes: pl.DataFrame) -> pl.DataFrame:
    """Return `id_changes` without those that give one id to over _MAX_PROFILES_PER_MERGE profiles."""
    return id_changes.filter(pl.len().over("guest_id") <= _MAX_PROFILES_PER_MERGE)


def find_new_profiles(
    guests: pl.DataFrame, pairs: pl.LazyFrame, exported: ExportedGuests, is_migration: bool
) -> pl.Series:
    """Return each distinct `guest_id` of `guests` that had no booking in the previous run.

    If `is_migration` is true, an id is also new if it has kept none of its bookings.
    """
    is_arrival = IS_CURRENT & (~IS_PREVIOUS | (pl.col("new_guest_id") != _ID))
    arrivals = pairs.filter(is_arrival).select(guest_id="new_guest_id").join(guests.lazy(), on="guest_id", how="semi")
    if not is_migration:
        arrivals = arrivals.join(pairs.filter(IS_PREVIOUS), on="guest_id", how="anti")
    counts = exported.add_booking_counts(arrivals.group_by("guest_id").len().collect())
    return counts.filter(pl.col("len") >= pl.col("booking_count"))["guest_id"]


def find_expired_guests(pairs: pl.LazyFrame, exported: ExportedGuests, expiry_date: date) -> pl.Series:
    """Return the previous run's guests who have no booking left, and had none that ended after `expiry_date`.

    `pairs` needs `is_cancelled`. A guest with a booking that is now cancelled has not been deleted, and is omitted.
    """
    is_retained = (pl.col("check_out") > expiry_date) | pl.col("is_cancelled")
    candidates = pairs.filter(IS_PREVIOUS).group_by("guest_id").agg(is_retained=is_retained.any())
    counts = exported.add_booking_counts(candidates.remove("is_retained").collect())
    return counts.filter(pl.col("booking_count").fill_null(0) == 0)["guest_id"]


def apply_id_changes(rows: pl.LazyFrame, id_changes: pl.DataFrame) -> pl.LazyFrame:
    """Replace each `guest_id` of `rows` that is a `former_id` of `id_changes`."""
    new_ids = id_changes.lazy().select(guest_id="former_id", new_id="guest_id")
    rows = rows.join(new_ids, on="guest_id", how="left", maintain_order="left")
    return rows.with_columns(guest_id=pl.coalesce("new_id", "guest_id")).drop("new_id")


def merge_histories(history: pl.LazyFrame, id_changes: pl.DataFrame) -> pl.LazyFrame:
    """Return the table `guest_history` with the intervals of each `former_id` under its `guest_id`.

    A guest is in one segment at a time. So an id keeps its own intervals, and gains the earlier ones of whichever of
    its former ids has the oldest history.
    """
    if id_changes.is_empty():
        return history
    is_former = _ID.is_in(id_changes["former_id"].implode())
    affected = history.filter(is_former | _ID.is_in(id_changes["guest_id"].implode())).collect().lazy()
    own_starts = affected.remove(is_former).group_by("guest_id").agg(own_start=pl.min("valid_from"))
    former_starts = affected.filter(is_former).group_by(former_id="guest_id").agg(pl.min("valid_from"))
    oldest_former_ids = (
        former_starts.join(id_changes.lazy(), on="former_id")
        .sort("valid_from", "former_id")
        .unique("guest_id", keep="first")
        .select("former_id", "guest_id")
    )
    inherited = (
        affected.rename({"guest_id": "former_id"})
        .join(oldest_former_ids, on="former_id")
        .join(own_starts, on="guest_id", how="left")
        .remove(pl.col("valid_from") >= pl.col("own_start"))
        .with_columns(valid_to=pl.min_horizontal("valid_to", "own_start"))
        .select(history.collect_schema().names())
        .sort("valid_from", "guest_id")
    )
    kept = history.join(id_changes.lazy(), left_on="guest_id", right_on="former_id", how="anti", maintain_order="left")
    return pl.concat([kept, inherited.collect().lazy()], parallel=False)
