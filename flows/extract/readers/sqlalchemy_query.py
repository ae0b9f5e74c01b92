"""Reader for `source.query` on SQLite, or on any other database for which a SQLAlchemy driver is installed."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from sqlalchemy import CursorResult, create_engine
from sqlalchemy.exc import DBAPIError, SQLAlchemyError
from sqlalchemy.pool import NullPool

from hotel_rfm.config import urls
from hotel_rfm.config.errors import InputError, TransientError, mark_private
from hotel_rfm.flows.extract.cells import format_cell, iter_mixed_chunks
from hotel_rfm.flows.extract.raw_table import (
    SAMPLE_ROW_COUNT,
    ChunkIterator,
    RawTable,
    SourceFile,
    add_line_numbers,
    validate_column_count,
)

_FETCH_ROW_COUNT = 10_000
# SQL Server has no such statement, but its transaction is rolled back like any other.
_READ_ONLY_STATEMENT_BY_DIALECT = {
    "mysql": "SET SESSION TRANSACTION READ ONLY",
    "mariadb": "SET SESSION TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
    "postgresql": "SET TRANSACTION READ ONLY",
    "sqlite": "PRAGMA query_only = ON",
}


@contextmanager
def open_sqlalchemy_query(url: str, query: str, source_file: SourceFile) -> Iterator[RawTable]:
    """Yield the result of `query` on the database at `url`, whose variables are already expanded.

    The sample and the first pass use one execution of the query; each later pass executes it again. Raise
    TransientError if the database is unreachable or locked, and InputError for a missing driver or any other failure.
    """
    with _execute_read_only(url, query) as result:
        header = list(result.keys())
        validate_column_count(source_file.name, len(header))
        first_rows = list(islice(result, SAMPLE_ROW_COUNT))
        unread_results = [chain(first_rows, result)]

        def iter_chunks(column_indices: Sequence[int]) -> ChunkIterator:
            """Yield chunks of mixed columns. The first pass continues the open result; later ones execute the query."""
            if unread_results:
                with _convert_errors(url):
                    yield from iter_mixed_chunks(unread_results.pop(), column_indices)
            else:
                with _execute_read_only(url, query) as repeated_result:
                    yield from iter_mixed_chunks(iter(repeated_result), column_indices)

        sample = [list(map(format_cell, row)) for row in first_rows]
        yield RawTable(
            [source_file], header if sample else [], sample, lambda indices: add_line_numbers(iter_chunks(indices), 1)
        )


@contextmanager
def _execute_read_only(url: str, query: str) -> Iterator[CursorResult[Any]]:
    """Yield the streamed result of `query` on a new connection, whose transaction is never committed.

    The session is made read-only if the dialect is in _READ_ONLY_STATEMENT_BY_DIALECT. Raise TransientError if the
    database is unreachable or locked, and InputError for a missing driver or any other SQLAlchemy error.
    """
    with _convert_errors(url), create_engine(url, poolclass=NullPool).connect() as connection:
        if statement := _READ_ONLY_STATEMENT_BY_DIALECT.get(connection.dialect.name):
            connection.exec_driver_sql(statement)
        options = {"yield_per": _FETCH_ROW_COUNT, "no_parameters": True}  # "%" and ":" are not placeholders
        yield connection.exec_driver_sql(query, execution_options=options)


@contextmanager
def _convert_errors(url: str) -> Iterator[None]:
    """Convert SQLAlchemy's errors and a missing driver to InputError or TransientError, without the URL's secrets."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"source.url requires the driver {error.name}. Install it, or name another driver in the URL, as in "
            "mysql+pymysql://, mssql+pyodbc:// or oracle+oracledb://."
        ) from None
    except SQLAlchemyError as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        message = str(cause).partition("\n")[0]
        if not url.startswith("sqlite"):
            message = urls.redact_url_secrets(message, url)
        if isinstance(error, DBAPIError) and _is_transient(error):
            raise TransientError(f"The database at source.url is unreachable or locked: {message}") from None
        raise InputError(f"source.query failed: {mark_private(message)}") from None


def _is_transient(error: DBAPIError) -> bool:
    """Return whether the cause of `error` is a locked SQLite file, a lost connection or a network error."""
    is_locked = getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
    return is_locked or error.connection_invalidated or isinstance(getattr(error.orig, "__context__", None), OSError)
