"""`hotel-rfm forget`: erase guests, and print the outcome."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

from hotel_rfm.config.errors import InputError, RunError, mark_private
from hotel_rfm.config.loading import load_failure_reporting
from hotel_rfm.config.settings import Settings
from hotel_rfm.flows.cli import terminal
from hotel_rfm.flows.cli.published_run import resolve_output_directory
from hotel_rfm.flows.extract.parsers.vocabulary import ROLE_BY_HEADER, ROLE_BY_WEAK_HEADER, normalize_word
from hotel_rfm.flows.extract.readers.files import read_small_table
from hotel_rfm.flows.job import Job, plan_job
from hotel_rfm.flows.operations.forget import forget_guests
from hotel_rfm.flows.storage.manifest import RunManifest
from hotel_rfm.flows.storage.output_directory import OutputDirectory
from hotel_rfm.transforms.formatting import format_count

_REQUEST_HEADERS = {"id", "ids", "address", "addresses", "email", "emails", "emailaddress", "idoremail"}


def erase_guests(
    arguments: Sequence[str], request_path: Path | None, config_path: Path | None, output_override: Path | None
) -> None:
    """Erase the guests whose ids or addresses are `arguments` or are in the file `request_path`, and print the outcome.

    Without `config_path`, the settings come from the latest run's manifest. Raise InputError if there is no request, no
    run is published or a required config is missing. Raise RunError if the erasure is incomplete, a request matches no
    guest, or another file may still contain one.
    """
    requests = [*arguments, *(_read_requests(request_path) if request_path else [])]
    if not requests:
        raise InputError("Expected at least one guest id or e-mail address, as an argument or in --from-file.")
    output_directory = resolve_output_directory(config_path, output_override)
    latest_run = OutputDirectory(output_directory).find_latest_run()
    if latest_run is None:
        raise InputError(
            f"{output_directory} contains no published run. Select the output directory with --config or --output."
        )
    if config_path:
        job = plan_job(config_path, output=output_directory)
    else:
        job = _plan_job_from_manifest(latest_run.manifest, output_directory)
    erasure = forget_guests(job, requests)
    for request, guest_id in erasure.id_by_request.items():
        if request != guest_id:
            terminal.print_message(f"{request} is the guest {guest_id}.")
    guests = format_count(erasure.erased_count, "guest")
    if erasure.source_files_with_guests or erasure.other_files_with_guests:
        terminal.print_message(f"Removed {guests} from all files that hotel-rfm wrote. Later runs exclude them.")
    elif erasure.erased_count:
        deleted_runs = format_count(erasure.deleted_run_count, "run")
        terminal.print_message(f"Erased {guests}, and deleted {deleted_runs} that had them. Later runs exclude them.")
    if erasure.source_files_with_guests:
        terminal.print_warning(f"They are still in your own {', '.join(map(str, erasure.source_files_with_guests))}.")
    errors = []
    if path_lines := "".join(f"\n  {path}" for path in erasure.other_files_with_guests):
        errors.append(
            f"A guest may still be in these files, which hotel-rfm does not delete:{path_lines}\n"
            "Delete or edit them, and run forget again."
        )
    if request_lines := "".join(f"\n  {request}" for request in erasure.unmatched_requests):
        errors.append(
            f"No stored guest has this id or address, so check its spelling:{mark_private(request_lines)}\n"
            "Later runs exclude it anyway. An address is stored only as a guest id or, for a guest who has stayed, "
            "through source.carry."
        )
    if errors:
        raise RunError("\n".join(errors))


def _read_requests(path: Path) -> list[str]:
    """Return the ids and addresses of a text file or a workbook: the column below a known header, or else every row.

    Raise InputError if the file is unreadable, or has several columns and not exactly one such header.
    """
    rows = read_small_table(path, width=2)
    header_index = next((index for index, row in enumerate(rows) if any(map(_is_header, row))), -1)
    if header_index < 0 or len(rows[header_index]) == 1:  # one column, whose ids may contain a comma
        cells_by_row = (
            [cell for cell in row if cell.strip()] for row in read_small_table(path, width=1)[header_index + 1 :]
        )
    else:
        is_selected = list(map(_is_header, rows[header_index]))
        cells_by_row = (
            [cell for cell in compress(row, is_selected) if cell.strip()] for row in rows[header_index + 1 :]
        )
    requests: list[str] = []
    for line_number, cells in enumerate(cells_by_row, header_index + 2):
        if len(cells) > 1:
            raise InputError(
                f"{path}, line {line_number}: --from-file needs one id or address in each line, but this one has "
                f"{len(cells)} candidates. Give only their column the header `guest_id` or `email`."
            )
        requests += filter(None, (cell.rstrip(",;").strip() for cell in cells))
    return requests


def _is_header(text: str) -> bool:
    """Return whether `text` is a known header of a column of guest ids, names or addresses."""
    word = normalize_word(text)
    return "guest_id" in (ROLE_BY_HEADER.get(word), ROLE_BY_WEAK_HEADER.get(word)) or word in _REQUEST_HEADERS


def _plan_job_from_manifest(manifest: RunManifest, output_directory: Path) -> Job:
    """Build a job with the settings of `manifest` that an erasure needs.

    A manifest stores no password, so output to PostgreSQL needs the run's config. Raise InputError if that is missing.
    """
    recorded = manifest.settings
    if recorded.output.postgres:
        if manifest.config_path is None or not manifest.config_path.is_file():
            raise InputError(f"{output_directory} is also published to PostgreSQL. Pass its config with --config.")
        return plan_job(manifest.config_path, output=output_directory)
    settings = {
        "source": {"path": "unused", "merge_guests": recorded.source.merge_guests, "empty": recorded.source.empty},
        "output": recorded.output.model_dump() | {"path": output_directory},
        "execution": {"scratch": recorded.execution.scratch},  # a crashed run may have left guest data there
    }
    # The run's config gets the suppression list too, unless it now belongs to another output directory.
    reporting = manifest.config_path and load_failure_reporting(manifest.config_path)
    is_own_config = reporting and reporting.output.resolve() == output_directory.resolve()
    return Job(Settings.model_validate(settings), manifest.config_path if is_own_config else None, output_directory)
