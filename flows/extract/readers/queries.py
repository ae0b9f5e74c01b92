"""Readers for sources with typed columns: `source.query`, on DuckDB or a read-only database, and Parquet files."""

import base64
import io
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, chdir, contextmanager, nullcontext
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import duckdb
import polars as pl
lazy from arro3.io import read_ipc_stream

from hotel_rfm.config import urls
from hotel_rfm.config.errors import InputError, JobError, TransientError, mark_private
from hotel_rfm.flows.extract.raw_table import (
    MAX_SAMPLE_CELL_CHARACTERS,
    SAMPLE_ROW_COUNT,
    ChunkIterator,
    RawTable,
    ReadContext,
    SourceFile,
    add_line_numbers,
    validate_column_count,
)
from hotel_rfm.flows.extract.readers.postgres_query import open_postgres_query
from hotel_rfm.flows.runtime.arrow_streams import StreamError, iter_arrow_chunks
from hotel_rfm.flows.runtime.duckdb_client import format_parquet_scan, open_streaming_cursor, quote_literal, quote_path
from hotel_rfm.flows.storage.manifest import FileMetadata
lazy from hotel_rfm.flows.extract.readers.sqlalchemy_query import open_sqlalchemy_query

_TRAILING_SEMICOLON_PATTERN = re.compile(r";(?:\s|--[^\n]*+)*+$")  # with any whitespace and comments after it
_UNCONVERTED_TYPE_PATTERN = re.compile(r"varchar|blob|boolean|decimal|float|double|u?(tiny|small|big)?int(eger)?")
_TIMEZONE_AWARE_TYPES = {"TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ_NS"}
_WORKING_DIRECTORY_LOCK = threading.RLock()  # all threads have the same working directory


def open_query(context: ReadContext, timezone: str) -> AbstractContextManager[RawTable]:
    """Return a context manager for the result of `source.query`, run on `source.url` or, by default, on DuckDB.

    `timezone` is the time zone of a PostgreSQL session. Opening or reading the table raises TransientError if the
    database is unavailable or locked, and InputError for any other failure of the query.
    """
    # Without its semicolon, and with a newline to end any comment, the query can be used as a subquery.
    query = _TRAILING_SEMICOLON_PATTERN.sub("", context.source.query or "") + "\n"
    url = context.source.url
    if not url or urls.get_url_scheme(url) == "duckdb":
        return _open_with_duckdb(url, query, context)
    if urls.is_postgres_url(url):
        return nullcontext(open_postgres_query(url, query, timezone))
    return _open_with_sqlalchemy(url, query, context.source.folder)


def open_parquet(path: Path, file_name: str, context: ReadContext) -> RawTable:
    """Return the table of a Parquet file, with timestamps in their stored time zones.

    Raise InputError if the file is corrupt or has more than MAX_COLUMN_COUNT columns.
    """

    def convert_error(error: Exception) -> JobError:
        """Return an InputError that reports the file as corrupt, with the first line of `error`."""
        return InputError(f"{file_name} is a corrupt Parquet file ({_summarize_error(error)}). Export it again.")

    source_file = SourceFile(file_name, FileMetadata(format="Parquet"))
    table = _build_duckdb_table(f"FROM {format_parquet_scan(path)}", source_file, context, convert_error)
    return _restore_timezones(table, path, context) if _TIMEZONE_AWARE_TYPES & set(table.types) else table


@contextmanager
def _open_with_duckdb(url: str | None, query: str, context: ReadContext) -> Iterator[RawTable]:
    """Yield the result of `query`, on the database file at `url` if given, with paths relative to `source.folder`.

    The process's working directory is `source.folder`, under a lock, until the context exits. The database is attached
    read-only. Raise TransientError if it is locked, and InputError if it is missing or the query fails.
    """
    source_file = SourceFile("the query", FileMetadata(format="DuckDB SQL"))
    if url:
        path = _resolve_database_path(url, context.source.folder)
        source_file, query = SourceFile(path.name, FileMetadata(format="DuckDB")), f"USE source; {query}"
        try:
            context.connection.sql(f"ATTACH {quote_literal(path)} AS source (READ_ONLY, TYPE duckdb)")
        except duckdb.Error as error:
            raise _convert_query_error(error) from None
    # The working directory takes precedence over DuckDB's file_search_path. It must stay changed until the table has
    # been read, because DuckDB's threads open files throughout the scan.
    with _WORKING_DIRECTORY_LOCK, chdir(context.source.folder):
        yield _build_duckdb_table(query, source_file, context, _convert_query_error)


def _open_with_sqlalchemy(url: str, query: str, base_directory: Path) -> AbstractContextManager[RawTable]:
    """Return a context manager for the result of `query`, run through SQLAlchemy.

    An SQLite file is resolved against `base_directory` and opened read-only. Raise InputError if it does not exist, or
    if `url` is invalid.
    """
    scheme = urls.get_url_scheme(url)
    if scheme == "sqlite":
        path = _resolve_database_path(url, base_directory)
        read_only_url = f"sqlite:///{path.as_uri().replace('%', '%25')}?mode=ro&uri=true"
        return open_sqlalchemy_query(read_only_url, query, SourceFile(path.name, FileMetadata(format="SQLite")))
    source_file = SourceFile("the query", FileMetadata(format=scheme))
    return open_sqlalchemy_query(urls.build_connection_url(url), query, source_file)


def _resolve_database_path(url: str, base_directory: Path) -> Path:
    """Return the file that an SQLite or DuckDB URL names, resolving a relative path against `base_directory`.

    Raise InputError if the file does not exist, or if a ${VARIABLE} in `url` is not set.
    """
    # Three slashes precede a relative path, and four an absolute one.
    path = base_directory / re.sub(r"^\w+:(///?)?", "", urls.expand_variables(url))
    if not path.is_file():
        raise InputError(f"source.url: no file exists at {path}. An absolute path needs four slashes after the colon.")
    return path


def _build_duckdb_table(
    query: str, source_file: SourceFile, context: ReadContext, convert_error: Callable[[Exception], JobError]
) -> RawTable:
    """Return the result of a DuckDB query as a table, and raise `convert_error(error)` for any error of DuckDB's.

    Apart from the sample, only the requested columns leave DuckDB, so an unused column has no cost, whatever its type.
    The header is empty if there are no rows. Raise InputError for more than MAX_COLUMN_COUNT columns.
    """

    @contextmanager
    def convert_errors() -> Iterator[None]:
        """Raise `convert_error(error)` for a StreamError or a DuckDB error in the `with` block."""
        try:
            yield
        except (StreamError, duckdb.Error) as error:
            raise convert_error(error) from None

    def create_relation() -> duckdb.DuckDBPyRelation:
        """Return the relation of `query` on a new cursor. Raise StreamError if its last statement has no result set."""
        # Each relation has its own cursor, so that a second pass can start before the first has finished.
        relation = open_streaming_cursor(context.connection, context.batch_bytes).sql(query)
        if relation is None:
            raise StreamError("its last statement must return rows")
        return relation

    with convert_errors():
        first_relation = create_relation()
        header, column_types = first_relation.columns, first_relation.types
        validate_column_count(source_file.name, len(header))
        sample_select_list = ", ".join(
            f"left(coalesce(#{index + 1}::VARCHAR, ''), {MAX_SAMPLE_CELL_CHARACTERS})" for index in range(len(header))
        )
        sample = [list(row) for row in first_relation.limit(SAMPLE_ROW_COUNT).project(sample_select_list).fetchall()]
    unread_relations = [first_relation]

    def read_columns(column_indices: Sequence[int]) -> ChunkIterator:
        """Yield chunks of all rows with `line` and `file`. Each call executes the query."""
        select_list = ", ".join(
            f'{_format_column_expression(index, column_types[index].id)} AS "{index}"' for index in column_indices
        )
        with convert_errors():
            relation = unread_relations.pop() if unread_relations else create_relation()
            yield from add_line_numbers(iter_arrow_chunks(relation.project(select_list)), source_file.first_line)

    return RawTable([source_file], header if sample else [], sample, read_columns, types=tuple(map(str, column_types)))


def _format_column_expression(column_index: int, type_id: str) -> str:
    """Return SQL that selects a column in a form that polars can represent.

    An infinite date becomes 9999-12-31, which the date parser rejects. Types that polars may lack become text.
    """
    column = f"#{column_index + 1}"
    if type_id == "date" or type_id.startswith("timestamp"):
        if type_id == "timestamptz_ns":  # isinf does not accept this type
            column += "::TIMESTAMPTZ"
        return f"CASE WHEN isinf({column}) THEN '9999-12-31' ELSE {column} END"
    return column if _UNCONVERTED_TYPE_PATTERN.fullmatch(type_id) else f"{column}::VARCHAR"


def _convert_query_error(error: Exception) -> JobError:
    """Return a TransientError if another process has locked the DuckDB file, and otherwise an InputError."""
    if "Could not set lock" in str(error):  # DuckDB has no error code for this, and does not localize its messages
        return TransientError(f"The database at source.url is locked: {_summarize_error(error)}")
    return InputError(f"source.query failed: {_summarize_error(error)}")


def _summarize_error(error: Exception) -> str:
    """Return the first line of the message, marked private. Later lines quote the SQL, which may contain a password."""
    return mark_private(str(error).partition("\n")[0])


def _restore_timezones(table: RawTable, path: Path, context: ReadContext) -> RawTable:
    """Return `table` with each timestamp column converted to the time zone that the Parquet file stores for it.

    DuckDB keeps the instant and discards the time zone, so midnight in Berlin would fall on the previous date in UTC.
    """
    # Parquet itself records only that a timestamp is an instant in UTC.
    timezones = {index: "UTC" for index, type_name in enumerate(table.types) if type_name in _TIMEZONE_AWARE_TYPES}
    timezones |= _read_arrow_timezones(path, context.connection)

    def read_columns(column_indices: Sequence[int]) -> ChunkIterator:
        """Yield the chunks of `table`, with each timestamp column in its stored time zone."""
        conversions = [
            _convert_timezone(pl.col(str(index)), timezones[index]) for index in column_indices if index in timezones
        ]
        return (chunk.with_columns(conversions) for chunk in table.read_columns(column_indices))

    return replace(table, read_columns=read_columns, types=(*table.types, *timezones.values()))


def _read_arrow_timezones(path: Path, connection: duckdb.DuckDBPyConnection) -> dict[int, str]:
    """Return the time zones, by column index, in a Parquet file's Arrow schema. Empty if its metadata has none.

    The schema is read with arro3, because polars cannot read one that has a time zone such as +05:30.
    """
    query = f"SELECT value FROM parquet_kv_metadata({quote_path(path)}) WHERE key = 'ARROW:schema'"
    if not (rows := connection.sql(query).fetchall()):
        return {}
    schema = read_ipc_stream(io.BytesIO(base64.b64decode(rows[0][0]))).schema
    return {index: data_type.tz for index, data_type in enumerate(schema.types) if data_type.tz}


def _convert_timezone(timestamp: pl.Expr, timezone: str) -> pl.Expr:
    """Convert `timestamp` to `timezone`. For an offset that polars lacks, such as +05:30, return text ending in it."""
    if timezone.startswith(("+", "-")) and not timezone.endswith("00"):
        offset = datetime.strptime(timezone, "%z").utcoffset()
        return (timestamp.dt.convert_time_zone("UTC") + offset).dt.strftime(f"%Y-%m-%d %H:%M:%S%.6f{timezone}")
    return timestamp.dt.convert_time_zone(timezone)
