"""Keeps the suppression list in step with the source, in which an erased guest's id can change."""

from dataclasses import dataclass, replace
from functools import partial

import polars as pl
from duckdb import DuckDBPyConnection

from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.steps.compare import BookingComparison
from hotel_rfm.flows.steps.resolve import ResolvedBookings
from hotel_rfm.flows.steps.state import PreviousState
from hotel_rfm.flows.storage.suppression_list import NO_OWNER, SuppressionList
from hotel_rfm.transforms.bookings.erasure_keys import KEY_TYPES, list_erasure_keys, list_own_keys
from hotel_rfm.transforms.bookings.pairing import (
    BOOKING_COLUMNS,
    BOOKING_SCHEMA,
    IS_CURRENT,
    IS_PREVIOUS,
    build_unpaired_rows,
    pair_by_dates,
)
from hotel_rfm.transforms.bookings.property_renames import rename_properties
from hotel_rfm.transforms.guests.id_changes import find_id_changes, find_new_profiles, select_plausible_merges

_ID = pl.col("guest_id")


def update_suppression_list(
    workspace: Workspace, state: PreviousState, bookings: ResolvedBookings, comparison: BookingComparison
) -> PreviousState:
    """Return `state` with the ids listed under which erased guests have returned. Nothing is stored.

    A match suffices for a new profile. An existing one has a history to lose, so its match must be conclusive, and it
    must not be an account, such as one that collects anonymized bookings. If a migration has given listed ids to other
    guests, those are released first, and nothing else changes until the source has been read again.
    """
    suppression_list, run = state.suppression_list, state.previous_run
    matcher = _Matcher(
        suppression_list, workspace.hashing_connection, bookings, comparison, workspace.job.force or not run
    )
    if comparison.is_migration and (released := matcher.find_reassigned_ids().rows()):
        return replace(state, suppression_list=suppression_list.release_ids(released))
    parts = matcher.match_bookings(), matcher.match_absorbed(), matcher.match_addresses(), matcher.match_merges()
    matches = pl.concat(part.select("guest_id", "owner", "is_conclusive") for part in parts)
    matches = matches.filter(~suppression_list.is_listed("id", matches["guest_id"], workspace.hashing_connection))
    if matches.is_empty():
        return state

    guests = matches.select("guest_id").unique()
    new_ids = find_new_profiles(guests, comparison.pairs, comparison.exported_guests, comparison.is_migration)
    is_new, is_account = _ID.is_in(new_ids.implode()), _ID.is_in(bookings.rfm_settings.accounts)
    accepted = matches.filter(is_new, ~is_account).select("guest_id", "owner")
    if run:
        account_ids = run.scan("guest_segments").filter("likely_account").select("guest_id").collect().to_series()
        existing = matches.filter("is_conclusive", ~is_new, ~is_account, ~_ID.is_in(account_ids.implode()))
        former = run.scan("former_ids").join(existing.lazy(), on="guest_id").with_columns(guest_id="former_id")
        stored = pl.concat(rows.select("guest_id", "owner") for rows in (existing, former.collect()))
        run = replace(run, suppressed_guest_ids=(*run.suppressed_guest_ids, *stored["guest_id"]))
        accepted = pl.concat([accepted, stored])
    return PreviousState(
        run, suppression_list.add_ids(accepted.rows()), state.recognized_count + accepted["guest_id"].n_unique()
    )


def add_missing_booking_keys(workspace: Workspace, bookings: ResolvedBookings) -> SuppressionList:
    """Return the suppression list with booking keys for each guest in the source whom it lists by id alone.

    Those were forgotten before any booking of theirs was stored, or under format version 1 or 2.
    """
    suppression_list, rows = bookings.suppression_list, bookings.suppressed_bookings.filter("is_valid")
    entries = suppression_list.find_entries("id", rows["guest_id"].unique(), workspace.hashing_connection)
    keyed_owners = suppression_list.frame.filter(pl.col("type").is_in(KEY_TYPES))["owner"]
    entries = entries.filter((~pl.col("owner").is_in(keyed_owners.implode())).all().over("value"))
    owner_by_id = {
        guest_id: owner or suppression_list.compute_hash(guest_id) for guest_id, owner in entries.iter_rows()
    }
    if not owner_by_id:
        return suppression_list
    is_unkeyed = _ID.is_in(list(owner_by_id))
    own_rows = rows.filter(is_unkeyed).select(BOOKING_COLUMNS)
    other_rows = bookings.frame.summarize(partial(_select_same_arrivals, own_rows["check_in"].unique()))
    keys = list_own_keys(pl.concat([own_rows, *other_rows]).lazy(), is_unkeyed, workspace.settings.get_today())
    return suppression_list.add_values(
        entry
        for guest_id, key_type, value in keys.collect().iter_rows()
        for entry in ((key_type, value, owner_by_id[guest_id]), ("id", guest_id, owner_by_id[guest_id]))
    )


def _select_same_arrivals(check_ins: pl.Series, bookings: pl.DataFrame) -> pl.DataFrame:
    """Return the `bookings` that arrive on one of `check_ins`, in BOOKING_SCHEMA."""
    return bookings[BOOKING_COLUMNS].filter(pl.col("check_in").is_in(check_ins.implode())).cast(BOOKING_SCHEMA)


@dataclass(frozen=True)
class _Matcher:
    """Each `match_` method returns a `guest_id`, the `owner` that it matches, and whether that `is_conclusive`."""

    suppression_list: SuppressionList
    connection: DuckDBPyConnection
    bookings: ResolvedBookings
    comparison: BookingComparison
    may_have_new_booking_ids: bool

    def match_bookings(self) -> pl.DataFrame:
        """Match each owner whose bookings have reappeared under one id.

        That is conclusive if the owner has left the export, and most of its bookings have that id and are past. An
        erased booking is in no published run, so only the new bookings are searched.
        """
        matches = self._find_listed_keys(self.comparison.pairs.remove(IS_PREVIOUS))
        listed_ids = self.bookings.suppressed_bookings.select("guest_id").unique()
        present_ids = self.comparison.exported_guests.add_booking_counts(listed_ids).drop_nulls()
        present_owners = self._add_owners("id", present_ids, "guest_id")["owner"]
        is_past = pl.col("check_out") <= self.comparison.previous_as_of
        key_counts = self.suppression_list.frame.group_by("type", "owner").agg(key_count=pl.len())
        has_majority = pl.col("past_count") * 2 > pl.col("key_count")
        return (
            matches.filter(_ID.n_unique().over("owner") == 1)
            .group_by("guest_id", "owner", "type")
            .agg(past_count=pl.col("value").filter(is_past).n_unique())
            .join(key_counts, on=["type", "owner"])
            .with_columns(is_conclusive=has_majority & ~pl.col("owner").is_in(present_owners.implode()))
        )

    def match_absorbed(self) -> pl.DataFrame:
        """Match, conclusively, each profile with a past stay that was merged into a listed id."""
        pairs, comparison = self._pair_with_excluded_rows().lazy(), self.comparison
        id_changes = find_id_changes(pairs, comparison.exported_guests, comparison.previous_as_of, is_migration=False)
        matches = self._add_owners("id", select_plausible_merges(id_changes).filter("has_stay"), "guest_id")
        return matches.select("owner", guest_id="former_id", is_conclusive=True)

    def match_addresses(self) -> pl.DataFrame:
        """Match each listed address that one unlisted id has. That is conclusive if it was requested but not found."""
        guests = self.comparison.exported_guests.add_booking_counts(self.bookings.suppressed_addresses).drop_nulls()
        guests = guests.join(self.bookings.suppressed_bookings, on="guest_id", how="anti").unique(
            "address", keep="none"
        )
        return self._add_owners("address", guests, "address").with_columns(is_conclusive=pl.col("owner") == NO_OWNER)

    def match_merges(self) -> pl.DataFrame:
        """Match, conclusively, each id into which `source.merge_guests` merges a listed one."""
        return self._add_owners("id", self.bookings.merges, "former_id").with_columns(is_conclusive=True)

    def find_reassigned_ids(self) -> pl.DataFrame:
        """Return each listed `guest_id` that has another guest's bookings and none of its own, with its `owner`."""
        new_ids = self._pair_with_excluded_rows().filter(IS_PREVIOUS, IS_CURRENT).select(guest_id="new_guest_id")
        own_keys = self._find_listed_keys(self.bookings.suppressed_bookings.lazy())
        entries = self._add_owners("id", new_ids.unique(), "guest_id")
        return entries.join(own_keys, on=["guest_id", "owner"], how="anti").select("guest_id", "owner")

    def _add_owners(self, entry_type: str, rows: pl.DataFrame, column: str) -> pl.DataFrame:
        """Return the `rows` whose `column` is listed as `entry_type`, once for each `owner`."""
        entries = self.suppression_list.find_entries(entry_type, rows[column], self.connection)
        return rows.join(entries, left_on=column, right_on="value")

    def _find_listed_keys(self, rows: pl.LazyFrame) -> pl.DataFrame:
        """Return the listed erasure keys of the bookings `rows`, also under a property's former name, with `owner`."""
        rows = rows.select(BOOKING_COLUMNS)
        if former_names := {name: former for former, name in self.comparison.property_renames.items()}:
            rows = pl.concat([rows, rows.with_columns(rename_properties(former_names))])
        keys = list_erasure_keys(rows, pl.col("booking_id").is_null() | self.may_have_new_booking_ids)
        matches = [self._add_owners(KEY_TYPES[0], keys.clear().collect(), "value")]
        for batch in keys.collect_batches():
            matches += (self._add_owners(str(key), part, "value") for (key,), part in batch.group_by("type"))
        return pl.concat(matches)

    def _pair_with_excluded_rows(self) -> pl.DataFrame:
        """Return the pairs of the guests who have lost a booking, paired again with the rows that the list excludes."""
        comparison, excluded = self.comparison, self.bookings.suppressed_bookings.lazy().select(BOOKING_COLUMNS)
        removed = comparison.pairs.remove(IS_CURRENT).join(excluded, on="check_in", how="semi")
        candidates = comparison.pairs.filter(IS_PREVIOUS).join(removed, on="guest_id", how="semi")
        rows = pl.concat([candidates.drop("is_cancelled"), build_unpaired_rows(excluded, is_previous=False)])
        return pair_by_dates(
            rows.collect(), comparison.previous_as_of, pl.lit(True) if comparison.is_migration else None
        )
