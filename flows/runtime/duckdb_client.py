"""DuckDB connections, streaming queries and SQL quoting."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import polars as pl

from hotel_rfm.flows.runtime.arrow_streams import StreamError, iter_arrow_chunks

_MIN_MEMORY_LIMIT_BYTES = 2**27
_CONNECTION_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_file_cache": False,
}


def connect_duckdb(temp_directory: Path, memory_limit_bytes: int, timezone: str = "UTC") -> duckdb.DuckDBPyConnection:
    """Open an in-memory database that neither downloads nor loads extensions automatically.

    It spills only below `temp_directory`, which should be private because the spilled rows contain guest data.
    `memory_limit_bytes` is raised to at least _MIN_MEMORY_LIMIT_BYTES.
    """
    resource_settings = {
        "temp_directory": str(temp_directory / "duckdb"),
        "memory_limit": f"{max(memory_limit_bytes, _MIN_MEMORY_LIMIT_BYTES)}B",
    }
    connection = duckdb.connect(config=_CONNECTION_SETTINGS | resource_settings)
    connection.sql(f"SET GLOBAL TimeZone = {quote_literal(timezone)}")  # GLOBAL, so that cursors inherit it
    connection.sql("SET enable_progress_bar = false")
    return connection


def open_streaming_cursor(connection: duckdb.DuckDBPyConnection, buffer_bytes: int) -> duckdb.DuckDBPyConnection:
    """Return a new cursor that prefetches up to `buffer_bytes` of a result while the caller processes a chunk."""
    cursor = connection.cursor()
    cursor.sql(f"SET streaming_buffer_size = '{buffer_bytes}B'")
    return cursor


def iter_query_chunks(connection: duckdb.DuckDBPyConnection, query: str, buffer_bytes: int) -> Iterator[pl.DataFrame]:
    """Yield the result of `query` in chunks, prefetching up to `buffer_bytes`. Raise StreamError if it fails."""
    with open_streaming_cursor(connection, buffer_bytes) as cursor:
        try:
            yield from iter_arrow_chunks(cursor.sql(query))
        except duckdb.Error as error:
            raise StreamError(str(error)) from None


def quote_literal(value: object) -> str:
    """Return `str(value)` as an SQL string literal."""
    return "'" + str(value).replace("'", "''") + "'"


def quote_identifier(name: str) -> str:
    """Return `name` as a quoted SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def quote_path(path: Path) -> str:
    """Return `path` as an SQL string literal for DuckDB's file functions, with glob characters escaped."""
    return quote_literal("".join(f"[{character}]" if character in "*?[" else character for character in str(path)))


def format_parquet_scan(path: Path) -> str:
    """Return an SQL table expression that reads one Parquet file, without deriving columns from its path."""
    return f"read_parquet({quote_path(path)}, hive_partitioning = false)"
