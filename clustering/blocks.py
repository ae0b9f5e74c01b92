"""The block tree: a hierarchy over Morton-ordered points, with each block's mean, bounding volumes and exact sum.

A tile is TILE_SIZE consecutive points, and a slot is a point's index within its tile. Level 0 has one block per tile.
Each block of a higher level covers FAN_OUT consecutive blocks of the level below.
"""

import math
from typing import NamedTuple

import numpy as np

from hotel_rfm.clustering.jit import (
    UNROLLED_FEATURE_COUNT,
    Float64Array,
    Int32Array,
    Int64Array,
    jit_inline,
    jit_kernel,
)
from hotel_rfm.clustering.parallel import choose_thread_count, map_in_threads, split_range

TILE_SIZE = 32
FAN_OUT = 8
LEVEL_COUNT = 4

# A fixed-point sum uses 61 of int64's 63 bits. The remainder is headroom for the rounded weights of a sample.
_MAX_SUM_BITS = 61
# A lower bound on the data's extent, which keeps the scale and its square finite when all points are equal.
_MIN_EXTENT = 1e-130


class FixedPointFormat(NamedTuple):
    """The integer encoding `round((value - origin) * scale)`. Integer sums do not depend on the order of addition."""

    origin: Float64Array  # (d,)
    scale: float  # A power of 2.


class BlockTree(NamedTuple):
    """Points in tiles, with summary statistics for the blocks of all levels. A tile's block index is its tile index."""

    tiles: Float64Array  # (tiles, d, TILE_SIZE): feature-major, so that distance computations vectorize.
    weights: Int32Array  # (tiles, TILE_SIZE): the number of points that a slot represents; 0 pads the last tile.
    level_offsets: Int64Array  # (LEVEL_COUNT + 1,): the index of each level's first block, then the block count.
    balls: Float64Array  # (blocks, d + 1): the mean, then the radius of a bounding ball around it.
    extents: Float64Array  # (blocks, d): per feature, an upper bound on a point's distance from the mean.
    totals: Int64Array  # (blocks, d + 1): the weighted fixed-point sum, then the total weight.
    tile_scatter: Float64Array  # (tiles,): the weighted sum of squared distances from the tile's mean.
    origin: Float64Array  # (d,): see FixedPointFormat.
    scale: float

    @property
    def top_block_count(self) -> int:
        """The number of blocks in the highest level, which are the last rows of the per-block arrays."""
        return int(self.level_offsets[-1] - self.level_offsets[-2])


def choose_fixed_point_format(bounds: Float64Array, point_count: int) -> FixedPointFormat:
    """Return the finest format in which a sum of `point_count` points within `bounds` (2, d) cannot overflow int64."""
    minimums, maximums = bounds
    origin = np.clip(0.0, minimums, maximums)
    extent = max(float((maximums - origin).max()), float((origin - minimums).max()), _MIN_EXTENT)
    return FixedPointFormat(origin, math.ldexp(1.0, _MAX_SUM_BITS - point_count.bit_length() - math.frexp(extent)[1]))


def round_up_to_tiles(point_count: int) -> int:
    """Return the smallest multiple of TILE_SIZE that is at least `point_count`."""
    return -(-point_count // TILE_SIZE) * TILE_SIZE


def allocate_point_buffer(point_count: int, feature_count: int) -> Float64Array:
    """Return an uninitialized (rows, d) array for `point_count` points, padded to a multiple of TILE_SIZE rows."""
    return np.empty((round_up_to_tiles(point_count), feature_count))


def build_block_tree(
    point_buffer: Float64Array, point_count: int, weights: Int32Array | int, fixed_point: FixedPointFormat
) -> BlockTree:
    """Build the tree over the first `point_count` rows of `point_buffer`, which are in Morton order.

    Args:
        point_buffer: An array from `allocate_point_buffer`. It is transposed in place into the tree's `tiles`, so
            the caller must not use it afterwards.
        point_count: The number of filled rows, at least 1.
        weights: One weight per point (point_count,), or one for all points.
        fixed_point: The encoding of the block sums.
    """
    # The padding repeats the last point with weight 0, so it changes neither the bounding volumes nor the sums.
    point_buffer[point_count:] = point_buffer[point_count - 1]
    padded_weights = np.zeros(len(point_buffer), np.int32)
    padded_weights[:point_count] = weights
    tile_count, feature_count = len(point_buffer) // TILE_SIZE, point_buffer.shape[1]
    level_offsets = np.cumsum([0, *(-(-tile_count // FAN_OUT**level) for level in range(LEVEL_COUNT))])
    block_count = level_offsets[-1]
    tree = BlockTree(
        tiles=point_buffer.reshape(tile_count, feature_count, TILE_SIZE),
        weights=padded_weights.reshape(tile_count, TILE_SIZE),
        level_offsets=level_offsets,
        balls=np.empty((block_count, feature_count + 1)),
        extents=np.zeros((block_count, feature_count)),
        totals=np.zeros((block_count, feature_count + 1), np.int64),
        tile_scatter=np.empty(tile_count),
        origin=fixed_point.origin,
        scale=fixed_point.scale,
    )
    tile_ranges = split_range(tile_count, choose_thread_count(point_count))
    map_in_threads(lambda tile_range: _summarize_tiles(tree, *tile_range), tile_ranges)
    _summarize_upper_levels(tree)
    return tree


@jit_inline
def encode_fixed_point(value: float, origin: float, scale: float) -> np.int64:
    """Return one coordinate in the encoding of `FixedPointFormat`."""
    return np.int64(np.rint((value - origin) * scale))


@jit_inline
def compute_tile_squared_distances(
    tiles: Float64Array, tile: int, centres: Float64Array, centre: int, output: Float64Array
) -> None:
    """Write the squared distances from the points of `tiles[tile]` to `centres[centre]` into `output` (TILE_SIZE,)."""
    feature_count, next_feature = tiles.shape[1], 0
    if feature_count >= UNROLLED_FEATURE_COUNT:
        # The first 3 features take one pass, so that the partial sums stay in registers.
        x, y, z = centres[centre, 0], centres[centre, 1], centres[centre, 2]
        next_feature = UNROLLED_FEATURE_COUNT
        for slot in range(tiles.shape[2]):
            dx, dy, dz = tiles[tile, 0, slot] - x, tiles[tile, 1, slot] - y, tiles[tile, 2, slot] - z
            output[slot] = dx * dx + dy * dy + dz * dz
    else:
        for slot in range(tiles.shape[2]):
            output[slot] = 0
    for feature in range(next_feature, feature_count):
        coordinate = centres[centre, feature]
        for slot in range(tiles.shape[2]):
            difference = tiles[tile, feature, slot] - coordinate
            output[slot] += difference * difference


@jit_inline
def compute_squared_distance(
    first: Float64Array, first_row: int, second: Float64Array, second_row: int, feature_count: int
) -> float:
    """Return the squared distance between `first[first_row]` and `second[second_row]` over `feature_count` columns."""
    squared_distance = 0.0
    for feature in range(feature_count):
        difference = first[np.uint64(first_row), feature] - second[np.uint64(second_row), feature]
        squared_distance += difference * difference
    return squared_distance


@jit_inline
def _find_nonnegative_max(values: Float64Array) -> float:
    """Return the maximum of non-negative `values`.

    Their bit patterns have the same order as integers, and LLVM vectorizes an integer maximum but not a float one.
    """
    max_bits = np.int64(0)
    for index in range(len(values)):
        max_bits = max(max_bits, np.float64(values[index]).view(np.int64))
    return float(np.int64(max_bits).view(np.float64))


@jit_kernel
def _summarize_tiles(tree: BlockTree, start_tile: int, stop_tile: int) -> None:
    """Transpose each tile in [start_tile, stop_tile) to feature-major order, and compute its level 0 statistics."""
    tiles, weights, _, balls, extents, totals, tile_scatter, origin, scale = tree
    _, feature_count, slot_count = tiles.shape
    flat_tiles = tiles.reshape(-1)
    point_major_tile, deviations = np.empty(slot_count * feature_count), np.empty(slot_count)
    for tile in range(start_tile, stop_tile):
        offset = np.uint64(tile * slot_count * feature_count)
        for index in range(np.uint64(slot_count * feature_count)):
            point_major_tile[index] = flat_tiles[offset + index]
        total_weight = 0
        for slot in range(slot_count):
            total_weight += weights[tile, slot]
        for feature in range(feature_count):
            for slot in range(slot_count):
                tiles[tile, feature, slot] = point_major_tile[np.uint64(slot * feature_count + feature)]
            total, feature_origin = np.int64(0), origin[feature]
            for slot in range(slot_count):
                total += weights[tile, slot] * encode_fixed_point(tiles[tile, feature, slot], feature_origin, scale)
            totals[tile, feature] = total
            mean = balls[tile, feature] = feature_origin + total / total_weight / scale
            for slot in range(slot_count):
                deviations[slot] = abs(tiles[tile, feature, slot] - mean)
            extents[tile, feature] = _find_nonnegative_max(deviations)
        compute_tile_squared_distances(tiles, tile, balls, tile, deviations)
        scatter = 0.0
        for slot in range(slot_count):
            scatter += deviations[slot] * weights[tile, slot]
        totals[tile, feature_count] = total_weight
        balls[tile, feature_count] = np.sqrt(_find_nonnegative_max(deviations))
        tile_scatter[tile] = scatter


@jit_kernel
def _summarize_upper_levels(tree: BlockTree) -> None:
    """Compute the statistics of each block above level 0 from those of its children."""
    tiles, _, level_offsets, balls, extents, totals, _, origin, scale = tree
    feature_count = tiles.shape[1]
    for level in range(1, LEVEL_COUNT):
        for block in range(level_offsets[level], level_offsets[level + 1]):
            start_child = level_offsets[level - 1] + (block - level_offsets[level]) * FAN_OUT
            stop_child = min(start_child + FAN_OUT, level_offsets[level])
            for child in range(start_child, stop_child):
                for column in range(feature_count + 1):
                    totals[block, column] += totals[child, column]
            for feature in range(feature_count):
                fixed_point_mean = totals[block, feature] / totals[block, feature_count]
                balls[block, feature] = origin[feature] + fixed_point_mean / scale
            # By the triangle inequality, a volume that contains each child's volume contains all points.
            radius = 0.0
            for child in range(start_child, stop_child):
                mean_distance = np.sqrt(compute_squared_distance(balls, block, balls, child, feature_count))
                enclosing_radius = mean_distance + balls[child, feature_count]
                radius = enclosing_radius if enclosing_radius > radius else radius
                for feature in range(feature_count):
                    extent = abs(balls[child, feature] - balls[block, feature]) + extents[child, feature]
                    extents[block, feature] = max(extents[block, feature], extent)
            balls[block, feature_count] = radius
