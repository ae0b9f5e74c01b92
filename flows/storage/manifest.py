"""The schema of the manifest, run.json: what a run did, and the state that the next run starts from.

The models use only plain types, so that the transforms can change without changing the stored format. A field is stored
under its own name unless `store_as` gives another key. A change that an existing file does not satisfy needs a new
`FORMAT_VERSION` and a migration in `migrations`.
"""

import hashlib
import json
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer

from hotel_rfm.config.recorded_settings import RecordedSettings
from hotel_rfm.config.settings import FeatureType, Measure, Settings

FORMAT_VERSION = 3
STATE_CHECKSUM_KEY = "state_checksum"

# The stored keys that later runs depend on.
_STATE_KEYS = ("history_id", "as_of", "files", "checksums", "reading", "tonight", "night_before")
_DIRECTORY_ID_LENGTH = 32
_SETTING_DIGEST_LENGTH = 8
_NAME_BY_DELIMITER = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
_DELIMITER_BY_NAME = {name: delimiter for delimiter, name in _NAME_BY_DELIMITER.items()}


def store_as(key: str) -> object:
    """Return the annotation that stores a field under the JSON key `key`, whatever its Python name."""
    return Field(validation_alias=key, serialization_alias=key)


def compute_digest(content: object) -> str:
    """Return the hexadecimal SHA-256 of `content` serialized as JSON with sorted keys.

    A value that JSON does not support is serialized as its `str`.
    """
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()


def compute_setting_digests(settings: Settings) -> dict[str, str]:
    """Return a digest of each setting that affects the bookings, by its dotted key. A value can identify a guest.

    `source.url` is omitted, because it can contain a password, and so is `source.folder`, which moves with the config.
    """
    source = settings.source.model_dump(mode="json", exclude={"url", "folder"})
    if merge_path := settings.source.merge_guests:
        source["merge_guests"] = merge_path.read_bytes().hex()
    values = {f"source.{name}": value for name, value in source.items()}
    values |= {"rfm.window_days": settings.rfm.window_days, "timezone": settings.timezone}
    return {name: compute_digest(value)[:_SETTING_DIGEST_LENGTH] for name, value in values.items()}


def compute_state_checksum(content: Mapping[str, object]) -> str:
    """Return the digest of the _STATE_KEYS of `content`, run.json as a dictionary. Raise KeyError if one is missing."""
    return compute_digest([content[key] for key in _STATE_KEYS])


def derive_directory_id(directory: Path) -> str:
    """Return 32 hexadecimal digits that are equal for all paths that resolve to `directory`, and do not reveal it."""
    return compute_digest(str(directory.resolve()))[:_DIRECTORY_ID_LENGTH]


class StoredModel(BaseModel):
    """The base class of the immutable models that are stored as JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True, validate_by_name=True, serialize_by_alias=True)

    def replace_fields(self, **changes: object) -> Self:
        """Return a copy with `changes` applied. Raise TypeError for an unknown field, which `model_copy` ignores.

        The new values are not validated.
        """
        if unknown_names := changes.keys() - type(self).model_fields.keys():
            raise TypeError(f"{type(self).__name__} has no field {', '.join(sorted(unknown_names))}")
        return self.model_copy(update=changes)


class FileMetadata(StoredModel):
    """The format of one source file, as detected or configured. A field that does not apply keeps its default."""

    format: str | None = None
    encoding: str | None = None
    delimiter: Annotated[
        str | None,
        BeforeValidator(lambda name: _DELIMITER_BY_NAME.get(name, name)),
        PlainSerializer(lambda delimiter: _NAME_BY_DELIMITER.get(delimiter, delimiter)),
    ] = None
    sheet: str | None = None
    header_line: Annotated[int | None, PlainSerializer(str), store_as("header line")] = None
    ends_mid_line: Annotated[
        bool, BeforeValidator(bool), PlainSerializer(lambda _: "has no line end"), store_as("last line")
    ] = False
    system: str | None = None
    date_order: Annotated[str | None, store_as("dates")] = None
    decimal_format: Annotated[str | None, store_as("amounts")] = None

    def to_labels(self) -> dict[str, str]:
        """Return the fields that apply as text, under the keys that run.json stores and the report shows."""
        return self.model_dump(exclude_defaults=True)


class FileRecord(StoredModel):
    """The row counts, format and column mapping of one source file."""

    file: str
    row_count: Annotated[int, store_as("rows")]  # data rows
    skipped_line_count: Annotated[int, store_as("skipped_lines")]  # non-data rows, such as subtotals
    metadata: Annotated[FileMetadata, PlainSerializer(FileMetadata.to_labels), store_as("facts")]
    columns: dict[str, str]  # the header of the source column, by role


class SourceRecord(StoredModel):
    """A summary of the source that a run read."""

    files: list[FileRecord]
    identity_is_name: list[bool]  # for each guest id column, whether its values are normalized as names
    currency: str | None
    # Whether the rows that cannot be counted are in more than one currency.
    has_mixed_currencies: Annotated[bool, store_as("mixed_currencies")]
    # The columns of `source.exclude` whose values match no row.
    unmatched_exclusions: Annotated[list[str], store_as("idle_exclusions")]
    # Whether `source.merge_guests` is set, but no row has one of its duplicate ids.
    has_unmatched_merges: Annotated[bool, store_as("idle_merges")] = False

    @property
    def row_count(self) -> int:
        """The number of data rows in all files."""
        return sum(file.row_count for file in self.files)


class ActivityRecord(StoredModel):
    """The stored form of `ExportActivity`, for one property."""

    property: str | None  # normalized; None if the source has no properties
    changed_on: date
    has_upcoming_bookings: bool


class AudienceRecord(StoredModel):
    """The size of one audience."""

    guest_count: Annotated[int, store_as("guests")]
    # Guests who meet the condition, but are omitted because `may_contact` is false.
    no_consent_count: Annotated[int, store_as("without_consent")]


class FeaturesRecord(StoredModel):
    """The stored form of `FeatureSpace`."""

    feature_type: Annotated[FeatureType, store_as("kind")]
    frequency_definition: Annotated[str, store_as("counting")]
    cutoffs: dict[Measure, list[Decimal]]
    recency_cap_days: Annotated[int, store_as("recency_cap")]
    money_floor: float
    means: list[float]
    standard_deviations: Annotated[list[float], store_as("spreads")]


class NameRecord(StoredModel):
    """The stored form of `SegmentName`."""

    bounds: dict[Measure, tuple[int | None, int | None]]  # monetary bounds are in money units (ten-thousandths)
    suffix_number: Annotated[int, store_as("number")]


class SegmentRecord(StoredModel):
    """The id, centre and generated name of one cluster."""

    id: int
    centre: list[float]  # in real units: days, frequency and currency
    name: NameRecord | None


class SnapshotRecord(StoredModel):
    """The segment model of one as-of date, and the extent of the source that it was fitted to."""

    as_of: date
    row_count: Annotated[int, store_as("rows")]  # data rows of the source
    latest_check_out: Annotated[date | None, store_as("newest_check_out")]
    k: int
    max_segment_id: Annotated[int, store_as("highest_id")]  # of all ids ever published, including retired ones
    accounts_id: int | None = None
    features: FeaturesRecord
    segments: list[SegmentRecord]


class RunManifest(StoredModel):
    """The content of run.json."""

    format_version: int = FORMAT_VERSION
    hotel_rfm_version: str | None = None  # the release that wrote the file, if it recorded one
    history_id: str  # shared by all runs that continue the same history
    run_id: str
    parent_run_id: Annotated[str | None, store_as("built_on")] = None  # the run whose history this one continues
    is_backfill: Annotated[bool, store_as("by_backfill")] = False
    as_of: date
    created_at: Annotated[datetime, store_as("made_at")]
    what_if_reason: Annotated[str | None, store_as("what_if")]  # why the run is a what-if; None if it is published
    guest_count: Annotated[int, store_as("guests")]
    null_amount_count: Annotated[int, store_as("empty_amounts")]  # counted bookings with a null amount
    warnings: list[str]
    seconds: dict[str, float] = {}  # duration by `Step` value
    audiences: dict[str, AudienceRecord] = {}
    source: SourceRecord
    config_path: Annotated[Path | None, store_as("config")]
    settings: RecordedSettings
    files: list[str] = []  # the files that the run wrote; no other file is ever deleted
    checksums: dict[str, str] = {}  # SHA-256 by file name, for the files that later runs read
    setting_digests: Annotated[dict[str, str], store_as("reading")] = {}  # from `compute_setting_digests`
    activity: list[ActivityRecord] = []
    stale_exports: list[str] = []  # those of `warnings` that make `hotel-rfm status` fail
    snapshot: Annotated[SnapshotRecord, store_as("tonight")]
    # The snapshot that a rerun of the same as-of date starts from.
    previous_snapshot: Annotated[SnapshotRecord | None, store_as("night_before")]
