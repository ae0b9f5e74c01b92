"""The assignment step of k-means: kernels that assign each point to its nearest centre and agree exactly.

Each adds the points to `totals` (k, d + 1), which contains each cluster's fixed-point sum and then its total weight,
and returns the number of distances that it computed. A tie goes to the lowest centre index. A centre is therefore
pruned only if its test passes by the factor PRUNING_MARGIN, which far exceeds any rounding error.

A call processes the top-level blocks `thread_index`, `thread_index + thread_count`, and so on. The cost of a block
varies, and interleaving balances it among the threads.
"""

from typing import NamedTuple, cast

import numpy as np

from hotel_rfm.clustering.blocks import (
    FAN_OUT,
    LEVEL_COUNT,
    BlockTree,
    compute_squared_distance,
    compute_tile_squared_distances,
    encode_fixed_point,
)
from hotel_rfm.clustering.jit import (
    UNROLLED_FEATURE_COUNT,
    Float64Array,
    Int32Array,
    Int64Array,
    jit_inline,
    jit_kernel,
)

PRUNING_MARGIN = 1 + 1e-9
# Smaller squared distances lose precision to underflow, so the pruning bounds are widened by these amounts.
MIN_SQUARED_DISTANCE = 1e-300
MIN_DISTANCE = 1e-150
TILES_PER_TOP_BLOCK = FAN_OUT ** (LEVEL_COUNT - 1)

# Sentinels that compare below and above every valid label.
_MIN_LABEL_SENTINEL = cast(int, np.int32(-1))
_MAX_LABEL_SENTINEL = cast(int, np.int32(2**31 - 1))


class AssignmentState(NamedTuple):
    """The arrays that the assignment step reads and updates in place."""

    centres: Float64Array  # (k, d)
    centre_distances: Float64Array  # (k, k): filled by `compute_centre_distances` before each step.
    labels: Int32Array  # (tiles, TILE_SIZE): each slot's centre index.


def create_assignment_state(tree: BlockTree, centres: Float64Array) -> AssignmentState:
    """Return a state that refers to `centres` (k, d) without copying it, with every label 0."""
    k = len(centres)
    return AssignmentState(centres, np.empty((k, k)), np.zeros(tree.weights.shape, np.int32))


@jit_kernel
def compute_centre_distances(centres: Float64Array, output: Float64Array) -> None:
    """Write the pairwise Euclidean distances of `centres` (k, d) into `output` (k, k)."""
    for row in range(len(centres)):
        for column in range(row + 1):
            distance = np.sqrt(compute_squared_distance(centres, row, centres, column, centres.shape[1]))
            output[row, column] = output[column, row] = distance


@jit_kernel
def assign_points(
    tree: BlockTree, state: AssignmentState, totals: Int64Array, thread_index: int, thread_count: int
) -> int:
    """Assign the points one at a time, pruning centres by the triangle inequality (the paper's k-means_2).

    Each point's search starts from its entry in `state.labels`, which is its cluster in the previous step.
    Update `state.labels` and `totals` (k, d + 1), and return the number of distances computed.
    """
    tiles, weights, origin, scale = tree.tiles, tree.weights, tree.origin, tree.scale
    centres, centre_distances, labels = state
    feature_count = tiles.shape[1]
    point = np.empty((1, feature_count))
    distance_count = 0
    for start_tile in range(thread_index * TILES_PER_TOP_BLOCK, len(tiles), thread_count * TILES_PER_TOP_BLOCK):
        for tile in range(start_tile, min(start_tile + TILES_PER_TOP_BLOCK, len(tiles))):
            for slot in range(tiles.shape[2]):
                if weights[tile, slot] == 0:
                    continue
                for feature in range(feature_count):
                    point[0, feature] = tiles[tile, feature, slot]
                nearest = previous_label = labels[tile, slot]
                min_squared_distance = compute_squared_distance(point, 0, centres, nearest, feature_count)
                pruning_bound = 2 * np.sqrt(min_squared_distance + MIN_SQUARED_DISTANCE) * PRUNING_MARGIN
                distance_count += 1
                for centre in range(len(centres)):
                    # The distance to `previous_label` is already computed. For the nearest centre so far, c_m,
                    # d(c_m, c_j) > 2 d(x, c_m) implies d(x, c_j) ≥ d(c_m, c_j) − d(x, c_m) > d(x, c_m). Since
                    # d(x, c_m) only decreases during the loop, c_j can neither be nearest nor tie.
                    if centre == previous_label or centre_distances[nearest, centre] > pruning_bound:
                        continue
                    squared_distance = compute_squared_distance(point, 0, centres, centre, feature_count)
                    distance_count += 1
                    if squared_distance < min_squared_distance or (
                        squared_distance == min_squared_distance and centre < nearest
                    ):
                        nearest, min_squared_distance = centre, squared_distance
                        pruning_bound = 2 * np.sqrt(squared_distance + MIN_SQUARED_DISTANCE) * PRUNING_MARGIN
                labels[tile, slot] = nearest
                for feature in range(feature_count):
                    coordinate = encode_fixed_point(point[0, feature], origin[feature], scale)
                    totals[nearest, feature] += weights[tile, slot] * coordinate
                totals[nearest, feature_count] += weights[tile, slot]
    return distance_count


@jit_kernel
def assign_blocks(
    tree: BlockTree,
    state: AssignmentState,
    totals: Int64Array,
    thread_index: int,
    thread_count: int,
    prune: bool,
    write_all_labels: bool,
) -> int:
    """Assign the points by a depth-first traversal, in which each block passes its candidate centres to its children.

    Args:
        tree: The points.
        state: The centres and their distances. Its labels are updated.
        totals: (k, d + 1), incremented in place.
        thread_index: The first top-level block to process.
        thread_count: The stride between the top-level blocks to process.
        prune: If False, compare every tile with every centre, which is Lloyd's algorithm.
        write_all_labels: If False, a block that is pruned to one candidate leaves its points' labels stale.

    Returns:
        The number of distances computed, including those between centres and block means.
    """
    tiles, weights, level_offsets, balls, extents, block_totals, _, origin, scale = tree
    centres, centre_distances, labels = state
    k, (_, feature_count, slot_count) = len(centres), tiles.shape
    # Row l lists the candidates of the current block of level l, in ascending order. The last row lists all centres.
    candidates = np.empty((LEVEL_COUNT + 1, k), np.int64)
    candidate_counts = np.empty(LEVEL_COUNT + 1, np.int64)
    candidate_buffer, slot_buffer, minimum_buffer = np.empty(k), np.empty(slot_count), np.empty(slot_count)
    for centre in range(k):
        candidates[LEVEL_COUNT, centre] = centre
    candidate_counts[LEVEL_COUNT] = k
    distance_count = 0
    for start_tile in range(thread_index * TILES_PER_TOP_BLOCK, len(tiles), thread_count * TILES_PER_TOP_BLOCK):
        tile, stop_tile = start_tile, min(start_tile + TILES_PER_TOP_BLOCK, len(tiles))
        level, tiles_per_block = LEVEL_COUNT - 1, TILES_PER_TOP_BLOCK
        while tile < stop_tile:
            block = level_offsets[level] + (tile // tiles_per_block if level else tile)
            row = level if prune else LEVEL_COUNT
            if prune:
                # A centre that is nearest to no point of the parent is nearest to no point of this block, so only
                # the parent's candidates are tested.
                parent_count = candidate_counts[level + 1]
                distance_count += parent_count
                if feature_count == UNROLLED_FEATURE_COUNT:
                    candidate_counts[level] = _prune_candidates(
                        balls,
                        extents,
                        block,
                        centres,
                        centre_distances,
                        candidates,
                        level,
                        parent_count,
                        candidate_buffer,
                        UNROLLED_FEATURE_COUNT,
                    )
                else:
                    candidate_counts[level] = _prune_candidates(
                        balls,
                        extents,
                        block,
                        centres,
                        centre_distances,
                        candidates,
                        level,
                        parent_count,
                        candidate_buffer,
                        feature_count,
                    )
            candidate_count = candidate_counts[row]
            if level and (candidate_count > 1 or not prune):
                level, tiles_per_block = level - 1, tiles_per_block // FAN_OUT  # Descend to the first child.
                continue

            first_candidate = candidates[row, 0]
            if candidate_count == 1 and prune:
                # Pruning never removes a point's nearest centre, so the only candidate is nearest to every point.
                for covered_tile in range(tile, min(tile + tiles_per_block, stop_tile) if write_all_labels else tile):
                    for slot in range(slot_count):
                        labels[covered_tile, slot] = first_candidate
            else:
                distance_count += candidate_count * min(slot_count, block_totals[block, feature_count])
                _label_tile(tiles, tile, centres, candidates, row, candidate_count, slot_buffer, minimum_buffer, labels)
                for index in range(1, candidate_count):
                    _transfer_totals(
                        tiles, weights, labels, tile, first_candidate, candidates[row, index], origin, scale, totals
                    )
            # The first candidate receives the block's precomputed totals, minus what was transferred to the others.
            for column in range(feature_count + 1):
                totals[first_candidate, column] += block_totals[block, column]

            # Advance to the next sibling, ascending one level for each parent that is complete.
            tile += tiles_per_block
            while level < LEVEL_COUNT - 1 and tile & (tiles_per_block * FAN_OUT - 1) == 0:
                level, tiles_per_block = level + 1, tiles_per_block * FAN_OUT
    return distance_count


@jit_inline
def _prune_candidates(
    balls: Float64Array,
    extents: Float64Array,
    block: int,
    centres: Float64Array,
    centre_distances: Float64Array,
    candidates: Int64Array,
    level: int,
    parent_count: int,
    squared_distances: Float64Array,
    feature_count: int,
) -> int:
    """Copy to `candidates[level]` the parent's candidates that may be nearest to a point of `block`; return the count.

    The parent's candidates are `candidates[level + 1, :parent_count]`. `squared_distances` (k,) is a temporary buffer.

    Let c_m be the candidate nearest to the block's mean b, and g(x) = d(x, c_j)² − d(x, c_m)². g is linear in x, with
    gradient 2 (c_m − c_j), which gives two bounds on |g(x) − g(b)| for a point x of the block:

    - Ball: x is within the radius r of b, so the change is at most 2 r d(c_m, c_j).
    - Box: x is within the extent e_f of b along each feature f, so the change is at most 2 Σ e_f |c_mf − c_jf|.
      This is the tighter bound for a block that is narrow along some feature.

    If g(b) exceeds either bound, g is positive over the entire block. Every point is then strictly nearer to c_m, so
    pruning c_j is safe. c_m itself has g = 0 and is never pruned.
    """
    nearest, min_squared_distance = 0, np.inf
    for index in range(parent_count):
        centre = candidates[level + 1, index]
        squared_distance = compute_squared_distance(balls, block, centres, centre, feature_count)
        squared_distances[index] = squared_distance
        nearest = centre if squared_distance < min_squared_distance else nearest
        min_squared_distance = squared_distance if squared_distance < min_squared_distance else min_squared_distance
    radius = balls[block, feature_count] + MIN_DISTANCE
    # The rounding error of a point's squared distance grows with r², even where the distances from b are near 0.
    tolerance = radius * radius * (PRUNING_MARGIN - 1) + MIN_SQUARED_DISTANCE
    candidate_count = 0
    for index in range(parent_count):
        centre = candidates[level + 1, index]
        # Branchless filter: always write the centre, and advance the count only if it is retained.
        candidates[level, np.uint64(candidate_count)] = centre
        nearest_row, centre_row = np.uint64(nearest), np.uint64(centre)
        box_bound = 0.0
        for feature in range(feature_count):
            separation = abs(centres[nearest_row, feature] - centres[centre_row, feature])
            box_bound += extents[np.uint64(block), feature] * separation
        ball_bound = radius * centre_distances[nearest_row, centre_row]
        threshold = (min_squared_distance + 2 * min(ball_bound, box_bound)) * PRUNING_MARGIN + tolerance
        candidate_count += squared_distances[index] <= threshold
    return candidate_count


@jit_inline
def _label_tile(
    tiles: Float64Array,
    tile: int,
    centres: Float64Array,
    candidates: Int64Array,
    row: int,
    candidate_count: int,
    squared_distances: Float64Array,
    min_squared_distances: Float64Array,
    labels: Int32Array,
) -> None:
    """Set `labels[tile]` to each point's nearest centre among `candidates[row, :candidate_count]`.

    The candidates ascend and the comparison is strict, so a tie goes to the lowest index. `squared_distances` and
    `min_squared_distances` are temporary buffers of shape (TILE_SIZE,).
    """
    compute_tile_squared_distances(tiles, tile, centres, candidates[row, 0], min_squared_distances)
    centre = np.int32(candidates[row, 0])
    for slot in range(tiles.shape[2]):
        labels[tile, slot] = centre
    for index in range(1, candidate_count):
        centre = np.int32(candidates[row, index])
        compute_tile_squared_distances(tiles, tile, centres, candidates[row, index], squared_distances)
        for slot in range(tiles.shape[2]):
            squared_distance, minimum, label = squared_distances[slot], min_squared_distances[slot], labels[tile, slot]
            labels[tile, slot] = centre if squared_distance < minimum else label
            min_squared_distances[slot] = min(squared_distance, minimum)


@jit_inline
def _transfer_totals(
    tiles: Float64Array,
    weights: Int32Array,
    labels: Int32Array,
    tile: int,
    source: int,
    target: int,
    origin: Float64Array,
    scale: float,
    totals: Int64Array,
) -> None:
    """Move the sum and weight of the points of `tile` labelled `target` from `totals[source]` to `totals[target]`."""
    _, feature_count, slot_count = tiles.shape
    total_weight = 0
    for slot in range(slot_count):
        total_weight += weights[tile, slot] * (labels[tile, slot] == target)  # Multiplying by 0 or 1 avoids a branch.
    totals[target, feature_count] += total_weight
    totals[source, feature_count] -= total_weight
    for feature in range(feature_count if total_weight else 0):
        total, feature_origin = np.int64(0), origin[feature]
        for slot in range(slot_count):
            weight = weights[tile, slot] * (labels[tile, slot] == target)
            total += weight * encode_fixed_point(tiles[tile, feature, slot], feature_origin, scale)
        totals[target, feature] += total
        totals[source, feature] -= total


@jit_kernel
def accumulate_squared_errors(
    tree: BlockTree, state: AssignmentState, squared_errors: Float64Array, thread_index: int, thread_count: int
) -> tuple[float, int]:
    """Add each point's weighted squared distance from its centre to `squared_errors` (top-level blocks, k).

    All of `state.labels` must be current. One row per top-level block makes the sums independent of `thread_count`.
    Return the largest squared distance of a point, and that point's index in Morton order.
    Return (-1.0, 0) if this thread has no block.
    """
    tiles, weights = tree.tiles, tree.weights
    centres, _, labels = state
    slot_count = tiles.shape[2]
    squared_distances = np.empty(slot_count)
    slot_sums = np.zeros((len(centres), slot_count))  # One accumulator per slot avoids a serial chain of additions.
    max_squared_distance, farthest_index = -1.0, 0
    for top_block in range(thread_index, len(squared_errors), thread_count):
        for tile in range(top_block * TILES_PER_TOP_BLOCK, min((top_block + 1) * TILES_PER_TOP_BLOCK, len(tiles))):
            # Most tiles have a single label, so each distinct label takes one vectorized pass over the tile.
            centre = _find_next_label(labels, tile, _MIN_LABEL_SENTINEL)
            while centre < len(centres):
                compute_tile_squared_distances(tiles, tile, centres, centre, squared_distances)
                has_new_maximum = False
                for slot in range(slot_count):
                    weight = weights[tile, slot] * (labels[tile, slot] == centre)
                    slot_sums[centre, slot] += squared_distances[slot] * weight
                    has_new_maximum |= (squared_distances[slot] > max_squared_distance) & (weight > 0)
                for slot in range(slot_count if has_new_maximum else 0):
                    squared_distance = squared_distances[slot]
                    if squared_distance > max_squared_distance and labels[tile, slot] == centre and weights[tile, slot]:
                        max_squared_distance, farthest_index = squared_distance, tile * slot_count + slot
                centre = _find_next_label(labels, tile, centre)
        for centre in range(len(centres)):
            for slot in range(slot_count):
                squared_errors[top_block, centre] += slot_sums[centre, slot]
                slot_sums[centre, slot] = 0
    return max_squared_distance, farthest_index


@jit_inline
def _find_next_label(labels: Int32Array, tile: int, previous_label: int) -> int:
    """Return the lowest label in `labels[tile]` above `previous_label`, or _MAX_LABEL_SENTINEL if there is none."""
    next_label = _MAX_LABEL_SENTINEL
    for slot in range(labels.shape[1]):
        label = labels[tile, slot]
        next_label = min(next_label, label if label > previous_label else _MAX_LABEL_SENTINEL)
    return next_label


@jit_kernel
def scatter_labels(labels: Int32Array, input_rows: Int32Array, output: Int32Array, start: int, stop: int) -> None:
    """Set `output[input_rows[i]] = labels[i]` for i in [start, stop), which converts Morton order to input order."""
    for index in range(np.uint64(start), np.uint64(stop)):
        output[np.uint32(input_rows[index])] = labels[index]
