"""Validates and evaluates the audiences, which are named DuckDB conditions on `guest_segments`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import polars as pl
from arro3.core import Table

from hotel_rfm.config.errors import InputError, mark_private
from hotel_rfm.flows.runtime.duckdb_client import format_parquet_scan, quote_literal
from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.storage.manifest import AudienceRecord
from hotel_rfm.flows.storage.parquet import scan_parquet
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.flows.storage.tables import TABLES, TEXT


def validate_audiences(workspace: Workspace) -> None:
    """Raise InputError if an audience's condition is invalid on an empty `guest_segments`, before any data is read."""
    settings = workspace.settings
    if not settings.audiences:
        return
    schema = TABLES["guest_segments"].schema | dict.fromkeys(settings.source.carry, TEXT)
    with workspace.open_duckdb() as connection:
        guests = connection.from_arrow(Table.from_arrow(pl.DataFrame(schema=schema))).set_alias("guest_segments")
        for name, condition in settings.audiences.items():
            with _translate_duckdb_errors(name):
                _validate_condition(name, duckdb.SQLExpression(condition), guests)


def select_audiences(workspace: Workspace, run: RunDirectory) -> tuple[pl.LazyFrame, dict[str, AudienceRecord]]:
    """Evaluate each audience on the written `guest_segments` of `run`. Raise InputError if a condition fails.

    Return the members (`guest_id`, `audience`), without the guests whose `may_contact` is false, and the counts by
    audience name.
    """
    members = [pl.LazyFrame(schema={"guest_id": TEXT, "audience": TEXT})]
    record_by_name = {}
    for name, path in _write_matches(workspace, run).items():
        matches = scan_parquet(path)
        member_count, match_count = matches.select(pl.sum("is_member"), pl.len()).collect().row(0)
        members.append(matches.filter("is_member").drop("is_member"))
        record_by_name[name] = AudienceRecord(guest_count=member_count, no_consent_count=match_count - member_count)
    return pl.concat(members), record_by_name


def _validate_condition(audience_name: str, condition: duckdb.Expression, guests: duckdb.DuckDBPyRelation) -> None:
    """Evaluate `condition` on `guests`. Raise InputError if it is not Boolean, and duckdb.Error if it is invalid."""
    if guests.select(condition).types != ["BOOLEAN"]:
        raise InputError(f"audiences.{audience_name} must be a condition that is true or false, such as `stays > 1`.")
    guests.filter(condition).fetchall()


def _write_matches(workspace: Workspace, run: RunDirectory) -> dict[str, Path]:
    """Write the guests who meet each condition to a temporary Parquet file, and return the paths by audience name.

    The columns are `guest_id`, `audience` and `is_member`, which is false if the guest may not be contacted. Raise
    InputError if a condition fails.
    """
    audiences = workspace.settings.audiences
    if not audiences:
        return {}
    paths = {name: workspace.temp_directory / f"audience-{index}.parquet" for index, name in enumerate(audiences)}
    with workspace.open_duckdb() as connection:
        parquet_scan = format_parquet_scan(run.get_table_path("guest_segments"))
        guests = connection.sql(f"FROM {parquet_scan}").set_alias("guest_segments")
        for name, condition in audiences.items():
            columns = f"guest_id, {quote_literal(name)} AS audience, may_contact IS NOT false AS is_member"
            with _translate_duckdb_errors(name):
                guests.filter(duckdb.SQLExpression(condition)).project(columns).write_parquet(str(paths[name]))
    return paths


@contextmanager
def _translate_duckdb_errors(audience_name: str) -> Iterator[None]:
    """Re-raise a DuckDB error as an InputError that names the audience."""
    try:
        yield
    except duckdb.Error as error:
        cause = " ".join(str(error).partition("\n\n")[0].split())
        raise InputError(
            f"audiences.{audience_name} is not a valid condition on guest_segments: {mark_private(cause)}\n"
            "Put text in 'single quotes', and a carried column in \"double quotes\"."
        ) from None
