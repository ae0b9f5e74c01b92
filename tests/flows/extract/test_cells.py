"""Conversion of Python values of mixed types to columns."""

import polars as pl
from hypothesis import example, given
from hypothesis import strategies as st

from hotel_rfm.flows.extract.cells import iter_mixed_chunks

CELL_STRATEGIES = [st.text(), st.dates(), st.floats(), st.integers(-(10**9), 10**9).map(lambda cents: cents / 100)]


def convert_cells(cells):
    return pl.concat(iter_mixed_chunks(iter([[cell] for cell in cells]), [0])).unnest("0")


@given(st.one_of(st.lists(strategy | st.none(), min_size=1) for strategy in CELL_STRATEGIES))
@example([-0.0, 12.0, 0.0001, 999_999_999_999_999.9])
def test_cell_converts_identically_in_uniform_and_mixed_columns(cells):
    assert convert_cells(cells).equals(convert_cells([*cells, True])[:-1])
