"""Positions a run in the history: which run and snapshot it continues from, and whether it is a what-if."""

import uuid
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.job import Job
from hotel_rfm.flows.storage.manifest import SnapshotRecord
from hotel_rfm.flows.storage.output_directory import OutputDirectory, generate_run_id
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.flows.storage.snapshots import deserialize_state
from hotel_rfm.transforms.segments.segmentation import SegmentState

# A published as-of date can be this far ahead of today after a change of time zone. Beyond it, a clock is incorrect.
_MAX_TIME_ZONE_SHIFT = timedelta(days=1)


@dataclass(frozen=True)
class RunPlan:
    """The identity of a run and its relation to the history. A first run and a what-if have no `previous_run`."""

    run_id: str
    as_of: date
    staging_path: Path
    what_if_reason: str | None = None  # None if the run is published
    previous_run: RunDirectory | None = None  # the run whose history this one continues
    previous_snapshot: SnapshotRecord | None = None  # the latest snapshot before `as_of`
    is_backfill: bool = False
    is_history_only: bool = False  # the backfill's next run replaces this one, so it writes only the history tables

    @property
    def previous_state(self) -> SegmentState | None:
        """The model and names of `previous_snapshot`, or None if there is none."""
        return deserialize_state(self.previous_snapshot) if self.previous_snapshot else None

    @property
    def replaced_state(self) -> SegmentState | None:
        """The model and names of `previous_run` if this run replaces it, and otherwise None.

        A run replaces a previous run whose as-of date is the same or later.
        """
        if self.previous_run is None or self.previous_run.manifest.as_of < self.as_of:
            return None
        return deserialize_state(self.previous_run.manifest.snapshot)

    @property
    def max_segment_id(self) -> int:
        """The highest segment id published so far, including those of a replaced run, or 0 without `previous_run`."""
        return self.previous_run.manifest.snapshot.max_segment_id if self.previous_run else 0

    def resolve_history_id(self) -> str:
        """Return the history id of `previous_run`, or a new random id if the run starts a history."""
        return self.previous_run.manifest.history_id if self.previous_run else uuid.uuid4().hex


def plan_run(job: Job, as_of: date, latest_run: RunDirectory | None, output: OutputDirectory) -> RunPlan:
    """Plan a run of `job` for `as_of`, given the latest published run.

    Raise InputError if `as_of` is before the latest run's and the user did not request a what-if, or if a scheduled
    run would be a what-if.
    """
    run_id = generate_run_id()
    plan = RunPlan(run_id, as_of, output.staging_path / run_id)
    if reason := _resolve_what_if_reason(job, as_of, latest_run.manifest.as_of if latest_run else None):
        if job.is_scheduled:
            raise InputError(f"This scheduled run would publish nothing, because {reason}. Correct its settings.")
        return replace(plan, what_if_reason=reason)
    if latest_run is None:
        return plan
    manifest = latest_run.manifest
    previous_snapshot = manifest.snapshot if as_of > manifest.as_of else manifest.previous_snapshot
    if previous_snapshot and previous_snapshot.as_of >= as_of:  # the clock was incorrect for several runs
        previous_snapshot = None
    return replace(plan, previous_run=latest_run, previous_snapshot=previous_snapshot)


def find_what_if_reason(
    *, publish: bool, has_clustering_override: bool, as_of: date | None = None, latest_as_of: date | None = None
) -> str | None:
    """Return why a run with these options is a what-if, or None if it is an attempt to publish.

    Unless `publish` is true, a run is a what-if if it has a clustering override, or if `as_of` is before
    `latest_as_of`, that of the latest published run. The dates are compared only if both are known. The text is stored
    in run.json and `runs.warnings`.
    """
    if publish:
        return None
    if as_of and latest_as_of and as_of < latest_as_of:
        return f"{as_of} is before the latest published night, {latest_as_of}"
    return "k or ξ was overridden without --publish" if has_clustering_override else None


def _resolve_what_if_reason(job: Job, as_of: date, latest_as_of: date | None) -> str | None:
    """Return why `job` is a what-if for `as_of`, or None if it publishes.

    If `as_of` is before `latest_as_of`, raise InputError unless the user requested a what-if. As an exception, --force
    ignores a `latest_as_of` that is also over _MAX_TIME_ZONE_SHIFT in the future.
    """
    if latest_as_of and as_of < latest_as_of:
        is_history_in_future = latest_as_of > job.settings.get_today() + _MAX_TIME_ZONE_SHIFT
        if is_history_in_future and job.force:
            latest_as_of = None
        else:
            _validate_earlier_as_of(job, as_of, latest_as_of, is_history_in_future)
    return find_what_if_reason(
        publish=job.publish, has_clustering_override=job.has_clustering_override, as_of=as_of, latest_as_of=latest_as_of
    )


def _validate_earlier_as_of(job: Job, as_of: date, latest_as_of: date, is_history_in_future: bool) -> None:
    """Raise InputError unless the user requested a what-if for `as_of`, which is before `latest_as_of`.

    That takes an explicit as-of date or, unless `is_history_in_future`, a clustering override, and no --publish.
    """
    if is_history_in_future and not job.has_explicit_as_of:
        raise InputError(
            f"The latest published as-of date, {latest_as_of}, is in the future, so a clock is or was incorrect. "
            "Nothing was published. If this machine's date is correct, run once with --force to remove the later "
            "dates from the history."
        )
    if job.publish:
        raise InputError(
            f"The as-of date {as_of} is before the latest published one, {latest_as_of}, so it cannot be published. "
            "Omit --publish, or backfill into an empty directory."
        )
    if not (job.has_explicit_as_of or job.has_clustering_override):
        consequence = "the export looks incomplete" if job.settings.as_of == "latest" else "it cannot be published"
        raise InputError(
            f"This run's as-of date would be {as_of}, before the latest published one, {latest_as_of}, so "
            f"{consequence}. Check the export and as_of. For a what-if run, give the date with --as-of."
        )
