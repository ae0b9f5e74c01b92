"""Deduplication of the bookings that the source lists more than once.

The rule depends on the row:

- With a `booking_id` and `rows: booking`, each row is a version of its booking, and the latest is kept (`versions`).
- With a `booking_id` and `rows: line`, a booking has many rows, and the superseded ones are dropped (`line_items`).
- Without a `booking_id`, only identical rows in different files can be duplicates, and `source.overlap` decides.
"""

from collections.abc import Sequence

import polars as pl

from hotel_rfm.config.errors import AmbiguousInputError
from hotel_rfm.config.settings import SourceSettings
from hotel_rfm.transforms.bookings.conflicts import format_row_location
from hotel_rfm.transforms.bookings.hashing import find_duplicate_candidates
from hotel_rfm.transforms.bookings.line_items import find_duplicate_lines
from hotel_rfm.transforms.bookings.outcomes import CAN_COUNT, mark_duplicates
from hotel_rfm.transforms.bookings.schema import RowOrigin, cast_to_row_schema, has_column
from hotel_rfm.transforms.bookings.versions import (
    BOOKING_KEY,
    CONTENT_COLUMNS,
    get_superseded_indices,
    rank_row_versions,
)


def deduplicate_rows(rows: pl.DataFrame, source: SourceSettings, origins: Sequence[RowOrigin]) -> pl.DataFrame:
    """Return the validated `rows` with `outcome` set to `duplicate` on every copy and superseded version.

    `rows` must contain either all rows of a booking or none. Raise AmbiguousInputError if the data and the settings do
    not determine which row to keep.
    """
    has_booking_ids = has_column(rows, "booking_id")
    has_line_items = source.rows == "line" and has_booking_ids
    # Within one file, neither lines without a `line_id` nor rows without a `booking_id` can duplicate each other.
    if len(origins) == 1 and not has_column(rows, "line_id") and (has_line_items or not has_booking_ids):
        return rows
    is_candidate = find_duplicate_candidates(rows)
    if not is_candidate.any():
        return rows

    optional_columns = ["updated_at", "discriminator_hash", "line_id", *BOOKING_KEY]
    candidates = rows.select("file", "line", *optional_columns, *CONTENT_COLUMNS).with_row_index("row_index")
    candidates = cast_to_row_schema(candidates.filter(is_candidate), *optional_columns)
    has_booking_id = pl.col("booking_id").is_not_null()
    rows_with_id, rows_without_id = candidates.filter(has_booking_id), candidates.filter(~has_booking_id)
    if has_line_items:
        superseded_indices = find_duplicate_lines(rows_with_id, source, origins)
    else:
        superseded_indices = get_superseded_indices(rank_row_versions(rows_with_id, source, origins))
    copy_indices = _find_cross_file_copies(rows_without_id, source, origins)
    return mark_duplicates(rows, pl.concat([superseded_indices, copy_indices]))


def _find_cross_file_copies(rows: pl.DataFrame, source: SourceSettings, origins: Sequence[RowOrigin]) -> pl.Series:
    """Return the `row_index` of the rows without a `booking_id` that `overlap: drop` discards as copies.

    Identical rows in one file are separate rooms, and all count. Across files, the file with the most of them is kept:
    if a.csv has a row twice and b.csv three times, the two in a.csv are copies. Raise AmbiguousInputError if
    `source.overlap` is unset and such a copy could count.
    """
    if source.overlap == "keep" or len(origins) == 1:
        return rows["row_index"].clear()
    row_key = ["property", "line_id", *CONTENT_COLUMNS]
    rows = rows.sort("file", "line").with_columns(count_in_file=pl.len().over(*row_key, "file"))
    kept_file = pl.col("file").get(pl.col("count_in_file").arg_max()).over(row_key)
    copies = rows.with_columns(kept_file=kept_file).filter(pl.col("file") != pl.col("kept_file"))
    if source.overlap == "drop":
        return copies["row_index"]
    if (ambiguous_copies := copies.filter(CAN_COUNT)).height:
        copy = ambiguous_copies.row(0, named=True)
        raise AmbiguousInputError(
            f"The row at {format_row_location(copy, origins)} is also in {origins[copy['kept_file']].name}, and there "
            "is no booking id to distinguish a copy from a second booking. Set source.overlap to `drop` if the files "
            "overlap, or to `keep` if every row counts.",
            [{"overlap": "drop"}, {"overlap": "keep"}],
        )
    return rows["row_index"].clear()
