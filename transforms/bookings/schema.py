"""The schema of the typed rows that extraction produces, one for each data row of the source."""

from dataclasses import dataclass
from datetime import UTC, datetime

import polars as pl

STATUS_DTYPE = pl.Enum(["valid", "cancelled", "no_show", "tentative", "not_a_stay"])

# Sentinel for an `updated_at` cell that cannot be parsed. It is no row error, because only a booking with several
# versions needs the timestamp.
UNREADABLE_TIMESTAMP = pl.lit(datetime(1900, 1, 1, tzinfo=UTC))

# A column that the source lacks has the Null dtype instead, which takes no memory. See `has_column`.
ROW_SCHEMA: dict[str, pl.DataType | type[pl.DataType]] = {
    "file": pl.UInt32,  # index into the list of `RowOrigin`s
    "line": pl.UInt32,  # line number in that file
    "booking_id": pl.String,
    "property": pl.String,
    "discriminator_hash": pl.UInt64,  # hash of the unmapped cells that could distinguish a booking's nights or rooms
    "line_id": pl.UInt64,  # hash of the cells of `source.columns.line_id`
    "booked_at": pl.Date,
    "check_in": pl.Date,
    "check_out": pl.Date,
    "nights": pl.Int32,
    "amount": pl.Int64,  # in money units (ten-thousandths)
    "quantity": pl.Int64,  # in ten-thousandths
    "is_nightly": pl.Boolean,  # `amount` is the price of one night
    "amount_currency": pl.String,  # from the amount's cell or its header
    "currency": pl.String,  # from the currency column
    "status": STATUS_DTYPE,
    "is_cancelled": pl.Boolean,  # from a cancellation column other than the status
    "updated_at": pl.Datetime("us", "UTC"),
}

# Name prefixes of the additional columns, whose number depends on the settings.
IDENTITY_PREFIX = "identity:"  # `source.columns.guest_id`
CARRY_PREFIX = "carried:"  # `source.carry`
DIMENSION_PREFIX = "dimension:"  # `source.dimensions`
FILTER_PREFIX = "filtered:"  # `source.exclude` and `source.include`
CONSENT_PREFIX = "consent:"  # `source.consent`

IS_REFUND = (pl.col("amount") < 0).fill_null(False)


@dataclass(frozen=True)
class RowOrigin:
    """The file, sheet or query that a row was read from."""

    name: str
    file_rank: int  # position of the file in `source.file_order`; a higher rank is newer


def list_prefixed_columns(prefix: str, frame: pl.DataFrame) -> list[str]:
    """Return the column names of `frame` that start with `prefix`, in column order."""
    return [name for name in frame.columns if name.startswith(prefix)]


def has_column(rows: pl.DataFrame, column: str) -> bool:
    """Return whether the source provides `column`, that is, whether its dtype is not the Null placeholder."""
    return rows[column].dtype != pl.Null


def cast_to_row_schema(rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Cast `columns` to their `ROW_SCHEMA` dtypes, so that Null placeholders can be joined, grouped and hashed."""
    return rows.cast({column: ROW_SCHEMA[column] for column in columns})
