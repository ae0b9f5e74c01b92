"""Storage for the chunks of a partitioned frame: in memory up to a capacity, and in temporary files beyond it."""

import shutil
import uuid
import weakref
from collections.abc import Sequence
from pathlib import Path

import polars as pl

# Some rows of one partition: in memory, or spilled to an Arrow IPC stream file.
type Chunk = pl.DataFrame | Path


class ChunkStore:
    """A memory capacity, and a directory for the chunks that exceed it.

    A pickled copy on a Dask worker spills to the same directory. The directory is deleted when the original store is
    garbage-collected.
    """

    def __init__(self, temp_directory: Path, capacity_bytes: int) -> None:
        """Create a uniquely named directory in `temp_directory`, which is deleted when the store is finalized."""
        self._free_bytes = capacity_bytes
        self._directory = temp_directory / uuid.uuid4().hex
        self._directory.mkdir()
        weakref.finalize(self, shutil.rmtree, self._directory, ignore_errors=True)

    def reserve_memory(self, size_bytes: int) -> bool:
        """Deduct `size_bytes` and return True if it is less than the free capacity. Otherwise return False."""
        if size_bytes >= self._free_bytes:
            return False
        self._free_bytes -= size_bytes
        return True

    def spill_frame(self, frame: pl.DataFrame) -> Path:
        """Write `frame` to a new file and return its path. Names are unique, so a retried task overwrites nothing."""
        path = self._directory / f"{uuid.uuid4().hex}.arrow"
        frame.write_ipc_stream(path)  # faster than write_ipc for small frames
        return path


def load_chunks(chunks: Sequence[Chunk], schema: pl.Schema) -> pl.DataFrame:
    """Concatenate `chunks` into one frame with `schema`. A column that a chunk lacks is null in that chunk's rows.

    Spilled chunks are read from disk. Columns outside `schema` are dropped, and no chunks give an empty frame.
    """
    if not chunks:
        return schema.to_frame()
    frames = [pl.read_ipc_stream(chunk) if isinstance(chunk, Path) else chunk for chunk in chunks]
    rows = frames[0] if len(frames) == 1 else pl.concat(frames, how="diagonal_relaxed").rechunk()
    if rows.schema == schema:
        return rows
    nulls = pl.Series([None]).new_from_index(0, rows.height)
    return pl.DataFrame({name: rows.get_column(name, default=nulls).cast(dtype) for name, dtype in schema.items()})
