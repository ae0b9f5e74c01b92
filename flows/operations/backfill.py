"""Builds a history from past bookings. The source is read once, and only the run of the last date is published."""

import shutil
from dataclasses import replace
from datetime import date
from itertools import count, takewhile
from typing import Literal

lazy from dateutil.relativedelta import relativedelta

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.job import Job
from hotel_rfm.flows.pipeline import build_run, publish_run, read_source
from hotel_rfm.flows.runtime.runner import Runner, logger
from hotel_rfm.flows.runtime.workspace import open_workspace
from hotel_rfm.flows.steps.measure import NoGuestsError
from hotel_rfm.flows.steps.state import load_previous_state
from hotel_rfm.flows.steps.status_reporting import run_with_status
from hotel_rfm.flows.storage.output_directory import OutputDirectory, lock_output_directory
from hotel_rfm.flows.storage.run_directory import MANIFEST_FILE_NAME, RunDirectory
from hotel_rfm.flows.storage.run_plan import plan_run

BackfillInterval = Literal["day", "week", "month"]
MAX_BACKFILL_RUNS = 4000
_LAST_DAY_OF_MONTH = 31  # relativedelta clamps it to the length of the month


def list_backfill_dates(first: date, last: date, every: BackfillInterval) -> list[date]:
    """Return the as-of dates from `first` to at most `last`, one per interval `every`.

    Monthly dates keep the day of `first`, or are all month ends if `first` is one. Raise InputError unless there are
    1 to `MAX_BACKFILL_RUNS` dates.
    """
    is_month_end = first + relativedelta(day=_LAST_DAY_OF_MONTH) == first
    step = {
        "day": relativedelta(days=1),
        "week": relativedelta(weeks=1),
        "month": relativedelta(months=1, day=_LAST_DAY_OF_MONTH if is_month_end else None),
    }[every]
    as_of_dates = list(takewhile(lambda as_of: as_of <= last, (first + step * index for index in count())))
    if not 1 <= len(as_of_dates) <= MAX_BACKFILL_RUNS:
        raise InputError(
            f"--from {first}, --to {last} and --every {every} give {len(as_of_dates):,} as-of dates, but a backfill "
            f"needs 1 to {MAX_BACKFILL_RUNS:,}. Change the range, and give the earlier date as --from."
        )
    return as_of_dates


def run_backfill(
    job: Job, as_of_dates: list[date], runner: Runner | None = None, *, start_over: bool = False
) -> RunDirectory:
    """Run `job` for each of the ascending `as_of_dates`, and publish and return the last run, with the full history.

    An earlier date on which no guest has a stay is skipped. Raise InputError if the output directory already has a
    history, unless `start_over` is true. Raise NoGuestsError if no guest has a stay on the last date. The outcome is
    reported in status.json and by alert.
    """
    return run_with_status(job, lambda: _execute_backfill(job, as_of_dates, runner or Runner(), start_over))


def _execute_backfill(job: Job, as_of_dates: list[date], runner: Runner, start_over: bool) -> RunDirectory:
    """Build a run for each of `as_of_dates` under the output directory's lock, and publish and return the last.

    An earlier date without guests is skipped with a warning. Raise InputError if a history exists, unless `start_over`
    is true or it comes from an interrupted backfill.
    """
    with open_workspace(job, runner) as workspace, lock_output_directory(job.settings.output.path) as output:
        state = load_previous_state(workspace, output)
        if state.previous_run and not (start_over or _is_interrupted_backfill(state.previous_run, output)):
            raise InputError(f"{output.path} already has a history. Backfill into an empty directory, with --output.")
        source = read_source(workspace, replace(state, previous_run=None))
        previous_run: RunDirectory | None = None
        for as_of in as_of_dates[:-1]:
            plan = replace(plan_run(job, as_of, previous_run, output), is_backfill=True, is_history_only=True)
            try:
                run = build_run(workspace, source, plan).directory
            except NoGuestsError:
                logger.warning("No guest has a stay as of %s, so that date is skipped.", as_of)
                continue
            if previous_run:
                shutil.rmtree(previous_run.path)
            previous_run = run
            workspace.runner.seconds_by_step.clear()
        plan = replace(plan_run(job, as_of_dates[-1], previous_run, output), is_backfill=True)
        return publish_run(workspace, output, build_run(workspace, source, plan))


def _is_interrupted_backfill(latest_run: RunDirectory, output: OutputDirectory) -> bool:
    """Return whether `latest_run` comes from a backfill that was stopped before it updated `current`."""
    return latest_run.manifest.is_backfill and not (output.current_path / MANIFEST_FILE_NAME).exists()
