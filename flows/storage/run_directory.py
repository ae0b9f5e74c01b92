"""The directory of one run. Its Parquet tables are both the published output and the stored history."""

import hashlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

import polars as pl
from pydantic_core import to_json

from hotel_rfm.flows.storage.manifest import STATE_CHECKSUM_KEY, RunManifest, compute_state_checksum
from hotel_rfm.flows.storage.migrations import CorruptFileError, read_manifest
from hotel_rfm.flows.storage.parquet import scan_parquet, write_parquet
from hotel_rfm.flows.storage.suppression_list import SUPPRESSION_FILE_NAME
from hotel_rfm.flows.storage.tables import TABLES, TEXT
from hotel_rfm.transforms.bookings.schema import CARRY_PREFIX, DIMENSION_PREFIX

MANIFEST_FILE_NAME = "run.json"

AnyFrame = pl.DataFrame | pl.LazyFrame


@dataclass(frozen=True)
class RunDirectory:
    """A run's directory and its manifest. Until `write_manifest` is called, the manifest lists no files."""

    path: Path
    manifest: RunManifest = field(repr=False)
    # Suppressed guests who are still in the stored files. `scan` omits their rows.
    suppressed_guest_ids: tuple[str, ...] = field(default=(), repr=False)
    _verified_file_names: set[str] = field(default_factory=set, repr=False, compare=False)

    @staticmethod
    def create(path: Path, manifest: RunManifest) -> RunDirectory:
        """Create the empty directory `path` and its parents for a new run. Raise FileExistsError if it exists."""
        path.mkdir(parents=True)
        return RunDirectory(path, manifest)

    @staticmethod
    def open(path: Path) -> RunDirectory:
        """Open the stored run at `path`. Raise InputError if its manifest is missing, corrupt or too new."""
        return RunDirectory(path, read_manifest(path / MANIFEST_FILE_NAME))

    @property
    def report_path(self) -> Path:
        """The path of the HTML report."""
        return self.path / "report.html"

    @property
    def suppression_list_path(self) -> Path:
        """The path of the run's copy of the suppression list, which exists if the list is not empty."""
        return self.path / SUPPRESSION_FILE_NAME

    @property
    def file_names(self) -> list[str]:
        """The names of all files that the run wrote, with the manifest last."""
        return [*self.manifest.files, MANIFEST_FILE_NAME]

    def get_table_path(self, table_name: str) -> Path:
        """Return the path of a table's Parquet file, whether or not it exists."""
        return self.path / f"{table_name}.parquet"

    def scan(self, table_name: str) -> pl.LazyFrame:
        """Scan a table: its declared columns, then its user columns, without the rows of `suppressed_guest_ids`.

        A column that an earlier release did not write is null, and such a table is empty. Raise CorruptFileError if
        the file fails verification.
        """
        table, path = TABLES[table_name], self.get_table_path(table_name)
        if self.manifest.files and path.name not in self.manifest.files:
            return pl.LazyFrame(schema=table.schema)
        self.verify_file(path.name)
        rows = scan_parquet(path)
        if self.suppressed_guest_ids and table.contains_guest_ids:
            rows = rows.filter(~pl.col("guest_id").is_in(self.suppressed_guest_ids).fill_null(False))
        stored_names = rows.collect_schema().names()
        declared_columns = [
            pl.col(name) if name in stored_names else pl.lit(None, dtype).alias(name)
            for name, dtype in table.schema.items()
        ]
        user_columns = pl.selectors.by_name([name for name in stored_names if name not in table.columns])
        return rows.select(*declared_columns, user_columns)

    def read(self, table_name: str) -> pl.DataFrame:
        """Return a table in memory, without the rows of `suppressed_guest_ids`.

        A column that an earlier release did not write is null, and such a table is empty. Raise CorruptFileError if
        the file fails verification.
        """
        return self.scan(table_name).collect()

    def list_user_columns(self, table_name: str) -> list[str]:
        """Return the names of the columns that `source.carry` or `source.dimensions` added to a table."""
        return [name for name in self.scan(table_name).collect_schema() if name not in TABLES[table_name].columns]

    def write_table(self, table_name: str, rows: AnyFrame, history: pl.LazyFrame | None = None) -> None:
        """Write a table in its declared schema.

        Args:
            table_name: A key of `TABLES`.
            rows: This run's rows, with all declared columns; `run_id` and `as_of` are added if absent. A column with
                `CARRY_PREFIX` or `DIMENSION_PREFIX` is written without the prefix, and any other column is dropped.
            history: For a history table, the previous run's table. Its finalized rows are written before `rows`.
        """
        table = TABLES[table_name]
        output_rows = self._conform_to_schema(table_name, rows.lazy())
        if history is not None:
            finalized_rows = history.filter(table.is_finalized(self.manifest.as_of))
            output_rows = pl.concat([finalized_rows, output_rows], parallel=False)
        # Only history tables are in an order that lets a reader skip row groups by their statistics.
        write_parquet(output_rows, self.get_table_path(table_name), statistics=table.is_history)

    def write_manifest(self, seconds_by_step: Mapping[str, float]) -> RunDirectory:
        """Write run.json, which marks the run as complete, and return the run with its files and checksums listed.

        Every file in the directory is listed, and the Parquet and JSON files get checksums.
        """
        file_names = sorted(path.name for path in self.path.iterdir())
        state_paths = [self.path / name for name in file_names if name.endswith((".parquet", ".json"))]
        with ThreadPoolExecutor() as pool:
            checksums = list(pool.map(compute_file_checksum, state_paths))
        manifest = self.manifest.replace_fields(
            files=file_names,
            checksums={path.name: checksum for path, checksum in zip(state_paths, checksums, strict=True)},
            seconds=dict(seconds_by_step),
            hotel_rfm_version=version("hotel-rfm"),
        )
        content = manifest.model_dump(mode="json")
        content[STATE_CHECKSUM_KEY] = compute_state_checksum(content)
        (self.path / MANIFEST_FILE_NAME).write_bytes(to_json(content, indent=1))
        return replace(self, manifest=manifest, _verified_file_names=set(file_names))

    def verify_file(self, file_name: str) -> None:
        """Raise CorruptFileError if a file is missing or corrupt.

        Do nothing if the file has already been verified, or if the manifest lists no files yet.
        """
        if file_name in self._verified_file_names or not self.manifest.files:
            return
        if not _is_intact(self.path / file_name, self.manifest.checksums.get(file_name)):
            raise CorruptFileError(self.path / file_name)
        self._verified_file_names.add(file_name)

    def verify_files(self) -> None:
        """Verify every table and every other file that has a checksum. Raise CorruptFileError for the first failure."""
        table_file_names = [name for name in self.manifest.files if name.endswith(".parquet")]
        with ThreadPoolExecutor() as pool:
            list(pool.map(self.verify_file, sorted({*self.manifest.checksums, *table_file_names})))

    def _conform_to_schema(self, table_name: str, rows: pl.LazyFrame) -> pl.LazyFrame:
        """Add the audit columns that `rows` lacks, and select the declared and user columns in their declared types.

        User columns lose their prefix and become text. Any other undeclared column is dropped.
        """
        input_names = rows.collect_schema().names()
        audit_values = {"run_id": self.manifest.run_id, "as_of": self.manifest.as_of}
        audit_columns = [pl.lit(value).alias(name) for name, value in audit_values.items() if name not in input_names]
        declared_columns = [pl.col(name).cast(dtype) for name, dtype in TABLES[table_name].schema.items()]
        user_columns = [
            pl.col(name).cast(TEXT).alias(name.partition(":")[2])
            for name in input_names
            if name.startswith((CARRY_PREFIX, DIMENSION_PREFIX))
        ]
        return rows.with_columns(audit_columns).select(*declared_columns, *user_columns)


def _is_intact(path: Path, expected_checksum: str | None) -> bool:
    """Return whether `path` has `expected_checksum` or, if that is None, can be read to its end as Parquet.

    A missing file gives False.
    """
    try:
        if expected_checksum is not None:
            return compute_file_checksum(path) == expected_checksum
        return bool(scan_parquet(path).select(pl.all().hash().max()).collect().height)
    except FileNotFoundError, pl.exceptions.PolarsError, pl.exceptions.PanicException:
        return False


def compute_file_checksum(path: Path) -> str:
    """Return the hexadecimal SHA-256 of the file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
