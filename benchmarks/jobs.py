"""Benchmarks the complete process, from CSV to the tables and the report."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path

from benchmarks.data import AS_OF, DATA_DIRECTORY, write_bookings_file, write_config, write_daily_files
from benchmarks.timing import (
    COMMAND,
    Cost,
    format_ratio,
    measure_first_run,
    measure_process,
    measure_processes_interleaved,
    print_table,
)
from hotel_rfm.flows.storage.run_directory import RunDirectory


def benchmark_job() -> None:
    """Time a first run, with the bookings table, forecast, checks and report, against the minimal polars script."""

    def iter_rows() -> Iterator[list[object]]:
        cases = [
            ("100,000", write_bookings_file(10**5), 1.3, 5),
            ("1,000,000", write_bookings_file(10**6), 1.2, 5),
            ("1,000,000 in daily files", write_daily_files(10**6), 1, 5),
            ("10,000,000", write_bookings_file(10**7), 1.25, 3),
            ("10,000,000, long ids", write_bookings_file(10**7, "long ids"), 1, 3),
        ]
        for name, source, target, rounds in cases:
            config = write_config("job", source)
            contenders = {
                "hotel-rfm": partial(measure_first_run, config),
                "peer": partial(_measure_peer, "polars", source),
            }
            job_cost, peer_cost = measure_processes_interleaved(contenders, rounds).values()
            yield [
                name,
                f"{_open_current_run(config).manifest.guest_count:,}",
                job_cost,
                peer_cost,
                format_ratio(peer_cost.seconds / job_cost.seconds, target),
            ]

    measure_first_run(write_config("job", write_bookings_file(10**5)))  # compiles the kernels, if they are not cached
    print_table("The complete job", ["Bookings", "Guests", "hotel-rfm", "polars + one start", "Ratio"], iter_rows())


def benchmark_equivalent_script() -> None:
    """Time a first run against a script that also fits ten starts, forecasts and writes a bookings table."""
    source = write_bookings_file(10**7)
    contenders = {
        "hotel-rfm": partial(measure_first_run, write_config("job", source)),
        "peer": partial(_measure_peer, "full", source),
    }
    job_cost, peer_cost = measure_processes_interleaved(contenders, 1).values()
    row = ["10,000,000", job_cost, peer_cost, format_ratio(peer_cost.seconds / job_cost.seconds, 8)]
    print_table("Against a script with equivalent output", ["Bookings", "hotel-rfm", "The script", "Ratio"], [row])


def _measure_peer(name: str, source: Path) -> Cost:
    return measure_process(
        sys.executable, Path(__file__).with_name(f"peer_{name}.py"), source, AS_OF, DATA_DIRECTORY / "peer.parquet"
    )


def benchmark_startup() -> None:
    """Time the compilation of the kernels, and `--help`."""
    config = write_config("job", write_bookings_file(10**5))
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (
            measure_first_run(config, environment=os.environ | {"NUMBA_CACHE_DIR": cache}).seconds for _ in range(2)
        )
    help_seconds = measure_processes_interleaved({"help": partial(measure_process, COMMAND, "--help")}, 5)[
        "help"
    ].seconds
    rows = [
        ["Compiling, on the first run", f"{cold - warm:.1f}", 15],
        ["`hotel-rfm --help`", f"{help_seconds:.2f}", 0.3],
    ]
    print_table("Startup", ["Measurement", "Seconds", "Target"], rows)


def benchmark_run_with_history() -> None:
    """Time a run with a year of daily history against a first run."""

    def iter_rows() -> Iterator[list[object]]:
        for count in (10**5, 10**6):
            formats: dict[str, object] = {"formats": ["parquet", "duckdb"]}
            first, later = (write_config(name, write_bookings_file(count), output=formats) for name in ("job", "later"))
            shutil.rmtree(later.with_suffix(""), ignore_errors=True)
            date_options = "--from", AS_OF - timedelta(365), "--to", AS_OF - timedelta(1), "--every", "day"
            backfill = measure_process(COMMAND, "backfill", later, *date_options)
            costs = measure_processes_interleaved(
                {"first": partial(measure_first_run, first), "later": partial(measure_process, COMMAND, "run", later)},
                5,
            )
            run = _open_current_run(later)
            transitions = run.read("transitions")
            moved_count = transitions.filter(transitions["cause"].is_in(["guest", "model"]))["guests"].sum()
            ratio = format_ratio(costs["later"].seconds / costs["first"].seconds, 1.5, is_upper_bound=True)
            moved_fraction = float(moved_count) / float(run.read("runs")["guests"][:-1].sum())
            yield [f"{count:,}", f"{backfill.seconds:.0f} s", *costs.values(), ratio, f"{moved_fraction:.2%}"]

    headers = ["Bookings", "Backfill of 365 runs", "First run", "Run 366", "Ratio", "Guests moved per run"]
    print_table("A run with a year of history, in the default formats", headers, iter_rows())


def benchmark_scale() -> None:
    """Measure time and peak memory at 10, 30 and 100 million bookings."""
    limits = {10**7: None, 3 * 10**7: "2GB", 10**8: "6GB"}
    configs = {
        count: write_config(f"scale-{count}", write_bookings_file(count, "chain"), execution={"memory_limit": limit})
        for count, limit in limits.items()
    }
    costs = measure_processes_interleaved(
        {str(count): partial(measure_first_run, config) for count, config in configs.items()}
    )

    def iter_rows() -> Iterator[list[object]]:
        base_seconds_per_row = costs[str(10**7)].seconds / 10**7
        for (count, limit), cost in zip(limits.items(), costs.values(), strict=True):
            ratio = format_ratio(
                cost.seconds / count / base_seconds_per_row, 1.5 if count == 10**8 else None, is_upper_bound=True
            )
            yield [
                f"{count:,}",
                f"{_open_current_run(configs[count]).manifest.guest_count:,}",
                limit or "default",
                cost,
                ratio,
            ]

    print_table(
        "Scale", ["Bookings", "Guests", "memory_limit", "Time and peak", "Time per row, against 10 M"], iter_rows()
    )


def _open_current_run(config: Path) -> RunDirectory:
    return RunDirectory.open(config.with_suffix("") / "current")
