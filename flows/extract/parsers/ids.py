"""Parsing of ids as text, and detection of the ids that a spreadsheet has corrupted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from hotel_rfm.flows.extract.cells import cast_to_text
from hotel_rfm.transforms.bookings.identity import build_guest_ids

# A number in scientific notation, or a spreadsheet's error value in any language.
_CORRUPTED_ID_PATTERN = r"^(?:[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+|#(?:N/[AD]|NV|#+|[\p{Lu}¡¿/0_ ]+[!?]))$"


class ParsedIds(NamedTuple):
    """A column of ids."""

    ids: pl.Series  # String; null for a blank cell
    is_corrupted: pl.Series  # marks the ids that a spreadsheet has rounded or replaced, such as 1.23E+11 or #N/A


def parse_ids(column: pl.Series) -> ParsedIds:
    """Parse a column of any dtype as ids.

    Leading zeros are kept. Surrounding whitespace, the `.0` of `17850.0` and the wrapper of `="0042"` are removed.
    """
    text = cast_to_text(column)
    if _are_ids_clean(text):
        return ParsedIds(text, pl.repeat(False, len(text), eager=True))
    ids = (
        text.str.strip_chars()
        .str.strip_chars("\ufeff\u200b")  # the byte-order mark and the zero-width space
        .str.replace(r'^="(.*)"$', "$1")  # some exports use this formula to stop Excel from dropping leading zeros
        .str.replace(r"^([0-9]+)\.0$", "$1")
        .replace("", None)
    )
    return ParsedIds(ids, ids.str.contains(_CORRUPTED_ID_PATTERN).fill_null(False))


def normalize_guest_ids(ids: Sequence[str], identity_is_name: Sequence[bool]) -> pl.Series:
    """Return guest ids that a user has typed in the form that the tables use, with null for a blank id.

    `identity_is_name` says for each identity column whether it contains names. In an id, `|` separates those columns.
    """
    parts = split_guest_ids(ids, len(identity_is_name))
    return build_guest_ids([parse_ids(part).ids for part in parts], identity_is_name)


def split_guest_ids(ids: Sequence[str], column_count: int) -> list[pl.Series]:
    """Split `ids` at `|` into `column_count` columns. A missing part is null, and the last part takes any remainder."""
    return pl.Series(ids, dtype=pl.String).str.splitn("|", column_count).struct.unnest().get_columns()


def _are_ids_clean(ids: pl.Series) -> bool:
    """Return True if a fast scan of the bytes proves that no id needs cleaning or is corrupted.

    Any such id is empty, or contains ".", a character that precedes "-" in ASCII, or a character outside ASCII.
    """
    id_bytes = ids.str.join("").cast(pl.Binary).item()
    signed_bytes = np.frombuffer(id_bytes, np.int8)  # bytes outside ASCII are negative
    return bool(ids.str.len_bytes().min() and signed_bytes.min() >= ord("-") and b"." not in id_bytes)
