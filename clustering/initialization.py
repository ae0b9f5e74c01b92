"""Selection of initial centres: many k-means++ restarts on a small weighted sample, then the best few on a larger one.

Jc is the sum of squared distances from the points to their centres.
"""

import math
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from hotel_rfm.clustering.assignment import (
    MIN_SQUARED_DISTANCE,
    AssignmentState,
    accumulate_squared_errors,
    assign_blocks,
    compute_centre_distances,
    create_assignment_state,
)
from hotel_rfm.clustering.blocks import (
    TILE_SIZE,
    BlockTree,
    FixedPointFormat,
    allocate_point_buffer,
    build_block_tree,
    compute_squared_distance,
    compute_tile_squared_distances,
    round_up_to_tiles,
)
from hotel_rfm.clustering.jit import (
    INT64_ONE,
    INT64_ZERO,
    NUMPY_TRUE,
    Float64Array,
    Int32Array,
    Int64Array,
    jit_inline,
    jit_kernel,
)
from hotel_rfm.clustering.metrics import compute_distances
from hotel_rfm.clustering.parallel import choose_thread_count, map_in_threads

# The restart count is _RESTART_BUDGET_CENTRES // k, within these limits. A larger k has more local optima, but they
# differ less in Jc and each restart costs more.
_RESTART_BUDGET_CENTRES = 360
_MIN_RESTARTS = 8
_MAX_RESTARTS = 40

# The finalists are the best distinct restarts, which are refined again on the larger sample.
_RESTARTS_PER_FINALIST = 6
_MIN_FINALIST_LIMIT = 2
# Two solutions are duplicates if their centres match within this fraction of the RMS point-to-centre distance.
_DUPLICATE_DISTANCE_FRACTION = 0.25

# Target sample sizes. Above its minimum, the final sample is limited to 1 / _FINAL_SAMPLE_DIVISOR of the points.
_RESTART_POINTS_PER_CENTRE = 200
_MIN_RESTART_SAMPLE_POINTS = 2048
_FINAL_POINTS_PER_CENTRE = 2500
_MIN_FINAL_SAMPLE_POINTS = 8192
_FINAL_SAMPLE_DIVISOR = 3

# The fractions of a sample that are allocated by point count, by squared error, and equally among the clusters.
_COUNT_FRACTION = 0.5
_ERROR_FRACTION = 0.4
_CLUSTER_FRACTION = 0.1

# Refinement on a sample stops when an iteration decreases Jc by at most this fraction of its initial value.
_RESTART_TOLERANCE = 1e-4
_FINAL_TOLERANCE = 4e-6
_MERGE_SPLIT_TOLERANCE = _RESTART_TOLERANCE / 4
_MAX_SAMPLE_ITERATIONS = 150
# Centres drift in one direction for many iterations, so an update on a sample moves them this multiple of the
# distance to their means (over-relaxation). Any factor in (0, 2) decreases Jc.
_RELAXATION_FACTOR = 1.7

# The merge-split search stops after k // _CENTRES_PER_REJECTED_MOVE rejected moves, and at most _MAX_REJECTED_MOVES.
_CENTRES_PER_REJECTED_MOVE = 4
_MAX_REJECTED_MOVES = 8
# The standard deviation of a split's random offset, as a fraction of the cluster's RMS radius.
_SPLIT_OFFSET_FRACTION = 0.01


class _Solution(NamedTuple):
    """A candidate set of centres, evaluated on a sample."""

    centres: Float64Array  # (k, d)
    squared_errors: Float64Array  # (k,): Jc by cluster.

    @property
    def jc(self) -> float:
        return float(self.squared_errors.sum())


def choose_initial_centres(tree: BlockTree, point_count: int, k: int, seed: int) -> Float64Array:
    """Return initial centres (k, d) for the `point_count` points of `tree`, where k ≤ point_count.

    The result is determined by the points, `k` and `seed`. It can contain duplicates if fewer than k points differ.
    """
    rng = np.random.default_rng(seed)
    restart_count = min(_MAX_RESTARTS, max(_MIN_RESTARTS, _RESTART_BUDGET_CENTRES // k))
    local_trial_count = 2 + 2 * round(math.log(k))
    # Drawn in advance, so that the result does not depend on thread scheduling. The last set is for the pilot.
    uniform_draws = rng.random((restart_count + 1, k, local_trial_count))
    restart_size = max(_MIN_RESTART_SAMPLE_POINTS, _RESTART_POINTS_PER_CENTRE * k)
    final_size = max(
        restart_size, _MIN_FINAL_SAMPLE_POINTS, min(_FINAL_POINTS_PER_CENTRE * k, point_count // _FINAL_SAMPLE_DIVISOR)
    )

    # A pilot solution estimates each tile's contribution to Jc. Its own sample uses the global mean as the only centre.
    top_blocks = slice(-tree.top_block_count, None)
    global_mean = np.average(tree.balls[top_blocks, :-1], axis=0, weights=tree.totals[top_blocks, -1])
    pilot_fractions = _compute_sample_fractions(tree, global_mean[None], restart_size)
    pilot = _seed_solution(_draw_sample(tree, pilot_fractions, restart_size, rng), uniform_draws[-1])
    fractions = _compute_sample_fractions(tree, pilot.centres, restart_size)

    restart_sample = _draw_sample(tree, fractions, restart_size, rng)
    restarts = _rank_solutions(
        lambda draws: _refine_solution(restart_sample, _seed_solution(restart_sample, draws), _RESTART_TOLERANCE),
        list(uniform_draws[:-1]),
        restart_sample,
    )

    final_sample = _draw_sample(tree, fractions, final_size, rng)
    finalist_limit = max(_MIN_FINALIST_LIMIT, restart_count // _RESTARTS_PER_FINALIST)
    finalists = _rank_solutions(
        lambda solution: _refine_solution(final_sample, solution, _FINAL_TOLERANCE),
        _select_distinct_solutions(restarts, point_count, finalist_limit),
        final_sample,
    )
    return _apply_merge_split_moves(final_sample, finalists[0], rng).centres


def _compute_sample_fractions(tree: BlockTree, centres: Float64Array, sample_size: int) -> Float64Array:
    """Return the fraction (tiles,) of a sample of `sample_size` points to draw from each tile.

    It combines the tile's point count, its squared error about `centres`, and an equal allocation per cluster. The
    second term samples small outlying groups that have no centre nearby, and the third those that have one.
    """
    tile_count = len(tree.tiles)
    errors, nearest_centres = np.empty(tile_count), np.empty(tile_count, np.int64)
    _estimate_tile_errors(tree, centres, errors, nearest_centres)
    point_counts = tree.totals[:tile_count, -1].astype(np.float64)
    # A tile can contribute only TILE_SIZE points. Cap its error, so that one extreme outlier cannot absorb the
    # allocation of the other tiles. Capping lowers the sum and thus the cap, so repeat until it is nearly stable.
    while sample_size < tile_count * TILE_SIZE:
        error_cap = errors.sum() * 2 * TILE_SIZE / sample_size
        if not errors.max() > 2 * error_cap > 0:
            break
        errors = np.minimum(errors, error_cap)
        if np.count_nonzero(errors) * TILE_SIZE < sample_size:
            break
    fractions_of_cluster = point_counts / np.bincount(nearest_centres, point_counts)[nearest_centres]
    terms = ((_COUNT_FRACTION, point_counts), (_ERROR_FRACTION, errors), (_CLUSTER_FRACTION, fractions_of_cluster))
    fractions: Float64Array = np.zeros(tile_count)
    for term_fraction, values in terms:
        if (total := values.sum()) > MIN_SQUARED_DISTANCE:  # dividing by a subnormal total would overflow
            fractions += term_fraction / total * values
    return fractions


def _draw_sample(tree: BlockTree, fractions: Float64Array, sample_size: int, rng: np.random.Generator) -> BlockTree:
    """Return a weighted systematic sample of about `sample_size` points, or all points if there are no more than that.

    Each tile contributes every w-th point with weight w, where the stride w follows from its entry in `fractions`.
    """
    # Rounding shortens a stride by at most a third, so twice `sample_size` suffices while sum(fractions) ≤ 1.
    point_buffer = allocate_point_buffer(2 * sample_size + 1, tree.tiles.shape[1])
    weights = np.empty(len(point_buffer), np.int32)
    point_count = tree.totals[-tree.top_block_count :, -1].sum()
    target_size = math.inf if sample_size >= point_count else float(sample_size)
    sampled_count = _sample_tiles(tree, fractions, target_size, rng.uniform(0.01, 0.99), point_buffer, weights)
    return build_block_tree(
        point_buffer[: round_up_to_tiles(sampled_count)],
        sampled_count,
        weights[:sampled_count],
        FixedPointFormat(tree.origin, tree.scale),
    )


def _seed_solution(sample: BlockTree, uniform_draws: Float64Array) -> _Solution:
    """Return the k-means++ solution for `uniform_draws` (k, local trials), with Jc divided equally among clusters."""
    k = len(uniform_draws)
    centres = np.empty((k, sample.tiles.shape[1]))
    jc = _run_kmeans_plusplus(sample, uniform_draws, centres)
    return _Solution(centres, np.full(k, jc / k))


def _refine_solution(sample: BlockTree, solution: _Solution, tolerance: float) -> _Solution:
    """Run k-means on `sample` from `solution` until an iteration decreases Jc by at most `tolerance * solution.jc`.

    Stop after at most _MAX_SAMPLE_ITERATIONS. Return a new solution, with its errors measured on `sample`.
    """
    state = create_assignment_state(sample, solution.centres.copy())
    _run_relaxed_iterations(sample, state, tolerance * solution.jc)
    squared_errors = np.zeros((sample.top_block_count, len(state.centres)))
    accumulate_squared_errors(sample, state, squared_errors, 0, 1)
    return _Solution(state.centres, squared_errors.sum(axis=0))


def _apply_merge_split_moves(sample: BlockTree, best: _Solution, rng: np.random.Generator) -> _Solution:
    """Improve `best` by merging two nearby clusters and using the freed centre to split one with a large error.

    k-means iterations cannot move a centre across an empty region; this move can. It is accepted if it decreases Jc
    by more than the fraction _RESTART_TOLERANCE. Return the best solution after k // _CENTRES_PER_REJECTED_MOVE
    rejections (at most _MAX_REJECTED_MOVES), so `best` itself if k is below 4.
    """
    k, feature_count = best.centres.shape
    rejected_count = 0
    while k > 2 and rejected_count < min(k // _CENTRES_PER_REJECTED_MOVE, _MAX_REJECTED_MOVES):
        state = create_assignment_state(sample, best.centres.copy())
        centres = state.centres
        totals = np.zeros((k, feature_count + 1), np.int64)
        compute_centre_distances(centres, state.centre_distances)
        assign_blocks(sample, state, totals, 0, 1, True, False)
        sizes = totals[:, -1] + 1e-9  # Avoids division by zero for an empty cluster.

        # Rejections alternately advance to the cluster with the next largest error and to the next cheapest merge.
        split_cluster = np.argsort(-best.squared_errors, kind="stable")[(rejected_count + 1) // 2]
        # Ward's criterion: the increase in Jc from merging each pair. The infinite lower triangle excludes repeats.
        merge_costs = np.square(state.centre_distances) / np.add.outer(1 / sizes, 1 / sizes)
        merge_costs += np.tril(np.full((k, k), np.inf))
        merge_costs[split_cluster, :] = merge_costs[:, split_cluster] = np.inf
        pair_index = int(np.argsort(merge_costs, axis=None, kind="stable")[rejected_count // 2])
        merged_cluster, freed_cluster = divmod(pair_index, k)

        pair = [merged_cluster, freed_cluster]
        centres[merged_cluster] = np.average(centres[pair], axis=0, weights=sizes[pair])
        rms_radius = math.sqrt(best.squared_errors[split_cluster] / sizes[split_cluster])
        offset = rng.normal(size=feature_count) * _SPLIT_OFFSET_FRACTION * rms_radius
        centres[freed_cluster], centres[split_cluster] = (
            centres[split_cluster] + offset,
            centres[split_cluster] - offset,
        )
        candidate = _refine_solution(sample, _Solution(centres, best.squared_errors), _MERGE_SPLIT_TOLERANCE)
        if candidate.jc < best.jc * (1 - _RESTART_TOLERANCE):
            best = candidate
        else:
            rejected_count += 1
    return best


def _rank_solutions[Item](
    solve: Callable[[Item], _Solution], items: Sequence[Item], sample: BlockTree
) -> list[_Solution]:
    """Call `solve` on each of `items` in parallel, and return the solutions by ascending Jc, with ties in item order.

    The size of `sample` determines the number of threads.
    """
    thread_count = min(len(items), choose_thread_count(sample.weights.size * len(items)))

    def solve_items(thread_index: int) -> list[tuple[int, _Solution]]:
        """Solve every `thread_count`-th item from `thread_index`, and return (item index, solution) pairs."""
        return [(index, solve(items[index])) for index in range(thread_index, len(items), thread_count)]

    indexed_solutions = chain(*map_in_threads(solve_items, range(thread_count)))
    return [solution for _, solution in sorted(indexed_solutions, key=lambda entry: (entry[1].jc, entry[0]))]


def _select_distinct_solutions(solutions: list[_Solution], point_count: int, limit: int) -> list[_Solution]:
    """Return up to `limit` of `solutions`, in order, skipping duplicates: restarts often reach the same optimum.

    A duplicate has every centre within _DUPLICATE_DISTANCE_FRACTION of its RMS point-to-centre distance from a centre
    of one selected solution.
    """
    selected: list[_Solution] = []
    for solution in solutions:
        threshold = _DUPLICATE_DISTANCE_FRACTION * math.sqrt(solution.jc / point_count)
        if all(compute_distances(solution.centres, other.centres).min(axis=1).max() > threshold for other in selected):
            selected.append(solution)
            if len(selected) == limit:
                break
    return selected


@jit_kernel
def _sample_tiles(
    tree: BlockTree,
    fractions: Float64Array,
    target_size: float,
    offset: float,
    points: Float64Array,
    weights: Int32Array,
) -> int:
    """Write a systematic sample into `points` (capacity, d) and `weights` (capacity,), and return its size.

    The tiles cover consecutive intervals of length point_count / stride on the real line. One point is sampled at each
    of the positions `offset`, `offset` + 1, and so on, where 0 < offset < 1.
    """
    tiles, totals = tree.tiles, tree.totals
    feature_count = tiles.shape[1]
    sampled_count, interval_end = 0, 0.0
    for tile in range(len(fractions)):
        point_count = totals[tile, feature_count]
        stride = max(1.0, np.rint(point_count / (fractions[tile] * target_size)))
        interval_end += point_count / stride
        while offset + sampled_count < interval_end:
            slot = max(point_count - 1 - int((interval_end - offset - sampled_count) * stride), 0)
            for feature in range(feature_count):
                points[sampled_count, feature] = tiles[tile, feature, slot]
            weights[sampled_count] = stride
            sampled_count += 1
    return sampled_count


@jit_kernel
def _estimate_tile_errors(
    tree: BlockTree, centres: Float64Array, errors: Float64Array, nearest_centres: Int64Array
) -> None:
    """Write the centre nearest to each tile's mean into `nearest_centres`, and the tile's Jc about it into `errors`."""
    balls, totals, tile_scatter = tree.balls, tree.totals, tree.tile_scatter
    feature_count = centres.shape[1]
    for tile in range(len(errors)):
        min_squared_distance = np.inf
        for centre in range(len(centres)):
            squared_distance = compute_squared_distance(balls, tile, centres, centre, feature_count)
            if squared_distance < min_squared_distance:
                min_squared_distance, nearest_centres[tile] = squared_distance, centre
        errors[tile] = totals[tile, feature_count] * min_squared_distance + tile_scatter[tile]


@jit_kernel
def _run_kmeans_plusplus(sample: BlockTree, uniform_draws: Float64Array, centres: Float64Array) -> float:
    """Write centres chosen by greedy k-means++ into `centres` (k, d), and return their Jc.

    Each value in [0, 1) of `uniform_draws` (k, local trials) draws a point with probability proportional to its
    weighted squared error, and the draw that minimizes Jc becomes the centre. The first centre is one draw by weight.
    """
    tiles, weights = sample.tiles, sample.weights
    tile_count, feature_count, slot_count = tiles.shape
    errors = np.empty((tile_count, slot_count))  # Weighted squared distances to the nearest centre chosen so far.
    cumulative_errors = np.empty(tile_count)
    tile_errors, slot_sums = np.empty(slot_count), np.empty(slot_count)
    jc = 0.0
    for centre in range(len(centres)):
        total_error = 0.0
        for tile in range(tile_count):
            for slot in range(slot_count):
                if centre == 0:
                    errors[tile, slot] = weights[tile, slot]
                total_error += errors[tile, slot]
            cumulative_errors[tile] = total_error

        trial_count = uniform_draws.shape[1] if centre else 1
        best_index, jc = 0, np.inf
        for trial in range(trial_count + 1):
            is_commit_pass = trial == trial_count  # The extra pass repeats the best trial and stores its errors.
            point_index = (
                best_index
                if is_commit_pass
                else _search_cumulative_errors(errors, cumulative_errors, uniform_draws[centre, trial] * total_error)
            )
            for feature in range(feature_count):
                centres[centre, feature] = tiles[point_index // slot_count, feature, point_index % slot_count]
            for slot in range(slot_count):
                slot_sums[slot] = 0
            for tile in range(tile_count):
                compute_tile_squared_distances(tiles, tile, centres, centre, tile_errors)
                for slot in range(slot_count):
                    error, previous_error = tile_errors[slot] * weights[tile, slot], errors[tile, slot]
                    tile_errors[slot] = previous_error if centre and previous_error < error else error
                    slot_sums[slot] += tile_errors[slot]
                for slot in range(slot_count if is_commit_pass else 0):
                    errors[tile, slot] = tile_errors[slot]
            trial_jc = 0.0
            for slot in range(slot_count):
                trial_jc += slot_sums[slot]
            if trial_jc < jc:
                best_index, jc = point_index, trial_jc
    return jc


@jit_inline
def _search_cumulative_errors(errors: Float64Array, cumulative_errors: Float64Array, threshold: float) -> int:
    """Return the first flat index at which the cumulative sum of `errors` (tiles, TILE_SIZE) exceeds `threshold`.

    `cumulative_errors` (tiles,) is that sum at the end of each tile. Return the last index if it is never exceeded.
    """
    tile = slot = 0
    while tile < len(cumulative_errors) - 1 and cumulative_errors[tile] <= threshold:
        tile += 1
    remainder = threshold - cumulative_errors[tile - 1] if tile else threshold
    while slot < errors.shape[1] - 1 and errors[tile, slot] <= remainder:
        remainder -= errors[tile, slot]
        slot += 1
    return int(tile * errors.shape[1] + slot)


@jit_kernel
def _run_relaxed_iterations(sample: BlockTree, state: AssignmentState, min_jc_decrease: float) -> None:
    """Update `state` in place by over-relaxed k-means iterations. The centre of an empty cluster does not move.

    Stop when moving the centres to their means decreases Jc by at most `min_jc_decrease`, or after
    _MAX_SAMPLE_ITERATIONS. The last update moves the centres exactly to their means.
    """
    centres = state.centres
    k, feature_count = centres.shape
    shifts = np.empty((k, feature_count))
    for iteration in range(_MAX_SAMPLE_ITERATIONS):
        totals = np.zeros((k, feature_count + 1), np.int64)
        compute_centre_distances(centres, state.centre_distances)
        assign_blocks(sample, state, totals, INT64_ZERO, INT64_ONE, NUMPY_TRUE, NUMPY_TRUE)
        jc_decrease = 0.0
        for centre in range(k):
            cluster_weight = totals[centre, feature_count]
            for feature in range(feature_count):
                mean = sample.origin[feature] + totals[centre, feature] / cluster_weight / sample.scale
                shift = shifts[centre, feature] = mean - centres[centre, feature] if cluster_weight else 0.0
                jc_decrease += cluster_weight * shift * shift
        is_last = jc_decrease <= min_jc_decrease or iteration == _MAX_SAMPLE_ITERATIONS - 1
        # The first shift is large, and already takes a well-separated cluster's centre to its optimum.
        step_factor = 1.0 if is_last or iteration == 0 else _RELAXATION_FACTOR
        for centre in range(k):
            for feature in range(feature_count):
                centres[centre, feature] += step_factor * shifts[centre, feature]
        if is_last:
            break
