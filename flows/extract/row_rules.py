"""Normalization of the ids, filter values and currencies in the settings, so that they match the parsed rows."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from hotel_rfm.config.errors import InputError, mark_private
from hotel_rfm.config.settings import RfmSettings, Settings
from hotel_rfm.flows.extract.parsers.currency_labels import normalize_currency
from hotel_rfm.flows.extract.parsers.ids import normalize_guest_ids, parse_ids, split_guest_ids
from hotel_rfm.flows.extract.readers.files import read_small_table
from hotel_rfm.transforms.bookings.identity import resolve_merge_chains
from hotel_rfm.transforms.bookings.validation import RowRules


def build_row_rules(settings: Settings, identity_is_name: Sequence[bool]) -> RowRules:
    """Return the rules for `validate_rows`, with the configured values normalized like parsed cells.

    `identity_is_name` states for each `guest_id` column whether it contains names. Raise InputError if the file
    `source.merge_guests` is invalid.
    """
    source = settings.source
    return RowRules(
        identity_is_name=identity_is_name,
        merges=read_guest_merges(source.merge_guests, identity_is_name, source.empty),
        exclude=_normalize_filters(source.exclude, identity_is_name),
        include=_normalize_filters(source.include, identity_is_name),
        rates={normalize_currency(label): rate for label, rate in source.rates.items()},
        max_nights=source.max_nights,
        timezone=settings.timezone,
        today=settings.get_today(),
        consent_given=source.consent.given if source.consent else [],
        null_values=source.empty,
    )


def normalize_rfm_settings(settings: Settings, rules: RowRules) -> RfmSettings:
    """Return `settings.rfm` with the ids in `accounts` and `not_accounts` normalized and resolved through merges."""

    def resolve_guest_ids(ids: list[str]) -> list[str]:
        """Return `ids` normalized, without blank ones, and with each merged id replaced by its target."""
        if not ids:
            return []
        normalized_ids = normalize_guest_ids(ids, rules.identity_is_name).drop_nulls()
        return [rules.merges.get(guest_id, guest_id) for guest_id in normalized_ids]

    rfm = settings.rfm
    return rfm.model_copy(
        update={"accounts": resolve_guest_ids(rfm.accounts), "not_accounts": resolve_guest_ids(rfm.not_accounts)}
    )


def read_guest_merges(
    path: Path | None, identity_is_name: Sequence[bool], null_values: Sequence[str]
) -> dict[str, str]:
    """Read the file `source.merge_guests`, in which each line has a duplicate id and the id to keep.

    Lines with only one value, or with one of `null_values` in an id, are ignored. A header row needs no special case,
    because it matches no guest.

    Returns:
        The final id of each duplicate, after following chains. Both are normalized. Empty if `path` is None.

    Raises:
        InputError: The file is unreadable, does not have two columns, has an id that a spreadsheet corrupted, or has
            conflicting or cyclic merges.
    """
    if path is None:
        return {}
    pairs_by_line = {
        line_number: values
        for line_number, row in enumerate(read_small_table(path, width=2), 1)
        if len(values := [cell for cell in row if cell.strip()]) > 1
    }
    if {len(values) for values in pairs_by_line.values()} != {2}:
        raise InputError(
            f"{path} (source.merge_guests) must have exactly two columns: a duplicate id, then the id to keep."
        )
    line_numbers = list(pairs_by_line)
    duplicate_ids, target_ids = zip(*pairs_by_line.values(), strict=True)
    part_count = len(identity_is_name)
    has_null_part = pl.repeat(False, len(line_numbers), eager=True)
    for id_part in (*split_guest_ids(duplicate_ids, part_count), *split_guest_ids(target_ids, part_count)):
        ids, is_corrupt = parse_ids(id_part)
        if is_corrupt.any():
            row_index = is_corrupt.arg_true()[0]
            raise InputError(
                f"{path}, line {line_numbers[row_index]}: {mark_private(ids[row_index])} is an id that a spreadsheet "
                "has rounded or replaced with an error, and would merge different guests. Correct or remove every "
                "such line."
            )
        has_null_part |= ids.is_in(null_values).fill_null(False)
    merges = pl.DataFrame(
        {
            "line": line_numbers,
            "duplicate": normalize_guest_ids(duplicate_ids, identity_is_name),
            "target": normalize_guest_ids(target_ids, identity_is_name),
        }
    )
    return resolve_merge_chains(merges.filter(~has_null_part).drop_nulls(), str(path))


def _normalize_filters(filters: Mapping[str, list[str]], identity_is_name: Sequence[bool]) -> dict[str, list[str]]:
    """Return `source.exclude` or `source.include` with its values normalized as ids.

    A blank value is dropped for `guest_id`, and becomes "" for any other column.
    """
    return {
        column: (
            normalize_guest_ids(values, identity_is_name).drop_nulls()
            if column == "guest_id"
            else normalize_guest_ids(values, [False]).fill_null("")
        ).to_list()
        for column, values in filters.items()
    }
