"""Benchmarks the checks against the previous run: what they cost, what they catch, and how often they are wrong."""

import shutil
import statistics
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

import polars as pl
import yaml

from benchmarks.data import AS_OF, DATA_DIRECTORY, generate_shaped_bookings, write_bookings_file, write_config
from benchmarks.simulation import FAULTS, RETENTION_DAYS, SEASONAL_HOTEL, ExportForm, Simulation, get_date
from benchmarks.timing import COMMAND, format_ratio, measure_process, print_table
from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.job import plan_job
from hotel_rfm.flows.pipeline import run_job
from hotel_rfm.flows.runtime.runner import Step
from hotel_rfm.flows.storage.run_directory import RunDirectory

SMALL_HOTEL = {SEASONAL_HOTEL: 10}
GROUP = {"Harbour": 60, "Old Town": 25, SEASONAL_HOTEL: 10}
EXPORT_FORMS = {
    "all bookings": ExportForm(),
    "departures only": ExportForm(is_departures_only=True),
    "no booking ids or cancelled rows": ExportForm(has_cancelled_rows=False, has_booking_ids=False),
}
_CHECK_STEPS = (Step.COMPARE_BOOKINGS, Step.VALIDATE_BOOKINGS, Step.CARRY_OVER_GUESTS)


@dataclass
class YearResult:
    """The errors of the checks in one simulated year, by day."""

    false_stops: dict[int, str] = field(default_factory=dict)
    false_alarms: dict[int, list[str]] = field(default_factory=dict)
    fault_count: int = 0
    missed_faults: list[tuple[int, str]] = field(default_factory=list)


def simulate_year(
    directory: Path,
    simulation: Simulation,
    form: ExportForm,
    days: Iterable[int],
    fault_days: Iterable[int],
) -> YearResult:
    """Run the job on each of `days`. On each of `fault_days`, first run it with each fault that changes the export."""
    config, result = directory / "hotel.yaml", YearResult()
    settings = {
        "source": {"path": "export.csv", "retention_days": RETENTION_DAYS},
        "clustering": {"k": 2},
        "forecast": {"days": 0},
        "output": {"formats": ["parquet"], "keep_runs": 1},
    }
    config.write_text(yaml.safe_dump(settings))

    def run_on_export(export: pl.DataFrame, day: int, force: bool = False) -> RunDirectory | str:
        """Return the run, or the message that stopped it."""
        export.write_csv(directory / "export.csv")
        try:
            return run_job(plan_job(config, as_of=get_date(day), force=force))
        except InputError as error:
            return error.in_full

    for day in days:
        export = simulation.export(day, form)
        for name, inject_fault in FAULTS.items() if day in fault_days else ():
            if not (faulty_export := inject_fault(export, get_date(day))).equals(export):
                result.fault_count += 1
                if not isinstance(run_on_export(faulty_export, day), str):
                    result.missed_faults.append((day, name))
                    run_on_export(export, day, force=True)
        if isinstance(run := run_on_export(export, day), str):
            result.false_stops[day] = run
            run_on_export(export, day, force=True)
        elif run.manifest.stale_exports:
            result.false_alarms[day] = run.manifest.stale_exports
    return result


def benchmark_simulated_years() -> None:
    """Count the false stops, false alarms and missed faults of a run on every day of a year."""

    def simulate(room_counts: Mapping[str, int], form: ExportForm, seed: int) -> list[int]:
        directory = DATA_DIRECTORY / "simulation"
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        result = simulate_year(directory, Simulation(room_counts, seed), form, range(365), range(20, 365, 60))
        return [len(result.false_stops), len(result.false_alarms), result.fault_count, len(result.missed_faults)]

    def iter_rows() -> Iterator[list[object]]:
        for name, room_counts in {"10 rooms": SMALL_HOTEL, "A group of three": GROUP}.items():
            for seed, (form_name, form) in enumerate(EXPORT_FORMS.items(), 100):
                yield [name, form_name, *simulate(room_counts, form, seed)]

    headers = ["Hotels", "Export", "False stops", "False alarms", "Faults", "Missed"]
    print_table("A simulated year of nightly runs", headers, iter_rows())


def benchmark_check_cost() -> None:
    """Time the steps of the checks within a later run at 10 M rows, of which 0.3% have changed or are new."""
    row_index = pl.int_range(pl.len())
    previous_source = DATA_DIRECTORY / "previous-10000000.csv"
    config = write_config("checks", write_bookings_file(10**7))
    if not previous_source.exists():
        generate_shaped_bookings(10**7).filter((row_index < 9_900_000) | (row_index % 10 > 0)).with_columns(
            amount=pl.col("amount") - (row_index % 600 == 0).cast(pl.Int32),
            guest_id=pl.when(row_index % 3000 == 1).then(pl.col("guest_id") + "a").otherwise("guest_id"),
        ).write_csv(previous_source)
    output, previous_output = config.with_suffix(""), DATA_DIRECTORY / "previous"
    shutil.rmtree(previous_output, ignore_errors=True)
    measure_process(COMMAND, "run", write_config("previous", previous_source), "--as-of", AS_OF - timedelta(1))
    total_seconds, check_seconds = [], []
    for _ in range(5):
        shutil.rmtree(output, ignore_errors=True)
        shutil.copytree(previous_output, output, symlinks=True)
        total_seconds.append(measure_process(COMMAND, "run", config).seconds)
        seconds_by_step = RunDirectory.open(output / "current").manifest.seconds
        check_seconds.append(sum(seconds_by_step[step] for step in _CHECK_STEPS))
    total, checks = statistics.median(total_seconds), statistics.median(check_seconds)
    row = [f"{total:.1f} s", f"{checks:.2f} s", format_ratio(total / (total - checks), 1.1, is_upper_bound=True)]
    print_table("The checks in a later run at 10 M rows", ["The run", "The checks", "With / without"], [row])
