"""Reports the result of each attempt to publish, in status.json and by alert. A what-if run is not reported."""

import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from datetime import UTC, date, datetime
from pathlib import Path

from hotel_rfm.config.errors import InputError, RunError, redact_error
from hotel_rfm.config.loading import load_failure_reporting
from hotel_rfm.flows.export.alerts import send_alert
from hotel_rfm.flows.job import Job, is_clustering_overridden, plan_job
from hotel_rfm.flows.runtime.runner import logger
from hotel_rfm.flows.storage.manifest import RunManifest, compute_digest
from hotel_rfm.flows.storage.output_directory import OutputDirectory
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.flows.storage.run_plan import find_what_if_reason
from hotel_rfm.flows.storage.run_status import RunStatus, mark_attempt, read_status, write_status

# A number or percentage that is not part of a date or a file name.
_NUMBER_PATTERN = re.compile(r"(?<![\w/.-])\d[\d,.]*%?(?![\w/-])")
_WARNING_DIGEST_LENGTH = 16


def run_with_status(job: Job, execute_job: Callable[[], RunDirectory]) -> RunDirectory:
    """Return `execute_job()`, and report its outcome in status.json and by alert. Re-raise any exception.

    A what-if is not reported, unless it is scheduled and fails. A success alerts only about new warnings.
    """
    output_path, alert_urls = job.settings.output.path, job.settings.alerts.urls
    is_attempt = job.is_scheduled or not _is_what_if(job)
    with mark_attempt(output_path) if is_attempt else nullcontext():
        try:
            run = execute_job()
        except BaseException as error:
            if is_attempt:
                _report_failure(error, output_path, alert_urls)
            raise
        if not run.manifest.what_if_reason:
            _report_success(run.manifest, output_path, alert_urls)
    return run


def plan_job_with_status(
    config: Path,
    *,
    as_of: str | date | None = None,
    k: int | str | None = None,
    xi: float | str | None = None,
    output: str | Path | None = None,
    refit: bool = False,
    publish: bool = False,
    force: bool = False,
) -> Job:
    """Return `plan_job` of the same arguments, and report its InputError before re-raising it.

    Nothing is reported if `k` or `xi` makes the run a what-if, or if the config is too invalid to say where to report.
    """
    try:
        return plan_job(config, as_of=as_of, k=k, xi=xi, output=output, refit=refit, publish=publish, force=force)
    except InputError as error:
        what_if_reason = find_what_if_reason(publish=publish, has_clustering_override=is_clustering_overridden(k, xi))
        if not what_if_reason and (reporting := load_failure_reporting(config)):
            with mark_attempt(output_path := Path(output or reporting.output).expanduser()):
                _report_failure(error, output_path, reporting.alerts.urls)
        raise


def _is_what_if(job: Job) -> bool:
    """Return whether the options of `job`, which has no `RunPlan` yet, make it a what-if."""
    latest_run = None
    with suppress(InputError, OSError):  # an unreadable output directory is a failure to report
        latest_run = OutputDirectory(job.settings.output.path).find_latest_run()
    reason = find_what_if_reason(
        publish=job.publish,
        has_clustering_override=job.has_clustering_override,
        as_of=job.settings.as_of if isinstance(job.settings.as_of, date) else None,
        latest_as_of=latest_run.manifest.as_of if latest_run else None,
    )
    return reason is not None


def _report_failure(error: BaseException, output_path: Path, alert_urls: Sequence[str]) -> None:
    """Write `error`, without guest data, to status.json, and send it to `alert_urls`."""
    message, alerted_digests = redact_error(error), _read_alerted_digests(output_path)
    _try_write_status(
        output_path, RunStatus(ok=False, attempted_at=datetime.now(UTC), error=message, alerted_digests=alerted_digests)
    )
    if alert_urls:
        send_alert(alert_urls, "hotel-rfm failed", f"{message}\n\nOutput directory: {output_path}", is_failure=True)


def _report_success(manifest: RunManifest, output_path: Path, alert_urls: Sequence[str]) -> None:
    """Send the warnings that have not been sent before to `alert_urls`, and write status.json.

    If a delivery fails, the warnings are not recorded as sent, so the next run sends them again.
    """
    warning_by_digest = {_compute_warning_digest(warning): warning for warning in manifest.warnings}
    alerted_digests = warning_by_digest.keys() & set(_read_alerted_digests(output_path))
    new_warnings = [warning for digest, warning in warning_by_digest.items() if digest not in alerted_digests]
    if alert_urls and new_warnings:
        body = "\n\n".join([*new_warnings, f"Output directory: {output_path}"])
        if send_alert(alert_urls, f"hotel-rfm published {manifest.as_of}, with warnings", body, is_failure=False):
            alerted_digests = set(warning_by_digest)
    status = RunStatus(
        ok=True,
        attempted_at=datetime.now(UTC),
        as_of=manifest.as_of,
        warnings=tuple(manifest.warnings),
        stale=tuple(manifest.stale_exports),
        alerted_digests=tuple(sorted(alerted_digests)),
    )
    _try_write_status(output_path, status)


def _compute_warning_digest(warning: str) -> str:
    """Return a digest that is the same for warnings that differ only in their numbers.

    It has _WARNING_DIGEST_LENGTH hexadecimal digits. Numbers within dates and file names do affect it.
    """
    return compute_digest(_NUMBER_PATTERN.sub("#", warning))[:_WARNING_DIGEST_LENGTH]


def _read_alerted_digests(output_path: Path) -> tuple[str, ...]:
    """Return the digests of the warnings that status.json records as sent, or () if it is missing or invalid."""
    status = read_status(output_path)
    return status.alerted_digests if status else ()


def _try_write_status(output_path: Path, status: RunStatus) -> None:
    """Write `status`, and only log a failure to do so, which must not hide the result of the run."""
    try:
        write_status(output_path, status)
    except (OSError, RunError) as error:
        logger.warning("Cannot write the status in %s: %s", output_path, error)
