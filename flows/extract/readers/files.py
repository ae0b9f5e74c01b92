"""Discovery of a source's files, and dispatch to a reader by file signature rather than by extension."""

import glob
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, count, groupby
from pathlib import Path

lazy from natsort import natsorted

from hotel_rfm.config.errors import InputError, TransientError
from hotel_rfm.config.settings import SourceSettings
from hotel_rfm.flows.extract.raw_table import RawTable, ReadContext, SourceFile, concat_tables
from hotel_rfm.flows.extract.readers import delimited, workbooks
from hotel_rfm.flows.extract.readers.queries import open_parquet
from hotel_rfm.flows.extract.readers.text_files import BinaryFile, inspect_text_file
from hotel_rfm.flows.storage.manifest import FileMetadata
from hotel_rfm.flows.storage.output_directory import RunType
from hotel_rfm.flows.storage.run_status import STATUS_FILE_NAME
from hotel_rfm.flows.storage.suppression_list import SUPPRESSION_FILE_NAME

MIN_LARGE_FILE_BYTES = 16 * 10**6  # smaller text files are combined and scanned together
# Total size of the workbooks and Parquet files that wait to be concatenated. An open workbook takes 20 times its size.
_MAX_PENDING_BYTES = 4 * 10**6

PARQUET_SIGNATURE = b"PAR1"
ZIP_SIGNATURE = b"PK\x03\x04"
_WORKBOOK_SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")  # xlsx, xls


@dataclass(frozen=True)
class FileShard:
    """Consecutive files of a source, which can be read independently of its other files."""

    paths: list[Path]
    first_file_index: int  # index of `paths[0]` among all files of the source


def find_source_files(source: SourceSettings, output_directory: Path) -> list[Path]:
    """Return the distinct files that `source.path` matches, oldest first according to `source.file_order`.

    Names are in natural order (9 before 10). Glob patterns do not match the results in `output_directory`.
    Raise InputError if a pattern matches no file.
    """
    paths_by_real_path: dict[str, Path] = {}
    for pattern in source.path:
        literal_path = source.folder / Path(pattern).expanduser()
        matches = [literal_path] if literal_path.is_file() else _expand_glob(pattern, source, output_directory)
        if not matches:
            hint = "Check source.path."
            if literal_path.is_dir():
                hint = f"It is a directory: in source.path, write {pattern.rstrip('/')}/*.csv."
            raise InputError(f"No file matches {literal_path}. {hint}")
        paths_by_real_path |= {os.path.realpath(path): path for path in matches}
    paths = natsorted(paths_by_real_path.values(), key=str)
    return sorted(paths, key=lambda path: path.stat().st_mtime_ns) if source.file_order == "modified" else paths


def split_into_shards(paths: list[Path], max_shard_count: int) -> list[FileShard]:
    """Split `paths`, in order, into at most `max_shard_count` shards of about equal size in bytes."""
    file_sizes = [path.stat().st_size for path in paths]
    byte_offsets, total_bytes = [0, *accumulate(file_sizes)], sum(file_sizes)

    def get_shard_index(file_index: int) -> int:
        """Return the shard, from 0 to `max_shard_count - 1`, whose byte range contains the start of the file."""
        return byte_offsets[file_index] * max_shard_count // (total_bytes + 1)

    index_groups = [list(indices) for _, indices in groupby(range(len(paths)), get_shard_index)]
    return [FileShard([paths[index] for index in indices], indices[0]) for indices in index_groups]


def open_source_files(paths: list[Path], context: ReadContext, first_file_index: int = 0) -> Iterator[RawTable]:
    """Yield the tables of `paths`. Small files with the same layout are combined into one table.

    Read each table before requesting the next, because its temporary file may then be deleted. `first_file_index` is
    the number of the source's files that precede `paths`. Raise InputError for a file that is not a readable table,
    and TransientError, after the last table, if a file has changed in the meantime.
    """
    source, file_indices = context.source, count(first_file_index)
    initial_stats = [path.stat() for path in paths]
    # Relative to the config's directory and with forward slashes, so that they are equal on every platform.
    names = [str(path).removeprefix(f"{source.folder}{os.sep}").replace(os.sep, "/") for path in paths]
    combiner = delimited.SmallFileCombiner(context)
    pending_tables, pending_bytes = list[RawTable](), 0
    for path_index, (path, name, stat) in enumerate(zip(paths, names, initial_stats, strict=True), first_file_index):
        file_rank = stat.st_mtime_ns if source.file_order == "modified" else path_index
        file = BinaryFile.from_path(path, name)
        if file.prefix.startswith((PARQUET_SIGNATURE, *_WORKBOOK_SIGNATURES)):
            for table in _open_parquet_or_workbook(file, context):
                source_file = replace(table.files[0], index=next(file_indices), file_rank=file_rank)
                pending_tables.append(replace(table, files=[source_file]))
            pending_bytes += stat.st_size
            if pending_bytes > _MAX_PENDING_BYTES:
                yield from _concat_by_layout(pending_tables)
                pending_tables, pending_bytes = [], 0
            continue
        source_file = SourceFile(name, FileMetadata(), index=next(file_indices), file_rank=file_rank)
        is_large = stat.st_size >= MIN_LARGE_FILE_BYTES
        text_file = inspect_text_file(file, source.encoding, check_normalized=is_large)
        if is_large:
            yield delimited.open_delimited_file(text_file, source_file, context)
        else:
            combiner.add_file(text_file, source_file)
    yield from _concat_by_layout(pending_tables)
    yield from combiner.iter_tables()

    for path, name, initial_stat in zip(paths, names, initial_stats, strict=True):
        final_stat = path.stat()
        if (final_stat.st_size, final_stat.st_mtime_ns) != (initial_stat.st_size, initial_stat.st_mtime_ns):
            raise TransientError(f"{name} changed while it was being read. Run again when the export has finished.")


def read_small_table(path: Path, width: int) -> list[list[str]]:
    """Return all rows of a small delimited file, or of a workbook's first sheet, as text, including any header.

    `width` is the expected number of columns, which selects the delimiter. Raise InputError if the file is unreadable.
    """
    file = BinaryFile.from_path(path, str(path))
    if file.prefix.startswith(_WORKBOOK_SIGNATURES):
        return workbooks.read_workbook_rows(path, str(path))
    return delimited.read_delimited_rows(inspect_text_file(file, None), width)


def _expand_glob(pattern: str, source: SourceSettings, output_directory: Path) -> list[Path]:
    """Return the files that match `pattern`, except results, Excel lock files, suppression lists and merge files."""
    names = glob.glob(str(Path(pattern).expanduser()), root_dir=source.folder, recursive=True)  # noqa: PTH207
    result_prefixes = tuple(f"{output_directory / name}{os.sep}" for name in ("current", *RunType))
    return [
        path
        for path in (source.folder / name for name in names)
        if path.is_file()
        and not path.name.startswith("~$")  # the lock file of a workbook that is open in Excel
        and path not in (source.merge_guests, output_directory / STATUS_FILE_NAME)
        and not path.name.endswith(SUPPRESSION_FILE_NAME)
        and not str(path).startswith(result_prefixes)
    ]


def _open_parquet_or_workbook(file: BinaryFile, context: ReadContext) -> list[RawTable]:
    """Return the table of a Parquet file, or one for each selected sheet of a workbook.

    Raise InputError if the file is unreadable, too large or an empty workbook, or its sheet is missing or ambiguous.
    """
    if file.prefix.startswith(PARQUET_SIGNATURE):
        return [open_parquet(file.path, file.name, context)]
    return workbooks.open_workbook(file.path, file.name, context)


def _concat_by_layout(tables: list[RawTable]) -> Iterator[RawTable]:
    """Yield one concatenated table for each group of `tables` with the same header, column types and date epoch."""
    tables_by_layout = defaultdict(list)
    for table in tables:
        tables_by_layout[tuple(table.header), table.types, table.epoch].append(table)
    return map(concat_tables, tables_by_layout.values())
