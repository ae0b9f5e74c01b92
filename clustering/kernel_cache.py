"""The on-disk cache of compiled kernels.

A kernel's machine code includes that of its callees, but numba invalidates a cached function only when the function's
own file changes. The cache directory is therefore named after a hash of all source files of this package.
"""

import hashlib
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
lazy import platformdirs

# Several installations can share one cache root, so more than the current directory is retained.
MAX_CACHE_DIRECTORIES = 8

_DIRECTORY_PREFIX = "hotel-rfm-kmeans-"
_COMPLETION_MARKER_NAME = "complete"
_PACKAGE_DIRECTORY = Path(__file__).absolute().parent


def create_cached_dispatcher(function: Callable[..., Any], **options: object) -> Any:
    """Return `numba.njit(**options)(function)`, cached on disk if any cache root is writable."""
    cache_directory = _get_cache_directory()
    if cache_directory is None:
        return numba.njit(**options)(function)
    # numba resolves a function's cache path during decoration. Restoring the setting immediately afterwards leaves
    # the cache path of other numba functions in this process unchanged.
    configured_directory = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_directory)
    try:
        return numba.njit(cache=True, **options)(function)
    finally:
        numba.config.CACHE_DIR = configured_directory


def has_cached_kernels() -> bool:
    """Return whether `load_kernels` can read the kernels from disk (under 1 s) instead of compiling them (over 10 s).

    The result is a hint: numba still recompiles a cache that was written on a different CPU model.
    """
    cache_directory = _get_cache_directory()
    return cache_directory is not None and (cache_directory / _COMPLETION_MARKER_NAME).exists()


def mark_cache_complete() -> None:
    """Record that the cache contains every kernel of a default fit. numba has no public query for this.

    Create a marker file in the cache directory. Do nothing if there is no such directory, or on OSError.
    """
    if cache_directory := _get_cache_directory():
        with suppress(OSError):
            (cache_directory / _COMPLETION_MARKER_NAME).touch()


@cache
def _get_cache_directory() -> Path | None:
    """Return the cache directory in the first writable root, creating it and evicting stale directories there.

    Log a warning and return None if no root is writable.
    """
    directory_name = _DIRECTORY_PREFIX + _compute_cache_key()
    for root in _iterate_cache_roots():
        cache_directory = root / directory_name
        try:
            cache_directory.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=cache_directory).close()
            os.utime(cache_directory)  # Eviction treats the modification time as the time of last use.
        except OSError:
            continue
        _evict_stale_directories(cache_directory)
        return cache_directory
    logging.getLogger(__package__).warning(
        "No cache directory is writable, so every run compiles the k-means kernels. "
        "Set NUMBA_CACHE_DIR to a writable directory."
    )
    return None


def _compute_cache_key() -> str:
    """Return a 16-digit hex hash of this package's sources and path, and of the Python and numba versions.

    numba separates its entries by the last three, so the completion marker is valid for only one combination of them.
    """
    digest = hashlib.sha256(repr((str(_PACKAGE_DIRECTORY), sys.version, numba.__version__)).encode())
    for source_path in sorted(_PACKAGE_DIRECTORY.glob("*.py")):
        digest.update(source_path.read_bytes())
    return digest.hexdigest()[:16]


def _iterate_cache_roots() -> Iterator[Path]:
    """Yield the candidate roots in numba's own order: NUMBA_CACHE_DIR, `__pycache__`, the user's cache directory."""
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR).absolute()
    yield _PACKAGE_DIRECTORY / "__pycache__"
    with suppress(RuntimeError):  # The user has no home directory.
        yield platformdirs.user_cache_path("hotel-rfm", appauthor=False)


def _evict_stale_directories(current_directory: Path) -> None:
    """Delete the least recently used siblings of `current_directory`, so that at most MAX_CACHE_DIRECTORIES remain.

    Only directories named with _DIRECTORY_PREFIX are considered. An OSError is ignored.
    """
    with suppress(OSError):  # Another process may be evicting the same directories.
        siblings = [
            path for path in current_directory.parent.glob(f"{_DIRECTORY_PREFIX}*") if path != current_directory
        ]
        siblings.sort(key=lambda path: path.stat().st_mtime, reverse=True)
        for stale_directory in siblings[MAX_CACHE_DIRECTORIES - 1 :]:
            shutil.rmtree(stale_directory, ignore_errors=True)
