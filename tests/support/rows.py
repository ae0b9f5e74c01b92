"""Builders of typed rows and bookings, for tests that call the transforms directly."""

from datetime import date

import polars as pl

from hotel_rfm.config.settings import SourceSettings
from hotel_rfm.transforms.bookings.resolution import resolve_rows
from hotel_rfm.transforms.bookings.schema import IDENTITY_PREFIX, ROW_SCHEMA, RowOrigin
from hotel_rfm.transforms.bookings.validation import RowRules, validate_rows
from hotel_rfm.transforms.guests.stays import sort_by_guest

ORIGINS = [RowOrigin("a.csv", 0), RowOrigin("b.csv", 1), RowOrigin("c.csv", 2)]
_DEFAULT_ROW = {"file": 0, "guest": "a", "check_in": date(2025, 1, 1), "amount": 100}


def build_rows(*rows):
    """Return a frame as extraction produces it. Each row is a dict of `guest` and `ROW_SCHEMA` columns.

    `_DEFAULT_ROW` supplies missing values, and lines are numbered from 2.
    """
    records = [_DEFAULT_ROW | {"line": line} | row for line, row in enumerate(rows, 2)]
    frame = pl.DataFrame(records, infer_schema_length=None)
    dtypes = {name: dtype for name, dtype in ROW_SCHEMA.items() if name in frame.columns} | {"guest": pl.String}
    null_columns = dict.fromkeys([*ROW_SCHEMA.keys() - set(frame.columns), "error"])
    return frame.cast(dtypes).rename({"guest": f"{IDENTITY_PREFIX}0"}).with_columns(**null_columns)


def build_validated_rows(*rows, **rules):
    """Return the `ValidatedRows` for the dicts `rows`. The keywords are fields of `RowRules`."""
    return validate_rows(build_rows(*rows), RowRules(**rules))


def build_bookings(*records, **source):
    """Return the bookings for the dicts `records`, sorted by guest. The keywords are fields of `SourceSettings`."""
    resolved = resolve_rows(build_validated_rows(*records).rows, SourceSettings(path="*", **source), ORIGINS)
    return sort_by_guest(resolved.bookings)
