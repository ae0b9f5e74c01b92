"""The settings as run.json records them: without passwords, and without values that can identify a guest.

Recorded settings are never validated against the current `Settings`, whose rules may be stricter than those of the
release that wrote them. Only the keys that later commands read are declared here; the others are kept as stored.
"""

from pathlib import Path
from typing import Self

from pydantic import (
    BaseModel,
    ConfigDict,
    ModelWrapValidatorHandler,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from hotel_rfm.config.redaction import redact_url
from hotel_rfm.config.roles import DEFAULT_NULL_VALUES
from hotel_rfm.config.settings import Settings

_NOT_RECORDED = "(not recorded)"


class _RecordedSection(BaseModel):
    """One section of the recorded settings. A key that an earlier release did not write has a default."""

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    _input_keys: tuple[str, ...] = ()

    @model_validator(mode="wrap")
    @classmethod
    def _record_input_keys(cls, content: object, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Validate `content` and, if it is a dict, store its keys in order for `_serialize_input_keys`."""
        section = validate(content)
        if isinstance(content, dict):
            section._input_keys = tuple(content)
        return section

    @model_serializer(mode="wrap")
    def _serialize_input_keys(self, serialize: SerializerFunctionWrapHandler) -> dict[str, object]:
        """Return exactly the keys that were read, in their original order, which the report displays."""
        content = serialize(self)
        return {key: content[key] for key in self._input_keys if key in content}


class _RecordedSource(_RecordedSection):
    path: list[str]
    folder: Path
    merge_guests: Path | None
    empty: list[str] = DEFAULT_NULL_VALUES


class _RecordedRfm(_RecordedSection):
    frequency: str
    window_days: int | None


class _RecordedForecast(_RecordedSection):
    days: int = 0


class _RecordedReport(_RecordedSection):
    title: str | None = None
    currency: str | None = None


class _RecordedOutput(_RecordedSection):
    path: Path
    postgres: str | None  # with its password redacted


class _RecordedExecution(_RecordedSection):
    scratch: Path | None


class _RecordedSchedule(_RecordedSection):
    cron: str


class RecordedSettings(_RecordedSection):
    """The redacted settings of a stored run."""

    source: _RecordedSource
    timezone: str
    as_of: str | None
    rfm: _RecordedRfm
    forecast: _RecordedForecast = _RecordedForecast()
    report: _RecordedReport = _RecordedReport()
    output: _RecordedOutput
    execution: _RecordedExecution
    schedule: _RecordedSchedule


def redact_settings(settings: Settings) -> RecordedSettings:
    """Return `settings` without passwords, queries, alert URLs and lists of guest ids, so that they can be stored.

    The values of `source.include`, `source.exclude` and `audiences` are replaced by placeholders too.
    """
    content = settings.model_dump(mode="json", exclude={"as_of"})
    content["as_of"] = settings.as_of and str(settings.as_of)
    source, rfm = content["source"], content["rfm"]
    source["url"] = settings.source.url and redact_url(settings.source.url)
    source["query"] = settings.source.query and _NOT_RECORDED
    for key in ("include", "exclude"):
        source[key] = {column: f"({len(values)} not recorded)" for column, values in source[key].items()}
    for key in ("accounts", "not_accounts"):
        rfm[key] = rfm[key] and f"({len(rfm[key])} not recorded)"
    content["output"]["postgres"] = settings.output.postgres and redact_url(settings.output.postgres)
    content["audiences"] = dict.fromkeys(settings.audiences, _NOT_RECORDED)
    content["alerts"]["urls"] = [_NOT_RECORDED] * len(settings.alerts.urls)
    return RecordedSettings.model_validate(content)
