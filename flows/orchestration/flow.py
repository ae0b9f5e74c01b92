"""The Prefect flow `segment-guests`."""

import logging
import re
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from prefect import flow
from prefect.artifacts import create_markdown_artifact
from prefect.context import FlowRunContext
from prefect.logging import get_run_logger
from pydantic import Field

from hotel_rfm.config.errors import JobError
from hotel_rfm.flows.orchestration.prefect_runners import open_prefect_runner, redact_exceptions
from hotel_rfm.flows.pipeline import run_pipeline
from hotel_rfm.flows.steps.status_reporting import plan_job_with_status, run_with_status
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.transforms.formatting import format_integer, format_money, format_percent


def _omit_job_error_traceback(record: logging.LogRecord) -> bool:
    """Remove a JobError's traceback from `record`, since its message is sufficient. Return True to keep the record."""
    if record.exc_info and isinstance(record.exc_info[1], JobError):
        record.exc_info = None
    return True


for _logger_name in ("prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(_logger_name).addFilter(_omit_job_error_traceback)


@flow(name="segment-guests", persist_result=False)
def segment_guests(
    config: str,
    k: Annotated[int, Field(ge=1)] | None = None,
    xi: Annotated[float, Field(ge=0)] | None = None,
    as_of: date | Literal["today", "latest"] | None = None,
    refit: bool = False,
    publish: bool = False,
    force: bool = False,
    output: str | None = None,
) -> str:
    """Segment the hotel's guests by recency, frequency and monetary value, and return the path of the run directory.

    Args:
        config: The path of the YAML config, which is reloaded for each run.
        k: The number of segments. Setting it makes a what-if run, unless `publish` is true.
        xi: ξ, the tolerance: k-means stops when Jc changes by less. Setting it makes a what-if run, unless `publish`
            is true.
        as_of: The date to segment as of. A date before that of the latest published run makes a what-if run.
        refit: Fit from scratch instead of from the previous run's centres, and match the result to existing segments.
        publish: Publish even though `k` or `xi` is set.
        force: Publish even if historical bookings have changed substantially since the previous run.
        output: An output directory to use instead of the config's `output.path`.
    """
    job = plan_job_with_status(
        Path(config), k=k, xi=xi, as_of=as_of, refit=refit, publish=publish, force=force, output=output
    )
    context = FlowRunContext.get()
    job = replace(job, is_scheduled=bool(context and context.flow_run and context.flow_run.auto_scheduled))

    def run_on_prefect() -> RunDirectory:
        """Run the pipeline with each step as a Prefect task, and its partitions on Dask if `execution.dask` is set."""
        with open_prefect_runner(job.settings.execution) as runner:
            return run_pipeline(job, runner)

    with redact_exceptions():
        run = run_with_status(job, run_on_prefect)
    for warning in run.manifest.warnings:
        get_run_logger().warning(warning)
    description = f"Segments as of {run.manifest.as_of}"
    create_markdown_artifact(_format_summary(run), key="segment-summary", description=description)
    return str(run.path)


def run_tracked_flow(config: Path, output: Path | None = None, **options: Any) -> RunDirectory:
    """Run `segment_guests` in this process as a Prefect flow run, and return the run. `options` are its parameters."""
    run_path = segment_guests(str(config.absolute()), output=output and str(output.absolute()), **options)
    return RunDirectory.open(Path(str(run_path)))


def _format_summary(run: RunDirectory) -> str:
    """Return the run's totals, warnings and segments as Markdown. Prefect stores it, so it must identify no guest."""
    manifest = run.manifest
    table_rows = (
        f"| {segment['segment_id']} | {_escape_markdown(segment['segment_name'])} "
        f"| {format_integer(segment['guests'])} | {format_money(segment['revenue'])} "
        f"| {format_percent(segment['revenue_share'])} |"
        for segment in run.read("segments").iter_rows(named=True)
    )
    lines = [
        f"{manifest.guest_count:,} guests as of {manifest.as_of}, from {manifest.source.row_count:,} rows. "
        f"Run {manifest.run_id}.\n",
        *(f"**Warning:** {_escape_markdown(warning)}\n" for warning in manifest.warnings),
        "| Id | Segment | Guests | Revenue | Share |\n|--:|---|--:|--:|--:|",
        *table_rows,
    ]
    return "\n".join(lines)


def _escape_markdown(text: str) -> str:
    """Return `text` on one line, with Markdown and HTML syntax escaped."""
    return re.sub(r"([\\`*_\[\]<>|!&~])", r"\\\1", " ".join(text.split()))
