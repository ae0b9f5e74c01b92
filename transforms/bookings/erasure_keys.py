"""The keys by which the suppression list recognizes an erased guest's bookings under another guest id.

Their hashes are stored, so the text of a key is part of the stored format.
"""

from datetime import date

import polars as pl

# Any one key identifies a booking, so that it is recognized after a change of its property, its amount or its id.
_COLUMNS_BY_KEY_TYPE = {
    "booking_at_property": ["booking_id", "property", "check_in"],
    "booking_with_amount": ["booking_id", "check_in", "check_out", "amount"],
    "stay": ["property", "check_in", "check_out", "amount"],
}
KEY_TYPES = list(_COLUMNS_BY_KEY_TYPE)


def list_erasure_keys(bookings: pl.LazyFrame, has_stay_key: pl.Expr) -> pl.LazyFrame:
    """Return `guest_id`, `check_out`, `type` and `value` for each key of `bookings`, which have `BOOKING_SCHEMA`.

    `property` must be normalized. The key `stay` has no booking id, so only the rows of `has_stay_key` get it.
    """
    keys = []
    for key_type, columns in _COLUMNS_BY_KEY_TYPE.items():
        rows = bookings.filter(pl.col("booking_id").is_not_null() if "booking_id" in columns else has_stay_key)
        value = pl.concat_str(pl.col(columns).cast(pl.String).fill_null(""), separator="|")
        keys.append(rows.select("guest_id", "check_out", type=pl.lit(key_type), value=value))
    return pl.concat(keys)


def list_own_keys(bookings: pl.LazyFrame, is_erased: pl.Expr, as_of: date) -> pl.LazyFrame:
    """Return the `guest_id`, `type` and `value` of the keys that only the guests whom `is_erased` selects have.

    An upcoming booking can still be changed or cancelled, so it is used only for a guest who has no past one.
    """
    is_past = pl.col("check_out") <= as_of
    own_bookings = bookings.filter(is_erased).filter(is_past | ~is_past.any().over("guest_id"))
    other_keys = list_erasure_keys(bookings.remove(is_erased), is_past)
    return list_erasure_keys(own_bookings, is_past).join(other_keys, on=["type", "value"], how="anti").drop("check_out")
