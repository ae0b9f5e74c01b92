"""Finds the stored guest that a request names by id or by e-mail address."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import polars as pl

from hotel_rfm.config.errors import InputError, mark_private
from hotel_rfm.flows.extract.parsers.ids import normalize_guest_ids
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.flows.storage.tables import GUEST_TABLE_NAMES
from hotel_rfm.transforms.bookings.addresses import extract_addresses, list_guest_addresses

_MAX_LISTED_ID_COUNT = 50


def list_spellings(requests: Sequence[str], identity_is_name: Sequence[bool]) -> dict[str, list[str]]:
    """Return each request as typed and as a normalized guest id. Raise InputError if one is blank."""
    normalized_ids = normalize_guest_ids(requests, identity_is_name)
    if normalized_ids.has_nulls():
        raise InputError("A guest id or e-mail address is empty. If it comes from a variable, check that it is set.")
    return {request: [request, guest_id] for request, guest_id in zip(requests, normalized_ids, strict=True)}


def parse_addresses(requests: Sequence[str]) -> dict[str, str]:
    """Return the e-mail address of each request that has exactly one, in the form in which addresses are compared."""
    addresses = pl.select(extract_addresses(pl.lit(pl.Series(requests, dtype=pl.String)))).to_series().to_list()
    return {request: matches[0] for request, matches in zip(requests, addresses, strict=True) if len(matches) == 1}


def select_intact_runs(runs: Sequence[RunDirectory]) -> list[RunDirectory]:
    """Return those of `runs` whose files are all present and match their checksums."""
    intact_runs = []
    for run in runs:
        with suppress(InputError):
            run.verify_files()
            intact_runs.append(run)
    return intact_runs


def find_guests(
    runs: Sequence[RunDirectory],
    spellings: Mapping[str, Sequence[str]],
    exact_requests: Collection[str] = (),
    shared_requests: Collection[str] = (),
) -> dict[str, str]:
    """Return the guest id of each request that one of `runs` has. An earlier run in the sequence takes precedence.

    Args:
        runs: The runs to search.
        spellings: For each request, the ids that it denotes exactly, in order of preference. A former id matches too.
        exact_requests: Requests that match in no other way. The others then match an id in any case, or an address.
        shared_requests: Addresses that also fit a guest who has been erased, so that any match is ambiguous.

    Raises:
        InputError: A request has no exact match, and fits several guests. The message lists their ids.
    """
    guest_ids: dict[str, str] = {}
    for run in runs:
        if pending := {request: ids for request, ids in spellings.items() if request not in guest_ids}:
            matches = _match_keys(_scan_ids(run), pending)
            guest_ids |= {request: ids[0] for request, ids in matches.items()}
    ambiguous, addresses = {}, parse_addresses(list(spellings))
    for run in runs:
        pending = {
            request: [*(spelling.lower() for spelling in ids), *filter(None, [addresses.get(request)])]
            for request, ids in spellings.items()
            if not (request in guest_ids or request in exact_requests)
        }
        if not pending:
            break
        keys = _scan_ids(run).with_columns(pl.col("key").str.to_lowercase())
        keys = pl.concat([keys, scan_addresses(run).select("guest_id", key="address")])
        for request, ids in _match_keys(keys, pending).items():
            guest_ids[request] = ids[0]
            if len(ids) > 1 or request in shared_requests:
                ambiguous[request] = sorted(ids)
    if ambiguous:
        raise InputError(_format_ambiguous_requests(ambiguous))
    return guest_ids


def scan_addresses(run: RunDirectory, is_selected: pl.Expr | bool = True) -> pl.LazyFrame:
    """Scan each `guest_id` and `address` that `guest_segments` has in a carried column or in the id itself."""
    guests = run.scan("guest_segments").filter(is_selected)
    return list_guest_addresses(guests, ["guest_id", *run.list_user_columns("guest_segments")])


def _scan_ids(run: RunDirectory) -> pl.LazyFrame:
    """Scan each stored `guest_id` with a `key`, which is that id or a former one. A row can repeat."""
    ids = (run.scan(name).select("guest_id", key="guest_id") for name in GUEST_TABLE_NAMES)
    return pl.concat([*ids, run.scan("former_ids").select("guest_id", key="former_id")])


def _match_keys(keys: pl.LazyFrame, keys_by_request: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Return the distinct guest ids of each request that has any in `keys`, in the order of the request's keys."""
    requested_keys = [*request_keys for request_keys in keys_by_request.values()]
    matches = keys.filter(pl.col("key").is_in(requested_keys)).unique().group_by("key").agg("guest_id").collect()
    ids_by_key = dict(matches.iter_rows())
    return {
        request: ids
        for request, request_keys in keys_by_request.items()
        if (ids := list(dict.fromkeys(*ids_by_key.get(key, []) for key in request_keys)))
    }


def _format_ambiguous_requests(ids_by_request: Mapping[str, Sequence[str]]) -> str:
    """Return a message that lists up to _MAX_LISTED_ID_COUNT guest ids for each request."""
    lines = []
    for request, ids in ids_by_request.items():
        guests = f"{len(ids):,} guests:" if len(ids) > 1 else "an erased guest, and"
        omitted_text = f", and {len(ids) - _MAX_LISTED_ID_COUNT:,} more" if len(ids) > _MAX_LISTED_ID_COUNT else ""
        listed_ids = mark_private(", ".join(ids[:_MAX_LISTED_ID_COUNT]))
        lines.append(f"{mark_private(request)} fits {guests} {listed_ids}{omitted_text}.")
    return "\n".join([*lines, "Nothing was changed. Give the exact id of each guest that you mean."])
