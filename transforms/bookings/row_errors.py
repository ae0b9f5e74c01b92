"""Row errors: why a row is unreadable, and the table `unreadable_rows` that reports it.

The column `error` contains each row's highest-precedence key of `ROW_ERROR_TYPES`, or null.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from hotel_rfm.config.errors import InputError, mark_private
from hotel_rfm.config.roles import Role
from hotel_rfm.transforms.money import cast_to_decimal

_MAX_VALUE_CHARACTERS = 200
_MAX_EXAMPLE_COUNT = 8
_CORRUPT_ID_REASON = "an id that a spreadsheet has rounded, or replaced with an error"


@dataclass(frozen=True)
class RowErrorType:
    """How one type of row error is reported."""

    role: Role | None  # the role of the cell to show, or None if the error concerns the entire row
    reason: str  # published in `unreadable_rows.reason`


# In order of precedence.
ROW_ERROR_TYPES = {
    "extra_cells": RowErrorType(None, "more cells than the header has"),
    "corrupt_guest_id": RowErrorType("guest_id", _CORRUPT_ID_REASON),
    "corrupt_booking_id": RowErrorType("booking_id", _CORRUPT_ID_REASON),
    "invalid_check_in": RowErrorType("check_in", "not a date"),
    "invalid_check_out": RowErrorType("check_out", "not a date"),
    "invalid_nights": RowErrorType("nights", "not a number of nights"),
    "missing_date": RowErrorType("check_in", "no date"),
    "check_out_before_check_in": RowErrorType("check_out", "check-out before check-in"),
    "stay_too_long": RowErrorType("check_out", "a stay of more than source.max_nights"),
    "check_in_too_far_ahead": RowErrorType("check_in", "more than five years ahead"),
    "invalid_cancellation_flag": RowErrorType("cancelled", "neither a yes nor a no"),
    "invalid_quantity": RowErrorType("quantity", "not a quantity"),
    "invalid_amount": RowErrorType("amount", "not an amount"),
    "mixed_amount_currencies": RowErrorType(
        "amount", "in another currency than the amounts it is added to (convert them first)"
    ),
    "currency_conflict": RowErrorType(
        "amount", "not in the currency that its row states (to ignore that column, set source.columns.currency to null)"
    ),
}
AMOUNT_TOO_LARGE_REASON = "far too large beside the other amounts (if it is right, set source.max_amount above it)"
ROW_ERROR_DTYPE = pl.Enum(list(ROW_ERROR_TYPES))
ROW_ERROR_SCHEMA = pl.Schema(
    {"file": pl.UInt32, "line": pl.UInt32, "column": pl.String, "value": pl.String, "reason": pl.String}
)


def add_row_errors(rows: pl.DataFrame, **masks: pl.Series) -> pl.DataFrame:
    """Record errors in the `error` column. A row with several errors keeps the one with the highest precedence.

    Each keyword is a key of `ROW_ERROR_TYPES`, and its value is a mask of the rows that have that error.
    """
    errors = [pl.when(mask).then(pl.lit(name, ROW_ERROR_DTYPE)) for name, mask in masks.items() if mask.any()]
    if not errors:
        return rows
    return rows.with_columns(error=pl.min_horizontal(pl.col("error").cast(ROW_ERROR_DTYPE), *errors))


def describe_row_errors(
    rows: pl.DataFrame, errors: pl.Series, get_raw_cells: Callable[[Role], pl.DataFrame]
) -> pl.DataFrame:
    """Return a frame of `ROW_ERROR_SCHEMA` with one row for each of `rows` whose outcome is `unreadable`.

    `errors` is the `error` column of `rows`. `get_raw_cells(role)` returns, for every row, the header (`column`) and
    the unparsed `value` of the cell with that role.
    The `value` in the result is truncated to _MAX_VALUE_CHARACTERS.
    """
    descriptions = [ROW_ERROR_SCHEMA.to_frame()]
    for name in errors.drop_nulls().unique():
        error_type = ROW_ERROR_TYPES[name]
        has_error = (errors == name) & (rows["outcome"] == "unreadable")
        cells = get_raw_cells(error_type.role).filter(has_error) if error_type.role else None
        descriptions.append(
            rows.filter(has_error).select(
                "file",
                "line",
                column=pl.lit(None, pl.String) if cells is None else cells["column"],
                value=pl.lit(None, pl.String) if cells is None else cells["value"].str.head(_MAX_VALUE_CHARACTERS),
                reason=pl.lit(error_type.reason),
            )
        )
    return pl.concat(descriptions).with_columns(reason=_refine_reason(pl.col("reason"), pl.col("value")))


def _refine_reason(reason: pl.Expr, value: pl.Expr) -> pl.Expr:
    """Replace `reason` with a more specific one if `value` is an uncalculated formula or has a Buddhist-era year."""
    has_buddhist_year = (reason == "not a date") & value.str.contains(r"\b2[4-6]\d\d\b")
    return (
        pl.when(value == "#UNCALCULATED!")
        .then(pl.lit("a formula that was saved with no result; open the workbook in Excel and save it again"))
        .when(has_buddhist_year)
        .then(pl.lit("its year is centuries ahead; if it is of the Buddhist era, export it in the Gregorian calendar"))
        .otherwise(reason)
    )


def build_unreadable_rows_table(
    unreadable_rows: pl.DataFrame, descriptions: pl.DataFrame, files: pl.DataFrame
) -> pl.DataFrame:
    """Return the table `unreadable_rows`, sorted by file and line. `guest_id` is null for a row with extra cells.

    Args:
        unreadable_rows: The `file`, `line`, `guest_id` and `amount` of each unreadable row.
        descriptions: Output of `describe_row_errors`. A row without a description has an implausibly large amount.
        files: The `name` and `amount_header` of each file, in the order of the file indices.
    """
    rows = unreadable_rows.join(descriptions, on=["file", "line"], how="left").sort("file", "line")
    rows = rows.hstack(files[rows["file"]])
    is_too_large = pl.col("reason").is_null()
    amount_text = cast_to_decimal(pl.col("amount"), totals=True).cast(pl.String)
    return rows.select(
        file="name",
        line="line",
        # In a misaligned row, `guest_id` may be a fragment of a name, which `forget` could never match.
        guest_id=pl.when(pl.col("reason").ne_missing(ROW_ERROR_TYPES["extra_cells"].reason)).then("guest_id"),
        column=pl.when(is_too_large).then("amount_header").otherwise("column"),
        value=pl.when(is_too_large).then(amount_text.str.replace(r"\.?0*$", "")).otherwise("value"),
        reason=pl.col("reason").fill_null(AMOUNT_TOO_LARGE_REASON),
    )


def validate_unreadable_fraction(unreadable_rows: pl.DataFrame, row_count: int, max_fraction: float) -> None:
    """Raise InputError, with examples, if the table `unreadable_rows` has over `max_fraction` of `row_count` rows.

    `row_count` must be positive. The message lists the first _MAX_EXAMPLE_COUNT rows, with their values marked private.
    """
    if (fraction := unreadable_rows.height / row_count) <= max_fraction:
        return
    examples = "".join(
        f"\n  {row['file']}, line {row['line']}: "
        + (f"{row['column']} is {mark_private(row['value'] or 'empty')}: " if row["column"] else "")
        + row["reason"]
        for row in unreadable_rows.head(_MAX_EXAMPLE_COUNT).iter_rows(named=True)
    )
    raise InputError(
        f"{unreadable_rows.height:,} of {row_count:,} rows ({fraction:.1%}) cannot be read, more than "
        f"source.max_unreadable ({max_fraction * 100:g}%):{examples}\nCorrect them, set source.date_format or "
        "source.decimal if an entire column is parsed incorrectly, or increase source.max_unreadable."
    )


def redact_unreadable_rows(unreadable_rows: pl.LazyFrame, suppressed_ids: Sequence[str]) -> pl.LazyFrame:
    """Set `guest_id` and `value` to null in the rows of `unreadable_rows` that may identify a suppressed guest.

    An invalid cell may be one of `suppressed_ids` in the wrong column or, if it has no digit, a fragment of a name.
    """
    is_safe = (pl.col("value").str.contains(r"\d") & ~pl.col("value").is_in(suppressed_ids)).fill_null(True)
    return unreadable_rows.with_columns(pl.when(is_safe).then(pl.col("guest_id", "value")))
