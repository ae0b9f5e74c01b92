"""Publishes a run's tables to PostgreSQL in one transaction.

Rows are replaced and tables are never dropped, so that views and grants keep working. Unlike TRUNCATE, DELETE neither
waits for readers nor blocks them. Table comments record that hotel-rfm owns a table, and which history it contains.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

import polars as pl
lazy from adbc_driver_manager.dbapi import Cursor

from hotel_rfm.config.errors import InputError, RunError
from hotel_rfm.flows.runtime.duckdb_client import quote_identifier, quote_literal
from hotel_rfm.flows.runtime.postgres_client import connect_postgres, run_interruptibly
from hotel_rfm.flows.storage.manifest import derive_directory_id
from hotel_rfm.flows.storage.migrations import migrate_owner_comment
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.flows.storage.tables import SQL_TYPES, TABLES, ColumnSpec, get_column_specs

_ADVISORY_LOCK_KEY = 0x686F74656C  # arbitrary, but it must be the same for every publisher
_LOCK_TIMEOUT_SECONDS = 60
_INSERT_BATCH_ROW_COUNT = 200_000
_RECOVERY_HINT = "\nThe files are published and the database is unchanged. The next run will catch up."

# The text of the table comments is part of the stored format.
_OWNERSHIP_MARKER = "hotel-rfm:"
_OWNER_PATTERN = re.compile(r"of the history (?P<history_id>\w+)(?: in the folder (?P<directory_id>\w+))?")
_COMMENT_GRAIN_BY_TABLE = {name: table.grain for name, table in TABLES.items()} | {
    "bookings": "counted or upcoming booking, refunds too",
    "runs": "night",
    "segment_history": "night and segment",
    "guest_history": "spell of a guest in one segment",
    "transitions": "night, pair of segments and cause",
}


class OwnershipClaim(Enum):
    """Which existing tables a run may replace. Each member includes those before it."""

    SAME_DIRECTORY = auto()  # those of the same history, published from the same output directory
    MOVED_DIRECTORY = auto()  # those of the same history, published before the output directory was moved
    ANY_HISTORY = auto()  # any that hotel-rfm created


class ForeignHistoryError(InputError):
    """The schema contains a history that the run's `OwnershipClaim` does not cover."""


@dataclass(frozen=True)
class _SchemaOwner:
    """The history that a schema contains, and the output directory that published it."""

    history_id: str
    directory_id: str | None


def replace_postgres_tables(run: RunDirectory, url: str, schema: str | None, claim: OwnershipClaim) -> None:
    """Replace the rows of every table in `schema` with those of `run`, and create any missing schema, table or column.

    If `schema` is None, the connection's current schema is used. Raise ForeignHistoryError if `claim` does not cover
    the schema's history, InputError if `url` is invalid, TransientError if a retry may succeed, and RunError for any
    other failure. In all cases the database is unchanged.
    """
    try:
        with connect_postgres(url, "output.postgres", RunError) as connection, connection.cursor() as cursor:
            run_interruptibly(cursor, lambda: _replace_tables(cursor, run, schema, claim))
            connection.commit()
    except RunError as error:
        extended_error = type(error)(f"{error}{_RECOVERY_HINT}")
        extended_error.in_full = error.in_full + _RECOVERY_HINT
        raise extended_error from None


def _replace_tables(cursor: Cursor, run: RunDirectory, schema: str | None, claim: OwnershipClaim) -> None:
    """Create `schema` if it is missing, replace every table's rows, and record the owner of the history. Do not commit.

    An advisory lock serializes publishers; each lock wait is limited to _LOCK_TIMEOUT_SECONDS. Raise
    ForeignHistoryError if `claim` does not cover the stored history, and RunError if a table cannot be replaced.
    """
    cursor.execute(f"SET LOCAL lock_timeout = '{_LOCK_TIMEOUT_SECONDS}s'")
    _fetch_column(cursor, f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK_KEY})::text")
    cursor.execute("SET LOCAL standard_conforming_strings = on")
    schema = schema or _fetch_column(cursor, "SELECT current_schema()::text")[0] or "public"
    if not _fetch_column(cursor, f"SELECT to_regnamespace({quote_literal(quote_identifier(schema))})::text")[0]:
        cursor.execute(f"CREATE SCHEMA {quote_identifier(schema)}")

    runs_table = f"{quote_identifier(schema)}.runs"
    stored_comment = _fetch_table_comment(cursor, runs_table)
    if _OWNERSHIP_MARKER in stored_comment and not _can_replace_history(cursor, runs_table, stored_comment, run, claim):
        raise ForeignHistoryError(
            f"The PostgreSQL schema {schema} contains the history of another output directory, and was not changed. "
            "If that directory was moved or lost, restore it and set output.path to it. For a second config, set "
            "output.postgres_schema. To replace that history with this directory's, run once with --publish."
        )
    for table_name in TABLES:
        _replace_table(cursor, schema, table_name, run.scan(table_name))
    comment = _format_table_comment("runs", _get_owner(run))
    if comment != stored_comment:
        cursor.execute(f"COMMENT ON TABLE {runs_table} IS {quote_literal(comment)}")


def _can_replace_history(
    cursor: Cursor, runs_table: str, stored_comment: str, run: RunDirectory, claim: OwnershipClaim
) -> bool:
    """Return whether `claim` lets `run` replace the history that `stored_comment`, on `runs_table`, records.

    MOVED_DIRECTORY accepts another directory of the same history only if the database's latest run, if any, is the
    parent of `run` or is in its `runs` table.
    """
    stored_owner, run_owner = _parse_owner(stored_comment), _get_owner(run)
    if claim is OwnershipClaim.ANY_HISTORY or stored_owner == run_owner:
        return True
    if claim is OwnershipClaim.SAME_DIRECTORY or not stored_owner or stored_owner.history_id != run_owner.history_id:
        return False
    # A moved directory contains the database's latest run. An outdated copy of the directory does not.
    known_run_ids = {run.manifest.parent_run_id, *run.read("runs")["run_id"]}
    latest_run_ids = _fetch_column(cursor, f"SELECT run_id::text FROM {runs_table} ORDER BY as_of DESC LIMIT 1")
    return known_run_ids.issuperset(latest_run_ids)


def _get_owner(run: RunDirectory) -> _SchemaOwner:
    """Return the history id of the published `run`, and the id of its output directory."""
    output_path = run.path.parents[1]  # a published run is at OUTPUT/runs/RUN_ID
    return _SchemaOwner(run.manifest.history_id, derive_directory_id(output_path))


def _parse_owner(comment: str) -> _SchemaOwner | None:
    """Return the owner that a `runs` table comment of any format version records, or None if it records none."""
    match = _OWNER_PATTERN.search(migrate_owner_comment(comment))
    return _SchemaOwner(match["history_id"], match["directory_id"]) if match else None


def _format_table_comment(table_name: str, owner: _SchemaOwner | None = None) -> str:
    """Return a table's comment: _OWNERSHIP_MARKER, the grain, and the ids of `owner` if it is not None."""
    owner_text = f", of the history {owner.history_id} in the folder {owner.directory_id}" if owner else ""
    return f"{_OWNERSHIP_MARKER} one row per {_COMMENT_GRAIN_BY_TABLE[table_name]}{owner_text}."


def _replace_table(cursor: Cursor, schema: str, table_name: str, rows: pl.LazyFrame) -> None:
    """Create or extend one table so that it has the columns of `rows`, and replace its rows.

    A new table also gets its comment and key. Raise RunError if hotel-rfm did not create an existing table, or a
    foreign key references it.
    """
    qualified_name, table = f"{quote_identifier(schema)}.{table_name}", TABLES[table_name]
    is_new = not _fetch_column(cursor, f"SELECT {_format_regclass(qualified_name)}::text")[0]
    if is_new:
        cursor.execute(f"CREATE TABLE {qualified_name} ()")
        cursor.execute(f"COMMENT ON TABLE {qualified_name} IS {quote_literal(_format_table_comment(table_name))}")
    else:
        _validate_existing_table(cursor, qualified_name)
    _add_missing_columns(cursor, qualified_name, get_column_specs(table_name, rows.collect_schema().names()))
    if table.is_key_nullable or not table.key:
        _ensure_replica_identity(cursor, qualified_name)
    if not is_new:
        cursor.execute(f"DELETE FROM {qualified_name}")
    _insert_rows(cursor, schema, table_name, rows)
    if is_new and table.key:  # an index is faster to build after its rows are loaded
        constraint = "UNIQUE" if table.is_key_nullable else "PRIMARY KEY"
        cursor.execute(f"ALTER TABLE {qualified_name} ADD {constraint} ({', '.join(map(quote_identifier, table.key))})")


def _validate_existing_table(cursor: Cursor, qualified_name: str) -> None:
    """Raise RunError if hotel-rfm did not create the table, or if a foreign key references it."""
    if _OWNERSHIP_MARKER not in _fetch_table_comment(cursor, qualified_name):
        raise RunError(
            f"PostgreSQL already has a table {qualified_name} whose comment does not contain `{_OWNERSHIP_MARKER}`, so "
            "it may belong to another application. Set output.postgres_schema to a dedicated schema."
        )
    query = f"SELECT conrelid::regclass::text FROM pg_constraint WHERE confrelid = {_format_regclass(qualified_name)}"
    if referencing_tables := _fetch_column(cursor, query):
        raise RunError(
            f"{referencing_tables[0]} has a foreign key to {qualified_name}, whose rows every run replaces. "
            "Drop that key."
        )


def _add_missing_columns(cursor: Cursor, qualified_name: str, columns: dict[str, ColumnSpec]) -> None:
    """Add each of `columns` that the table lacks, with its description as a comment. Existing ones are unchanged."""
    regclass = _format_regclass(qualified_name)
    query = f"SELECT attname::text FROM pg_attribute WHERE attrelid = {regclass} AND NOT attisdropped"
    existing_names = _fetch_column(cursor, query)
    for name, column in columns.items():
        if name not in existing_names:
            identifier = quote_identifier(name)
            cursor.execute(f"ALTER TABLE {qualified_name} ADD COLUMN {identifier} {SQL_TYPES[column.dtype]}")
            cursor.execute(f"COMMENT ON COLUMN {qualified_name}.{identifier} IS {quote_literal(column.description)}")


def _ensure_replica_identity(cursor: Cursor, qualified_name: str) -> None:
    """Change the default replica identity to FULL. Otherwise a replicated table with no primary key rejects DELETE."""
    query = f"SELECT relreplident::text FROM pg_class WHERE oid = {_format_regclass(qualified_name)}"
    if _fetch_column(cursor, query) == ["d"]:
        cursor.execute(f"ALTER TABLE {qualified_name} REPLICA IDENTITY FULL")


def _insert_rows(cursor: Cursor, schema: str, table_name: str, rows: pl.LazyFrame) -> None:
    """Append `rows` in batches, with U+FFFD for each NUL character, which PostgreSQL cannot store in text."""
    key = TABLES[table_name].key
    sanitized_rows = rows.with_columns(pl.col(pl.String).str.replace_all("\0", "\ufffd", literal=True))
    for batch in sanitized_rows.collect_batches(chunk_size=_INSERT_BATCH_ROW_COUNT):
        if batch.height:
            sorted_batch = batch.sort(key) if key else batch  # index insertion is faster in key order
            cursor.adbc_ingest(table_name, sorted_batch, mode="append", db_schema_name=schema)


def _format_regclass(qualified_name: str) -> str:
    """Return an SQL expression for the table's OID, which is NULL if the table does not exist."""
    return f"to_regclass({quote_literal(qualified_name)})"


def _fetch_table_comment(cursor: Cursor, qualified_name: str) -> str:
    """Return the table's comment, or "" if it has none or does not exist."""
    return _fetch_column(cursor, f"SELECT obj_description({_format_regclass(qualified_name)}, 'pg_class')")[0] or ""


def _fetch_column(cursor: Cursor, query: str) -> list[str | None]:
    """Execute `query`, and return the values of its first column."""
    cursor.execute(query)
    return pl.DataFrame(cursor.fetch_arrow()).to_series().to_list()
