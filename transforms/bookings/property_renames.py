"""Recognizes a property that the source's files list under two names, because it was renamed between two exports.

Two names are one property if no file has both, and they share many bookings. A booking's *signature* is a hash of its
guest, its check-in and its booking id or, without one, its amount.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import date

import polars as pl

from hotel_rfm.transforms.bookings.schema import cast_to_row_schema

_MIN_SHARED_BOOKING_COUNT = 5
# Of one name's bookings that arrive after the median shared one. A few guests whom one hotel passed on to another
# stay far below it. Files with only each day's changes reach about a half.
_MIN_SHARED_FRACTION = 1 / 3


def can_have_renamed_properties(rows_by_file: pl.DataFrame) -> bool:
    """Return whether no single file has every property. `rows_by_file` has one row per `file` and `property`."""
    named = rows_by_file.drop_nulls("property")
    return named.height > 0 and named.group_by("file").len()["len"].max() != named["property"].n_unique()


def find_shared_bookings(rows: pl.DataFrame) -> pl.DataFrame:
    """Return `property`, `other_property` and `check_in` for each signature that `rows` have under both names."""
    signatures = _select_signatures(rows).with_columns(property_hash=pl.col("property").hash())
    is_shared = pl.min("property_hash").over("signature") != pl.max("property_hash").over("signature")
    shared = signatures.filter(is_shared).unique()
    pairs = shared.join(shared.select("signature", other_property="property"), on="signature")
    return pairs.filter(pl.col("property") < pl.col("other_property")).select("property", "other_property", "check_in")


def count_arrivals(rows: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """Return the number of distinct `bookings` in `rows` by `property` and `check_in`, for the properties `names`."""
    signatures = _select_signatures(rows).filter(pl.col("property").is_in(names)).unique()
    return signatures.group_by("property", "check_in").agg(bookings=pl.len())


def find_property_renames(
    shared_bookings: pl.DataFrame,
    rows_by_file: pl.DataFrame,
    file_ranks: Sequence[int],
    load_arrivals: Callable[[list[str]], pl.DataFrame],
) -> dict[str, str]:
    """Return the newest name of each property's older names.

    Args:
        shared_bookings: The results of `find_shared_bookings` for all partitions.
        rows_by_file: One row per `file` and `property`.
        file_ranks: Each file's rank in `source.file_order`. In a tie, the name with the later arrival is newer.
        load_arrivals: Returns the results of `count_arrivals` for the given names, for all partitions.
    """
    files_by_name = dict(rows_by_file.group_by("property").agg("file").iter_rows())
    check_ins_by_pair = {
        (name, other_name): sorted(check_ins)
        for name, other_name, check_ins in shared_bookings.group_by("property", "other_property").all().iter_rows()
        if len(check_ins) >= _MIN_SHARED_BOOKING_COUNT
        and set(files_by_name[name]).isdisjoint(files_by_name[other_name])
    }
    if not check_ins_by_pair:
        return {}
    arrivals = load_arrivals(sorted({*pair for pair in check_ins_by_pair}))

    def get_recency(name: str) -> tuple[int, date, int]:
        """Return a sort key by which a property's newer name comes later."""
        files = files_by_name[name]
        return max(file_ranks[file] for file in files), max(arrivals.filter(property=name)["check_in"]), max(files)

    aliases_by_name: dict[str, frozenset[str]] = {}
    for pair, check_ins in check_ins_by_pair.items():
        median_check_in = check_ins[(len(check_ins) - 1) // 2]
        later_arrivals = arrivals.filter(pl.col("check_in") >= median_check_in)
        booking_count = min(int(later_arrivals.filter(property=name)["bookings"].sum()) for name in pair)
        if sum(check_in >= median_check_in for check_in in check_ins) > _MIN_SHARED_FRACTION * booking_count:
            aliases = frozenset({*aliases_by_name.get(name, [name]) for name in pair})
            aliases_by_name |= dict.fromkeys(aliases, aliases)
    newest_names = {name: max(aliases, key=get_recency) for name, aliases in sorted(aliases_by_name.items())}
    return {name: newest_name for name, newest_name in newest_names.items() if name != newest_name}


def rename_properties(renames: Mapping[str, str], column: str = "property") -> pl.Expr:
    """Return `column` with each key of `renames` replaced by its value."""
    return pl.col(column).replace(dict(renames)) if renames else pl.col(column)


def _select_signatures(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the `signature`, `property` and `check_in` of the `rows` that have a guest, a property and a date."""
    booking_id = pl.col("booking_id")
    booking_hash = pl.when(booking_id.is_not_null()).then(booking_id.hash(1)).otherwise(pl.col("amount").hash(1))
    signature = pl.when(pl.col("guest_id").is_not_null()).then(
        pl.col("guest_id").hash() ^ booking_hash ^ pl.col("check_in").hash(2)
    )
    typed_rows = cast_to_row_schema(rows["guest_id", "booking_id", "property", "check_in", "amount"], "booking_id")
    return typed_rows.select("property", "check_in", signature=signature).drop_nulls()
