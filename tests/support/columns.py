"""Inputs for tests that call the date and amount parsers directly."""

import polars as pl

from hotel_rfm.flows.extract.parsers.row_locations import RowLocations


def build_locations(row_count):
    """Return the locations of `row_count` required rows of one file, starting at line 1."""
    rows = pl.select(line=pl.int_range(1, row_count + 1, dtype=pl.UInt32), file=pl.lit(0, pl.UInt32))
    return RowLocations.from_frame(rows, is_required=True)
