"""The options with which every stored Parquet file is read and written."""

from pathlib import Path

import polars as pl

_ROW_GROUP_SIZE = 122_880  # DuckDB's row group size, because the DuckDB output is loaded from these files


def scan_parquet(path: Path) -> pl.LazyFrame:
    """Scan exactly the file `path`, without interpreting glob characters or Hive partitions in its name."""
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


def write_parquet(rows: pl.LazyFrame, path: Path, *, statistics: bool) -> None:
    """Stream `rows` to `path` with Snappy compression, which every BI tool reads.

    `statistics` says whether to store each row group's minimum and maximum values.
    """
    rows.sink_parquet(path, compression="snappy", statistics=statistics, row_group_size=_ROW_GROUP_SIZE)
