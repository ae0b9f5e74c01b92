"""Exact money: an integer number of *money units* (ten-thousandths) in the transforms, and a decimal in the tables."""

from decimal import Decimal

import polars as pl

DECIMAL_SCALE = 4
MONEY_UNITS = 10**DECIMAL_SCALE  # in one unit of the currency
MONEY_DTYPE = pl.Decimal(18, DECIMAL_SCALE)  # for one booking or guest
MONEY_TOTAL_DTYPE = pl.Decimal(38, DECIMAL_SCALE)  # for sums over many


def to_decimal(units: int) -> Decimal:
    """Convert money units to a Decimal amount: 12_500 becomes 1.2500."""
    return Decimal(units).scaleb(-DECIMAL_SCALE)


def cast_to_decimal(units: pl.Expr, totals: bool = False) -> pl.Expr:
    """Convert an expression in money units to `MONEY_DTYPE` or, if `totals`, to the wider `MONEY_TOTAL_DTYPE`."""
    return units.cast(pl.Int128).reinterpret(dtype=MONEY_TOTAL_DTYPE if totals else MONEY_DTYPE)


def cast_decimal_to_units(decimals: pl.Expr) -> pl.Expr:
    """Convert a decimal expression, whose scale must be `DECIMAL_SCALE`, to Int64 money units."""
    return decimals.to_physical().cast(pl.Int64)


def sum_units(units: pl.Expr) -> pl.Expr:
    """Sum money units as Int128, so that the total cannot overflow."""
    return units.cast(pl.Int128).sum()
