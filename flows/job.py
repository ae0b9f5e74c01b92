"""The job: the validated settings of one invocation, and its command-line options."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from hotel_rfm.config import CONFIG_SUFFIXES
from hotel_rfm.config.loading import load_settings
from hotel_rfm.config.settings import Settings


@dataclass(frozen=True)
class Job:
    """The input of a run. `settings` already includes the overrides from the command line."""

    settings: Settings
    config_path: Path | None  # None if a bookings file was passed instead of a config
    configured_output_path: Path  # `output.path` without --output; its suppression list applies in every directory
    has_clustering_override: bool = False  # --k or --xi was passed
    has_explicit_as_of: bool = False  # --as-of was passed, or the config sets `as_of` to a date
    refit: bool = False
    publish: bool = False
    force: bool = False
    is_scheduled: bool = False  # started by Prefect's schedule


def plan_job(
    config: str | Path,
    *,
    as_of: str | date | None = None,
    k: int | str | None = None,
    xi: float | str | None = None,
    output: str | Path | None = None,
    refit: bool = False,
    publish: bool = False,
    force: bool = False,
) -> Job:
    """Load and validate the settings, and return the job to run.

    Args:
        config: The path of a YAML config, or of a bookings file to read with the default settings.
        as_of: Overrides `as_of`. A date before the latest published one makes a what-if run.
        k: Overrides `clustering.k`, and makes a what-if run unless `publish` is true.
        xi: Overrides `clustering.xi`, and makes a what-if run unless `publish` is true.
        output: Overrides `output.path`.
        refit: Whether to fit from new initial centres instead of the previous run's.
        publish: Whether to publish despite `k` or `xi`, and to replace another history in PostgreSQL.
        force: Whether to publish even if the checks against the previous run fail.

    Raises:
        InputError: If the config cannot be read or a setting is invalid.
    """
    path = Path(config).expanduser()
    overrides = {"as_of": as_of, "clustering.k": k, "clustering.xi": xi}
    settings = configured_settings = load_settings(path, overrides)
    if output:
        settings = load_settings(path, overrides | {"output.path": Path(output).expanduser().absolute()})
    return Job(
        settings=settings,
        config_path=path.absolute() if path.suffix.lower() in CONFIG_SUFFIXES else None,
        configured_output_path=configured_settings.output.path,
        has_clustering_override=is_clustering_overridden(k, xi),
        has_explicit_as_of=as_of is not None or isinstance(configured_settings.as_of, date),
        refit=refit,
        publish=publish,
        force=force,
    )


def is_clustering_overridden(k: int | str | None, xi: float | str | None) -> bool:
    """Return whether either of the options `k` and `xi` is not None."""
    return k is not None or xi is not None
