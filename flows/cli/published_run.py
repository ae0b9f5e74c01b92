"""Resolution of `--config` and `--output` to the output directory and run that `show`, `forget` and `status` use."""

from pathlib import Path

from hotel_rfm.config.errors import InputError
from hotel_rfm.config.loading import load_failure_reporting, load_settings
from hotel_rfm.flows.storage.output_directory import OutputDirectory
from hotel_rfm.flows.storage.run_directory import MANIFEST_FILE_NAME, RunDirectory

_DEFAULT_OUTPUT_DIRECTORY = Path("output")


def resolve_output_directory(config_path: Path | None, output_override: Path | None) -> Path:
    """Return the absolute path of `output_override`, or else of the config's `output.path`, or else of ./output.

    Raise InputError if the config is needed and its `output.path` cannot be read.
    """
    return (output_override or _read_output_path(config_path)).expanduser().absolute()


def _read_output_path(config_path: Path | None) -> Path:
    """Return the config's `output.path`, or ./output if `config_path` is None.

    Invalid settings elsewhere are ignored, so that `status` can report the run that failed on them. Raise InputError if
    the config cannot be parsed, or `output.path` or `alerts` is invalid.
    """
    if config_path is None:
        return _DEFAULT_OUTPUT_DIRECTORY
    failure_reporting = load_failure_reporting(config_path)
    return failure_reporting.output if failure_reporting else load_settings(config_path).output.path


def open_published_run(directory: Path) -> RunDirectory:
    """Open the latest run of an output directory, or `directory` itself if it is a run's, such as a what-if's.

    Raise InputError if there is no run, or its manifest is corrupt or too new.
    """
    if (directory / MANIFEST_FILE_NAME).exists():
        return RunDirectory.open(directory.resolve())
    latest_run = OutputDirectory(directory).find_latest_run()
    if latest_run is None:
        raise InputError(
            f"{directory} contains no published run. Select the output directory with --config or --output, "
            "or use `hotel-rfm run` first."
        )
    return latest_run
