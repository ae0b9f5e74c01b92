"""Identifies the files that no command may write over: a source's files, a config and the files of a stored run."""

import glob
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from hotel_rfm.config.errors import InputError
from hotel_rfm.config.loading import load_settings
from hotel_rfm.flows.storage.output_directory import RunType
from hotel_rfm.flows.storage.run_directory import MANIFEST_FILE_NAME, RunDirectory

_SQL_STRING_PATTERN = re.compile(r"""['"]([^'"\n]+)['"]""")


@dataclass(frozen=True)
class InputFiles:
    """The files that a job reads."""

    patterns: frozenset[tuple[Path, str]]  # a directory, and a path or glob pattern that may be relative to it

    @classmethod
    def collect(cls, config_path: Path | None, run: RunDirectory | None) -> Self:
        """Return the inputs of the config at `config_path`, and those that `run` recorded, with its config's.

        The run's directory may have been moved or copied with its inputs, so a recorded path is also taken relative to
        where the output directory is now. A config that cannot be loaded contributes only its own path.
        """
        config_paths, patterns = {config_path.absolute()} if config_path else set(), set()
        if run:
            source, recorded_output = run.manifest.settings.source, run.manifest.settings.output.path
            run_parent = run.path.resolve().parent
            output_path = run_parent.parent if run_parent.name in RunType else run_parent

            def list_locations(path: Path | None) -> set[Path]:
                """Return `path`, and where it is if it has moved with the output directory."""
                if path is None or path.anchor != recorded_output.anchor:
                    return {path} if path else set()
                return {path, Path(os.path.normpath(output_path / os.path.relpath(path, recorded_output)))}

            config_paths |= list_locations(run.manifest.config_path)
            patterns |= {(directory, pattern) for directory in list_locations(source.folder) for pattern in source.path}
            patterns |= _list_literal_patterns(list_locations(source.merge_guests))
        for path in config_paths:
            with suppress(InputError):
                configured = load_settings(path).source
                names = [*configured.path, *_SQL_STRING_PATTERN.findall(configured.query or "")]
                patterns |= {(configured.folder, name) for name in names}
                patterns |= _list_literal_patterns(filter(None, [configured.merge_guests]))
        return cls(frozenset(patterns | _list_literal_patterns(config_paths)))

    def __contains__(self, path: Path) -> bool:
        """Return whether `path` is one of the files, under any name, or would be one if it were created."""
        for directory, pattern in self.patterns:
            pattern = os.path.expanduser(pattern)  # noqa: PTH111  (`Path.expanduser` raises for an unknown user)
            absolute_pattern = os.path.realpath(Path(glob.escape(str(directory.resolve())), pattern))
            matches = [pattern, *glob.glob(pattern, root_dir=directory, recursive=True)]  # noqa: PTH207
            if path.resolve().full_match(absolute_pattern) or any(_is_same_file(path, directory / x) for x in matches):
                return True
        return False


def validate_destination(path: Path, input_files: InputFiles) -> None:
    """Raise InputError if `path`, the value of --out, is in `input_files` or is a file of any stored run."""
    if path in input_files:
        raise InputError(f"--out {path} is a config, or is or would be one of the source's files. Choose another name.")
    for directory in {path.absolute().parent, path.resolve().parent}:
        if (directory / MANIFEST_FILE_NAME).exists() and path.exists():
            with suppress(InputError):
                if not any(_is_same_file(path, directory / name) for name in RunDirectory.open(directory).file_names):
                    continue
            raise InputError(f"--out {path} is one of the published files. Choose another name.")


def _list_literal_patterns(paths: Iterable[Path]) -> set[tuple[Path, str]]:
    """Return a pattern for each of `paths`."""
    return {(path.parent, path.name) for path in paths}


def _is_same_file(path: Path, other_path: Path) -> bool:
    """Return whether both paths exist, and lead to one file."""
    with suppress(OSError):
        return path.samefile(other_path)
    return False
