"""The file OUTPUT/status.json, which records the result of the latest attempt to publish. It identifies no guest."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, date, datetime
from itertools import chain
from pathlib import Path
from typing import Annotated

from hotel_rfm.flows.runtime.claimed_paths import claim_path, iter_abandoned_paths
from hotel_rfm.flows.runtime.filesystem import create_private_directory, replace_atomically
from hotel_rfm.flows.storage.manifest import StoredModel, store_as

STATUS_FILE_NAME = "status.json"
_ATTEMPT_PREFIX = ".hotel-rfm-attempt-"


class RunStatus(StoredModel):
    """The content of status.json."""

    ok: bool
    attempted_at: Annotated[datetime, store_as("at")]
    as_of: date | None = None  # set after a success
    error: str | None = None  # set after a failure
    warnings: tuple[str, ...] = ()
    stale: tuple[str, ...] = ()  # those of `warnings` that say that an export has stopped changing
    # The digests of the warnings that have been sent as alerts and still apply.
    alerted_digests: Annotated[tuple[str, ...], store_as("alerted")] = ()


def read_status(output_path: Path) -> RunStatus | None:
    """Return the status in the output directory `output_path`, or None if the file is missing or invalid."""
    try:
        return RunStatus.model_validate_json((output_path / STATUS_FILE_NAME).read_bytes())
    except OSError, ValueError:
        return None


def write_status(output_path: Path, status: RunStatus) -> None:
    """Replace status.json atomically, and create the output directory `output_path` if it does not exist.

    If that fails, as on a full disk, the old file is deleted, because it would report an earlier attempt as the latest.
    """
    create_private_directory(output_path)
    try:
        with replace_atomically(output_path / STATUS_FILE_NAME, private=False) as temp_path:
            temp_path.write_text(status.model_dump_json(indent=1), encoding="utf-8")
    except OSError:
        (output_path / STATUS_FILE_NAME).unlink(missing_ok=True)
        raise


@contextmanager
def mark_attempt(output_path: Path) -> Iterator[None]:
    """Keep an empty marker file in `output_path`, which shows afterwards that the attempt wrote no status.

    If status.json is replaced within the context, the marker is deleted with those of earlier attempts. An empty file
    can be created on a full disk. If it cannot be created, the attempt goes on, and reports that error itself.
    """
    previous_status, marker_paths = read_status(output_path), []
    with ExitStack() as stack:
        with suppress(OSError):
            create_private_directory(output_path)
            marker_path = stack.enter_context(claim_path(output_path, _ATTEMPT_PREFIX))
            marker_path.touch()
            marker_paths.append(marker_path)
        try:
            yield
        finally:
            if read_status(output_path) not in (None, previous_status):
                for path in chain(marker_paths, iter_abandoned_paths(output_path, _ATTEMPT_PREFIX)):
                    path.unlink(missing_ok=True)


def find_unfinished_attempt(output_path: Path) -> datetime | None:
    """Return the start of the latest attempt that has ended without writing its status, or None if there is none."""
    start_times = [path.stat().st_mtime for path in iter_abandoned_paths(output_path, _ATTEMPT_PREFIX)]
    return datetime.fromtimestamp(max(start_times), UTC) if start_times else None
