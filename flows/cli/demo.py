"""`hotel-rfm demo`: generate synthetic bookings, and backfill a year of history from them."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.cli import terminal
from hotel_rfm.flows.cli.run import print_run_summary
from hotel_rfm.flows.job import plan_job
from hotel_rfm.flows.operations.backfill import run_backfill
from hotel_rfm.flows.operations.synthetic_data import generate_group_bookings
from hotel_rfm.flows.runtime.filesystem import create_private_directory
from hotel_rfm.flows.storage.output_directory import OutputDirectory

_BOOKING_COUNT = 30_000
_RUN_COUNT = 14
_RUN_INTERVAL = timedelta(days=30)
_EXPORT_FILE_NAME = "synthetic-bookings.csv"
_CONFIG_FILE_NAME = "demo.yaml"
# Identifies a config that the demo wrote, and may therefore overwrite.
_CONFIG_MARKER = "# Made by `hotel-rfm demo`. The bookings are synthetic."
_CONFIG_TEXT = f"""{_CONFIG_MARKER}
source:
  path: {_EXPORT_FILE_NAME}
  dimensions: [Channel]
  carry: [Email]
  consent: {{column: Newsletter, given: ["yes"]}}
audiences:
  win_back: stays > 1 AND next_arrival IS NULL AND return_chance < 0.3
report:
  title: A synthetic group of three hotels
  currency: EUR
output:
  path: .
"""


def run_demo(output_directory: Path) -> None:
    """Write a synthetic export and its config to `output_directory`, backfill up to today, and print the summary.

    An earlier demo there is replaced. Raise InputError if anything else would be overwritten.
    """
    if _has_non_demo_data(output_directory):
        raise InputError(
            f"{output_directory} contains runs or files that the demo did not write. "
            "Choose another directory with --output."
        )
    config_path, export_path = output_directory / _CONFIG_FILE_NAME, output_directory / _EXPORT_FILE_NAME
    today = datetime.now(UTC).date()
    create_private_directory(output_directory)
    config_path.write_text(_CONFIG_TEXT)
    generate_group_bookings(_BOOKING_COUNT, today).write_csv(export_path)
    terminal.print_message(f"Generated {_BOOKING_COUNT:,} synthetic bookings in {export_path}.")
    as_of_dates = [today - interval_count * _RUN_INTERVAL for interval_count in reversed(range(_RUN_COUNT))]
    print_run_summary(run_backfill(plan_job(config_path), as_of_dates, start_over=True))
    terminal.print_message(f"Next, try: hotel-rfm show audience win_back {config_path}")


def _has_non_demo_data(output_directory: Path) -> bool:
    """Return whether the directory has a run of another source, or a user's file under one of the demo's names."""
    latest_run = OutputDirectory(output_directory).find_latest_run()
    if latest_run and latest_run.manifest.settings.source.path != [_EXPORT_FILE_NAME]:
        return True
    config_path = output_directory / _CONFIG_FILE_NAME
    if config_path.is_file():
        return not config_path.read_text(encoding="utf-8").startswith(_CONFIG_MARKER)
    return config_path.exists() or (output_directory / _EXPORT_FILE_NAME).exists()
