"""The environment and the fixtures that all tests share."""

import gc
import os

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

os.environ["COLUMNS"] = "200"  # the terminal width, so that rich wraps no line that a test matches
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads would busy-wait on loaded cores
gc.set_threshold(100_000)  # as in _SITECUSTOMIZE_SOURCE

# polars' idle threads also busy-wait, so this process has one unless POLARS_MAX_THREADS is set. Subprocesses keep the
# default, so the tests that compare a subprocess's tables with this process's also compare thread counts.
with pytest.MonkeyPatch.context() as _monkeypatch:
    _monkeypatch.setenv("POLARS_MAX_THREADS", os.environ.get("POLARS_MAX_THREADS", "1"))
    import polars as pl

    pl.thread_pool_size()  # creates the thread pool

import hotel_rfm.flows.orchestration  # noqa: F401  (disables Prefect's telemetry, for subprocesses too)
from hotel_rfm.clustering import load_kernels
from support.hotel import Hotel

pytest_plugins = ["support.servers"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A short process spends about 15% of its CPU time in garbage collections during its imports and at shutdown.
_SITECUSTOMIZE_SOURCE = """
import atexit
import gc

gc.set_threshold(100_000)
atexit.register(gc.freeze)
"""


@pytest.fixture(scope="session", autouse=True)
def subprocess_gc_settings(tmp_path_factory):
    """Make every Python subprocess run _SITECUSTOMIZE_SOURCE at startup, by appending a directory to PYTHONPATH."""
    directory = tmp_path_factory.mktemp("sitecustomize")
    (directory / "sitecustomize.py").write_text(_SITECUSTOMIZE_SOURCE)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(directory)])))
        yield


@pytest.fixture(scope="session", autouse=True)
def compiled_kernels(tmp_path_factory):
    """Compile the kernels up front: numba replaces sys.stderr while it compiles, which would drop a test's output."""
    with FileLock(tmp_path_factory.getbasetemp().parent / "kernels.lock"):  # one xdist worker fills the cache
        load_kernels()


@pytest.fixture
def hotel(tmp_path):
    """A temporary directory with a config and no exports."""
    return Hotel(tmp_path)


@pytest.fixture(scope="session")
def published_hotel(tmp_path_factory):
    """A hotel with 8,000 synthetic bookings and two published runs. It is shared, so tests must not modify it."""
    hotel = Hotel(tmp_path_factory.mktemp("published")).write_synthetic_export(8000)
    return hotel.run("--as-of", "2025-11-01").run()
