"""Collects what identifies the guests of an erasure: their ids, their own addresses and the keys of their bookings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from hotel_rfm.flows.extract.row_rules import read_guest_merges
from hotel_rfm.flows.operations.guest_lookup import (
    find_guests,
    list_spellings,
    parse_addresses,
    scan_addresses,
    select_intact_runs,
)
from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.steps.compare import scan_stored_bookings
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.flows.storage.suppression_list import NO_OWNER, SuppressionList
from hotel_rfm.transforms.bookings.erasure_keys import list_own_keys
from hotel_rfm.transforms.bookings.identity import normalize_name


@dataclass(frozen=True)
class GuestIdentities:
    """The result of `identify_guests`."""

    id_by_request: dict[str, str]  # for each request that a stored run has
    guest_ids: list[str]  # every id under which the guests may be stored
    addresses: list[str]  # those that no other guest has
    owners: list[str]  # the guests' owners in the suppression list
    new_entries: list[tuple[str, str, str]]  # the type, value and owner of each entry to add to that list
    unmatched_requests: list[str]  # those that name neither a stored guest nor one who was erased before


def identify_guests(
    workspace: Workspace, requests: Sequence[str], runs: Sequence[RunDirectory], suppression_list: SuppressionList
) -> GuestIdentities:
    """Resolve `requests`, which are ids or addresses, against `runs`, the latest first, and `suppression_list`.

    An unmatched request gets entries without an owner: as an id, also in upper and in lower case, and as an address.
    Raise InputError if a request is blank or fits several guests, or if `source.merge_guests` is invalid.
    """
    latest_run, source, runs = runs[0], workspace.settings.source, select_intact_runs(runs)
    identity_is_name = latest_run.manifest.source.identity_is_name
    profiles = _group_profiles(read_guest_merges(source.merge_guests, identity_is_name, source.empty))
    spellings = {
        request: [*ids, *(*profiles.get(guest_id, ()) for guest_id in ids)]
        for request, ids in list_spellings(requests, identity_is_name).items()
    }
    addresses = parse_addresses(requests)
    all_cases = {request: {*(*{x, x.upper(), x.lower()} for x in ids)} for request, ids in spellings.items()}
    id_owners = _find_owners(workspace, suppression_list, "id", [*ids for ids in all_cases.values()])
    address_owners = _find_owners(workspace, suppression_list, "address", list(addresses.values()))
    # Repeating an erased id must not erase another guest, whose id differs only in case or who has it as an address.
    erased_ids = [
        request
        for request, ids in spellings.items()
        if any(map(id_owners.get, ids)) and addresses.get(request) not in address_owners
    ]
    shared_addresses = _find_owners(workspace, suppression_list, "shared_address", list(addresses.values()))
    shared_requests = [request for request, address in addresses.items() if address in shared_addresses]
    id_by_request = find_guests(runs, spellings, erased_ids, shared_requests)

    owner_by_id = {
        profile_id: suppression_list.compute_hash(latest_run.manifest.run_id + guest_id)
        for guest_id in sorted(id_by_request.values())
        for profile_id in profiles.get(guest_id, [guest_id])
    }
    is_requested = pl.col("guest_id").is_in(list(owner_by_id))
    former_ids = latest_run.scan("former_ids").filter(is_requested).select("former_id", "guest_id").collect()
    owner_by_id |= {former_id: owner_by_id[guest_id] for former_id, guest_id in former_ids.iter_rows()}
    entries = [("id", guest_id, owner) for guest_id, owner in owner_by_id.items()]
    entries += _list_own_values(runs, owner_by_id) if owner_by_id else []

    guest_ids, owners, unmatched_requests = set(owner_by_id), set(owner_by_id.values()), []
    for request in (request for request in spellings if request not in id_by_request):
        request_address = addresses.get(request, "")
        earlier_owners = {
            *(*id_owners.get(x, ()) for x in all_cases[request]),
            *address_owners.get(request_address, ()),
        }
        guest_ids |= set(spellings[request])
        owners |= earlier_owners
        if not earlier_owners:
            unmatched_requests.append(request)
            entries += [("id", spelling, NO_OWNER) for spelling in all_cases[request]]
            entries += [("address", request_address, NO_OWNER)] if request_address else []
    own_addresses = {value for entry_type, value, _ in entries if entry_type == "address"}
    own_addresses |= address_owners.keys()
    return GuestIdentities(
        id_by_request, sorted(guest_ids), sorted(own_addresses), sorted(owners), entries, unmatched_requests
    )


def _group_profiles(merges: Mapping[str, str]) -> dict[str, list[str]]:
    """Return all ids of one guest, the kept one first, by each id that `merges` has as a key or as a value."""
    groups = {kept_id: [kept_id] for kept_id in merges.values()}
    for duplicate_id, kept_id in merges.items():
        groups[kept_id].append(duplicate_id)
    return {guest_id: group for group in groups.values() for guest_id in group}


def _find_owners(
    workspace: Workspace, suppression_list: SuppressionList, entry_type: str, values: list[str]
) -> dict[str, set[str]]:
    """Return the owners of each of `values` that is listed as `entry_type` for an erased guest."""
    entries = suppression_list.find_entries(
        entry_type, pl.Series(values, dtype=pl.String), workspace.hashing_connection
    )
    owners = defaultdict(set)
    for value, owner in entries.remove(owner=NO_OWNER).iter_rows():
        owners[value].add(owner)
    return dict(owners)


def _list_own_values(runs: Sequence[RunDirectory], owner_by_id: Mapping[str, str]) -> list[tuple[str, str, str]]:
    """Return entries for the given guests' addresses, and for their booking keys that no other guest of `runs[0]` has.

    Addresses come from all `runs`. One that no other guest has is listed as an id too, because an export can use it so.
    """
    is_requested, latest_run = pl.col("guest_id").is_in(list(owner_by_id)), runs[0]
    addresses = pl.concat(scan_addresses(run, is_requested) for run in runs).collect()
    others = scan_addresses(latest_run, ~is_requested).join(addresses.lazy(), on="address", how="semi")
    shared_addresses = set(others.select("address").unique().collect().to_series()) if addresses.height else set()
    bookings = scan_stored_bookings(latest_run)
    own_check_ins = bookings.filter(is_requested).select("check_in").collect().to_series()
    bookings_on_same_days = bookings.filter(pl.col("check_in").is_in(own_check_ins.implode())).collect()
    bookings_on_same_days = bookings_on_same_days.with_columns(normalize_name(bookings_on_same_days["property"]))
    keys = list_own_keys(bookings_on_same_days.lazy(), is_requested, latest_run.manifest.as_of).collect()
    return [
        *((key_type, value, owner_by_id[guest_id]) for guest_id, key_type, value in keys.iter_rows()),
        *(
            (entry_type, address, owner_by_id[guest_id])
            for guest_id, address in addresses["guest_id", "address"].iter_rows()
            for entry_type in (["shared_address"] if address in shared_addresses else ["address", "id"])
        ),
    ]
