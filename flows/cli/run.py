"""The commands that run the pipeline (`run`, `backfill` and `serve`), and the printed summary of a run."""

import sys
from contextlib import suppress
from dataclasses import asdict
from datetime import date
from pathlib import Path

import polars as pl

from hotel_rfm.config.redaction import redact_passwords
from hotel_rfm.flows.cli import terminal
from hotel_rfm.flows.cli.arguments import RunOptions
from hotel_rfm.flows.job import plan_job
from hotel_rfm.flows.operations.backfill import BackfillInterval, list_backfill_dates, run_backfill
from hotel_rfm.flows.pipeline import run_job
from hotel_rfm.flows.steps.status_reporting import plan_job_with_status
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.transforms.formatting import format_count, format_integer, format_money, format_percent, format_statistic
lazy from hotel_rfm.flows.orchestration.flow import run_tracked_flow
lazy from hotel_rfm.flows.orchestration.serving import open_prefect_server, serve_deployment


def run_once(config_path: Path, options: RunOptions, *, use_prefect: bool) -> None:
    """Run the pipeline and print its summary. It runs as a Prefect flow if `use_prefect` or `execution.dask` is set.

    Unless the run is a what-if, its outcome is also reported in status.json and by alert.
    """
    job = plan_job_with_status(config_path, **asdict(options))
    if use_prefect or job.settings.execution.dask:
        print_run_summary(run_tracked_flow(config_path, **asdict(options)))
    else:
        print_run_summary(run_job(job))


def backfill_history(
    config_path: Path, output_override: Path | None, first_date: date, last_date: date, interval: BackfillInterval
) -> None:
    """Run the pipeline once per `interval` from `first_date` up to `last_date`, and print the last run's summary.

    Raise InputError if the output directory already has a history, or there are not 1 to MAX_BACKFILL_RUNS dates.
    """
    job = plan_job(config_path, output=output_override, as_of=last_date)
    print_run_summary(run_backfill(job, list_backfill_dates(first_date, last_date, interval)))


def serve_schedule(config_path: Path, port: int) -> None:
    """Serve the Prefect deployment until interrupted. If no server is configured, start a local one on `port`.

    An interrupt returns normally. Raise InputError for an invalid config or port, and RunError if the server does not
    respond.
    """
    settings = plan_job(config_path).settings
    with suppress(KeyboardInterrupt), open_prefect_server(port) as api_url:
        terminal.print_message(
            f'Serving segment-guests/nightly on "{settings.schedule.cron}" ({settings.timezone}). Ctrl-C stops it.\n'
            f"To run it now:\n  {_format_environment_command(redact_passwords(api_url))}\n"
            "  prefect deployment run segment-guests/nightly"
        )
        serve_deployment(config_path, settings)


def _format_environment_command(api_url: str) -> str:
    """Return the shell command (PowerShell on Windows) that sets PREFECT_API_URL to `api_url` and DO_NOT_TRACK to 1."""
    if sys.platform == "win32":
        return f'$env:DO_NOT_TRACK=1; $env:PREFECT_API_URL="{api_url}"'
    return f"export DO_NOT_TRACK=1 PREFECT_API_URL={api_url}"


def print_run_summary(run: RunDirectory) -> None:
    """Print the totals, segments, row outcomes and warnings of `run`, and the paths of its tables and report."""
    manifest, segments = run.manifest, run.read("segments")
    revenue = " ".join(filter(None, [format_money(segments["revenue"].sum()), manifest.source.currency]))
    terminal.print_message(
        f"{format_count(manifest.guest_count, 'guest')} in {format_count(segments.height, 'segment')} "
        f"as of {manifest.as_of}, with {revenue} of revenue.\n",
        "bold",
    )
    _print_segments(segments, manifest.settings.rfm.frequency)
    outcomes = ", ".join(
        f"{row_count:,} {outcome}"
        for outcome, row_count in run.read("row_ledger").select("outcome", "rows").reverse().iter_rows()
        if row_count
    )
    terminal.print_message(f"Of {format_count(manifest.source.row_count, 'row')}: {outcomes}.")
    if systems := sorted({file.metadata.system for file in manifest.source.files if file.metadata.system}):
        terminal.print_message(f"Recognised as an export of: {', '.join(systems)}.")
    for warning in manifest.warnings:
        terminal.print_warning(f"Warning: {warning}")
    table_directory = run.path if manifest.what_if_reason else run.path.parent.with_name("current")
    terminal.print_message(f"Tables: {table_directory}\nReport: {table_directory / run.report_path.name}")


def _print_segments(segments: pl.DataFrame, frequency_unit: str) -> None:
    """Print the size, revenue share and median RFM of each row of the `segments` table."""
    terminal.print_table(
        [">Rank", ">Id", "Segment", ">Guests", ">Revenue", ">Days ago", f">{frequency_unit.capitalize()}", ">Spent"],
        (
            [
                segment["rank"],
                segment["segment_id"],
                segment["segment_name"],
                format_integer(segment["guests"]),
                format_percent(segment["revenue_share"]),
                format_statistic(segment["median_recency_days"]),
                format_statistic(segment["median_frequency"]),
                format_statistic(segment["median_monetary"]),
            ]
            for segment in segments.iter_rows(named=True)
        ),
    )
    terminal.print_message("The last three columns are the typical (median) guest.")
