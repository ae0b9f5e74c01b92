"""Conversion of Arrow streams, from DuckDB or PostgreSQL, to polars DataFrames."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from arro3.core import RecordBatchReader


class StreamError(Exception):
    """An error raised while a stream was read. Arrow's C interface preserves the message but not the type."""


def iter_arrow_chunks(stream: Any) -> Iterator[pl.DataFrame]:
    """Yield a DataFrame for each record batch of an object that has `__arrow_c_stream__`.

    Raise StreamError, with the original message, for any error while reading.
    """
    try:
        for record_batch in RecordBatchReader.from_arrow(stream):
            yield pl.DataFrame(record_batch)
    except Exception as error:
        raise StreamError(str(error).removeprefix("C Data interface error: ")) from None
