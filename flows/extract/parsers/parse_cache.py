"""A cache of parse results across batches. Amounts and times of day recur, so each distinct text is parsed once."""

from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hotel_rfm.flows.runtime.memory import copy_string_buffers
from hotel_rfm.transforms.dictionary_encoding import DictionaryColumn

MAX_CACHED_VALUE_COUNT = 500_000


class ParseCache:
    """Memoizes `parse_values`, which takes a String column and returns a frame with one row per value.

    The cache is cleared before a batch if it contains more than MAX_CACHED_VALUE_COUNT values.
    """

    _last_batch: pl.Series  # Categorical; polars keeps the categories only while a column uses them
    _values: pl.Series  # in the order of their category codes
    _results: list[pl.DataFrame]  # empty, or one frame with a row for each of `_values`

    def __init__(self, parse_values: Callable[[pl.Series], pl.DataFrame]) -> None:
        self._parse_values = parse_values
        self._clear_entries()

    def parse_column(self, text: pl.Series) -> tuple[DictionaryColumn, pl.DataFrame]:
        """Return `text` dictionary-encoded, and a frame with the parse result of each dictionary entry.

        The dictionary also contains the cached values of earlier batches, and ends with a null entry. New values are
        added to the cache.
        """
        if len(self._values) > MAX_CACHED_VALUE_COUNT:
            self._clear_entries()
        text = text.rechunk()  # `gather` is faster on a single chunk
        self._last_batch = text.cast(self._last_batch.dtype)
        codes = self._last_batch.to_physical()
        new_values = text.gather(_find_row_per_code(codes, min_code=len(self._values)))
        new_values = copy_string_buffers(new_values.to_frame("text")).to_series().extend_constant(None, 1)
        values = pl.concat([self._values, new_values], rechunk=True)
        results = pl.concat([*self._results, self._parse_values(new_values)], rechunk=True)
        self._values, self._results = values[:-1], [results[:-1]]  # without the trailing null entry
        return DictionaryColumn(values, codes.fill_null(len(self._values))), results

    def _clear_entries(self) -> None:
        self._last_batch = pl.Series(dtype=pl.Categorical(pl.Categories.random()))
        self._values, self._results = pl.Series(dtype=pl.String), []


def _find_row_per_code(codes: pl.Series, min_code: int) -> NDArray[np.uint32]:
    """Return the index of one row for each code from `min_code` to the largest in `codes`, in the order of codes."""
    row_indices = (codes >= min_code).arg_true().to_numpy()
    code_offsets = codes.gather(row_indices).to_numpy().astype(np.int64) - min_code
    row_index_by_offset = np.zeros(code_offsets.max(initial=-1) + 1, np.uint32)
    row_index_by_offset[code_offsets] = row_indices
    return row_index_by_offset
