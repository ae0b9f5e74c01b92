"""The job's steps, in order. A direct run and the Prefect flow differ only in their `Runner`."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from threading import Thread

from hotel_rfm.clustering import has_cached_kernels, load_kernels
from hotel_rfm.flows.job import Job
from hotel_rfm.flows.report.rendering import compile_templates
from hotel_rfm.flows.runtime.runner import Runner, Step
from hotel_rfm.flows.runtime.workspace import Workspace, open_workspace
from hotel_rfm.flows.steps.carry_over import carry_over_guests
from hotel_rfm.flows.steps.compare import ComparedSource, compare_bookings
from hotel_rfm.flows.steps.extract import extract_rows
from hotel_rfm.flows.steps.forecast import fit_forecast
from hotel_rfm.flows.steps.measure import choose_as_of, measure_rfm
from hotel_rfm.flows.steps.publish import publish_directory, publish_postgres, write_formats, write_report
from hotel_rfm.flows.steps.resolve import ResolvedBookings, resolve_bookings
from hotel_rfm.flows.steps.segment import cluster_guests, track_transitions
from hotel_rfm.flows.steps.state import PreviousState, load_previous_state
from hotel_rfm.flows.steps.status_reporting import run_with_status
from hotel_rfm.flows.steps.suppression import add_missing_booking_keys, update_suppression_list
from hotel_rfm.flows.steps.validate import validate_bookings
from hotel_rfm.flows.steps.validate_contacts import validate_contact_details
from hotel_rfm.flows.steps.write import WrittenRun, write_tables
from hotel_rfm.flows.storage.output_directory import OutputDirectory, lock_output_directory
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.flows.storage.run_plan import RunPlan, plan_run
from hotel_rfm.flows.storage.suppression_list import SuppressionList


def run_job(job: Job, runner: Runner | None = None) -> RunDirectory:
    """Run the pipeline, report its outcome in status.json and by alert unless it is a what-if, and return the run.

    An expected failure raises JobError. Any other exception is also reported, and propagates unchanged.
    """
    return run_with_status(job, lambda: run_pipeline(job, runner or Runner()))


def run_pipeline(job: Job, runner: Runner) -> RunDirectory:
    """Run all steps while holding the lock on the output directory, and return the published or what-if run.

    Unlike `run_job`, it writes no status.json and sends no alert.
    """
    with open_workspace(job, runner) as workspace, lock_output_directory(job.settings.output.path) as output:
        source = read_source(workspace, load_previous_state(workspace, output))
        plan = plan_run(job, choose_as_of(job.settings, source.bookings, source.latest_run), source.latest_run, output)
        return publish_run(workspace, output, build_run(workspace, source, plan))


def read_source(workspace: Workspace, state: PreviousState) -> ComparedSource:
    """Read the bookings, and compare them with the latest run's. Raise as `read_bookings` does.

    If the comparison changes which ids are suppressed, the source is read again. The new suppression list is stored
    only if the run is published.
    """
    bookings = read_bookings(workspace, state.suppression_list)
    if not (state.previous_run or state.suppression_list):
        return ComparedSource(bookings, None, None)
    comparison = workspace.runner.run_step(
        Step.COMPARE_BOOKINGS, compare_bookings, workspace, bookings, state.previous_run
    )
    if state.suppression_list:
        new_state = update_suppression_list(workspace, state, bookings, comparison)
        if new_state.suppression_list != state.suppression_list:
            del bookings, comparison  # to release their memory
            return read_source(workspace, new_state)
        bookings = replace(bookings, suppression_list=add_missing_booking_keys(workspace, bookings))
    return ComparedSource(bookings, state.previous_run, comparison, state.recognized_count)


def read_bookings(workspace: Workspace, suppression_list: SuppressionList) -> ResolvedBookings:
    """Extract the source's rows and resolve them into bookings, which serve any as-of date.

    Also start preloading the kernels and templates in a thread. Raise InputError if the source is invalid, and
    TransientError if its database is unavailable.
    """
    _start_preloading()
    rows = workspace.runner.run_step(Step.EXTRACT_ROWS, extract_rows, workspace, suppression_list)
    return workspace.runner.run_step(Step.RESOLVE_BOOKINGS, resolve_bookings, workspace, rows)


def build_run(workspace: Workspace, source: ComparedSource, plan: RunPlan) -> WrittenRun:
    """Segment the guests as of `plan.as_of`, and write the tables to an unpublished run directory.

    Raise NoGuestsError if no guest has a counted stay, and InputError if a check against the previous run fails.
    """
    run_step, bookings, as_of = workspace.runner.run_step, source.bookings, plan.as_of
    comparison = None if plan.is_backfill else source.comparison  # all runs of a backfill read the same bookings
    validation = run_step(Step.VALIDATE_BOOKINGS, validate_bookings, workspace, bookings, comparison, plan)
    stored = run_step(Step.CARRY_OVER_GUESTS, carry_over_guests, workspace, source, plan)
    forecast_fit = run_step(Step.FIT_FORECAST, fit_forecast, workspace, bookings, as_of)
    guests = run_step(Step.MEASURE_RFM, measure_rfm, workspace, bookings, as_of, forecast_fit, stored.refusals)
    if comparison and plan.previous_run and not workspace.job.force:
        validate_contact_details(guests, plan.previous_run)
    segmentation = run_step(Step.CLUSTER_GUESTS, cluster_guests, workspace, guests, plan)
    assignments = run_step(
        Step.TRACK_TRANSITIONS, track_transitions, workspace, guests, segmentation, plan, stored.guest_history
    )
    return run_step(
        Step.WRITE_TABLES,
        write_tables,
        workspace,
        plan,
        bookings,
        validation,
        stored,
        guests,
        segmentation,
        assignments,
    )


def publish_run(workspace: Workspace, output: OutputDirectory, written_run: WrittenRun) -> RunDirectory:
    """Add the other formats and the report to `written_run`, publish it, and return it at its final path.

    Past runs are pruned. Unless the run is a what-if, it also replaces the tables in `output.postgres`, if that is set.
    """
    run_step = workspace.runner.run_step
    run_step(Step.WRITE_FORMATS, write_formats, workspace, written_run.directory)
    run_step(Step.WRITE_REPORT, write_report, workspace, written_run)
    run = run_step(Step.PUBLISH_DIRECTORY, publish_directory, workspace, output, written_run)
    if workspace.settings.output.postgres and not run.manifest.what_if_reason:
        run_step(Step.PUBLISH_POSTGRES, publish_postgres, workspace, run)
    return run


@cache  # so that a process with several runs preloads once
def _start_preloading() -> None:
    """Start `_preload_resources` in a background thread, once per process."""
    Thread(target=_preload_resources, name="preload").start()


def _preload_resources() -> None:
    """Load the k-means kernels if they are cached on disk, and compile the report's templates."""
    if has_cached_kernels():  # compiling them here would delay the exit of a run that fails or is interrupted
        with suppress(RuntimeError):  # after an early failure, thread pools reject tasks while the interpreter exits
            load_kernels()
    compile_templates("report.html.jinja", "base.html.jinja", "method.html.jinja")
