"""Finds e-mail addresses in text, in the one form in which they are compared."""

from collections.abc import Callable, Sequence

import polars as pl

from hotel_rfm.transforms.bookings.schema import CARRY_PREFIX, list_prefixed_columns

# Excludes what surrounds an address in a cell or a request: `Ann <a@x.org>; b@x.org`, `mailto:a@x.org`, `lee|a@x.org`.
_ADDRESS_PATTERN = r"""[^\s@<>()\[\],;:|"'][^\s@<>()\[\],;:|"]*@[\w-]+(?:\.[\w-]+)*"""


def extract_addresses(text: pl.Expr) -> pl.Expr:
    """Return the list of the addresses in each value of `text`, in NFKC form and in lower case."""
    return text.str.normalize("NFKC").str.to_lowercase().str.extract_all(_ADDRESS_PATTERN)


def list_guest_addresses(guests: pl.LazyFrame, columns: Sequence[str]) -> pl.LazyFrame:
    """Return a `guest_id`, a `cell` and an `address` for each address in the text `columns` of `guests`."""
    cells = pl.concat(guests.select("guest_id", cell=pl.selectors.by_name(column)) for column in columns)
    cells = cells.filter(pl.col("cell").str.contains("@", literal=True))
    return cells.with_columns(address=extract_addresses(pl.col("cell"))).explode("address").drop_nulls("address")


def remove_carried_addresses(
    rows: pl.DataFrame, is_suppressed: Callable[[pl.Series], pl.Series] | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Set each carried cell to null if it has an address that the mask `is_suppressed(addresses)` selects.

    Return the resulting `rows`, and the distinct `guest_id` and `address` of those cells.
    """
    if not (is_suppressed and (columns := list_prefixed_columns(CARRY_PREFIX, rows))):
        return rows, pl.DataFrame(schema={"guest_id": pl.String, "address": pl.String})
    addresses = list_guest_addresses(rows.lazy(), columns).collect()
    matches = addresses.filter(is_suppressed(addresses["address"]))
    cells = pl.selectors.by_name(columns).as_expr()
    rows = rows.with_columns(pl.when(~cells.is_in(matches["cell"].implode())).then(cells))
    return rows, matches.select("guest_id", "address").unique()
