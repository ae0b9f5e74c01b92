"""The suppression list, forgotten.json: salted hashes of what identifies the guests whom every run must exclude.

The list is stored in the output directory, in each run and beside the config, so that it moves with any of them.
"""

import hashlib
import json
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

import polars as pl
from arro3.core import Table
from duckdb import DuckDBPyConnection

from hotel_rfm.flows.runtime.duckdb_client import quote_literal
from hotel_rfm.flows.runtime.filesystem import replace_atomically
from hotel_rfm.flows.storage.manifest import FORMAT_VERSION, compute_digest
from hotel_rfm.flows.storage.migrations import CorruptFileError, read_suppression_entries

SUPPRESSION_FILE_NAME = "forgotten.json"
NO_OWNER = ""  # the owner of an id or an address that was requested, but that no stored guest had
_RELEASED_ID = "released_id"  # cancels the `id` entry with the same hash and owner, whose id another guest has now
_SALT_BYTES = 8


class SuppressionEntry(NamedTuple):
    """The hash of one value that identifies an erased guest."""

    # `id`, _RELEASED_ID, `address`, `shared_address`, one of `KEY_TYPES`, or `file` for the checksum of a user's file.
    type: str
    salt: str  # there are several after the lists of two output directories have been merged
    hash: str  # the SHA-256 of the salt followed by the value
    owner: str  # equal for all entries of one guest


@dataclass(frozen=True)
class SuppressionList:
    """An immutable set of entries. It is false when empty, and `|` returns the union."""

    entries: frozenset[SuppressionEntry] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.entries)

    def __or__(self, other: SuppressionList) -> SuppressionList:
        return SuppressionList(self.entries | other.entries)

    @staticmethod
    def read(path: Path) -> SuppressionList:
        """Read the list at `path`, or return an empty one. Raise InputError if the file is corrupt or too new."""
        if not path.exists():
            return SuppressionList()
        try:
            return SuppressionList(frozenset(SuppressionEntry(*entry) for entry in read_suppression_entries(path)))
        except CorruptFileError:
            raise CorruptFileError(
                path, f"Restore it from a backup, or from the {SUPPRESSION_FILE_NAME} of the newest run in runs/."
            ) from None

    def write(self, path: Path) -> None:
        """Replace the file `path` atomically. An empty list writes no file, and leaves an existing one.

        A new file is accessible only to its owner.
        """
        if not self:
            return
        entries = sorted(self.entries)
        content = {"format_version": FORMAT_VERSION, "entries": entries, "checksum": compute_digest(entries)}
        with replace_atomically(path, private=True) as temp_path:
            temp_path.write_text(json.dumps(content), encoding="utf-8")

    @cached_property
    def frame(self) -> pl.DataFrame:
        """The entries that are in force, with a column for each field."""
        released = {SuppressionEntry("id", *entry[1:]) for entry in self.entries if entry.type == _RELEASED_ID}
        return pl.DataFrame(
            list(self.entries - released), dict.fromkeys(SuppressionEntry._fields, pl.String), orient="row"
        )

    @cached_property
    def salt(self) -> str:
        """The salt of new entries: an existing one if there is any."""
        return min((entry.salt for entry in self.entries), default=secrets.token_hex(_SALT_BYTES))

    def compute_hash(self, value: str) -> str:
        """Return the hash of `value` in a new entry. It also serves to derive an `owner`."""
        return _compute_hash(self.salt, value)

    def add_values(self, values: Iterable[tuple[str, str, str]]) -> SuppressionList:
        """Return a list that also has an entry for each type, value and owner of `values`."""
        entries = (
            SuppressionEntry(entry_type, self.salt, self.compute_hash(value), owner)
            for entry_type, value, owner in values
        )
        return SuppressionList(self.entries.union(entries))

    def add_ids(self, ids_with_owners: Iterable[tuple[str, str]]) -> SuppressionList:
        """Return a list that also has each guest id. One that was released for its owner gets a derived owner."""
        values = []
        for guest_id, owner in ids_with_owners:
            while SuppressionEntry(_RELEASED_ID, self.salt, self.compute_hash(guest_id), owner) in self.entries:
                owner = self.compute_hash(owner)
            values.append(("id", guest_id, owner))
        return self.add_values(values)

    def release_ids(self, ids_with_owners: Iterable[tuple[str, str]]) -> SuppressionList:
        """Return a list in which each guest id is no longer listed for its owner, under any salt."""
        salts = {entry.salt for entry in self.entries}
        entries = (
            SuppressionEntry(_RELEASED_ID, salt, _compute_hash(salt, guest_id), owner)
            for (guest_id, owner), salt in product(ids_with_owners, salts)
        )
        return SuppressionList(self.entries.union(entries))

    def find_entries(self, entry_type: str, values: pl.Series, connection: DuckDBPyConnection) -> pl.DataFrame:
        """Return each distinct `value` of `values` that is listed as `entry_type`, once for each `owner` of it.

        DuckDB computes the hashes on `connection`.
        """
        entries, schema = self.frame.filter(type=entry_type), {"value": pl.String, "owner": pl.String}
        if entries.is_empty() or values.is_empty():
            return pl.DataFrame(schema=schema)
        query = " UNION ".join(
            f"SELECT DISTINCT value, owner FROM inputs JOIN entries ON sha256({quote_literal(salt)} || value) = hash"
            for salt in entries["salt"].unique()
        )
        with connection.cursor() as cursor:
            cursor.register("entries", Table.from_arrow(entries))
            cursor.register("inputs", Table.from_arrow(values.to_frame("value")))
            return pl.DataFrame(cursor.sql(query).fetchall(), schema, orient="row")

    def is_listed(self, entry_type: str, values: pl.Series, connection: DuckDBPyConnection) -> pl.Series:
        """Return a Boolean mask of the `values` that are listed as `entry_type`. A null value gives False."""
        return values.is_in(self.find_entries(entry_type, values, connection)["value"].implode()).fill_null(False)


def get_config_list_path(config_path: Path) -> Path:
    """Return the path of the list that belongs to a config: hotel.forgotten.json for hotel.yaml."""
    return config_path.with_name(f"{config_path.stem}.{SUPPRESSION_FILE_NAME}")


def _compute_hash(salt: str, value: str) -> str:
    """Return the hexadecimal SHA-256 of `salt` followed by `value`."""
    return hashlib.sha256((salt + value).encode()).hexdigest()
