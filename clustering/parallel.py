"""Distribution of kernel calls over a thread pool.

Kernels release the GIL and run on Python threads. This compiles much faster than `numba.prange`, and is safe when
several fits run concurrently.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import numba

# Below this many points, the overhead of submitting a task to a thread exceeds the time saved.
MIN_POINTS_PER_THREAD = 16_384


def choose_thread_count(point_count: int) -> int:
    """Return the number of threads for `point_count` points, between 1 and NUMBA_NUM_THREADS.

    Each of several threads gets at least MIN_POINTS_PER_THREAD points.
    """
    return max(1, min(int(numba.config.NUMBA_NUM_THREADS), point_count // MIN_POINTS_PER_THREAD))


def split_range(length: int, part_count: int) -> list[tuple[int, int]]:
    """Split `range(length)` into `part_count` consecutive (start, stop) pairs whose lengths differ by at most 1."""
    return list(pairwise(length * part_index // part_count for part_index in range(part_count + 1)))


def map_in_threads[Item, Result](function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Call `function` concurrently on each of `items` (at least one), and return the results in the same order.

    The calling thread processes the first item, so a single item does not use the pool.
    An exception propagates without cancelling or waiting for the remaining calls.
    """
    futures = [_get_thread_pool(os.getpid()).submit(function, item) for item in items[1:]]
    return [function(items[0]), *(future.result() for future in futures)]


@cache
def _get_thread_pool(process_id: int) -> ThreadPoolExecutor:
    """Return this process's pool. `process_id` is the cache key, because threads do not survive a fork."""
    return ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS, thread_name_prefix="kmeans")
