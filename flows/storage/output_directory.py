"""The output directory: locking it, publishing runs atomically, finding them and pruning them.

`current` is a symbolic link to the latest run, and is replaced atomically. On Windows, on a file system without
symbolic links, and wherever it is already a regular directory, it contains copies instead. The copies are never read:
the latest run is then the newest one in `runs`. Only files that a manifest lists are ever deleted.
"""

import errno
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

from filelock import FileLock, Timeout

from hotel_rfm.config.errors import InputError, RunError, TransientError
from hotel_rfm.flows.runtime.filesystem import retry_while_locked, sync_to_disk
from hotel_rfm.flows.runtime.runner import logger
from hotel_rfm.flows.storage.manifest import RunManifest
from hotel_rfm.flows.storage.migrations import CorruptFileError
from hotel_rfm.flows.storage.run_directory import MANIFEST_FILE_NAME, RunDirectory

LOCK_TIMEOUT_SECONDS = 3600
_LOCK_POLL_SECONDS = 0.2
_RUN_ID_FORMAT = "%Y%m%dT%H%M%S%fZ"
_RUN_ID_GLOB = "[0-9]*T[0-9]*Z"


class RunType(StrEnum):
    """Whether a run belongs to the published history. The value names the subdirectory that stores such runs."""

    PUBLISHED = "runs"
    WHAT_IF = "adhoc"

    @staticmethod
    def from_manifest(manifest: RunManifest) -> RunType:
        """Return the type of the run that `manifest` describes."""
        return RunType.WHAT_IF if manifest.what_if_reason else RunType.PUBLISHED


@dataclass(frozen=True)
class OutputDirectory:
    """The directory `output.path`. Methods that change it need the lock of `lock_output_directory`."""

    path: Path

    @property
    def current_path(self) -> Path:
        """The link to, or the copy of, the latest published run."""
        return self.path / "current"

    @property
    def staging_path(self) -> Path:
        """The directory in which runs are built. It shares a file system with `runs`, so one rename publishes a run."""
        return self.path / ".hotel-rfm-building"

    def find_latest_run(self) -> RunDirectory | None:
        """Return the latest published run, or None if there is no history yet.

        Raise InputError if `current` is a file or has no matching run, and CorruptFileError if run.json is corrupt.
        """
        runs_path = self.path / RunType.PUBLISHED
        if self.current_path.is_file():
            raise InputError(
                f"{self.current_path} is a file, but must be a directory or a link to one. Move it elsewhere, and the "
                f"next run will continue from the newest run in {runs_path}."
            )
        # Only the target's name is used: in a copy of the output directory, the link may point into the original.
        link_target = runs_path / self.current_path.readlink().name if self.current_path.is_symlink() else None
        run_paths = [link_target] if link_target and link_target.is_dir() else self._list_run_paths(RunType.PUBLISHED)
        if not run_paths and (link_target or any(self.current_path.glob("*"))):
            raise InputError(
                f"{self.current_path} matches no run in {runs_path}, so the history is missing. Restore runs/ from a "
                "backup or, to start a new history, move `current` elsewhere."
            )
        with self._add_recovery_hint():
            return RunDirectory.open(run_paths[-1]) if run_paths else None

    def find_verified_latest_run(self) -> RunDirectory | None:
        """Return the latest published run after verifying its files, or None if there is no history yet.

        Raise InputError if `current` is invalid, and CorruptFileError, with a recovery hint, if a file is corrupt.
        """
        if run := self.find_latest_run():
            with self._add_recovery_hint():
                run.verify_files()
        return run

    def list_past_runs(self, *run_types: RunType) -> list[RunDirectory]:
        """Return the runs of each of `run_types`, oldest first, except the latest published run.

        A directory whose manifest is unreadable, or whose name is not its run id, may be a user's and is omitted.
        """
        latest_run = self.find_latest_run()
        runs = []
        for run_type in run_types:
            for path in self._list_run_paths(run_type):
                with suppress(InputError):
                    runs.append(RunDirectory.open(path))
        return [
            run
            for run in runs
            if run.path.name == run.manifest.run_id and not (latest_run and run.path.samefile(latest_run.path))
        ]

    def publish_run(self, run: RunDirectory) -> RunDirectory:
        """Move the staged `run` to its final path, make it current unless it is a what-if, and return it there.

        Its files are synced to disk first. Raise RunError if a file stays locked.
        """
        run_type = RunType.from_manifest(run.manifest)
        final_path = self.path / run_type / run.manifest.run_id
        final_path.parent.mkdir(exist_ok=True)
        sync_to_disk(*run.path.iterdir(), run.path)
        retry_while_locked(run.path, lambda staged_path: staged_path.rename(final_path))
        sync_to_disk(final_path.parent)
        run = replace(run, path=final_path)
        if run_type is RunType.PUBLISHED:
            self.set_current_run(run)
        return run

    def set_current_run(self, run: RunDirectory) -> None:
        """Make `current` a link to `run` or, where links are unusable, a copy. Raise RunError if it cannot be replaced.

        The call is idempotent, and completes an earlier call that was interrupted.
        """
        self.staging_path.mkdir(exist_ok=True)
        if not self._try_link_current(run):
            self._copy_to_current(run)
        sync_to_disk(self.path)

    def prune_runs(self, keep_count: int, run_type: RunType) -> None:
        """Delete all but the newest `keep_count` runs of `run_type`. Every run contains the full history.

        The latest published run counts towards `keep_count`, and is never deleted.
        """
        past_keep_count = keep_count - 1 if run_type is RunType.PUBLISHED else keep_count  # the latest run is one
        newest_first = self.list_past_runs(run_type)[::-1]
        for run in reversed(newest_first[past_keep_count:]):
            delete_run(run)

    def _try_link_current(self, run: RunDirectory) -> bool:
        """Point the link `current` at `run` atomically. Return False if `current` has to contain copies instead.

        Raise OSError if the disk is full or over its quota.
        """
        # Even where Windows allows symbolic links, it cannot replace one with another.
        if sys.platform == "win32" or (self.current_path.is_dir() and not self.current_path.is_symlink()):
            return False
        temp_link = self.staging_path / self.current_path.name
        try:
            temp_link.symlink_to(run.path.relative_to(self.path), target_is_directory=True)
        except OSError as error:  # each file system without links reports a different errno
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            return False
        temp_link.replace(self.current_path)
        return True

    def _copy_to_current(self, run: RunDirectory) -> None:
        """Replace the copies in `current` with those of `run`, and keep any file that a user added.

        Raise RunError if a file stays locked, or `current` is a link that appears as a directory.
        """
        file_names = run.file_names  # run.json is last, so it is replaced only after all other files
        temp_paths = [Path(shutil.copyfile(run.path / name, self.staging_path / name)) for name in file_names]
        sync_to_disk(*temp_paths)
        if self.current_path.is_symlink():
            self.current_path.unlink()
        # A network share can present a link as a directory. Copying into it would overwrite the link's target.
        if self.current_path.exists() and any(map(self.current_path.samefile, self._list_run_paths(RunType.PUBLISHED))):
            raise RunError(
                f"{self.current_path} is a link that this system cannot replace. Delete it on the system that made "
                "it, and retry."
            )
        self.current_path.mkdir(exist_ok=True)

        past_runs = self.list_past_runs(RunType.PUBLISHED)
        managed_names = {*file_names, *(name for past_run in past_runs for name in past_run.manifest.files)}
        old_copies = [path for path in self.current_path.iterdir() if path.name in managed_names]
        # Renaming a file to itself fails if it is open. Checking every file first avoids a mixture of two runs.
        for path in old_copies:
            retry_while_locked(path, path.replace)
        for path in old_copies:
            if path.name not in file_names:
                retry_while_locked(path, _delete_file)
        for temp_path in temp_paths:
            retry_while_locked(self.current_path / temp_path.name, temp_path.replace)
        sync_to_disk(self.current_path)

    def _list_run_paths(self, run_type: RunType) -> list[Path]:
        """Return the directories of `run_type` that contain a manifest, oldest first.

        A run id in the future comes from an incorrect clock, and sorts as oldest.
        """
        present_run_id = generate_run_id()
        paths = (path for path in (self.path / run_type).glob(_RUN_ID_GLOB) if (path / MANIFEST_FILE_NAME).exists())
        return sorted(paths, key=lambda path: (path.name <= present_run_id, path.name))

    @contextmanager
    def _add_recovery_hint(self) -> Iterator[None]:
        """Re-raise a CorruptFileError with a hint that names the intact run from which the history can continue."""
        try:
            yield
        except CorruptFileError as error:
            corrupt_run_path = error.path.parent
            candidates = [
                path for path in reversed(self._list_run_paths(RunType.PUBLISHED)) if path != corrupt_run_path
            ]
            with suppress(InputError):  # prefer the parent run: after a rollback, newer runs are abandoned ones
                parent_run_id = RunDirectory.open(corrupt_run_path).manifest.parent_run_id
                candidates.sort(key=lambda path: path.name != parent_run_id)
            intact_run = next(filter(None, map(_open_if_intact, candidates)), None)
            if intact_run is None:
                raise CorruptFileError(error.path, "No other run is intact, so restore it from a backup.") from None
            raise CorruptFileError(
                error.path,
                f"The latest intact run is {intact_run.path}, as of {intact_run.manifest.as_of}. To continue from it, "
                f"move the newer directories out of {intact_run.path.parent} and run again.",
            ) from None


def generate_run_id() -> str:
    """Return the current UTC time as a run id. Run ids sort in chronological order."""
    return datetime.now(UTC).strftime(_RUN_ID_FORMAT)


@contextmanager
def lock_output_directory(path: Path) -> Iterator[OutputDirectory]:
    """Lock the output directory `path` against other runs, and delete its staging directory before and after.

    Raise TransientError if the lock is not free within `LOCK_TIMEOUT_SECONDS`.
    """
    output, lock = OutputDirectory(path), FileLock(path / ".lock")
    try:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            logger.warning("Another run is using %s. Waiting for it to finish.", path)
            lock.acquire(timeout=LOCK_TIMEOUT_SECONDS, poll_interval=_LOCK_POLL_SECONDS)
    except Timeout:
        raise TransientError(
            f"Timed out after {LOCK_TIMEOUT_SECONDS} s waiting for the lock on output.path={path}. Stop the other "
            "run, or retry when it has finished."
        ) from None
    try:
        shutil.rmtree(output.staging_path, ignore_errors=True)  # left by a run that was killed
        yield output
    finally:
        shutil.rmtree(output.staging_path, ignore_errors=True)
        lock.release()


def delete_run(run: RunDirectory) -> None:
    """Delete the files that `run` wrote, and its directory unless a user added a file to it.

    Missing files are ignored. Raise RunError if a file stays locked.
    """
    for name in run.file_names:  # run.json is last, so the next call completes an interrupted deletion
        retry_while_locked(run.path / Path(name).name, _delete_file)
    with suppress(OSError):
        run.path.rmdir()


def _delete_file(path: Path) -> None:
    """Delete `path` if it exists."""
    path.unlink(missing_ok=True)


def _open_if_intact(run_path: Path) -> RunDirectory | None:
    """Return the run at `run_path` after verifying its files, or None if it is missing, corrupt or too new."""
    with suppress(InputError):
        run = RunDirectory.open(run_path)
        run.verify_files()
        return run
    return None
