"""Export of a run's Parquet tables to a DuckDB file and to CSV."""

from pathlib import Path

import polars as pl
from duckdb import DuckDBPyConnection

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.runtime.duckdb_client import format_parquet_scan, quote_identifier, quote_literal
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.flows.storage.tables import SQL_TYPES, TABLES, TEXT, get_column_specs

_DUCKDB_STORAGE_VERSION = "v1.0.0"  # readable by the 1.x drivers that BI tools ship with
_FORMULA_PREFIX_PATTERN = r"^([=+\-@\t\r])"  # Excel may evaluate a CSV field that starts with one of these


def write_duckdb(run: RunDirectory, connection: DuckDBPyConnection) -> None:
    """Copy every table of `run` into segments.duckdb in its directory, with the column descriptions as comments.

    Raise InputError if the directory's path contains `?`, which DuckDB cannot write to.
    """
    if "?" in str(run.path):
        raise InputError(
            f"DuckDB cannot write to {run.path}, because the path has a `?`. "
            "Rename the directory, or remove duckdb from output.formats."
        )
    database_path = quote_literal(run.path / "segments.duckdb")
    statements = [f"ATTACH {database_path} AS output (STORAGE_VERSION '{_DUCKDB_STORAGE_VERSION}')", "BEGIN"]
    for table_name in TABLES:
        statements += _build_copy_statements(run, table_name)
    connection.sql("; ".join([*statements, "COMMIT", "CHECKPOINT output", "DETACH output"]))


def _build_copy_statements(run: RunDirectory, table_name: str) -> list[str]:
    """Return the SQL that creates, loads and comments one table in the attached database `output`."""
    column_specs = get_column_specs(table_name, run.scan(table_name).collect_schema().names())
    column_definitions = ", ".join(
        f"{quote_identifier(column)} {SQL_TYPES[spec.dtype]} {_choose_compression_clause(table_name, column)}"
        for column, spec in column_specs.items()
    )
    return [
        f"CREATE TABLE output.{table_name} ({column_definitions})",
        f"INSERT INTO output.{table_name} BY NAME FROM {format_parquet_scan(run.get_table_path(table_name))}",
        *(
            f"COMMENT ON COLUMN output.{table_name}.{quote_identifier(column)} IS {quote_literal(spec.description)}"
            for column, spec in column_specs.items()
        ),
    ]


def _choose_compression_clause(table_name: str, column: str) -> str:
    """Return the compression clause of a declared text column, and "" for any other column.

    Without one, DuckDB spends time on trying every method. FSST suits ids; the other declared columns repeat values.
    """
    if TABLES[table_name].schema.get(column) != TEXT:
        return ""
    return "USING COMPRESSION fsst" if column in ("guest_id", "booking_id") else "USING COMPRESSION dictionary"


def write_csv(table: pl.LazyFrame, path: Path) -> None:
    """Write `table` as CSV for Excel: with CRLF, and with the byte-order mark that Excel needs to detect UTF-8.

    A header or string that Excel would evaluate as a formula is prefixed with an apostrophe. Datetimes are written to
    the second, without a time zone.
    """
    headers = table.collect_schema().names()
    escaped_headers = pl.Series(headers).str.replace(_FORMULA_PREFIX_PATTERN, "'$1")
    escaped_table = table.with_columns(pl.col(pl.String).str.replace(_FORMULA_PREFIX_PATTERN, "'$1")).rename(
        dict(zip(headers, escaped_headers, strict=True))
    )
    escaped_table.sink_csv(path, include_bom=True, line_terminator="\r\n", datetime_format="%Y-%m-%d %H:%M:%S")
