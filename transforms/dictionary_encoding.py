"""Dictionary encoding of text columns, so that each distinct value is processed once.

A column of millions of rows typically has a few thousand distinct dates, or a handful of statuses.
"""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

_SAMPLE_ROW_COUNT = 2000
_MAX_DISTINCT_FRACTION = 0.95


@dataclass(frozen=True)
class DictionaryColumn:
    """A text column, stored as a dictionary of values and one code per row."""

    values: pl.Series  # String; the last value is null
    codes: pl.Series  # for each row, its index in `values`; never null

    @staticmethod
    def encode(text: pl.Series) -> DictionaryColumn:
        """Return the dictionary encoding of the String column `text`."""
        categories = pl.Categories.random()
        categorical = text.cast(pl.Categorical(categories))
        values, codes = categories.to_series(), categorical.to_physical()
        return DictionaryColumn(
            values.extend_constant(None, 1), codes.fill_null(len(values)) if codes.has_nulls() else codes
        )

    @staticmethod
    def encode_if_repetitive(text: pl.Series) -> DictionaryColumn:
        """Encode `text`, or give each row its own dictionary entry if its first rows are nearly all distinct.

        Timestamps seldom repeat, so deduplicating them costs more time than it saves.
        """
        if text.head(_SAMPLE_ROW_COUNT).n_unique() < _SAMPLE_ROW_COUNT * _MAX_DISTINCT_FRACTION:
            return DictionaryColumn.encode(text)
        return DictionaryColumn(text.extend_constant(None, 1), pl.int_range(len(text), dtype=pl.UInt32, eager=True))

    def expand(self, results: pl.Series) -> pl.Series:
        """Return one result per row, given `results` with one element per entry of `values`."""
        return results.gather(self.codes)

    def map_values(self, function: Callable[[str], object], dtype: pl.DataType | type[pl.DataType]) -> pl.Series:
        """Call `function` once per entry of `values`, with "" for null, and return one result per row."""
        return self.expand(pl.Series([function(value or "") for value in self.values], dtype=dtype))
