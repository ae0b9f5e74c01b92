"""Safe file operations: private directories, atomic replacement, retries on locked files, and fsync."""

import os
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

lazy from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from hotel_rfm.config.errors import RunError
from hotel_rfm.flows.runtime.runner import logger

FILE_LOCK_TIMEOUT_SECONDS = 60.0
_RETRY_INTERVAL_SECONDS = 0.2


def create_private_directory(path: Path) -> None:
    """Create the directory `path`, accessible only to its owner. An existing directory keeps its permissions.

    Missing parents are created too, with default permissions.
    """
    path.mkdir(mode=0o700, parents=True, exist_ok=True)


@contextmanager
def replace_atomically(path: Path, *, private: bool) -> Iterator[Path]:
    """Yield a temporary file to write, and rename it to `path` unless the block raises.

    A crash leaves either the old file or the complete new one. An existing file keeps its permissions; a new one is
    accessible only to its owner if `private` is true. Raise RunError if `path` stays locked.
    """
    temp_path = path.with_name(f".hotel-rfm-{uuid.uuid4().hex}{path.suffix}")
    temp_path.touch(mode=0o600 if private else 0o666)
    try:
        yield temp_path
        sync_to_disk(temp_path)
        if path.exists():
            shutil.copymode(path, temp_path)
        retry_while_locked(path, temp_path.replace)
        sync_to_disk(path.parent)
    finally:
        temp_path.unlink(missing_ok=True)


def retry_while_locked(path: Path, operation: Callable[[Path], object]) -> None:
    """Call `operation(path)`, retrying on PermissionError. Raise RunError after FILE_LOCK_TIMEOUT_SECONDS.

    Windows cannot replace, move or delete a file while any program has it open. The first failure logs a warning.
    """
    try:
        operation(path)
    except PermissionError:
        logger.warning(
            "%s seems to be open in another program. Waiting up to %g s for it to be closed.",
            path,
            FILE_LOCK_TIMEOUT_SECONDS,
        )
        retrying = Retrying(
            retry=retry_if_exception_type(PermissionError),
            stop=stop_after_delay(FILE_LOCK_TIMEOUT_SECONDS),
            wait=wait_fixed(_RETRY_INTERVAL_SECONDS),
            reraise=True,
        )
        try:
            retrying(operation, path)
        except PermissionError:
            raise RunError(
                f"{path} is open in another program, or is read-only (timed out after {FILE_LOCK_TIMEOUT_SECONDS:g} "
                "s). Close it or make it writable, and retry."
            ) from None


def sync_to_disk(*paths: Path) -> None:
    """Call fsync on each file or directory, so that its content or its renamed entries survive a power failure.

    On Windows, directories are skipped.
    """
    is_windows = sys.platform == "win32"
    for path in paths:
        if is_windows and path.is_dir():  # Windows syncs only what is open for writing, which excludes directories
            continue
        descriptor = os.open(path, os.O_RDWR if is_windows else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
