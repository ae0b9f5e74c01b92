"""The context that a job's steps share: its settings, runner, memory budget and private temporary directory."""

import ctypes
import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from duckdb import DuckDBPyConnection

from hotel_rfm.config.errors import InputError, RunError
from hotel_rfm.config.settings import Settings
from hotel_rfm.flows.job import Job
from hotel_rfm.flows.runtime import duckdb_client
from hotel_rfm.flows.runtime.claimed_paths import claim_path, iter_abandoned_paths
from hotel_rfm.flows.runtime.filesystem import create_private_directory
from hotel_rfm.flows.runtime.memory import MemoryBudget
from hotel_rfm.flows.runtime.runner import Runner

_TEMP_DIRECTORY_PREFIX = ".hotel-rfm-scratch-"

if sys.platform == "win32":  # 39 is ERROR_HANDLE_DISK_FULL, and 112 is ERROR_DISK_FULL
    _DISK_FULL_MESSAGES = [os.strerror(errno.ENOSPC), *(ctypes.FormatError(code).rstrip(".") for code in (39, 112))]
else:
    _DISK_FULL_MESSAGES = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]
_DISK_FULL_MESSAGES.append("thrift: transport error")  # polars' only message if the disk fills in a Parquet header


@dataclass(frozen=True)
class Workspace:
    """The resources of one job, which every step takes as its first argument. `open_workspace` creates it."""

    job: Job
    runner: Runner
    memory: MemoryBudget
    temp_directory: Path

    @property
    def settings(self) -> Settings:
        """The job's settings."""
        return self.job.settings

    @cached_property
    def hashing_connection(self) -> DuckDBPyConnection:
        """A connection that all lookups in a `SuppressionList` share, because opening one takes 20 ms."""
        return self.open_duckdb()

    def open_duckdb(self) -> DuckDBPyConnection:
        """Open a DuckDB connection with this job's temporary directory, memory budget and time zone."""
        return duckdb_client.connect_duckdb(self.temp_directory, self.memory.duckdb_bytes, self.settings.timezone)


@contextmanager
def open_workspace(job: Job, runner: Runner) -> Iterator[Workspace]:
    """Yield a workspace for `job`, and delete its temporary directory on exit.

    The directory is in `execution.scratch`, or else in `output.path`. The system's temporary directory is not used,
    because it is often memory-backed, and Dask workers on other machines cannot read it. Both directories are
    created if missing, and `runner.partition_concurrency` is set from the memory budget.

    Raises:
        InputError: The memory limit is too low, or a directory is not writable.
        RunError: The disk filled up while the workspace was open.
    """
    memory = MemoryBudget.from_settings(job.settings.execution)
    runner.partition_concurrency = memory.partition_concurrency
    output_directory = job.settings.output.path
    temp_root = job.settings.execution.scratch or output_directory
    try:
        with _open_temp_directory(temp_root, output_directory) as temp_directory:
            yield Workspace(job, runner, memory, temp_directory)
    except Exception as error:
        if message := find_disk_full_message(error):
            directories = " or ".join(map(str, dict.fromkeys([output_directory, temp_root])))
            raise RunError(
                f"The disk is full ({message}) at {directories}. Free some space, or set execution.scratch to a "
                "directory on another disk. The last published output is intact."
            ) from None
        raise


def find_disk_full_message(error: Exception) -> str | None:
    """Return the part of the text of `error` that reports a full disk, or None if there is none.

    Libraries such as polars and DuckDB wrap the OSError in their own exception types, and keep only its text.
    """
    return next((message for message in _DISK_FULL_MESSAGES if message in str(error)), None)


@contextmanager
def _open_temp_directory(temp_root: Path, output_directory: Path) -> Iterator[Path]:
    """Yield a new, private, locked directory in `temp_root`, and delete it on exit.

    `temp_root` and `output_directory` are created if missing, and abandoned temporary directories in both are deleted.
    Raise InputError if either cannot be created, or `temp_root` is not writable.
    """
    with ExitStack() as stack:
        try:
            create_private_directory(output_directory)
            create_private_directory(temp_root)
            temp_directory = stack.enter_context(claim_path(temp_root, _TEMP_DIRECTORY_PREFIX))
        except (PermissionError, FileExistsError, NotADirectoryError) as error:
            raise InputError(
                f"Cannot write in {error.filename}: {error.strerror}. output.path (or --output) and execution.scratch "
                "must be writable directories."
            ) from None
        for parent in {temp_root, output_directory}:
            for directory in iter_abandoned_paths(parent, _TEMP_DIRECTORY_PREFIX):
                shutil.rmtree(directory, ignore_errors=True)
        create_private_directory(temp_directory)
        stack.callback(shutil.rmtree, temp_directory, ignore_errors=True)
        yield temp_directory
