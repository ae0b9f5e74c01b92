"""Erases guests from the output, and adds what identifies them to the suppression list. It needs no source."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from hotel_rfm.config.errors import JobError, RunError
from hotel_rfm.flows.job import Job
from hotel_rfm.flows.operations.erased_run import stage_run_without_guests
from hotel_rfm.flows.operations.guest_identities import GuestIdentities, identify_guests
from hotel_rfm.flows.operations.guest_search import can_contain_guests
from hotel_rfm.flows.pipeline import publish_run
from hotel_rfm.flows.runtime.runner import Runner
from hotel_rfm.flows.runtime.workspace import Workspace, open_workspace
from hotel_rfm.flows.steps.publish import publish_postgres
from hotel_rfm.flows.steps.state import (
    contains_guests,
    delete_past_runs_with_guests,
    load_previous_state,
    save_suppression_list,
)
from hotel_rfm.flows.storage.output_directory import OutputDirectory, RunType, lock_output_directory
from hotel_rfm.flows.storage.protected_files import InputFiles
from hotel_rfm.flows.storage.run_directory import RunDirectory, compute_file_checksum
from hotel_rfm.flows.storage.run_status import STATUS_FILE_NAME
from hotel_rfm.flows.storage.suppression_list import SUPPRESSION_FILE_NAME, SuppressionList


@dataclass(frozen=True)
class ErasureResult:
    """The result of `forget_guests`."""

    id_by_request: dict[str, str]  # for each request whose guest was still stored
    erased_count: int  # of the requests, those whose guest is erased now or was before
    unmatched_requests: list[str]  # the others
    deleted_run_count: int
    source_files_with_guests: list[Path]  # the user's input files in the output directory that contain a guest
    other_files_with_guests: list[Path]  # the other files there that hotel-rfm did not write, and that may contain one


def forget_guests(job: Job, requests: Sequence[str]) -> ErasureResult:
    """Suppress the guests whose ids or addresses `requests` are, republish without them, and delete their other runs.

    The output directory must contain a published run. The call is idempotent, and deletes no run until its replacement
    is published. Raise InputError, before any change, if a request is blank or fits several guests, and RunError if the
    erasure is incomplete.
    """
    # Treat --output as the configured directory, so that another history in PostgreSQL is an error and not a warning.
    job = replace(job, configured_output_path=job.settings.output.path)
    with open_workspace(job, Runner()) as workspace, lock_output_directory(job.settings.output.path) as output:
        state = load_previous_state(workspace, output)
        assert state.previous_run
        latest_run = replace(state.previous_run, suppressed_guest_ids=())
        runs = [latest_run, *reversed(output.list_past_runs(RunType.WHAT_IF, RunType.PUBLISHED))]
        identities = identify_guests(workspace, requests, runs, state.suppression_list)
        suppression_list = state.suppression_list.add_values(identities.new_entries)
        save_suppression_list(workspace, suppression_list)  # first, so that later runs exclude them in any case

        # A repeated request cannot be resolved to all of a guest's identifiers any more, so the list records the files.
        checksum_by_path = _search_unmanaged_files(workspace, output, runs, identities, suppression_list)
        input_files = InputFiles.collect(job.config_path, latest_run)
        source_paths = [path for path in checksum_by_path if path in input_files]
        copy_paths = [path for path in checksum_by_path if path not in source_paths]
        suppression_list = suppression_list.add_values(
            ("file", checksum_by_path[path], owner) for path in copy_paths for owner in identities.owners
        )
        save_suppression_list(workspace, suppression_list)

        erased_ids = sorted({*identities.guest_ids, *state.previous_run.suppressed_guest_ids})
        affected_runs = [run for run in runs if contains_guests(run, erased_ids)]
        try:
            if latest_run in affected_runs or suppression_list != state.suppression_list:
                written_run = stage_run_without_guests(workspace, output, latest_run, erased_ids, suppression_list)
                publish_run(workspace, output, written_run)
            else:
                _resume_erasure(workspace, output, latest_run, erased_ids)
        except JobError as error:
            raise RunError(
                f"{error.in_full}\nThe guest is not yet erased everywhere. Fix the cause, and run forget again."
            ) from None
        erased_count = len(set(requests)) - len(identities.unmatched_requests)
        return ErasureResult(
            identities.id_by_request,
            erased_count,
            identities.unmatched_requests,
            len(affected_runs),
            source_paths,
            copy_paths,
        )


def _resume_erasure(
    workspace: Workspace, output: OutputDirectory, latest_run: RunDirectory, guest_ids: Sequence[str]
) -> None:
    """Make `latest_run` current, delete the past runs that contain `guest_ids`, and update PostgreSQL if configured.

    These steps follow publishing, and an open file or a database error may have stopped them in an earlier erasure.
    """
    output.set_current_run(latest_run)
    delete_past_runs_with_guests(output, guest_ids, *RunType)
    if workspace.settings.output.postgres:
        publish_postgres(workspace, latest_run)


def _search_unmanaged_files(
    workspace: Workspace,
    output: OutputDirectory,
    runs: Sequence[RunDirectory],
    identities: GuestIdentities,
    suppression_list: SuppressionList,
) -> dict[Path, str]:
    """Return the checksum of each file under `output` that is not hotel-rfm's and may contain one of the guests.

    That is a file with an id or an own address of theirs, one that `suppression_list` has for them, or one that cannot
    be read, whose checksum is empty. `runs` are all stored runs, the latest first. The paths are sorted.
    """
    managed_paths = {
        *(run.path / name for run in runs for name in run.file_names),
        *(output.current_path / name for name in runs[0].file_names),
        output.path / SUPPRESSION_FILE_NAME,
        output.path / STATUS_FILE_NAME,
        output.path / RunType.WHAT_IF / "explore.html",
    }
    all_paths = (Path(directory, name) for directory, _, names in os.walk(output.path) for name in names)
    candidates = [path for path in all_paths if path not in managed_paths and path.is_file() and path.stat().st_size]
    checksum_by_path = dict.fromkeys(sorted(candidates), "")
    for path in candidates:
        with suppress(OSError):
            checksum_by_path[path] = compute_file_checksum(path)
    search_terms = [*identities.guest_ids, *identities.addresses]
    with workspace.open_duckdb() as connection:
        checksums = pl.Series(list(checksum_by_path.values()), dtype=pl.String)
        entries = suppression_list.find_entries("file", checksums, connection)
        listed_checksums = set(entries.filter(pl.col("owner").is_in(identities.owners))["value"])
        return {
            path: checksum
            for path, checksum in checksum_by_path.items()
            if checksum in listed_checksums or can_contain_guests(path, search_terms, connection)
        }
