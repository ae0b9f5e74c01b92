"""Benchmarks the job on a Dask cluster. Each worker has one thread, and is pinned to its own core."""

import os
import resource
import time
from collections.abc import Iterator

import polars as pl
import psutil
lazy from distributed import Client, LocalCluster

from benchmarks.data import DATA_DIRECTORY, write_bookings_file, write_config
from benchmarks.timing import format_ratio, measure_first_run, print_table
from hotel_rfm.flows.storage.run_directory import RunDirectory
lazy from hotel_rfm.flows.orchestration.serving import open_prefect_server

_BOOKING_COUNT = 10**7
_FILE_COUNT = 40


def benchmark_dask() -> None:
    """Time the job with one worker and with two, and report the workers' fraction of its CPU time."""
    directory = DATA_DIRECTORY / f"parts-{_BOOKING_COUNT}"
    if not directory.exists():
        directory.mkdir()
        for file_index, chunk in enumerate(
            pl.read_csv(write_bookings_file(_BOOKING_COUNT), infer_schema=False).iter_slices(
                _BOOKING_COUNT // _FILE_COUNT
            )
        ):
            chunk.write_csv(directory / f"{file_index}.csv")

    def iter_rows() -> Iterator[list[object]]:
        seconds = []
        for worker_count in (1, 2):
            options = {"host": "127.0.0.1", "dashboard_address": None, "env": {"POLARS_MAX_THREADS": "1"}}
            with (
                LocalCluster(n_workers=worker_count, threads_per_worker=1, **options) as cluster,
                Client(cluster) as client,
            ):
                for core, worker in enumerate(client.run(os.getpid).values()):
                    for thread in psutil.Process(worker).threads():
                        os.sched_setaffinity(thread.id, {core})
                execution: dict[str, object] = {"dask": cluster.scheduler_address}
                measure_first_run(
                    write_config("dask", write_bookings_file(10**5), execution=execution)
                )  # warms up the workers' imports
                config = write_config("dask", directory / "*.csv", execution=execution)
                cpu_before = sum(client.run(time.process_time).values()), _get_child_cpu_seconds()
                cost = measure_first_run(config)
                worker_cpu, local_cpu = (
                    sum(client.run(time.process_time).values()) - cpu_before[0],
                    _get_child_cpu_seconds() - cpu_before[1],
                )
            seconds.append(sum(RunDirectory.open(DATA_DIRECTORY / "dask" / "current").manifest.seconds.values()))
            ratio = format_ratio(seconds[0] / seconds[-1], 1.5) if worker_count > 1 else ""
            yield [
                worker_count,
                f"{cost.seconds:.1f} s",
                f"{seconds[-1]:.1f} s",
                ratio,
                f"{worker_cpu / (worker_cpu + local_cpu):.0%}",
            ]

    headers = ["Workers", "The command", "Its steps", "Steps against one worker", "CPU time on workers (70%)"]
    with open_prefect_server(4299) as url:
        os.environ["PREFECT_API_URL"] = url
        print_table(f"Dask, on {_BOOKING_COUNT:,} bookings in {_FILE_COUNT} files", headers, iter_rows())


def _get_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
