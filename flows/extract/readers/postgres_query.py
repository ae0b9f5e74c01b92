"""Reader for `source.query` on PostgreSQL."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl
from arro3.core import Schema
lazy from adbc_driver_manager.dbapi import Cursor
lazy from adbc_driver_postgresql import StatementOptions

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.extract.raw_table import (
    MAX_SAMPLE_CELL_CHARACTERS,
    SAMPLE_ROW_COUNT,
    ChunkIterator,
    RawTable,
    SourceFile,
    add_line_numbers,
    validate_column_count,
)
from hotel_rfm.flows.runtime.arrow_streams import iter_arrow_chunks
from hotel_rfm.flows.runtime.duckdb_client import quote_literal
from hotel_rfm.flows.runtime.postgres_client import connect_postgres, run_interruptibly
from hotel_rfm.flows.storage.manifest import FileMetadata

_DECIMAL_TYPES = {"numeric", "real", "double precision"}
_FETCH_ROW_COUNT = 50_000


def open_postgres_query(url: str, query: str, timezone: str) -> RawTable:
    """Return the result of `query` as a table. Each pass over it runs the query in a new read-only transaction.

    The server sends only the requested columns, and casts all but `bytea` to text in the time zone `timezone`.
    Raise TransientError if the connection fails, and InputError for an invalid URL or query, or too many columns.
    """
    source_file = SourceFile("the query", FileMetadata(format="PostgreSQL"))
    with _open_read_only_cursor(url, timezone) as cursor:
        cursor.adbc_statement.set_sql_query(query)  # Cursor.adbc_execute_schema would require pyarrow
        header = Schema.from_arrow(cursor.adbc_statement.execute_schema()).names
        validate_column_count(source_file.name, len(header))
        aliases = [f"c{index}" for index in range(len(header))]
        with_clause = f"WITH bookings ({', '.join(aliases)}) AS ({query})"
        sample, column_types = _fetch_sample(cursor, with_clause, aliases)

    def iter_chunks(column_indices: Sequence[int]) -> ChunkIterator:
        """Run the query again, and yield its columns `column_indices`, named by index, in chunks.

        A decimal or float column is a struct of `text` and `number`. Raise InputError for a `money` column.
        """
        select_list = ", ".join(
            f'{aliases[index]}{_get_cast_suffix(header[index], column_types[index])} AS "{index}"'
            for index in column_indices
        )
        decimal_columns = [str(index) for index in column_indices if column_types[index] in _DECIMAL_TYPES]
        # Like a workbook's cells, a decimal has a text form, for use as an id, and a number form, for use as an amount.
        mixed_cells = [
            pl.struct(text=pl.col(name).str.replace(r"\.0+$", ""), number=pl.col(name)).alias(name)
            for name in decimal_columns
        ]
        with _open_read_only_cursor(url, timezone) as cursor:
            cursor.execute(f"DECLARE rows NO SCROLL CURSOR FOR {with_clause} SELECT {select_list} FROM bookings")
            while (chunk := _fetch_frame(cursor, f"FETCH {_FETCH_ROW_COUNT} FROM rows")).height:
                yield chunk.with_columns(mixed_cells)

    return RawTable(
        [source_file], header if sample else [], sample, lambda indices: add_line_numbers(iter_chunks(indices), 1)
    )


@contextmanager
def _open_read_only_cursor(url: str, timezone: str) -> Iterator[Cursor]:
    """Yield a cursor on a new connection, in a read-only transaction with ISO dates and the time zone `timezone`.

    Raise TransientError for a connection failure or a transient error, and InputError for an invalid `url` or any other
    driver error, including those in the `with` block.
    """
    with connect_postgres(url, "source.url", InputError) as connection, connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION READ ONLY")
        cursor.execute("SET LOCAL DateStyle = ISO")
        cursor.execute(f"SET LOCAL TimeZone = {quote_literal(timezone)}")
        # The result of a COPY is streamed with the GIL held, so a signal could not interrupt it.
        cursor.adbc_statement.set_options(**{StatementOptions.USE_COPY.value: "false"})
        yield cursor


def _fetch_sample(cursor: Cursor, with_clause: str, aliases: list[str]) -> tuple[list[list[str]], list[str]]:
    """Return the first SAMPLE_ROW_COUNT rows of `bookings` as text, and the type name of each column.

    Cells are truncated to MAX_SAMPLE_CELL_CHARACTERS, and NULL becomes "". Both lists are empty if there are no rows.
    """
    cells = ", ".join(
        f"coalesce(left({alias}::text, {MAX_SAMPLE_CELL_CHARACTERS}), '') AS {alias}" for alias in aliases
    )
    type_names = f"array_to_string(ARRAY[{', '.join(f'pg_typeof({alias})' for alias in aliases)}], '|') AS type_names"
    rows = _fetch_frame(cursor, f"{with_clause} SELECT {cells}, {type_names} FROM bookings LIMIT {SAMPLE_ROW_COUNT}")
    column_types = rows["type_names"][0].split("|") if rows.height else []
    return [list(row[:-1]) for row in rows.iter_rows()], column_types


def _get_cast_suffix(column_name: str, type_name: str) -> str:
    """Return the SQL cast of a column: `::numeric::text` for _DECIMAL_TYPES, "" for `bytea`, and otherwise `::text`.

    Raise InputError for `money`, whose text is locale-dependent.
    """
    if type_name == "money":
        raise InputError(f"source.query: {column_name} has the type money. Select {column_name}::numeric instead.")
    if type_name in _DECIMAL_TYPES:
        return "::numeric::text"
    return "" if type_name == "bytea" else "::text"


def _fetch_frame(cursor: Cursor, query: str) -> pl.DataFrame:
    """Execute `query` so that a signal can cancel it, and return all of its rows."""
    run_interruptibly(cursor, lambda: cursor.execute(query))
    return pl.concat(list(iter_arrow_chunks(cursor.fetch_arrow())) or [pl.DataFrame()])
