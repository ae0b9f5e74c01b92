"""Reads the stored formats of all releases, and converts them to the current `FORMAT_VERSION` in memory.

Stored files are never rewritten: the next run writes the current format. Tables need no migration, because
`RunDirectory.scan` returns a missing column as nulls and a missing table as an empty one.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.storage.manifest import (
    FORMAT_VERSION,
    STATE_CHECKSUM_KEY,
    RunManifest,
    compute_digest,
    compute_state_checksum,
    derive_directory_id,
)

type JsonObject = dict[str, Any]


class CorruptFileError(InputError):
    """A stored file is missing, cannot be parsed or does not match its checksum."""

    def __init__(self, path: Path, recovery_hint: str = "Restore it from a backup.") -> None:
        super().__init__(f"{path} is missing or corrupt. {recovery_hint}")
        self.path = path


def read_manifest(path: Path) -> RunManifest:
    """Read the run.json at `path`, verify its state checksum and migrate it to the current format.

    Raise CorruptFileError if the file is missing or invalid, and InputError if a newer release wrote it.
    """
    try:
        content = _read_versioned_json(path)
        has_checksum = content["format_version"] > 1
        if has_checksum and content[STATE_CHECKSUM_KEY] != compute_state_checksum(content):
            raise CorruptFileError(path)
        for version in range(content["format_version"], FORMAT_VERSION):
            content = _MANIFEST_MIGRATION_BY_VERSION[version](content) | {"format_version": version + 1}
        return RunManifest.model_validate(content)
    except ValueError, KeyError, TypeError, FileNotFoundError:
        raise CorruptFileError(path) from None


def read_suppression_entries(path: Path) -> list[tuple[str, str, str, str]]:
    """Read the forgotten.json at `path`, verify its checksum and return each entry's type, salt, hash and owner.

    Versions 1 and 2 list only the hashes of ids, and version 1 has one salt and no checksum. Raise CorruptFileError if
    the file is invalid, InputError if a newer release wrote it, and FileNotFoundError if it is missing.
    """
    try:
        content = _read_versioned_json(path)
        version = content["format_version"]
        if version > 1 and content["checksum"] != compute_digest(content["hashes" if version == 2 else "entries"]):
            raise CorruptFileError(path)
        if version > 2:
            return [(entry_type, salt, digest, owner) for entry_type, salt, digest, owner in content["entries"]]
        hashes_by_salt = content["hashes"] if version == 2 else {content["salt"]: content["hashes"]}
        return [("id", salt, digest, digest) for salt, digests in hashes_by_salt.items() for digest in digests]
    except ValueError, KeyError, TypeError:
        raise CorruptFileError(path) from None


def migrate_owner_comment(comment: str) -> str:
    """Return the comment of PostgreSQL's `runs` table in the current format.

    Version 1 recorded only the path of the output directory, whose id therefore also serves as the history id.
    """

    def format_ids(match: re.Match[str]) -> str:
        """Return the current owner clause for a version 1 match, with the directory's id as both ids."""
        directory_id = derive_directory_id(Path(match["directory"]))
        return f", of the history {directory_id} in the folder {directory_id}."

    return re.sub(r", from (?P<directory>.+)\.", format_ids, comment, count=1)


def _read_versioned_json(path: Path) -> JsonObject:
    """Return the JSON object in `path`. Raise InputError if its `format_version` is above `FORMAT_VERSION`.

    Invalid JSON raises ValueError, and a missing `format_version` raises KeyError.
    """
    content: JsonObject = json.loads(path.read_bytes())
    if (version := content["format_version"]) > FORMAT_VERSION:
        raise InputError(
            f"{path} has format_version {version}, but this release reads versions up to {FORMAT_VERSION}. "
            "Upgrade hotel-rfm."
        )
    return content


def _migrate_manifest_from_version_1(manifest: JsonObject) -> JsonObject:
    """Flatten both snapshots, and derive the history id from `output.path`, as `migrate_owner_comment` does."""
    previous_snapshot = manifest["night_before"]
    return manifest | {
        "history_id": derive_directory_id(Path(manifest["settings"]["output"]["path"])),
        "tonight": _migrate_snapshot_from_version_1(manifest["tonight"]),
        "night_before": previous_snapshot and _migrate_snapshot_from_version_1(previous_snapshot),
    }


def _migrate_snapshot_from_version_1(snapshot: JsonObject) -> JsonObject:
    """Return `snapshot` with the fields of its nested `night.model` at the top level. Its segments get no names."""
    model = snapshot["night"]["model"]
    segments = [
        {"id": segment_id, "centre": centre, "name": None}  # version 1 names have no bounds
        for segment_id, centre in zip(model["segment_ids"], model["centres"], strict=True)
    ]
    return snapshot | {
        "k": model["k"],
        "highest_id": model["highest_id"],
        "features": model["space"],
        "segments": segments,
    }


def _migrate_manifest_from_version_2(manifest: JsonObject) -> JsonObject:
    """Keep only the digests of the settings under `reading`, and give each its dotted key."""
    digests = (manifest.get("reading") or {}).get("settings", {})
    return manifest | {
        "reading": {
            f"{'rfm' if name == 'window_days' else 'source'}.{name}": digest
            for name, digest in digests.items()
            if name != "forgotten"
        }
    }


# Each function converts a manifest of the given version to the next version.
_MANIFEST_MIGRATION_BY_VERSION: dict[int, Callable[[JsonObject], JsonObject]] = {
    1: _migrate_manifest_from_version_1,
    2: _migrate_manifest_from_version_2,
}
