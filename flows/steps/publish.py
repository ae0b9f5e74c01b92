"""The steps that turn a staged run into a published one: other formats, the report, the directory and PostgreSQL."""

from hotel_rfm.flows.export import file_formats, xlsx
from hotel_rfm.flows.export.postgres_tables import ForeignHistoryError, OwnershipClaim, replace_postgres_tables
from hotel_rfm.flows.report.page import render_report
from hotel_rfm.flows.runtime.runner import logger
from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.steps.state import delete_past_runs_with_guests, record_output_path, save_suppression_list
from hotel_rfm.flows.steps.write import WrittenRun
from hotel_rfm.flows.storage.output_directory import OutputDirectory, RunType
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.flows.storage.suppression_list import SuppressionList
from hotel_rfm.flows.storage.tables import TABLES


def write_formats(workspace: Workspace, run: RunDirectory) -> None:
    """Copy the Parquet tables of `run` to each other format in `output.formats`.

    The files are written in the run's directory: segments.duckdb, TABLE.csv and segments.xlsx.
    """
    formats = workspace.settings.output.formats
    if "duckdb" in formats:
        with workspace.open_duckdb() as connection:
            file_formats.write_duckdb(run, connection)
    if "csv" in formats:
        for name in TABLES:
            file_formats.write_csv(run.scan(name), run.path / f"{name}.csv")
    if "xlsx" in formats:
        xlsx.write_workbook({name: run.scan(name) for name in TABLES}, run.path / "segments.xlsx")


def write_report(workspace: Workspace, written_run: WrittenRun) -> None:
    """Render report.html into the run's directory."""
    html = render_report(written_run.directory, written_run.chart_data, workspace.runner.seconds_by_step)
    written_run.directory.report_path.write_text(html, encoding="utf-8")


def publish_directory(workspace: Workspace, output: OutputDirectory, written_run: WrittenRun) -> RunDirectory:
    """Write run.json, publish the run in `output`, and return it at its final path.

    Afterwards, delete the past runs that contain an erased guest or exceed `output.keep_runs`, and the what-if
    runs that contain a purged guest.
    """
    run = output.publish_run(written_run.directory.write_manifest(workspace.runner.seconds_by_step))
    if not run.manifest.what_if_reason:  # the run may have recognized erased guests under new ids
        save_suppression_list(workspace, SuppressionList.read(run.suppression_list_path))
        record_output_path(workspace)
    delete_past_runs_with_guests(output, written_run.erased_guest_ids, *RunType)
    delete_past_runs_with_guests(output, written_run.purged_guest_ids, RunType.WHAT_IF)
    output.prune_runs(workspace.settings.output.keep_runs, RunType.from_manifest(run.manifest))
    return run


def publish_postgres(workspace: Workspace, run: RunDirectory) -> None:
    """Replace the tables in `output.postgres` with those of `run`. Raise RunError if that fails.

    If the schema belongs to another history, raise ForeignHistoryError or, after --output, only log a warning. With
    --publish, any history is replaced.
    """
    settings, job = workspace.settings.output, workspace.job
    assert settings.postgres
    is_output_overridden = settings.path.resolve() != job.configured_output_path.resolve()
    if job.publish:
        claim = OwnershipClaim.ANY_HISTORY
    else:
        claim = OwnershipClaim.SAME_DIRECTORY if is_output_overridden else OwnershipClaim.MOVED_DIRECTORY
    try:
        replace_postgres_tables(run, settings.postgres, settings.postgres_schema, claim)
    except ForeignHistoryError:
        if not is_output_overridden:
            raise
        logger.warning(
            "PostgreSQL contains the history of another output directory, and was not changed. To replace that "
            "history, run with --publish."
        )
