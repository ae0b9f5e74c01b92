"""Finds the rows by which two large sets of rows may differ, from their hashes, in constant memory."""

import numpy as np
import polars as pl

_MAX_BUCKET_COUNT = 2**21  # 8 MB; a larger table is slower to update than the rows that it rules out are to pair


class ChecksumTable:
    """The differences between two sets' checksums. A hash's low bits select a bucket, and its high bits are summed."""

    def __init__(self, expected_row_count: int) -> None:
        """Create an empty table that suits sets of about `expected_row_count` rows."""
        self._checksums = np.zeros(min(_MAX_BUCKET_COUNT, 2 ** expected_row_count.bit_length()), np.uint32)
        self._row_count = 0

    def update(self, hashes: pl.Series, operation: np.ufunc) -> None:
        """Apply `operation`, `np.add` for one set and `np.subtract` for the other, to the buckets of `hashes`."""
        values = hashes.to_numpy()
        indices = values.view(np.int64) & (len(self._checksums) - 1)
        operation.at(self._checksums, indices, (values >> 32).astype(np.uint32))
        self._row_count += len(values)

    def estimate_selected_row_count(self) -> int:
        """Estimate how many rows of both sets `build_filter` selects."""
        return self._row_count * int(np.count_nonzero(self._checksums)) // len(self._checksums)

    def build_filter(self, hashes: pl.Expr) -> pl.Expr:
        """Return a mask of the `hashes` whose bucket differs between the sets. It is null for a null hash."""
        return pl.lit(pl.Series(self._checksums != 0)).gather(hashes & pl.lit(len(self._checksums) - 1, pl.UInt64))
