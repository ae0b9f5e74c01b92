"""Hash-partitioned frames, for data that is too large to process at once. Rows with equal keys share a partition."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, chain
from pathlib import Path

import polars as pl

from hotel_rfm.config.errors import RunError
from hotel_rfm.flows.runtime.chunk_store import Chunk, ChunkStore, load_chunks
from hotel_rfm.flows.runtime.memory import copy_partition_string_buffers, copy_string_buffers, estimate_frame_bytes
from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.transforms.bookings.hashing import BUCKET_COUNT

_APPEND_BATCH_ROW_COUNT = 500_000


@dataclass(frozen=True)
class PartitionResult[Summary]:
    """What a function returns for one partition: a frame, which may be spilled, and a small in-memory summary."""

    frame: pl.DataFrame
    summary: Summary


@dataclass(frozen=True)
class MapResult[Summary]:
    """The result of `PartitionedFrame.map`: the output frame, and one summary per partition, in order."""

    frame: PartitionedFrame
    summaries: list[Summary]


class PartitionedFrame:
    """A frame whose rows are split by a hash into partitions, each a list of chunks in memory or on disk.

    `map`, `update`, `summarize` and `map_lazily` call `function(partition, *aligned_partitions)` once per partition.
    The `aligned` frames must have the same partition count and key. `function` must be picklable, because it may run
    on a Dask worker.

    Attributes:
        row_counts: The number of rows in each partition.
        appended_bytes: The estimated in-memory size of all appended rows, including those that were spilled.
    """

    def __init__(
        self, workspace: Workspace, partition_count: int = BUCKET_COUNT, schema: pl.Schema | None = None
    ) -> None:
        """Create `partition_count` empty partitions, and a spill directory in the workspace's temporary directory."""
        self._workspace = workspace
        self._store = _create_store(workspace, workspace.memory.row_capacity_bytes)
        self._partitions: list[list[Chunk]] = [[] for _ in range(partition_count)]
        self._schema = pl.Schema(schema)
        self.row_counts = [0] * partition_count
        self.appended_bytes = 0

    def __len__(self) -> int:
        """Return the number of partitions."""
        return len(self._partitions)

    def __getstate__(self) -> dict[str, object]:
        """Omit the workspace, which contains passwords. A copy on a Dask worker supports `scan` and `append`."""
        return {name: value for name, value in vars(self).items() if name != "_workspace"}

    def append(self, frame: pl.DataFrame, hashes: pl.Series) -> None:
        """Add each row of `frame` to the partition that its hash selects, preserving row order.

        `hashes` has one unsigned integer per row. The rows are spilled if they exceed the remaining memory capacity.
        """
        size_bytes = estimate_frame_bytes(frame)
        self.appended_bytes += size_bytes
        self._schema = _merge_schemas([self._schema, frame.schema])
        frame = frame.drop(column.name for column in frame if column.dtype == pl.Null)  # `load_chunks` restores them
        indexes = (hashes % BUCKET_COUNT % len(self)).alias("partition_index")
        rows_by_index = frame.hstack([indexes]).partition_by(indexes.name, as_dict=True, include_key=False)
        chunks: Sequence[Chunk]
        if self._store.reserve_memory(size_bytes):
            chunks = copy_partition_string_buffers(frame, list(rows_by_index.values()))
        else:
            chunks = [self._store.spill_frame(rows) for rows in rows_by_index.values()]
        for ((index,), rows), chunk in zip(rows_by_index.items(), chunks, strict=True):
            self._partitions[index].append(chunk)
            self.row_counts[index] += rows.height

    def append_all(self, rows: pl.LazyFrame, hash_rows: Callable[[pl.DataFrame], pl.Series]) -> None:
        """Stream `rows` into the partitions that `hash_rows(batch)` selects. The frame always gets their schema."""
        self._schema = _merge_schemas([self._schema, rows.collect_schema()])
        for batch in rows.collect_batches(chunk_size=_APPEND_BATCH_ROW_COUNT):
            self.append(batch, hash_rows(batch))

    def extend(self, other: PartitionedFrame) -> None:
        """Add the chunks of `other`, which must be a copy of this frame that was made while it was empty."""
        self._schema = _merge_schemas([self._schema, other._schema])
        self.appended_bytes += other.appended_bytes
        for index, chunks in enumerate(other._partitions):
            self._partitions[index] += chunks
            self.row_counts[index] += other.row_counts[index]

    def coalesce(self, partition_count: int) -> None:
        """Merge each partition `i` into partition `i % partition_count`, in place and without copying rows."""
        indexes = range(partition_count)
        self._partitions = [list(chain(*self._partitions[index::partition_count])) for index in indexes]
        self.row_counts = [sum(self.row_counts[index::partition_count]) for index in indexes]

    def repartition(self, hash_rows: Callable[[pl.DataFrame], pl.Series]) -> PartitionedFrame:
        """Return a new frame with the same rows and partition count, partitioned by `hash_rows(rows)`."""
        result = PartitionedFrame(self._workspace, len(self))
        for index in range(len(self)):
            rows = self._load_partition(index)
            result.append(rows, hash_rows(rows))
        return result

    def align(self, column: pl.Series) -> PartitionedFrame:
        """Return a one-column frame that is aligned with this one. `column` has one value per row, in `scan` order."""
        result = PartitionedFrame(self._workspace, len(self), column.to_frame().schema)
        result.row_counts = list(self.row_counts)
        result._partitions = [
            [column.slice(end - row_count, row_count).to_frame()]
            for end, row_count in zip(accumulate(self.row_counts), self.row_counts, strict=True)
        ]
        return result

    def map[Summary](
        self, function: Callable[..., PartitionResult[Summary]], *aligned: PartitionedFrame
    ) -> MapResult[Summary]:
        """Apply `function` to each partition, and return its frames as a new PartitionedFrame, with its summaries."""
        result = PartitionedFrame(self._workspace, len(self))
        return MapResult(result, result._replace_partitions(function, [self, *aligned], copy_strings=True))

    def update[Summary](
        self, function: Callable[..., PartitionResult[Summary]], *aligned: PartitionedFrame
    ) -> list[Summary]:
        """Replace each partition with the frame that `function` returns for it, and return the summaries.

        Each input is released as its result arrives, so the old and new frames are never both fully in memory.
        """
        return self._replace_partitions(function, [self, *aligned], copy_strings=False)

    def summarize[Summary](self, function: Callable[..., Summary], *aligned: PartitionedFrame) -> Iterator[Summary]:
        """Return an iterator over `function(partition, *aligned_partitions)`, in partition order.

        The results are never spilled. Except on Dask, nothing is computed until iteration starts.
        """
        inputs = ([frame._get_partition(index) for frame in (self, *aligned)] for index in range(len(self)))
        return self._workspace.runner.map_partitions(partial(_load_and_apply, function, _compute_probe_hash()), inputs)

    def map_lazily(self, function: Callable[..., pl.DataFrame], *aligned: PartitionedFrame) -> pl.LazyFrame:
        """Return the concatenated results of `function` as a LazyFrame, for output that is only written.

        Each partition's result is computed when it is read, and is not retained. `function` is also called on empty
        frames, to determine the schema. On Dask, the workers compute and spill all results before this returns.
        """
        if not self._workspace.runner.shares_memory:
            return self.map(partial(_apply_without_summary, function), *aligned).frame.scan()
        frames = [self, *aligned]
        schema = function(*(frame._schema.to_frame() for frame in frames)).schema
        return self._defer_partitions(
            lambda index: function(*(frame._load_partition(index) for frame in frames)), schema
        )

    def scan(self) -> pl.LazyFrame:
        """Return all rows as a LazyFrame, in partition order. Spilled partitions are loaded as they are read."""
        if any(isinstance(chunk, Path) for chunk in chain(*self._partitions)):
            return self._defer_partitions(self._load_partition, self._schema)
        return pl.concat([self._load_partition(index).lazy() for index in range(len(self))], parallel=False)

    def _get_partition(self, index: int) -> _StoredPartition:
        """Return the chunks, schema and row count of partition `index`, without loading it."""
        return _StoredPartition(self._partitions[index], self._schema, self.row_counts[index])

    def _load_partition(self, index: int) -> pl.DataFrame:
        """Return partition `index` as one DataFrame with the frame's schema, reading any spilled chunks."""
        return load_chunks(self._partitions[index], self._schema)

    def _defer_partitions(self, compute: Callable[[int], pl.DataFrame], schema: pl.Schema) -> pl.LazyFrame:
        """Return a LazyFrame that calls `compute(index)` for each partition in turn when it is executed."""
        deferred_frames = [pl.defer(partial(compute, index), schema=schema) for index in range(len(self))]
        return pl.concat(deferred_frames, parallel=False)

    def _replace_partitions[Summary](
        self, function: Callable[..., PartitionResult[Summary]], inputs: list[PartitionedFrame], *, copy_strings: bool
    ) -> list[Summary]:
        """Set this frame's partitions to the results of `function` on `inputs`, and return the summaries.

        With `copy_strings`, results that stay in memory share no string buffers with the inputs.
        """
        store = _create_store(self._workspace, self._workspace.memory.result_capacity_bytes)
        results = inputs[0].summarize(partial(_apply_and_store, function, store, copy_strings), *inputs[1:])
        summaries, schemas = [], []
        for index, (partition, summary) in enumerate(results):
            self._partitions[index], self.row_counts[index] = partition.chunks, partition.row_count
            summaries.append(summary)
            schemas.append(partition.schema)
        self._store, self._schema = store, _merge_schemas(schemas)
        return summaries


@dataclass(frozen=True)
class _StoredPartition:
    """One partition, in the form that is sent to and from a thread or a Dask worker."""

    chunks: list[Chunk]
    schema: pl.Schema
    row_count: int


def _create_store(workspace: Workspace, capacity_bytes: int) -> ChunkStore:
    """Create a store in the temporary directory. On Dask it spills every chunk, so that all workers can read it."""
    return ChunkStore(workspace.temp_directory, capacity_bytes if workspace.runner.shares_memory else 0)


def _merge_schemas(schemas: list[pl.Schema]) -> pl.Schema:
    """Return the schema with each column's common supertype. A column that one source file lacks is Null there.

    Empty schemas are ignored. All others must have the same column names.
    """
    distinct = list({tuple(schema.items()): schema for schema in schemas if schema}.values()) or [pl.Schema()]
    if len(distinct) == 1:
        return distinct[0]
    return pl.concat((schema.to_frame() for schema in distinct), how="vertical_relaxed").schema


def _load_and_apply[Result](
    function: Callable[..., Result], expected_probe_hash: int, partitions: list[_StoredPartition]
) -> Result:
    """Load `partitions` and pass them to `function`. Raise RunError if this process hashes keys differently."""
    if _compute_probe_hash() != expected_probe_hash:
        raise RunError(
            f"A Dask worker's polars {pl.__version__} computes different hashes than the polars that runs the flow. "
            "Install the same polars version on all machines."
        )
    return function(*(load_chunks(partition.chunks, partition.schema) for partition in partitions))


def _apply_and_store[Summary](
    function: Callable[..., PartitionResult[Summary]], store: ChunkStore, copy_strings: bool, *frames: pl.DataFrame
) -> tuple[_StoredPartition, Summary]:
    """Call `function(*frames)`, and keep the resulting frame in memory or spill it, as `store` allows.

    Return the stored partition and the summary. With `copy_strings`, a frame in memory gets its own string buffers.
    """
    result = function(*frames)
    chunk: Chunk
    if store.reserve_memory(estimate_frame_bytes(result.frame)):
        chunk = copy_string_buffers(result.frame) if copy_strings else result.frame
    else:
        chunk = store.spill_frame(result.frame)
    return _StoredPartition([chunk], result.frame.schema, result.frame.height), result.summary


def _apply_without_summary(function: Callable[..., pl.DataFrame], *frames: pl.DataFrame) -> PartitionResult[None]:
    return PartitionResult(function(*frames), None)


@cache
def _compute_probe_hash() -> int:
    """Hash a constant, to compare hash functions between processes. polars' hashes can change with its version."""
    return int(pl.Series(["hotel-rfm"]).hash().item())
