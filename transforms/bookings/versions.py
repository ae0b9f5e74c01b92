"""Ranking of the versions of a booking, or of one of its lines, so that the latest supersedes the others.

Versions are ordered by `updated_at`, if all of them have one, and then by `source.file_order`, if it is set. File and
line numbers only choose among versions with equal content; a tie between different contents is an error.

Working columns, which `line_items` uses too:

    row_index                 The row's index in the frame that is being deduplicated.
    booking_index             An integer that is equal for all versions of one booking (or line).
    content_hash              Equal for versions that would give the same result.
    file_rank                 The file's position in `source.file_order`, or 0 if that is unset.
    is_updated_at_unreadable  The `updated_at` cell could not be parsed.
    is_latest                 This version is kept.
    latest_index              The index, in the ranked frame, of the version that is kept.
"""

from collections.abc import Sequence

import polars as pl

from hotel_rfm.config.settings import SourceSettings
from hotel_rfm.transforms.bookings.conflicts import build_version_conflict_error
from hotel_rfm.transforms.bookings.outcomes import INVALID_STATUSES
from hotel_rfm.transforms.bookings.schema import UNREADABLE_TIMESTAMP, RowOrigin

BOOKING_KEY = ["property", "booking_id"]  # each property may number its own bookings
CONTENT_COLUMNS = ["guest_id", "check_in", "check_out", "amount", "outcome"]


def add_booking_index(rows: pl.DataFrame, *extra_keys: str) -> pl.DataFrame:
    """Add `booking_index`: the index of the first row with the same `BOOKING_KEY` and `extra_keys`.

    Grouping by this integer is faster than grouping by the key columns.
    """
    first_row_index = pl.col("booking_index").first().over(*BOOKING_KEY, *extra_keys)
    return rows.with_row_index("booking_index").with_columns(first_row_index)


def hash_content(discriminator: pl.Expr) -> pl.Expr:
    """Return an expression that hashes `CONTENT_COLUMNS` and `discriminator`, as Int128 so that hashes can be summed.

    Cancelled, no-show, tentative and excluded rows all hash to 0: none can count, so their differences are no conflict.
    """
    content_hash = pl.struct(*CONTENT_COLUMNS, discriminator).hash() // 2
    never_counts = pl.col("outcome").is_in([*INVALID_STATUSES, "excluded"])
    return pl.when(never_counts).then(0).otherwise(content_hash).cast(pl.Int128)


def rank_row_versions(rows: pl.DataFrame, source: SourceSettings, origins: Sequence[RowOrigin]) -> pl.DataFrame:
    """Rank each row as one version of its booking or, if it has a `line_id`, of that line.

    Add `booking_index` and `content_hash` to `rows`, then return and raise as `rank_versions` does.
    """
    # Copies of a booking may differ in unmapped cells from file to file. Within one file, such a difference (room 101,
    # room 102) suggests separate lines, so only there is `discriminator_hash` included in the content.
    discriminator = pl.when(pl.col("discriminator_hash").n_unique().over(*BOOKING_KEY, "file") > 1).then(
        "discriminator_hash"
    )
    versions = add_booking_index(rows.with_columns(content_hash=hash_content(discriminator)), "line_id")
    return rank_versions(versions, source, origins)


def rank_versions(versions: pl.DataFrame, source: SourceSettings, origins: Sequence[RowOrigin]) -> pl.DataFrame:
    """Sort the versions of each `booking_index` from oldest to latest, and flag the latest.

    For example, with `file_order: name` and no `updated_at`:

        booking_id  file   amount  ->  is_latest  latest_index
        7           a.csv  100         false      1
        7           b.csv  120         true       1
        8           a.csv  50          true       2

    Args:
        versions: One row per version, with `booking_index`, `content_hash`, `updated_at`, `file` and `line`.

    Returns:
        The sorted versions, with `file_rank`, `is_updated_at_unreadable`, `is_latest` and `latest_index` added.
        `updated_at` is null for all versions of a booking if it was null for any.

    Raises:
        AmbiguousInputError: A version differs in content from the latest, and their order is unknown, because they
            tie or because the `updated_at` of either is unreadable. Without `file_order`, booking 7 above is a tie.
    """
    file_ranks = pl.Series([origin.file_rank if source.file_order else 0 for origin in origins])
    has_all_timestamps = pl.col("updated_at").null_count().over("booking_index") == 0
    ranked = (
        versions.with_columns(
            file_rank=pl.lit(file_ranks).gather("file"),
            is_updated_at_unreadable=pl.col("updated_at").eq_missing(UNREADABLE_TIMESTAMP),
            updated_at=pl.when(has_all_timestamps).then("updated_at"),
        )
        .sort("booking_index", "updated_at", "file_rank", "file", "line")
        .with_columns(is_latest=pl.col("booking_index").ne_missing(pl.col("booking_index").shift(-1)))
        .with_columns(latest_index=pl.when("is_latest").then(pl.int_range(pl.len())).backward_fill())
    )

    latest = ranked[ranked["latest_index"]]  # row-aligned with `ranked`
    is_tied = ranked["updated_at"].eq_missing(latest["updated_at"]) & (ranked["file_rank"] == latest["file_rank"])
    is_order_unknown = is_tied | ranked["is_updated_at_unreadable"] | latest["is_updated_at_unreadable"]
    conflict_indices = (is_order_unknown & (ranked["content_hash"] != latest["content_hash"])).arg_true()
    if len(conflict_indices):
        index = conflict_indices[0]
        raise build_version_conflict_error(
            ranked.row(index, named=True), latest.row(index, named=True), source, origins
        )
    return ranked


def get_superseded_indices(ranked: pl.DataFrame) -> pl.Series:
    """Return the `row_index` of each version in `ranked`, the result of `rank_row_versions`, that is not the latest."""
    return ranked.filter(~pl.col("is_latest"))["row_index"]
