import json
import os
import shutil
import subprocess
import sys

import pytest

from hotel_rfm.clustering import kernel_cache

# Runs beside a copy of kernel_cache.py, so the cache key covers a two-function package that compiles quickly.
CALLER_SOURCE = """
import json
import numba
from numba.core import event
from callee import get_value
from kernel_cache import create_cached_dispatcher, has_cached_kernels, mark_cache_complete

@create_cached_dispatcher
def run_kernel():
    return get_value()

was_cached = has_cached_kernels()
with event.install_recorder("numba:compile") as recorder:
    value = run_kernel()
mark_cache_complete()
print(json.dumps({"value": value, "compiled": bool(recorder.buffer), "was_cached": was_cached}))
"""
UNRELATED_FUNCTION_SOURCE = """
@numba.njit(cache=True)
def run_unrelated_function():
    return 0

run_unrelated_function()
"""

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="HOME does not set the cache directory on Windows")


@pytest.fixture(scope="module")
def compiled_kernels():
    """Override the autouse fixture: these tests use no k-means kernel, so they run while another worker compiles."""


@pytest.fixture
def package_directory(tmp_path):
    directory = tmp_path / "package"
    directory.mkdir()
    shutil.copy(kernel_cache.__file__, directory)
    (directory / "caller.py").write_text(CALLER_SOURCE)
    write_callee(directory, value=1)
    return directory


def write_callee(package_directory, value):
    (package_directory / "callee.py").write_text(f"import numba\n@numba.njit\ndef get_value(): return {value}\n")


def run_caller(package_directory, **variables):
    """Run caller.py in a new process, and return its JSON output and its stderr."""
    environment = os.environ | {"NUMBA_CACHE_DIR": ""} | {name: str(value) for name, value in variables.items()}
    command = [sys.executable, "-B", package_directory / "caller.py"]
    process = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return json.loads(process.stdout), process.stderr


def block_directory(path):
    """Create a file at `path`, so that no directory can be created there. Unlike permissions, this also stops root."""
    path.touch()
    return path


def find_cache_entry(root, function_name):
    """Return the path, relative to `root`, of the only numba index file of a function."""
    [index_path] = root.rglob(f"*{function_name}*.nbi")
    return index_path.relative_to(root)


def test_kernel_is_cached_until_callee_in_another_file_changes(package_directory):
    assert run_caller(package_directory)[0] == {"value": 1, "compiled": True, "was_cached": False}
    assert run_caller(package_directory)[0] == {"value": 1, "compiled": False, "was_cached": True}
    write_callee(package_directory, value=2)
    assert run_caller(package_directory)[0] == {"value": 2, "compiled": True, "was_cached": False}


@pytest.mark.parametrize("sets_cache_dir", [True, False])
def test_only_kernels_use_keyed_directory_under_numba_cache_root(package_directory, tmp_path, sets_cache_dir):
    (package_directory / "caller.py").write_text(CALLER_SOURCE + UNRELATED_FUNCTION_SOURCE)
    root = tmp_path / "cache" if sets_cache_dir else package_directory / "__pycache__"

    run_caller(package_directory, NUMBA_CACHE_DIR=root if sets_cache_dir else "")

    assert find_cache_entry(root, "run_kernel").parts[0].startswith("hotel-rfm-kmeans-")
    assert not find_cache_entry(root, "run_unrelated_function").parts[0].startswith("hotel-rfm-kmeans-")
    assert (package_directory / "__pycache__").exists() != sets_cache_dir


def test_least_recently_used_directories_are_evicted(package_directory, tmp_path):
    root = tmp_path / "cache"
    limit = kernel_cache.MAX_CACHE_DIRECTORIES
    unrelated_directory = root / "another-package"
    oldest_first = [root / f"hotel-rfm-kmeans-{index:016x}" for index in reversed(range(limit + 2))]
    for timestamp, directory in enumerate([unrelated_directory, *oldest_first], 1):
        (directory / "entry").mkdir(parents=True)
        os.utime(directory, (timestamp, timestamp))

    run_caller(package_directory, NUMBA_CACHE_DIR=root)

    current_directory = root / find_cache_entry(root, "run_kernel").parts[0]
    assert set(root.iterdir()) == {unrelated_directory, current_directory, *oldest_first[-(limit - 1) :]}


@posix_only
def test_read_only_install_caches_in_user_cache_directory(package_directory, tmp_path):
    block_directory(package_directory / "__pycache__")
    home = tmp_path / "home"

    output, stderr = run_caller(package_directory, HOME=home, XDG_CACHE_HOME=home / ".cache")

    assert (output["value"], stderr) == (1, "")
    assert "hotel-rfm" in find_cache_entry(home, "run_kernel").parts


@posix_only
def test_kernel_runs_with_warning_when_no_cache_root_is_writable(package_directory):
    blocked = block_directory(package_directory / "__pycache__")

    output, stderr = run_caller(package_directory, HOME=blocked, XDG_CACHE_HOME=blocked, NUMBA_CACHE_DIR=blocked)

    assert output == {"value": 1, "compiled": True, "was_cached": False}
    assert stderr.count("Set NUMBA_CACHE_DIR") == 1
