"""Benchmarks every input form, command and output format."""

import gzip
import os
import shutil
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import timedelta
from functools import partial
from pathlib import Path

import polars as pl
from adbc_driver_postgresql import dbapi

from benchmarks.data import AS_OF, DATA_DIRECTORY, generate_shaped_bookings, write_bookings_file, write_config
from benchmarks.timing import (
    COMMAND,
    Cost,
    format_ratio,
    measure_first_run,
    measure_process,
    measure_processes_interleaved,
    print_table,
)
from hotel_rfm.flows.export.xlsx import write_workbook
from hotel_rfm.flows.storage.run_directory import RunDirectory

SIZES = (10**5, 10**6, 10**7)
POSTGRES_URL = os.environ.get("HOTEL_RFM_BENCH_POSTGRES")  # the URL of a database that may be overwritten
_QUERY = "SELECT * FROM bench_bookings"


def _write_german_csv(frame: pl.DataFrame, path: Path) -> None:
    amount = pl.col("amount").cast(pl.String).str.replace(".", ",", literal=True).str.replace(r"(\d)(\d{3},)", "$1.$2")
    german = frame.with_columns(pl.col(pl.Date).dt.strftime("%d.%m.%Y"), amount + " €")
    german.columns = ["Buchungsnummer", "Gästenummer", "Anreise", "Abreise", "Preis", "Status"]
    path.write_bytes(german.write_csv(separator=";", line_terminator="\r\n").encode("cp1252"))


def _write_timestamp_csv(frame: pl.DataFrame, path: Path) -> None:
    second = pl.duration(seconds=pl.col("booking_id").hash() % 86_400)
    frame.with_columns(pl.col(pl.Date).cast(pl.Datetime) + second).write_csv(
        path, datetime_format="%m/%d/%Y %I:%M:%S %p"
    )


def _write_sqlite(frame: pl.DataFrame, path: Path) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE bench_bookings ({', '.join(frame.columns)})")
        rows = frame.cast({pl.Date: pl.String}).cast({"amount": pl.Float64}).iter_rows()
        database.executemany("INSERT INTO bench_bookings VALUES (?, ?, ?, ?, ?, ?)", rows)


def _write_monthly_files(frame: pl.DataFrame, path: Path) -> None:
    path.mkdir()
    for (month,), part in frame.group_by(pl.col("check_in").dt.strftime("%Y-%m")):
        part.write_csv(path / f"{month}.csv")


def _write_line_items(frame: pl.DataFrame, path: Path) -> None:
    frame.gather_every(2).select(pl.all().repeat_by(2).explode()).write_csv(path)


# Each form's writer, its source settings, and the maximum row count at which it is timed.
_INPUT_FORMS: dict[str, tuple[Callable[[pl.DataFrame, Path], object], dict[str, object], int]] = {
    "German-style CSV": (_write_german_csv, {}, 10**7),
    "gzip": (lambda frame, path: path.write_bytes(gzip.compress(frame.write_csv().encode(), 1)), {}, 10**7),
    "CSV with AM/PM times": (_write_timestamp_csv, {}, 10**7),
    "50 monthly files": (_write_monthly_files, {}, 10**7),
    "`rows: line`, two lines a booking": (_write_line_items, {"rows": "line"}, 10**7),
    "Parquet": (pl.DataFrame.write_parquet, {}, 10**7),
    "xlsx": (lambda frame, path: write_workbook({"bookings": frame.lazy()}, path), {}, 10**6),
    "SQLite": (_write_sqlite, {}, 10**6),
}


def benchmark_inputs() -> None:
    """Time a first run on each input form against the same bookings as a clean CSV."""

    def prepare_source(form: str, count: int) -> dict[str, object]:
        write, settings, _ = _INPUT_FORMS[form]
        path = DATA_DIRECTORY / f"{''.join(filter(str.isalnum, form))}-{count}"
        if not path.exists():
            write(generate_shaped_bookings(count), path)
        if form == "SQLite":
            return {"url": f"sqlite:///{path}", "query": _QUERY}
        return {"path": f"{path}/*" if path.is_dir() else str(path), **settings}

    def compare_with_clean_csv(source: dict[str, object], count: int, target: float | None = None) -> str:
        configs = {"clean": write_config("job", write_bookings_file(count)), "form": write_config("form", source)}
        clean, form = measure_processes_interleaved(
            {name: partial(measure_first_run, config) for name, config in configs.items()}
        ).values()
        return f"{form.seconds:.1f} s, {format_ratio(form.seconds / clean.seconds, target, is_upper_bound=True)}"

    def iter_rows() -> Iterator[list[object]]:
        for form, (_, _, max_row_count) in _INPUT_FORMS.items():
            target = 2 if form.startswith("German") else None
            yield [
                form,
                *(
                    compare_with_clean_csv(prepare_source(form, count), count, target) if count <= max_row_count else ""
                    for count in SIZES
                ),
            ]
        if POSTGRES_URL:
            yield [
                "PostgreSQL",
                *(compare_with_clean_csv(_load_into_postgres(POSTGRES_URL, count), count) for count in SIZES[:2]),
                "",
            ]

    print_table("Input forms, against the clean CSV", ["Form", *(f"{count:,} rows" for count in SIZES)], iter_rows())


def _load_into_postgres(url: str, count: int) -> dict[str, object]:
    with dbapi.connect(url) as database, database.cursor() as cursor:
        cursor.adbc_ingest("bench_bookings", generate_shaped_bookings(count), mode="replace")
        database.commit()
    return {"url": url, "query": _QUERY}


def benchmark_commands() -> None:
    """Time each command and output format once, at up to three sizes."""

    def measure_output(output: dict[str, object], count: int) -> Cost:
        return measure_first_run(
            write_config("form", write_bookings_file(count), output=output), "--publish"
        )  # --publish replaces any other history in PostgreSQL

    def measure_command(count: int, *arguments: object) -> Cost:
        return measure_process(
            COMMAND,
            *(
                DATA_DIRECTORY / f"published-{count}.yaml" if argument == "CONFIG" else argument
                for argument in arguments
            ),
        )

    def measure_without_history(count: int, *arguments: object) -> Cost:
        config = write_config("form", write_bookings_file(count))
        shutil.rmtree(config.with_suffix(""), ignore_errors=True)
        return measure_process(*(config if argument == "CONFIG" else argument for argument in arguments))

    def get_last_guest_id(count: int) -> str:
        run = RunDirectory.open(DATA_DIRECTORY / f"published-{count}" / "current")
        return str(run.scan("guest_segments").select(pl.last("guest_id")).collect().item())

    def get_report_cost(count: int) -> Cost:
        return Cost(
            RunDirectory.open(DATA_DIRECTORY / f"published-{count}" / "current").manifest.seconds["write_report"], 0
        )

    def measure_init(count: int) -> Cost:
        (DATA_DIRECTORY / "init.yaml").unlink(missing_ok=True)
        return measure_process(COMMAND, "init", write_bookings_file(count), "--out", DATA_DIRECTORY / "init.yaml")

    python_imports = "import sys; from hotel_rfm.flows.job import *; from hotel_rfm.flows.pipeline import *; "
    year_options = "--from", AS_OF - timedelta(334), "--to", AS_OF
    cases: dict[str, tuple[Callable[[int], Cost], int]] = {
        "`run`, Parquet only": (partial(measure_output, {}), 3),
        "of which the step `write_report`": (get_report_cost, 3),
        "the same from Python": (
            lambda count: measure_without_history(
                count, sys.executable, "-c", python_imports + "run_job(plan_job(sys.argv[1]))", "CONFIG"
            ),
            3,
        ),
        "`run --prefect`, with a temporary server": (
            lambda count: measure_without_history(count, COMMAND, "run", "CONFIG", "--prefect"),
            3,
        ),
        "`run`, the second run": (lambda count: measure_command(count, "run", "CONFIG"), 3),
        "`run`, with `duckdb` (the default)": (partial(measure_output, {"formats": ["duckdb"]}), 3),
        "`run`, with `csv`": (partial(measure_output, {"formats": ["csv"]}), 3),
        "`run`, with `xlsx`": (partial(measure_output, {"formats": ["xlsx"]}), 2),
        "`run`, with `output.postgres`": (
            partial(measure_output, {"postgres": POSTGRES_URL}),
            2 if POSTGRES_URL else 0,
        ),
        "`backfill`, 12 months": (
            lambda count: measure_without_history(count, COMMAND, "backfill", "CONFIG", *year_options),
            3,
        ),
        "`init`": (measure_init, 3),
        "`show guest`": (
            lambda count: measure_command(count, "show", "guest", get_last_guest_id(count), "--config", "CONFIG"),
            3,
        ),
        "`show segment --out list.csv`": (
            lambda count: measure_command(
                count, "show", "segment", 5, "--config", "CONFIG", "--out", DATA_DIRECTORY / "list.csv"
            ),
            3,
        ),
        "`explore`": (lambda count: measure_command(count, "explore", "CONFIG"), 3),
        "`backtest`": (lambda count: measure_command(count, "backtest", "CONFIG"), 3),
        "`forget`": (lambda count: measure_command(count, "forget", get_last_guest_id(count), "--config", "CONFIG"), 3),
        "`run`, once a guest is forgotten": (lambda count: measure_command(count, "run", "CONFIG"), 3),
    }
    for count in SIZES:
        measure_first_run(
            write_config(f"published-{count}", write_bookings_file(count)), "--as-of", AS_OF - timedelta(1)
        )
    rows = (
        [
            name,
            *(
                f"{measure(count).seconds:.2f}" if size_index < size_count else ""
                for size_index, count in enumerate(SIZES)
            ),
        ]
        for name, (measure, size_count) in cases.items()
    )
    print_table(
        "Commands and outputs, in seconds, each timed once",
        ["Command", *(f"{count:,} bookings" for count in SIZES)],
        rows,
    )
