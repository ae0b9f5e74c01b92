"""`hotel-rfm status`: a health check of the last run and of the schedule, for monitoring."""

from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from croniter import croniter

from hotel_rfm.config.errors import InputError, RunError
from hotel_rfm.config.loading import load_settings
from hotel_rfm.flows.cli import terminal
from hotel_rfm.flows.cli.published_run import resolve_output_directory
from hotel_rfm.flows.storage.output_directory import OutputDirectory
from hotel_rfm.flows.storage.run_status import find_unfinished_attempt, read_status
from hotel_rfm.transforms.formatting import format_count

_GRACE_PERIOD = timedelta(hours=2)


def check_status(config_path: Path | None, output_override: Path | None) -> None:
    """Print the last attempt and the latest published run.

    Raise RunError if the attempt failed or was killed, the latest run is missing or corrupt, a scheduled run is
    overdue, or an export is stale. The schedule is that of `config_path`, or else the one in the latest run's manifest.
    """
    output_directory = resolve_output_directory(config_path, output_override)
    last_attempt = read_status(output_directory)
    if unfinished_at := find_unfinished_attempt(output_directory):
        terminal.print_message(f"Last attempt: {unfinished_at:%Y-%m-%d %H:%M} UTC, did not finish.")
    elif last_attempt:
        outcome = "succeeded" if last_attempt.ok else "failed"
        terminal.print_message(f"Last attempt: {last_attempt.attempted_at:%Y-%m-%d %H:%M} UTC, {outcome}.")
        for warning in (warning for warning in last_attempt.warnings if warning not in last_attempt.stale):
            terminal.print_message(f"Warning: {warning}", "yellow")
    try:
        latest_run = OutputDirectory(output_directory).find_latest_run()
    except InputError as error:  # corrupt output fails the check (exit status 1); it is not a usage error
        raise RunError(str(error)) from None
    if latest_run:
        manifest = latest_run.manifest
        terminal.print_message(
            f"Last published run: as of {manifest.as_of}, with {format_count(manifest.guest_count, 'guest')}, "
            f"created at {manifest.created_at:%Y-%m-%d %H:%M} UTC."
        )
    if unfinished_at:
        raise RunError(
            "The last attempt was killed or could not write, as on a full disk. Check its log, and run again."
        )
    if last_attempt and not last_attempt.ok:
        raise RunError(f"The last attempt failed: {last_attempt.error}")
    if not latest_run:
        raise RunError(f"{output_directory} contains no published run.")

    settings = load_settings(config_path) if config_path else manifest.settings
    cron = settings.schedule.cron
    published_at = min(manifest.created_at, last_attempt.attempted_at) if last_attempt else manifest.created_at
    errors = list(manifest.stale_exports)
    if due_at := find_overdue_time(cron, published_at, datetime.now(ZoneInfo(settings.timezone))):
        errors.append(f'The run scheduled for {due_at:%Y-%m-%d %H:%M %Z} is overdue (schedule.cron is "{cron}").')
    if errors:
        raise RunError("\n".join(errors))


def find_overdue_time(cron: str, published_at: datetime, now: datetime) -> datetime | None:
    """Return the first scheduled time after `published_at` if its run is overdue, and otherwise None.

    A run is overdue after _GRACE_PERIOD, or as soon as the next one is due. `cron` applies in the time zone of `now`.
    """
    schedule = croniter(cron, published_at.astimezone(now.tzinfo))
    due_at, next_due_at = schedule.get_next(datetime), schedule.get_next(datetime)
    return due_at if now > min(due_at + _GRACE_PERIOD, next_due_at) else None
