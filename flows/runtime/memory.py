"""Memory accounting: the budget that follows from `execution.memory_limit`, and the memory that a frame retains."""

import math
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import psutil

from hotel_rfm.config.errors import InputError
from hotel_rfm.config.settings import ExecutionSettings
from hotel_rfm.transforms.bookings.hashing import BUCKET_COUNT

# A linear model of peak memory, fitted to the runs with a limit in docs/performance.md.
BASE_BYTES = 480 * 10**6  # the libraries, plus the smallest batch or two partitions in progress
BYTES_PER_GUEST = 130  # during clustering

_DEFAULT_LIMIT_FRACTION = 0.6  # of the installed memory
_MAX_ROW_CAPACITY_BYTES = 600 * 10**6  # beyond this size, spilling is equally fast
_MAX_RESULT_CAPACITY_BYTES = 480 * 10**6
_MIN_BATCH_BYTES = 2 * 10**6
_MAX_BATCH_BYTES = 32 * 10**6
_MAX_PARTITION_BYTES = 16 * 10**6  # larger partitions exceed the CPU cache
_MIN_PARTITION_CONCURRENCY = 2
_MAX_PARTITION_CONCURRENCY = 8
_BYTES_PER_CONCURRENT_PARTITION = 2 * 10**9

# polars stores a 16-byte view per string. It contains a short string itself, and points into a buffer for a long one.
_STRING_VIEW_BYTES = 16
_MAX_INLINE_STRING_BYTES = 12


@dataclass(frozen=True)
class MemoryBudget:
    """A run's memory limit, and the capacities, batch size and concurrency that keep the run within it."""

    limit_bytes: int

    @staticmethod
    def from_settings(execution: ExecutionSettings) -> MemoryBudget:
        """Return the budget for `execution.memory_limit`. Raise InputError if the limit is below BASE_BYTES.

        The default is 60% of the machine's or container's memory, raised to twice BASE_BYTES if that much exists.
        """
        if execution.memory_limit is None:
            installed_bytes = min([psutil.virtual_memory().total, *read_cgroup_limits()])
            limit_bytes = min(installed_bytes, max(int(installed_bytes * _DEFAULT_LIMIT_FRACTION), 2 * BASE_BYTES))
        else:
            limit_bytes = int(execution.memory_limit)
        budget = MemoryBudget(limit_bytes)
        budget.validate_guest_count(0)
        return budget

    @property
    def row_capacity_bytes(self) -> int:
        """The size up to which a frame's appended rows stay in memory. Further rows are spilled to disk.

        It is a twelfth of the limit above BASE_BYTES, capped at _MAX_ROW_CAPACITY_BYTES.
        """
        return min(_MAX_ROW_CAPACITY_BYTES, (self.limit_bytes - BASE_BYTES) // 12)

    @property
    def result_capacity_bytes(self) -> int:
        """The size up to which a step's resulting frame stays in memory. Further partitions are spilled to disk.

        It is `row_capacity_bytes`, capped at _MAX_RESULT_CAPACITY_BYTES. The bookings and the guests both use it during
        clustering.
        """
        return min(_MAX_RESULT_CAPACITY_BYTES, self.row_capacity_bytes)

    @property
    def duckdb_bytes(self) -> int:
        """The `memory_limit` of a DuckDB connection: a quarter of `limit_bytes`."""
        return self.limit_bytes // 4

    @property
    def batch_bytes(self) -> int:
        """The source batch size: _MIN_BATCH_BYTES plus 2% of the limit above BASE_BYTES, up to _MAX_BATCH_BYTES."""
        return min(_MAX_BATCH_BYTES, _MIN_BATCH_BYTES + (self.limit_bytes - BASE_BYTES) // 50)

    @property
    def partition_concurrency(self) -> int:
        """The number of partitions to process at once: polars' thread count plus 1, clamped to between 2 and 8.

        Above 2, each needs _BYTES_PER_CONCURRENT_PARTITION of the limit. A partition's thread often waits for the GIL
        or for polars' thread pool, and the extra one uses that idle time.
        """
        affordable_count = self.limit_bytes // _BYTES_PER_CONCURRENT_PARTITION
        return max(
            _MIN_PARTITION_CONCURRENCY, min(pl.thread_pool_size() + 1, _MAX_PARTITION_CONCURRENCY, affordable_count)
        )

    def choose_partition_count(self, row_bytes: int) -> int:
        """Return the partition count for rows that total `row_bytes`, from 1 to BUCKET_COUNT.

        It is the smallest power of two, so that buckets divide evenly, for which the mean partition exceeds neither
        `batch_bytes` nor _MAX_PARTITION_BYTES.
        """
        min_count = row_bytes / min(_MAX_PARTITION_BYTES, self.batch_bytes)
        return min(BUCKET_COUNT, 2 ** math.ceil(math.log2(max(min_count, 1))))

    def validate_guest_count(self, guest_count: int) -> None:
        """Raise InputError, with a sufficient limit, if clustering `guest_count` guests would exceed this limit."""
        required_bytes = BASE_BYTES + guest_count * BYTES_PER_GUEST
        if required_bytes > self.limit_bytes:
            task = f"Clustering {guest_count:,} guests" if guest_count else "A run"
            suggested_gigabytes = math.ceil(required_bytes / 1e8 + 0.5) / 10  # adds 50 MB, and rounds up to 0.1 GB
            raise InputError(
                f"{task} needs {required_bytes / 1e9:.2f} GB of memory, and the limit is "
                f"{self.limit_bytes / 1e9:.2f} GB. Set execution.memory_limit to {suggested_gigabytes}GB or more."
            )


def read_cgroup_limits(
    cgroup_root: Path = Path("/sys/fs/cgroup"), membership_path: Path = Path("/proc/self/cgroup")
) -> list[int]:
    """Return the memory limits, in bytes, of this process's control groups (v2 or v1) and of their ancestors.

    Groups without a numeric limit are omitted. The list is empty if `membership_path` does not exist.
    """
    lines = membership_path.read_text().splitlines() if membership_path.exists() else []
    groups = [Path(line.split(":", 2)[2].lstrip("/")) for line in lines]
    limit_paths = [
        path
        for group in groups
        for ancestor in (group, *group.parents)
        for path in (cgroup_root / ancestor / "memory.max", cgroup_root / "memory" / ancestor / "memory.limit_in_bytes")
    ]
    limits = [path.read_text().strip() for path in limit_paths if path.exists()]
    return [int(limit) for limit in limits if limit.isdigit()]


def estimate_frame_bytes(frame: pl.DataFrame) -> int:
    """Estimate the memory that `frame` occupies, including the string views that `estimated_size` omits."""
    return sum(_estimate_column_bytes(column) for column in frame)


def copy_string_buffers(frame: pl.DataFrame) -> pl.DataFrame:
    """Return `frame` with its strings of over _MAX_INLINE_STRING_BYTES copied to new buffers.

    Such a string points into the buffer of the batch that it was read in, and keeps that entire buffer in memory.
    """
    return copy_partition_string_buffers(frame, [frame])[0]


def copy_partition_string_buffers(frame: pl.DataFrame, partitions: list[pl.DataFrame]) -> list[pl.DataFrame]:
    """Return the `partitions` of `frame` with their long strings copied to new buffers, to release those of `frame`.

    Only `frame` is searched for long strings. If it has none, `partitions` itself is returned.
    """
    names = {column.name for column in frame if _has_long_strings(column)}
    if not names:
        return partitions
    # Concatenation writes a new buffer. For a few thousand rows, `with_columns` would cost more than the copy itself.
    return [pl.DataFrame([column + "" if column.name in names else column for column in rows]) for rows in partitions]


def _estimate_column_bytes(column: pl.Series) -> int:
    """Estimate a column's size. Strings count as inline unless their mean length exceeds the inline maximum."""
    value_bytes = int(column.estimated_size())
    if column.dtype != pl.String:
        return value_bytes
    buffer_bytes = value_bytes if value_bytes > _MAX_INLINE_STRING_BYTES * len(column) else 0
    return _STRING_VIEW_BYTES * len(column) + buffer_bytes


def _has_long_strings(column: pl.Series) -> bool:
    """Return whether `column` is a String column with a value of over _MAX_INLINE_STRING_BYTES."""
    return column.dtype == pl.String and column.str.len_bytes().gt(_MAX_INLINE_STRING_BYTES).any()
