"""The settings schema. docs/settings.md describes each key."""

import codecs
import re
from datetime import date, datetime
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationInfo,
    field_validator,
    model_validator,
)
lazy from croniter import croniter  # the parser that Prefect runs schedules with

from hotel_rfm.config.roles import DEFAULT_NULL_VALUES, MULTI_COLUMN_ROLES, BookingStatus, Role
from hotel_rfm.config.urls import validate_database_url, validate_postgres_url

MAX_SEGMENT_COUNT = 1000
MAX_CUTOFF_COUNT = 8  # keeps every grade to one digit in `rfm_cell`
Measure = Literal["recency", "frequency", "monetary"]
FeatureType = Literal["scaled", "grades", "raw"]
AsOf = date | Literal["today", "latest"]


def _wrap_in_list(value: Any) -> Any:
    """Return a list or tuple unchanged, None as an empty list, and any other value as a list of one item."""
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


def _resolve_path(path: Path, info: ValidationInfo) -> Path:
    """Return `path` made absolute, with `~` expanded, against the context's `base_directory` or the working one."""
    return Path((info.context or {}).get("base_directory", ""), path.expanduser()).absolute()


def _reject_url(path: Any) -> Any:
    """Return `path` unchanged, or raise ValueError if it starts with a URL scheme. A drive letter is accepted."""
    if re.match(r"[A-Za-z][\w+.-]+:/", str(path)):
        raise ValueError("give a file or directory here; a database goes under source.url or output.postgres")
    return path


def _parse_cutoffs(value: Any) -> Literal["auto"] | list[Decimal]:
    """Return `auto`, or a strictly ascending list of 1 to MAX_CUTOFF_COUNT decimals. Raise ValueError otherwise.

    A single number becomes a list. Each has at most 14 digits before the decimal point and 4 after it.
    """
    if value == "auto":
        return "auto"
    texts = [str(cutoff) for cutoff in _wrap_in_list(value)]
    if not 1 <= len(texts) <= MAX_CUTOFF_COUNT or not all(
        re.fullmatch(r"-?\d{1,14}(\.\d{1,4})?", cutoff) for cutoff in texts
    ):
        raise ValueError(f"write `auto` or a list of 1 to {MAX_CUTOFF_COUNT} plain numbers, such as [180, 540]")
    cutoffs = [Decimal(cutoff) for cutoff in texts]
    if any(low >= high for low, high in pairwise(cutoffs)):
        raise ValueError(f"cutoffs must ascend, as in [{', '.join(map(str, sorted(set(cutoffs))))}]")
    return cutoffs


def _parse_as_of(value: Any) -> AsOf | None:
    """Return None, "today" or "latest" unchanged, and parse any other value as an ISO date or raise ValueError."""
    if value is None or value in ("today", "latest"):
        return value  # type: ignore[no-any-return]
    try:
        return date.fromisoformat(str(value))
    except ValueError:
        raise ValueError("write a date as YYYY-MM-DD, or `today` or `latest`") from None


def _parse_fraction(value: Any) -> float:
    """Return a fraction from 0 to 1, written as 0.05 or as 5%. Raise ValueError for anything else."""
    text = str(value).strip()
    if re.fullmatch(r"\d*\.?\d+ ?%?", text):
        fraction = float(text.rstrip("%")) / (100 if text.endswith("%") else 1)
        if fraction <= 1:
            return fraction
    raise ValueError("write a fraction of the rows up to 100%, such as 5% or 0.05")


def _parse_day_counts(value: Any) -> int | dict[str, int]:
    """Return a positive number of days, or one for each key of a dict. Raise ValueError for anything else."""
    texts = value if isinstance(value, dict) else {"": value}
    if not all(re.fullmatch(r"[1-9]\d{0,5}", str(text)) for text in texts.values()):
        raise ValueError("write a number of days, such as 8, or one for each property, such as {Lakeside: 8}")
    return {name: int(text) for name, text in texts.items()} if isinstance(value, dict) else int(value)


type OneOrMore[Item] = Annotated[list[Item], BeforeValidator(_wrap_in_list)]
ConfigPath = Annotated[Path, BeforeValidator(_reject_url), AfterValidator(_resolve_path)]
CutoffSetting = Annotated[Literal["auto"] | list[Decimal], BeforeValidator(_parse_cutoffs)]


class SettingsSection(BaseModel):
    """The base class of all sections: immutable, and an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_null_values(cls, content: Any) -> Any:
        """Treat a known key with no value as unset, so that it takes its default."""
        if not isinstance(content, dict):
            return content
        return {key: value for key, value in content.items() if value is not None or key not in cls.model_fields}


class ConsentSettings(SettingsSection):
    """`source.consent`: the column with the guests' answers, and the answers that give consent."""

    column: str
    given: OneOrMore[str] = Field(min_length=1)


class SourceSettings(SettingsSection):
    """`source`: where the bookings are, and how to read them."""

    path: OneOrMore[Annotated[str, BeforeValidator(_reject_url)]] = []
    query: str | None = None
    url: Annotated[str, AfterValidator(validate_database_url)] | None = Field(None, repr=False)
    folder: ConfigPath = Field(Path(), validate_default=True)
    sheet: OneOrMore[str] = []
    columns: dict[Role, OneOrMore[str]] = {}
    identity: Literal["id", "name"] | None = None
    rows: Literal["booking", "line"] = "booking"
    amount_per: Literal["booking", "night"] | None = None
    empty: OneOrMore[str] = DEFAULT_NULL_VALUES
    statuses: dict[BookingStatus, OneOrMore[str]] = {}
    date_format: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    file_order: Literal["name", "modified"] | None = None
    overlap: Literal["drop", "keep"] | None = None
    max_unreadable: Annotated[float, BeforeValidator(_parse_fraction)] = 0.01
    max_nights: int = Field(366, ge=1)
    max_amount: Decimal | None = Field(None, gt=0, lt=10**12)
    rates: dict[str, Annotated[Decimal, Field(gt=0, lt=10**9)]] = {}
    exclude: dict[str, OneOrMore[str]] = {}
    include: dict[str, OneOrMore[str]] = {}
    merge_guests: ConfigPath | None = None
    dimensions: OneOrMore[str] = []
    consent: ConsentSettings | None = None
    carry: OneOrMore[str] = []
    retention_days: int | None = Field(None, ge=30, le=100_000)
    stale_after_days: Annotated[int | dict[str, int], BeforeValidator(_parse_day_counts)] = 1

    @property
    def has_explicit_booking_rows(self) -> bool:
        """Whether `rows: booking` is set in the config, which declares that rows with one booking id are copies."""
        return self.rows == "booking" and "rows" in self.model_fields_set

    @model_validator(mode="after")
    def _validate_combination(self) -> Self:
        """Return the section, or raise ValueError if its settings conflict.

        Exactly one of `path` and `query` is required, `url` requires `query`, and `columns.line_id` is incompatible
        with an explicit `rows: booking`.
        """
        if self.url and not self.query:
            raise ValueError("`url` needs a `query` that selects the bookings")
        if bool(self.path) == bool(self.query):
            raise ValueError("give either `path` (files) or `query` (SQL), and not both")
        if self.columns.get("line_id") and self.has_explicit_booking_rows:
            raise ValueError("`line_id` tells a booking's lines apart, so it needs `rows: line`")
        return self

    @field_validator("columns")
    @classmethod
    def _validate_column_counts(cls, columns: dict[Role, list[str]]) -> dict[Role, list[str]]:
        """Return `columns`, or raise ValueError if a role outside MULTI_COLUMN_ROLES has several columns."""
        for role, headers in columns.items():
            if len(headers) > 1 and role not in MULTI_COLUMN_ROLES:
                raise ValueError(f"give {role} one column; only {', '.join(MULTI_COLUMN_ROLES)} can have several")
        return columns

    @field_validator("encoding")
    @classmethod
    def _normalize_encoding(cls, name: str) -> str:
        """Return Python's canonical name for the text encoding `name`. Raise ValueError if there is none."""
        try:
            "".encode(name)
        except LookupError:
            raise ValueError("use an encoding such as utf-8, utf-16, cp1252 or gb18030") from None
        return codecs.lookup(name).name

    @field_validator("date_format")
    @classmethod
    def _validate_date_format(cls, pattern: str) -> str:
        """Return the strptime `pattern`, or raise ValueError unless it round-trips a date's day, month and year."""
        example = datetime(2025, 3, 14, tzinfo=ZoneInfo("UTC"))
        try:
            if datetime.strptime(example.strftime(pattern), pattern).date() == example.date():
                return pattern
        except ValueError, re.error:
            pass
        raise ValueError('write a strptime pattern with a day, month and year, such as "%d/%m/%Y"')


class RfmSettings(SettingsSection):
    """`rfm`: what frequency counts, over which window, and which ids are accounts."""

    frequency: Literal["stays", "bookings", "nights"] = "stays"
    window_days: int | None = Field(None, ge=1, le=100_000)
    account_bookings_per_year: float = Field(50, gt=0)
    accounts: OneOrMore[str] = Field([], repr=False)
    not_accounts: OneOrMore[str] = Field([], repr=False)


class GradeSettings(SettingsSection):
    """`grades`: the cutoffs of each measure."""

    recency: CutoffSetting = [Decimal(180), Decimal(540)]
    frequency: CutoffSetting = [Decimal(1), Decimal(2)]
    monetary: CutoffSetting = "auto"


class ClusteringSettings(SettingsSection):
    """`clustering`: the features and the k-means parameters."""

    k: int = Field(9, ge=1, le=MAX_SEGMENT_COUNT)
    xi: float = Field(1e-4, ge=0)
    algorithm: Literal["lloyd", "triangle", "triangle_blocks"] = "triangle_blocks"
    features: FeatureType = "scaled"
    recency_cap_days: int = Field(730, ge=1, le=100_000)
    seed: int = Field(0, ge=0)
    max_iterations: int = Field(1000, ge=1)


class SegmentSettings(SettingsSection):
    """`segments`: the user's own names, by segment id."""

    names: dict[int, Annotated[str, Field(min_length=1, max_length=100)]] = {}

    @field_validator("names")
    @classmethod
    def _validate_unique_names(cls, names: dict[int, str]) -> dict[int, str]:
        """Return `names`, or raise ValueError if two segments have the same name (case-sensitive)."""
        if len(set(names.values())) < len(names):
            raise ValueError("give each segment a unique name")
        return names


class ForecastSettings(SettingsSection):
    """`forecast`: the horizon in days, or 0 for no forecast."""

    days: int = Field(365, ge=0, le=3650)


class OutputSettings(SettingsSection):
    """`output`: where, and in which formats, runs are published."""

    path: ConfigPath = Field(Path("output"), validate_default=True)
    formats: OneOrMore[Literal["parquet", "duckdb", "csv", "xlsx"]] = ["parquet", "duckdb"]
    postgres: Annotated[str, AfterValidator(validate_postgres_url)] | None = Field(None, repr=False)
    postgres_schema: str | None = None
    keep_runs: int = Field(7, ge=1)


class ExecutionSettings(SettingsSection):
    """`execution`: memory, partitions, Dask, temporary files and retries."""

    memory_limit: ByteSize | None = None
    partitions: int | None = Field(None, ge=1, le=64)
    dask: str | None = None
    scratch: ConfigPath | None = None
    retry_seconds: OneOrMore[Annotated[float, Field(ge=0)]] = Field([10, 60, 300], max_length=50)


class ScheduleSettings(SettingsSection):
    """`schedule`: when the served deployment runs."""

    cron: str = "0 3 * * *"

    @field_validator("cron")
    @classmethod
    def _validate_cron(cls, cron: str) -> str:
        """Return `cron`, or raise ValueError if it is invalid, has over five fields, or has an `R` or `H` field."""
        # Tools disagree on whether a sixth field, for seconds, comes first or last.
        if len(cron.split()) > 5 or not croniter.is_valid(cron) or {"r", "h"} & set(cron.lower().split()):
            raise ValueError('write five cron fields, such as "0 3 * * *" for 03:00 every night, or @daily')
        return cron


class ReportSettings(SettingsSection):
    """`report`: the title and the currency label of report.html."""

    title: str | None = Field(None, max_length=200)
    currency: str | None = Field(None, max_length=20)


class AlertSettings(SettingsSection):
    """`alerts`: the Apprise URLs that are notified of failures and new warnings."""

    urls: OneOrMore[str] = Field([], repr=False)


class Settings(SettingsSection):
    """A complete, validated config."""

    source: SourceSettings
    timezone: str = "UTC"
    as_of: Annotated[AsOf | None, PlainValidator(_parse_as_of, json_schema_input_type=str)] = None
    rfm: RfmSettings = RfmSettings()
    grades: GradeSettings = GradeSettings()
    clustering: ClusteringSettings = ClusteringSettings()
    segments: SegmentSettings = SegmentSettings()
    forecast: ForecastSettings = ForecastSettings()
    audiences: dict[Annotated[str, Field(min_length=1, max_length=100)], str] = {}
    report: ReportSettings = ReportSettings()
    output: OutputSettings = Field({}, validate_default=True)
    execution: ExecutionSettings = ExecutionSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    alerts: AlertSettings = AlertSettings()

    @field_validator("timezone")
    @classmethod
    def _validate_timezone(cls, name: str) -> str:
        """Return `name`, or raise ValueError if it is not an IANA time zone."""
        try:
            return ZoneInfo(name).key
        except KeyError, ValueError, OSError:
            raise ValueError("use an IANA time zone, such as Europe/Lisbon or Asia/Shanghai") from None

    @field_validator("as_of")
    @classmethod
    def _validate_as_of_range(cls, as_of: AsOf | None, info: ValidationInfo) -> AsOf | None:
        """Return `as_of`, or raise ValueError if it is a date before 1900 or after today in `timezone`."""
        today = datetime.now(ZoneInfo(info.data.get("timezone", "UTC"))).date()
        if isinstance(as_of, date) and not date(1900, 1, 1) <= as_of <= today:
            raise ValueError(f"use a date from 1900 up to today, {today}")
        return as_of

    @property
    def explicit_timezone(self) -> str | None:
        """The time zone if the config sets one, and otherwise None."""
        return self.timezone if "timezone" in self.model_fields_set else None

    def get_today(self) -> date:
        """Return the current date in the configured time zone."""
        return datetime.now(ZoneInfo(self.timezone)).date()


class FailureReporting(SettingsSection):
    """Where to report a failure. These two settings can often be read from a config that is otherwise invalid."""

    model_config = ConfigDict(extra="ignore")

    output: ConfigPath = Field(Path("output"), validate_default=True)
    alerts: AlertSettings = AlertSettings()
