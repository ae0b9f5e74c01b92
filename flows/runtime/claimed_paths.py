"""Paths that belong to a process while it holds their lock. A lock ends with its process, even after `kill -9`."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

_LOCK_FILE_PREFIX = ".hotel-rfm-lock-"


@contextmanager
def claim_path(parent: Path, prefix: str) -> Iterator[Path]:
    """Yield a new path in `parent` whose name starts with `prefix`, and hold its lock. The caller creates the path."""
    suffix = uuid.uuid4().hex
    with _hold_lock(parent, suffix):
        yield parent / f"{prefix}{suffix}"


def iter_abandoned_paths(parent: Path, prefix: str) -> Iterator[Path]:
    """Yield each existing path in `parent` that `claim_path` returned for `prefix`, and that is no longer claimed."""
    for path in list(parent.glob(f"{prefix}*")):
        with suppress(Timeout, OSError), _hold_lock(parent, path.name.removeprefix(prefix)):
            if path.exists():
                yield path


@contextmanager
def _hold_lock(parent: Path, suffix: str) -> Iterator[None]:
    """Hold a lock file in `parent`, and delete it afterwards. Raise Timeout if another holder has it."""
    lock_path = parent / f"{_LOCK_FILE_PREFIX}{suffix}"
    lock = FileLock(lock_path)
    lock.acquire(timeout=0)
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            lock_path.unlink()
