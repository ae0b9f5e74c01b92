"""The public k-means API, and the iteration loop that all algorithms share: convergence, Jc and empty clusters.

Jc is the sum of squared distances from the points to their centres (scikit-learn's inertia). The method and its
notation (Jc, ξ, α) are from Yi Jun, Lu Lu and Cao Dong, 改进的k-means算法在客户细分中的应用研究 (2009).
"""

import math
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from numbers import Integral
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from hotel_rfm.clustering.assignment import (
    AssignmentState,
    accumulate_squared_errors,
    assign_blocks,
    assign_points,
    compute_centre_distances,
    create_assignment_state,
    scatter_labels,
)
from hotel_rfm.clustering.blocks import TILE_SIZE, allocate_point_buffer, build_block_tree, choose_fixed_point_format
from hotel_rfm.clustering.initialization import choose_initial_centres
from hotel_rfm.clustering.jit import Float64Array, Int32Array, Int64Array
from hotel_rfm.clustering.kernel_cache import mark_cache_complete
from hotel_rfm.clustering.morton import compute_bounds, sort_in_morton_order
from hotel_rfm.clustering.parallel import choose_thread_count, map_in_threads, split_range

Algorithm = Literal["lloyd", "triangle", "triangle_blocks"]
ALGORITHMS: tuple[Algorithm, ...] = get_args(Algorithm)

# Squared distances and their sums must stay finite.
MAX_ABSOLUTE_VALUE = 1e100
# Row indices, including the padding of the last tile, must fit in int32.
MAX_POINTS = 2**31 - 64

_WARM_UP_POINTS = [[0.0], [1.0], [2.0]]


@dataclass(frozen=True)
class Fit:
    """The result of k-means. Its k is less than the requested k if there are fewer distinct points.

    Attributes:
        labels: (n,), the index of each point's nearest centre, in input order.
        centres: (k, d).
        jc: The sum of squared distances from the points to their nearest centres.
        iterations: The number of centre updates.
        converged: False if the fit stopped at `max_iterations` without meeting a convergence criterion.
        alpha: The mean number of distances computed per point and iteration.
        squared_errors: (k,), Jc by cluster.
        jc_by_iteration: Jc after each iteration's centre update, with that iteration's labels.
        distances_by_iteration: The number of distances computed in each iteration.
    """

    labels: Int32Array
    centres: Float64Array
    jc: float
    iterations: int
    converged: bool
    alpha: float
    squared_errors: Float64Array
    jc_by_iteration: list[float]
    distances_by_iteration: list[int]


def kmeans(
    points: ArrayLike,
    k: int = 9,
    xi: float = 1e-4,
    algorithm: Algorithm = "triangle_blocks",
    init: ArrayLike | None = None,
    seed: int = 0,
    max_iterations: int = 1000,
) -> Fit:
    """Partition `points` into `k` clusters.

    The labels, centres and Jc do not depend on `algorithm`, the row order or the number of threads. If there are fewer
    than `k` distinct points, emit a UserWarning and return one cluster per distinct point.

    Args:
        points: (n, d), with finite values within ±MAX_ABSOLUTE_VALUE. Not modified.
        k: The number of clusters, at least 1.
        xi: The convergence tolerance, at least 0. Iteration stops when Jc changes by less than this absolute amount,
            or when no centre moves.
        algorithm: "lloyd" computes every distance, "triangle" prunes centres for each point, and "triangle_blocks"
            prunes them for blocks of nearby points.
        init: The initial centres (k, d), or None for the best of several k-means++ restarts. Not modified.
        seed: The random seed of the restarts, at least 0.
        max_iterations: The iteration limit, at least 1.

    Raises:
        ValueError: If an argument has an invalid shape or value.
    """
    fit = Points(points).fit(k, xi, algorithm, init, seed, max_iterations)
    if len(fit.centres) < k:
        warnings.warn(f"k is reduced from {k} to {len(fit.centres)}, the number of distinct points.", stacklevel=2)
    return fit


@cache
def load_kernels() -> None:
    """Load the kernels of a default fit from the disk cache, or compile them, by running a minimal fit once.

    The fit runs on a worker thread, which never receives KeyboardInterrupt: numba can swallow that exception, or fail
    to release its compiler lock.
    """
    with ThreadPoolExecutor(1) as pool:
        pool.submit(kmeans, _WARM_UP_POINTS, 2).result()
    mark_cache_complete()


class Points:
    """A point set that is sorted and indexed once, for any number of fits and nearest-centre queries."""

    def __init__(self, points: ArrayLike) -> None:
        """Index a copy of `points` (n, d). Load or compile the kernels if necessary.

        Raise ValueError if `points` is empty, is not 2-dimensional, has over MAX_POINTS rows, or has a value that is
        NaN or beyond ±MAX_ABSOLUTE_VALUE.
        """
        # numba would compile separate kernels for a read-only or non-contiguous array.
        array = np.require(points, np.float64, ["C", "W", "E"])
        if array.ndim != 2 or array.size == 0 or len(array) > MAX_POINTS:
            raise ValueError(
                f"points must have shape (n, d) with 1 <= n <= {MAX_POINTS:,} and d >= 1; got shape {array.shape}."
            )
        self._point_count, self._feature_count = array.shape
        if self._point_count > len(_WARM_UP_POINTS):  # The fit inside load_kernels must not call it recursively.
            load_kernels()
        bounds = compute_bounds(array)
        if not (np.abs(bounds) <= MAX_ABSOLUTE_VALUE).all():
            _validate_values("points", array)
        point_buffer = allocate_point_buffer(self._point_count, self._feature_count)
        self._input_rows = sort_in_morton_order(array, bounds, point_buffer)
        fixed_point = choose_fixed_point_format(bounds, self._point_count)
        self._tree = build_block_tree(point_buffer, self._point_count, 1, fixed_point)

    def fit(
        self,
        k: int = 9,
        xi: float = 1e-4,
        algorithm: Algorithm = "triangle_blocks",
        init: ArrayLike | None = None,
        seed: int = 0,
        max_iterations: int = 1000,
    ) -> Fit:
        """Partition the points into `k` clusters. See `kmeans` for the arguments and errors.

        Unlike `kmeans`, emit no warning when `k` is reduced to the number of distinct points.
        """
        for name, value, minimum in (("k", k, 1), ("max_iterations", max_iterations, 1), ("seed", seed, 0)):
            if not isinstance(value, Integral) or value < minimum:
                raise ValueError(f"{name} must be an integer >= {minimum}; got {value!r}.")
        if not 0 <= xi < math.inf:
            raise ValueError(f"xi must be finite and >= 0; got {xi!r}.")
        if algorithm not in ALGORITHMS:
            raise ValueError(f"algorithm must be one of {', '.join(ALGORITHMS)}; got {algorithm!r}.")
        if init is None:
            centres = choose_initial_centres(self._tree, self._point_count, min(int(k), self._point_count), seed)
        else:
            centres = self._validate_centres("init", init, k)
        return self._run_iterations(centres, xi, algorithm, max_iterations)

    def find_nearest_centres(self, centres: ArrayLike) -> Int32Array:
        """Return the index (n,) of each point's nearest row of `centres` (k, d). A tie goes to the lowest index.

        Raise ValueError if `centres` has another shape, or a value that is NaN or beyond ±MAX_ABSOLUTE_VALUE.
        """
        valid_centres = self._validate_centres("centres", centres, len(np.asarray(centres)))
        state = create_assignment_state(self._tree, valid_centres)
        self._run_assignment_step(state, "triangle_blocks", write_all_labels=True)
        return self._restore_input_order(state.labels)

    def _validate_centres(self, name: str, centres: ArrayLike, k: int) -> Float64Array:
        """Return a float64 copy (k, d) of `centres`, or raise a ValueError that names the parameter `name`.

        Reject any other shape, and any value that is NaN or beyond ±MAX_ABSOLUTE_VALUE.
        """
        array = np.array(centres, np.float64, order="C")
        if array.shape != (k, self._feature_count):
            raise ValueError(f"{name} must have shape (k, d) = ({k}, {self._feature_count}); got shape {array.shape}.")
        _validate_values(name, array)
        return array

    def _run_iterations(self, centres: Float64Array, xi: float, algorithm: Algorithm, max_iterations: int) -> Fit:
        """Alternate assignment and update steps from `centres` (k, d), which is overwritten, and return the fit.

        Stop when no centre moves, when Jc changes by less than `xi`, or after `max_iterations`.
        """
        state = create_assignment_state(self._tree, centres)
        squared_resolution = self._tree.scale**-2  # Converts squared fixed-point units to the units of Jc.
        explained_sums: list[int] = []
        distance_counts: list[int] = []
        converged = False
        while not converged and len(explained_sums) < max_iterations:
            previous_centres = state.centres.copy()
            state, totals, distance_count = self._assign_without_empty_clusters(
                state, algorithm, write_all_labels=False
            )
            state.centres[:] = self._compute_means(totals)
            explained_sums.append(_compute_explained_sum_of_squares(totals))
            distance_counts.append(distance_count)
            converged = np.array_equal(previous_centres, state.centres) or (
                len(explained_sums) > 1 and abs(explained_sums[-1] - explained_sums[-2]) * squared_resolution < xi
            )

        state, totals, _ = self._assign_without_empty_clusters(state, algorithm, write_all_labels=True)
        squared_errors, _, _ = self._compute_squared_errors(state)
        jc = math.fsum(squared_errors)
        # Jc is computed from the points only once. About the cluster means, Jc plus the explained sum of squares is
        # constant, so exact differences of the explained sums give the Jc of the earlier iterations.
        squared_shifts = np.square(self._compute_means(totals) - state.centres).sum(axis=1)
        jc_about_means = jc - float(totals[:, -1] @ squared_shifts)
        final_explained_sum = _compute_explained_sum_of_squares(totals)
        return Fit(
            labels=self._restore_input_order(state.labels),
            centres=state.centres,
            jc=jc,
            iterations=len(explained_sums),
            converged=converged,
            alpha=sum(distance_counts) / (self._point_count * len(distance_counts)),
            squared_errors=squared_errors,
            jc_by_iteration=[
                max(0.0, jc_about_means + (final_explained_sum - explained_sum) * squared_resolution)
                for explained_sum in explained_sums
            ],
            distances_by_iteration=distance_counts,
        )

    def _assign_without_empty_clusters(
        self, state: AssignmentState, algorithm: Algorithm, write_all_labels: bool
    ) -> tuple[AssignmentState, Int64Array, int]:
        """Repeat the assignment step until no cluster is empty, moving an empty centre to the farthest point each time.

        Return the state, which is a new one if centres were removed, and the last step's totals and distance count.
        """
        while True:
            totals, distance_count = self._run_assignment_step(state, algorithm, write_all_labels)
            is_nonempty = totals[:, -1] > 0
            if is_nonempty.all():
                return state, totals, distance_count
            self._run_assignment_step(state, "triangle_blocks", write_all_labels=True)
            _, max_squared_distance, farthest_index = self._compute_squared_errors(state)
            if max_squared_distance > 0:
                tile, slot = divmod(farthest_index, TILE_SIZE)
                state.centres[is_nonempty.argmin()] = self._tree.tiles[tile, :, slot]
            else:  # Every point coincides with a centre, so there are fewer distinct points than centres.
                state = create_assignment_state(self._tree, state.centres[is_nonempty])

    def _run_assignment_step(
        self, state: AssignmentState, algorithm: Algorithm, write_all_labels: bool
    ) -> tuple[Int64Array, int]:
        """Assign the points in parallel, and return the cluster totals (k, d + 1) and the number of distances computed.

        `state.labels` is complete afterwards only with `write_all_labels`.
        """
        compute_centre_distances(state.centres, state.centre_distances)
        thread_count = choose_thread_count(self._point_count)

        def assign_partition(thread_index: int) -> tuple[Int64Array, int]:
            """Assign one thread's top-level blocks, and return their cluster totals and distance count."""
            totals = np.zeros((len(state.centres), self._feature_count + 1), np.int64)
            if algorithm == "triangle":
                return totals, assign_points(self._tree, state, totals, thread_index, thread_count)
            prune = algorithm == "triangle_blocks"
            return totals, assign_blocks(self._tree, state, totals, thread_index, thread_count, prune, write_all_labels)

        thread_totals, distance_counts = zip(*map_in_threads(assign_partition, range(thread_count)), strict=True)
        return sum(thread_totals[1:], thread_totals[0]), sum(distance_counts)

    def _compute_means(self, totals: Int64Array) -> Float64Array:
        """Return the cluster means (k, d) from the fixed-point `totals` (k, d + 1)."""
        return self._tree.origin + totals[:, :-1] / totals[:, -1:] / self._tree.scale

    def _compute_squared_errors(self, state: AssignmentState) -> tuple[Float64Array, float, int]:
        """Return Jc by cluster (k,), the largest squared error of a point, and that point's index in Morton order.

        All of `state.labels` must be current.
        """
        squared_errors = np.zeros((self._tree.top_block_count, len(state.centres)))
        thread_count = choose_thread_count(self._point_count)
        thread_maximums = map_in_threads(
            lambda thread_index: accumulate_squared_errors(
                self._tree, state, squared_errors, thread_index, thread_count
            ),
            range(thread_count),
        )
        # A tie between threads goes to the lowest index, so that the result does not depend on the thread count.
        max_squared_distance, farthest_index = min(thread_maximums, key=lambda maximum: (-maximum[0], maximum[1]))
        return squared_errors.sum(axis=0), max_squared_distance, farthest_index

    def _restore_input_order(self, tiled_labels: Int32Array) -> Int32Array:
        """Return `tiled_labels` (tiles, TILE_SIZE) as an (n,) array in the order of the input rows."""
        sorted_labels, labels = tiled_labels.reshape(-1), np.empty(self._point_count, np.int32)
        row_ranges = split_range(self._point_count, choose_thread_count(self._point_count))
        map_in_threads(
            lambda row_range: scatter_labels(sorted_labels, self._input_rows, labels, *row_range), row_ranges
        )
        return labels


def _compute_explained_sum_of_squares(totals: Int64Array) -> int:
    """Return Σ |sum|² // count over the clusters of `totals` (k, d + 1), in squared fixed-point units.

    This is a constant minus Jc. Python integers keep floating-point rounding out of the comparison with `xi`.
    """
    return sum(sum(total * total for total in row[:-1]) // row[-1] for row in totals.tolist())


def _validate_values(name: str, values: Float64Array) -> None:
    """Raise ValueError for the first element of the 2-D parameter `name` that is NaN or beyond ±MAX_ABSOLUTE_VALUE."""
    invalid_indices = np.argwhere(~(np.abs(values) <= MAX_ABSOLUTE_VALUE))
    if len(invalid_indices):
        row, column = invalid_indices[0]
        raise ValueError(
            f"{name} must be finite (no NaN or infinity) and within ±{MAX_ABSOLUTE_VALUE:g}; "
            f"{name}[{row}, {column}] is {values[row, column]}."
        )
