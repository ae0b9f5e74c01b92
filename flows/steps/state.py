"""Loads the stored state that a run starts from, and finds the stored runs that contain given guests."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.runtime.filesystem import replace_atomically
from hotel_rfm.flows.runtime.runner import logger
from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.storage.output_directory import OutputDirectory, RunType, delete_run
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.flows.storage.suppression_list import SUPPRESSION_FILE_NAME, SuppressionList, get_config_list_path
from hotel_rfm.flows.storage.tables import GUEST_TABLE_NAMES
from hotel_rfm.transforms.bookings.consent import REFUSAL_SCHEMA

_ID_BATCH_ROW_COUNT = 500_000


@dataclass(frozen=True)
class PreviousState:
    """The latest published run, if there is one, and the suppression list."""

    previous_run: RunDirectory | None  # its scans omit suppressed guests, even if its files contain them
    suppression_list: SuppressionList
    recognized_count: int = 0  # the ids that this run has added to the list


def load_previous_state(workspace: Workspace, output: OutputDirectory) -> PreviousState:
    """Verify and return the stored state, and update the suppression list's copies. Raise InputError if corrupt."""
    previous_run = output.find_verified_latest_run()
    suppression_list = load_suppression_list(workspace)
    list_path = output.path / SUPPRESSION_FILE_NAME
    if previous_run and previous_run.suppression_list_path.exists() and not list_path.exists():
        logger.warning("%s was missing, and has been restored from the latest run.", list_path)
    save_suppression_list(workspace, suppression_list)
    if previous_run and suppression_list != SuppressionList.read(previous_run.suppression_list_path):
        guest_ids = _find_suppressed_guests(workspace, previous_run, suppression_list)  # as after restoring a backup
        previous_run = replace(previous_run, suppressed_guest_ids=tuple(guest_ids))
    return PreviousState(previous_run, suppression_list)


def load_suppression_list(workspace: Workspace) -> SuppressionList:
    """Return the union of the config's list and those of the output directory, the configured one and their runs.

    The two directories differ after --output. Raise InputError if a list outside a run is corrupt.
    """
    config_path = workspace.job.config_path
    suppression_list = SuppressionList.read(get_config_list_path(config_path)) if config_path else SuppressionList()
    for output_path in {workspace.settings.output.path, workspace.job.configured_output_path}:
        suppression_list |= SuppressionList.read(output_path / SUPPRESSION_FILE_NAME)
        for copy_path in output_path.glob(f"{RunType.PUBLISHED}/*/{SUPPRESSION_FILE_NAME}"):
            with suppress(InputError):  # a corrupt copy in an older run does not stop this one
                suppression_list |= SuppressionList.read(copy_path)
    return suppression_list


def save_suppression_list(workspace: Workspace, suppression_list: SuppressionList) -> None:
    """Add `suppression_list` to the lists in the output directory and beside the config, unless they contain it.

    A config's directory may be read-only, which gives only a warning.
    """

    def extend_list(path: Path) -> None:
        """Add `suppression_list` to the list at `path`."""
        stored_list = SuppressionList.read(path)
        if not suppression_list.entries <= stored_list.entries:
            (stored_list | suppression_list).write(path)

    extend_list(workspace.settings.output.path / SUPPRESSION_FILE_NAME)
    if config_path := workspace.job.config_path:
        try:
            extend_list(get_config_list_path(config_path))
        except OSError as error:
            logger.warning(
                "Cannot write %s: %s. If you change output.path, copy %s to the new directory.",
                get_config_list_path(config_path),
                error.strerror,
                SUPPRESSION_FILE_NAME,
            )


def record_output_path(workspace: Workspace) -> None:
    """Write `output.path` beside a config that sets `source.consent`, for `scan_inherited_refusals`.

    Nothing is written after --output. A read-only directory gives only a warning.
    """
    job, output_path = workspace.job, workspace.settings.output.path
    if not (job.config_path and job.settings.source.consent) or output_path != job.configured_output_path:
        return
    if _read_recorded_output_path(job.config_path) != output_path:
        record_path = _get_output_record_path(job.config_path)
        try:
            with replace_atomically(record_path, private=False) as temp_path:
                temp_path.write_bytes(os.fsencode(output_path))
        except OSError as error:
            logger.warning(
                "Cannot write %s: %s. Before you change output.path, run with --output.", record_path, error.strerror
            )


def scan_inherited_refusals(workspace: Workspace, suppression_list: SuppressionList) -> pl.LazyFrame:
    """Scan the refusals with which a new history begins, without the guests of `suppression_list`.

    They are those of the configured output directory, after --output, or else of the one that the config had before.
    The result is empty if neither has an intact run.
    """
    job = workspace.job
    for path in (job.configured_output_path, job.config_path and _read_recorded_output_path(job.config_path)):
        with suppress(InputError):
            if path and path != job.settings.output.path and (run := OutputDirectory(path).find_latest_run()):
                refusals = run.read("refusals").select(REFUSAL_SCHEMA.names())
                return refusals.filter(
                    ~suppression_list.is_listed("id", refusals["guest_id"], workspace.hashing_connection)
                ).lazy()
    return pl.LazyFrame(schema=REFUSAL_SCHEMA)


def _get_output_record_path(config_path: Path) -> Path:
    """Return the path of the file that names a config's latest output directory. No glob pattern matches it."""
    return config_path.with_name(f".{config_path.stem}.output-path")


def _read_recorded_output_path(config_path: Path) -> Path | None:
    """Return the output directory that `record_output_path` wrote for a config, or None if there is none."""
    with suppress(OSError):
        return Path(os.fsdecode(_get_output_record_path(config_path).read_bytes()))
    return None


def delete_past_runs_with_guests(output: OutputDirectory, guest_ids: Sequence[str], *run_types: RunType) -> None:
    """Delete the runs of `run_types` that contain any of `guest_ids`, except the latest published run."""
    for run in output.list_past_runs(*run_types) if guest_ids else []:
        if contains_guests(run, guest_ids):
            delete_run(run)


def contains_guests(run: RunDirectory, guest_ids: Sequence[str]) -> bool:
    """Return whether a table of `run` contains any of `guest_ids`.

    A corrupt or partly deleted run gives True, because its remaining files may contain them.
    """
    is_match = pl.col("guest_id").is_in(guest_ids)
    try:
        return any(run.scan(name).filter(is_match).select(pl.len()).collect().item() for name in GUEST_TABLE_NAMES)
    except InputError:
        return True


def _find_suppressed_guests(workspace: Workspace, run: RunDirectory, suppression_list: SuppressionList) -> set[str]:
    """Return the guest ids in the tables of `run` that are in `suppression_list`."""
    return {
        *suppression_list.find_entries("id", batch["guest_id"], workspace.hashing_connection)["value"]
        for name in GUEST_TABLE_NAMES
        for batch in run.scan(name).select("guest_id").collect_batches(chunk_size=_ID_BATCH_ROW_COUNT)
    }
