"""Guest identity: building a guest id from the identity columns, and resolving merged profiles."""

from collections.abc import Sequence
from functools import cache

import polars as pl

from hotel_rfm.config.errors import InputError, mark_private


def build_guest_ids(identity_columns: Sequence[pl.Series], identity_is_name: Sequence[bool]) -> pl.Series:
    """Return each row's guest id, or null if all of `identity_columns` are null.

    A column flagged in `identity_is_name` is normalized; any other is used verbatim. Several columns are joined by `|`,
    as in `lee|ann`, and a `|` within a value is then escaped with a backslash.
    """
    columns = [
        normalize_name(column) if is_name else column
        for column, is_name in zip(identity_columns, identity_is_name, strict=True)
    ]
    if len(columns) == 1:
        return columns[0]
    escaped_columns = [pl.lit(column).str.replace_all("|", r"\|", literal=True).fill_null("") for column in columns]
    has_value = pl.any_horizontal(pl.lit(column).is_not_null() for column in columns)
    return pl.select(pl.when(has_value).then(pl.concat_str(escaped_columns, separator="|"))).to_series()


def list_legacy_guest_ids(identity_columns: Sequence[pl.Series], identity_is_name: Sequence[bool]) -> list[pl.Series]:
    """Return the other forms of each row's guest id that the suppression list may contain a hash of.

    A hash is of the id as it was built when the guest was suppressed, so names are returned both verbatim and without
    full case folding. The list is empty if no identity column is a name.
    """
    if not any(identity_is_name):
        return []
    lowercase_columns = [
        normalize_name(column, full_case_folding=False) if is_name else column
        for column, is_name in zip(identity_columns, identity_is_name, strict=True)
    ]
    return [build_guest_ids(columns, [False] * len(columns)) for columns in (identity_columns, lowercase_columns)]


def normalize_name(names: pl.Series, full_case_folding: bool = True) -> pl.Series:
    """Return `names` in NFKC form and case-folded, with whitespace collapsed and stripped.

    Spaces next to a Han character, comma, `@` or `|` are removed. Without `full_case_folding`, names are lowercased
    and only ß is folded, so that ς and similar characters are unchanged.
    """
    folded = names.str.normalize("NFKC").str.to_lowercase()
    is_ascii = folded.str.len_bytes().sum() == folded.str.len_chars().sum()
    if not is_ascii:
        folded = folded.str.replace_many(_build_case_folding_table() if full_case_folding else {"ß": "ss"})
    return folded.str.replace_all(r"\s+", " ").str.replace_all(r" ?([\p{Han},@|]) ?", "$1").str.strip_chars()


@cache
def _build_case_folding_table() -> dict[str, str]:
    """Return the case folding of each lowercase character that folding changes, because polars can only lowercase."""
    characters = map(chr, [*range(0xD800), *range(0xE000, 0x10000)])  # the Basic Multilingual Plane, less surrogates
    return {
        character: character.casefold()
        for character in characters
        if character.lower() == character != character.casefold()
    }


def resolve_merge_chains(pairs: pl.DataFrame, file_name: str) -> dict[str, str]:
    """Return a mapping from each duplicate guest id to its final id: a -> b and b -> c give {a: c, b: c}.

    `pairs` has the columns `line`, `duplicate` and `target`, and was read from `file_name`. Raise InputError if an id
    is merged into two different ids, or if the merges form a cycle.
    """
    merges: dict[str, str] = {}
    for line, duplicate_id, target_id in pairs.select("line", "duplicate", "target").iter_rows():
        if duplicate_id != target_id and merges.setdefault(duplicate_id, target_id) != target_id:
            raise InputError(
                f"{file_name}, line {line}: {mark_private(duplicate_id)} is merged into both "
                f"{mark_private(merges[duplicate_id])} and {mark_private(target_id)}. "
                "The first column is the duplicate id and the second is the id to keep. List each duplicate id once."
            )
    for duplicate_id in merges:
        visited_ids, target_id = {duplicate_id}, merges[duplicate_id]
        while target_id in merges:
            if target_id in visited_ids:
                raise InputError(
                    f"{file_name} (source.merge_guests) has a cycle: {mark_private(target_id)} is merged, through "
                    "other ids, into itself. Remove one line of the cycle."
                )
            visited_ids.add(target_id)
            target_id = merges[target_id]
        merges |= dict.fromkeys(visited_ids, target_id)
    return merges
