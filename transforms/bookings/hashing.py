"""Hashes of bookings and guests, used to partition rows and to skip the rows that cannot be duplicates.

Rows are partitioned by guest, but deduplication needs all rows of a booking in one partition. The bucket keys identify
the few bookings whose rows belong to guests in different buckets, so that only those rows are moved.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hotel_rfm.transforms.bookings.schema import cast_to_row_schema, has_column

BUCKET_COUNT = 64  # a row's bucket is its hash modulo this; a partition consists of one or more buckets
# Not the default seed: ids partitioned by that hash look low-cardinality to polars, which then writes them slowly,
# with dictionary encoding.
_GUEST_HASH_SEED = 3
_PROPERTY_HASH_SEED = 1

HashArray = NDArray[np.uint64]


def hash_bookings(rows: pl.DataFrame) -> pl.Series:
    """Return a hash for each row that is equal for any two rows that could be the same booking.

    It covers `property` and `booking_id`, or `guest_id`, `check_in` and `amount` in place of a null `booking_id`.
    The hash is divided by `BUCKET_COUNT`, so that a bucket number can be packed into the same 64 bits.
    """
    hashes = rows["booking_id"].hash()
    if rows["booking_id"].has_nulls():
        content_hashes = rows.select("guest_id", "check_in", "amount").hash_rows()
        hashes = content_hashes.zip_with(rows["booking_id"].is_null(), hashes)
    if has_column(rows, "property") and rows["property"].count():
        property_hashes = cast_to_row_schema(rows, "property")["property"].hash(seed=_PROPERTY_HASH_SEED)
        hashes = (hashes ^ property_hashes).zip_with(rows["property"].is_not_null(), hashes)
    return hashes // BUCKET_COUNT


def hash_guests(rows: pl.DataFrame) -> pl.Series:
    """Return the partitioning hash of each row's `guest_id`.

    If `rows` has a `booking_id` column, a row with a null `guest_id` gets its booking's hash, so that such rows do not
    skew one partition.
    """
    hashes = rows["guest_id"].hash(_GUEST_HASH_SEED)
    if rows["guest_id"].has_nulls() and "booking_id" in rows.columns:
        return hash_bookings(rows).zip_with(rows["guest_id"].is_null(), hashes)
    return hashes


def compute_booking_bucket_keys(rows: pl.DataFrame) -> pl.DataFrame:
    """Return a frame with one column, `key`: each row's booking hash, with its guest's bucket in the low bits."""
    return (hash_bookings(rows) * BUCKET_COUNT + hash_guests(rows) % BUCKET_COUNT).to_frame("key")


def find_cross_bucket_bookings(bucket_keys: pl.DataFrame) -> HashArray:
    """Return the sorted hashes of the bookings that have rows in more than one bucket.

    `bucket_keys` is output of `compute_booking_bucket_keys`, and must contain either all keys of a booking or none.
    """
    keys = np.sort(bucket_keys["key"].to_numpy())
    booking_hashes = keys // BUCKET_COUNT
    is_same_booking = booking_hashes[1:] == booking_hashes[:-1]
    return np.unique(booking_hashes[1:][is_same_booking & (keys[1:] != keys[:-1])])


def has_booking_hash_in(rows: pl.DataFrame, booking_hashes: HashArray) -> pl.Series:
    """Return a mask of the rows whose booking hash is in `booking_hashes`, which must be sorted and not empty."""
    row_hashes = hash_bookings(rows).to_numpy()
    return pl.Series(booking_hashes.take(np.searchsorted(booking_hashes, row_hashes), mode="clip") == row_hashes)


def find_duplicate_candidates(rows: pl.DataFrame) -> pl.Series:
    """Return a mask of the rows that share their booking hash with another row.

    Most bookings have a single row, and sorting the hashes rules those out more cheaply than grouping by key.
    """
    hashes = hash_bookings(rows)
    sorted_hashes = np.sort(hashes.to_numpy())
    repeated_hashes = sorted_hashes[1:][sorted_hashes[1:] == sorted_hashes[:-1]]
    if not len(repeated_hashes):
        return pl.repeat(False, rows.height, eager=True)
    return hashes.is_in(pl.Series(repeated_hashes).implode())
