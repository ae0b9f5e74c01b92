"""Runs the benchmarks that are named, or all of them, and prints Markdown tables."""

import argparse
import os
import platform
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

import psutil

from benchmarks import checks, fits, forecasts, interfaces, jobs, workers

BENCHMARKS = {
    "fit": fits.benchmark_default_fit,
    "fixed-init": fits.benchmark_fixed_init,
    "quality": fits.benchmark_fit_quality,
    "job": jobs.benchmark_job,
    "equivalent-script": jobs.benchmark_equivalent_script,
    "dask": workers.benchmark_dask,
    "startup": jobs.benchmark_startup,
    "history": jobs.benchmark_run_with_history,
    "check-cost": checks.benchmark_check_cost,
    "simulated-years": checks.benchmark_simulated_years,
    "inputs": interfaces.benchmark_inputs,
    "commands": interfaces.benchmark_commands,
    "forecast": forecasts.benchmark_forecast,
    "scale": jobs.benchmark_scale,
}
_LIBRARIES = "numba numpy polars duckdb prefect scikit-learn scikit-learn-intelex faiss-cpu lifetimes"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - BENCHMARKS.keys():
        parser.error(f"no benchmark is named {', '.join(unknown)}")

    memory = psutil.virtual_memory().total / 2**30
    print(f"{os.cpu_count()} cores, {memory:.0f} GiB, {platform.machine()}, Python {platform.python_version()}")
    for library in _LIBRARIES.split():
        with suppress(PackageNotFoundError):
            print(library, version(library), end="; ")
    print()
    for name in names:
        BENCHMARKS[name]()


if __name__ == "__main__":  # Dask's workers import this file too
    main()
