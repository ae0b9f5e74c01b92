"""The row ledger: the number of source rows (`rows`) and their total `amount`, in money units, for each `outcome`."""

from collections.abc import Iterable

import polars as pl

from hotel_rfm.transforms.bookings.outcomes import INVALID_STATUSES, OUTCOME_DTYPE, OUTCOMES
from hotel_rfm.transforms.money import MONEY_TOTAL_DTYPE, sum_units, to_decimal

# Rows with these outcomes need no exchange rate, so their amounts may be in different currencies.
_OUTCOMES_WITHOUT_RATE = [*INVALID_STATUSES, "duplicate", "no_guest_id", "excluded"]


def sum_by_outcome(frame: pl.DataFrame) -> pl.DataFrame:
    """Return a partial ledger of `frame`, with one row for each outcome that occurs, in no particular order.

    `frame` has `outcome` and `amount`. If it also has `rows`, each of its rows represents that many source rows.
    The result has `outcome`, `rows` and `amount`, in money units.
    """
    row_count = pl.sum("rows") if "rows" in frame.columns else pl.len()
    return frame.group_by("outcome").agg(row_count.cast(pl.Int64).alias("rows"), sum_units(pl.col("amount")))


def combine_ledgers(ledgers: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Sum partial `ledgers` into one that lists all of `OUTCOMES` in order, including those with no rows."""
    zero_ledger = pl.DataFrame(
        {"outcome": list(OUTCOMES), "rows": 0, "amount": 0},
        {"outcome": OUTCOME_DTYPE, "rows": pl.Int64, "amount": pl.Int128},
    )
    return sum_by_outcome(pl.concat([zero_ledger, *ledgers])).sort("outcome")


def get_outcome_row_count(ledger: pl.DataFrame, outcome: str) -> int:
    """Return the number of source rows with `outcome`."""
    return int(ledger.filter(outcome=outcome)["rows"].sum())


def get_outcome_amount(ledger: pl.DataFrame, outcome: str) -> int:
    """Return the total amount, in money units, of the source rows with `outcome`."""
    return int(ledger.filter(outcome=outcome)["amount"].sum())


def build_ledger_table(ledger: pl.DataFrame, has_mixed_currencies: bool) -> pl.DataFrame:
    """Return the table `row_ledger`, which is `ledger` with decimal amounts.

    If `has_mixed_currencies`, the amount is null for each outcome whose rows need no exchange rate.
    """
    omitted_outcomes = _OUTCOMES_WITHOUT_RATE if has_mixed_currencies else []
    amounts = [None if outcome in omitted_outcomes else to_decimal(amount) for outcome, _, amount in ledger.iter_rows()]
    return ledger.with_columns(amount=pl.Series(amounts, dtype=MONEY_TOTAL_DTYPE))
