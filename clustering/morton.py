"""Sorting of points along a Morton (Z-order) curve, so that adjacent rows are close in feature space.

A point's key is the index of its cell in a Morton grid. One counting-sort pass distributes the points into buckets,
one per coarse cell, that fit in the CPU cache. Each bucket is then sorted by a fine grid over its own bounding box,
and so, recursively, is each range of points with equal keys. An outlier therefore adds one level of recursion instead
of reducing the grid's resolution. The sorted values do not depend on the order of the input rows.
"""

from typing import Any

import numpy as np

from hotel_rfm.clustering.jit import (
    INT64_ONE,
    INT64_ZERO,
    UNROLLED_FEATURE_COUNT,
    Float64Array,
    Int32Array,
    Int64Array,
    jit_inline,
    jit_kernel,
)
from hotel_rfm.clustering.parallel import choose_thread_count, map_in_threads, split_range

_MAX_COARSE_KEY_BITS = 15
# Until the coarse key reaches its maximum width, the grid has one cell per 32 to 64 (2 ** 6) points.
_BUCKET_SIZE_BITS = 6
_MAX_KEY_BITS = 30
_MAX_DIGIT_BITS = 10
# A range up to this length gets keys of two radix digits; a longer one gets keys of _MAX_KEY_BITS.
_MAX_TWO_DIGIT_ROWS = 4 << _MAX_DIGIT_BITS
_MAX_INSERTION_SORT_ROWS = 12
# Keys are computed for this many rows at a time, which stay in the L1 cache between passes.
_KEY_CHUNK_ROWS = 1024
# The bounding box keeps an independent minimum and maximum for this many rows, so that its loop vectorizes.
_BOUNDS_LANE_ROWS = 32
# A feature with a narrower range counts as constant, because dividing by its width could overflow.
_MIN_FEATURE_WIDTH = 1e-290
# Shrinks the cell coordinates, so that a feature's maximum falls in the last cell and not past it.
_CELL_SHRINK_FACTOR = 1 - 1e-9


def compute_bounds(points: Float64Array) -> Float64Array:
    """Return the minimums, then the maximums (2, d) of `points` (n, d). Both are NaN for a feature with any NaN."""
    row_ranges = split_range(len(points), choose_thread_count(len(points)))
    boxes = np.array(map_in_threads(lambda row_range: _compute_bounding_box(points[slice(*row_range)]), row_ranges))
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def sort_in_morton_order(points: Float64Array, bounds: Float64Array, output: Float64Array) -> Int32Array:
    """Write `points` (n, d) in Morton order into the first n rows of `output`.

    `bounds` (2, d) is the result of `compute_bounds`, and must be finite. Return the permutation `input_rows` (n,)
    for which `output[i]` equals `points[input_rows[i]]`.
    """
    point_count = len(points)
    row_slices = [slice(*row_range) for row_range in split_range(point_count, choose_thread_count(point_count))]
    key_bits = min(_MAX_COARSE_KEY_BITS, max(1, point_count.bit_length() - _BUCKET_SIZE_BITS))
    keys, input_rows = np.empty(point_count, np.int32), np.empty(point_count, np.int32)

    def compute_key_histogram(row_slice: slice) -> Int64Array:
        """Write the coarse keys of `row_slice` into `keys`, and return the number of its points in each cell."""
        _compute_keys(points[row_slice], bounds, key_bits, keys[row_slice])
        return _count_digits(keys[row_slice], 0, key_bits)

    histograms = np.array(map_in_threads(compute_key_histogram, row_slices))  # (threads, cells)
    bucket_sizes = histograms.sum(axis=0)
    bucket_boundaries = np.concatenate([[0], bucket_sizes[bucket_sizes > 0].cumsum()])
    # (threads, cells): each thread writes to its own part of each bucket, so the threads need no synchronization.
    write_offsets = bucket_sizes.cumsum() - bucket_sizes + histograms.cumsum(axis=0) - histograms

    def scatter_slice(thread_index: int) -> None:
        """Copy one thread's rows to their buckets in `output`, and record their indices in `input_rows`."""
        row_slice = row_slices[thread_index]
        _scatter_points(points, row_slice.start, row_slice.stop, keys, write_offsets[thread_index], output, input_rows)

    def sort_buckets_in_slice(row_slice: slice) -> None:
        """Sort the buckets whose first row is in `row_slice`."""
        start_bucket, stop_bucket = np.searchsorted(bucket_boundaries[:-1], (row_slice.start, row_slice.stop))
        boundaries = bucket_boundaries[start_bucket : stop_bucket + 1]
        max_bucket_size = np.diff(boundaries).max(initial=0)
        point_buffer = np.empty((max_bucket_size, points.shape[1]))
        index_buffers = np.empty((4, max_bucket_size), np.int32)
        _sort_buckets(output, input_rows, keys, boundaries, point_buffer, index_buffers)

    map_in_threads(scatter_slice, range(len(row_slices)))
    map_in_threads(sort_buckets_in_slice, row_slices)
    return input_rows


@jit_inline
def _select_minimum(minimum: float, value: float) -> float:
    """Return the smaller argument, or NaN if either is NaN."""
    return value if (value < minimum) | (value != value) else minimum


@jit_inline
def _select_maximum(maximum: float, value: float) -> float:
    """Return the larger argument, or NaN if either is NaN."""
    return -_select_minimum(-maximum, -value)


@jit_kernel
def _compute_bounding_box(points: Float64Array) -> Float64Array:
    """Return the minimums, then the maximums (2, d) of `points` (n, d), on the calling thread."""
    feature_count, values = points.shape[1], points.reshape(-1)
    lane_count = min(_BOUNDS_LANE_ROWS * feature_count, len(values))
    lane_minimums, lane_maximums = values[:lane_count].copy(), values[:lane_count].copy()
    for start in range(lane_count, len(values), lane_count):
        for lane in range(np.uint64(min(lane_count, len(values) - start))):
            value = values[np.uint64(start) + lane]
            lane_minimums[lane], lane_maximums[lane] = (
                _select_minimum(lane_minimums[lane], value),
                _select_maximum(lane_maximums[lane], value),
            )
    bounds = np.empty((2, feature_count))
    for feature in range(feature_count):
        minimum, maximum = np.inf, -np.inf
        for lane in range(feature, lane_count, feature_count):
            minimum = _select_minimum(minimum, lane_minimums[lane])
            maximum = _select_maximum(maximum, lane_maximums[lane])
        bounds[0, feature], bounds[1, feature] = minimum, maximum
    return bounds


@jit_inline
def _allocate_key_bits(bounds: Float64Array, key_bits: int) -> tuple[Int64Array, Int64Array]:
    """Assign each key bit, from the most significant, to the feature along which the cell is widest, halving it.

    Return the feature of each bit (key_bits,) and the number of bits of each feature (d,).
    """
    feature_by_bit, bits_by_feature = np.empty(key_bits, np.int64), np.empty(bounds.shape[1], np.int64)
    cell_widths = np.empty(bounds.shape[1])
    for feature in range(len(cell_widths)):
        cell_widths[feature], bits_by_feature[feature] = bounds[1, feature] - bounds[0, feature], 0
    for bit in range(key_bits):
        widest_feature = 0
        for feature in range(len(cell_widths)):
            widest_feature = feature if cell_widths[feature] > cell_widths[widest_feature] else widest_feature
        feature_by_bit[bit] = widest_feature
        bits_by_feature[widest_feature] += 1
        cell_widths[widest_feature] /= 2
    return feature_by_bit, bits_by_feature


@jit_kernel
def _compute_keys(points: Float64Array, bounds: Float64Array, key_bits: int, keys: Int32Array) -> None:
    """Write into `keys` (n,) each point's cell index in a Morton grid of 2 ** `key_bits` cells over `bounds` (2, d)."""
    point_count, feature_count = points.shape
    feature_by_bit, bits_by_feature = _allocate_key_bits(bounds, key_bits)
    cell_coordinates = np.empty(min(point_count, _KEY_CHUNK_ROWS), np.int32)
    for start in range(0, point_count, _KEY_CHUNK_ROWS):
        offset, row_count = np.uint64(start), np.uint64(min(_KEY_CHUNK_ROWS, point_count - start))
        for row in range(row_count):
            keys[offset + row] = 0
        for feature in range(feature_count):
            minimum, width = bounds[0, feature], bounds[1, feature] - bounds[0, feature]
            if bits_by_feature[feature] == 0 or width < _MIN_FEATURE_WIDTH:
                continue
            cells_per_unit = (1 << bits_by_feature[feature]) * _CELL_SHRINK_FACTOR / width
            for row in range(row_count):
                cell_coordinates[row] = np.int32((points[offset + row, feature] - minimum) * cells_per_unit)
            # Interleave: shift each bit of this feature's cell coordinate left to its position in the key.
            source_bit = bits_by_feature[feature]
            for bit in range(key_bits):
                if feature_by_bit[bit] == feature:
                    source_bit -= 1
                    mask, multiplier = np.int32(1 << source_bit), np.int32(1 << (key_bits - 1 - bit - source_bit))
                    for row in range(row_count):
                        keys[offset + row] |= (cell_coordinates[row] & mask) * multiplier


@jit_inline
def _extract_digit(key: int, shift: int, digit_bits: int) -> np.uint64:
    """Return the `digit_bits` bits of `key` that start at bit `shift`."""
    return np.uint64(key >> shift & (1 << digit_bits) - 1)


@jit_kernel
def _count_digits(keys: Int32Array, shift: int, digit_bits: int) -> Int64Array:
    """Return the histogram (2 ** digit_bits,) of the digit of `keys` that starts at bit `shift`."""
    histogram = np.zeros(1 << digit_bits, np.int64)
    for row in range(len(keys)):
        histogram[_extract_digit(keys[row], shift, digit_bits)] += 1
    return histogram


@jit_inline
def _reserve_index(write_offsets: Int64Array, digit: np.uint64) -> np.uint64:
    """Return the next free output index for `digit`, and increment `write_offsets[digit]`."""
    index = write_offsets[digit]
    write_offsets[digit] = index + 1
    return np.uint64(index)


@jit_kernel
def _scatter_points(
    points: Float64Array,
    start: int,
    stop: int,
    keys: Int32Array,
    write_offsets: Int64Array,
    output: Float64Array,
    input_rows: Int32Array,
) -> None:
    """Copy each of `points[start:stop]` to its key's bucket in `output`, and record its row in `input_rows`."""
    feature_count = points.shape[1]
    for row in range(np.uint64(start), np.uint64(stop)):
        output_row = _reserve_index(write_offsets, np.uint64(keys[row]))
        input_rows[output_row] = row
        if feature_count == UNROLLED_FEATURE_COUNT:
            _copy_point(points, row, output, output_row, UNROLLED_FEATURE_COUNT)
        else:
            _copy_point(points, row, output, output_row, feature_count)


@jit_inline
def _copy_point(
    source: Float64Array, source_row: Any, target: Float64Array, target_row: Any, feature_count: int
) -> None:
    """Copy the first `feature_count` values of `source[source_row]` to `target[target_row]`."""
    for feature in range(feature_count):
        target[target_row, feature] = source[source_row, feature]


@jit_kernel
def _sort_buckets(
    points: Float64Array,
    input_rows: Int32Array,
    keys: Int32Array,
    boundaries: Int64Array,
    point_buffer: Float64Array,
    index_buffers: Int32Array,
) -> None:
    """Sort in place each bucket of `points` between consecutive `boundaries`, and permute `input_rows` to match.

    `keys` is overwritten. `point_buffer` (m, d) and `index_buffers` (4, m) are temporary buffers, where m is the size
    of the largest bucket.
    """
    # The stacked ranges are disjoint and, except for the bucket itself, longer than _MAX_INSERTION_SORT_ROWS.
    range_stack = np.empty((len(point_buffer) // _MAX_INSERTION_SORT_ROWS + 1, 2), np.int64)
    for bucket in range(len(boundaries) - 1):
        range_stack[0, 0], range_stack[0, 1] = boundaries[bucket], boundaries[bucket + 1]
        stack_size = 1
        while stack_size:
            stack_size -= 1
            start, stop = range_stack[stack_size, 0], range_stack[stack_size, 1]
            if not _sort_range_by_key(
                points[start:stop], input_rows[start:stop], keys[start:stop], point_buffer, index_buffers
            ):
                continue
            # Refine each range [tie_start, row) of points that have equal keys but different values.
            tie_start = start
            for row in range(start + 1, stop + 1):
                if row < stop and keys[np.uint64(row)] == keys[np.uint64(tie_start)]:
                    continue
                if row - tie_start > 1 and not _is_constant_range(points, tie_start, row):
                    if row - tie_start > _MAX_INSERTION_SORT_ROWS:
                        range_stack[stack_size, 0], range_stack[stack_size, 1] = tie_start, row
                        stack_size += 1
                    else:
                        _sort_range_by_insertion(points, input_rows, tie_start, row)
                tie_start = row


@jit_kernel
def _sort_range_by_key(
    points: Float64Array,
    input_rows: Int32Array,
    keys: Int32Array,
    point_buffer: Float64Array,
    index_buffers: Int32Array,
) -> bool:
    """Sort `points` and `input_rows` in place by a grid over the points' bounding box, and write the sorted `keys`.

    Return False if all keys are equal. The points are then identical, or so close that their squared distances
    underflow, and need no further sorting.
    """
    point_count, feature_count = points.shape
    # The radix is proportional to the number of points, so that a short range does not initialize a large histogram.
    digit_bits = INT64_ONE
    while digit_bits < _MAX_DIGIT_BITS and 1 << digit_bits < 2 * point_count:
        digit_bits += 1
    key_bits = _MAX_KEY_BITS if point_count > _MAX_TWO_DIGIT_ROWS else 2 * digit_bits
    unsorted_keys, unsorted_rows = index_buffers[0, :point_count], index_buffers[1, :point_count]
    _compute_keys(points, _compute_bounding_box(points), key_bits, unsorted_keys)
    order = _argsort_keys(unsorted_keys, key_bits, digit_bits, index_buffers[2], index_buffers[3])

    values, buffer_values = points.reshape(-1), point_buffer.reshape(-1)
    for index in range(len(values)):
        buffer_values[index] = values[index]
    for row in range(point_count):
        unsorted_rows[row] = input_rows[row]
    for target_row in range(np.uint64(point_count)):
        source_row = np.uint64(order[target_row])
        keys[target_row], input_rows[target_row] = unsorted_keys[source_row], unsorted_rows[source_row]
        if feature_count == UNROLLED_FEATURE_COUNT:
            _copy_point(point_buffer, source_row, points, target_row, UNROLLED_FEATURE_COUNT)
        else:
            _copy_point(point_buffer, source_row, points, target_row, feature_count)
    return bool(keys[0] != keys[point_count - 1])


@jit_inline
def _argsort_keys(
    keys: Int32Array, key_bits: int, digit_bits: int, order: Int32Array, next_order: Int32Array
) -> Int32Array:
    """Return the permutation that sorts `keys`, by least-significant-digit radix sort.

    `order` and `next_order` are buffers of at least `len(keys)` items. The result is at the start of one of them.
    """
    for row in range(len(keys)):
        order[row] = row
    for shift in range(INT64_ZERO, key_bits, digit_bits):
        # An exclusive prefix sum converts the histogram to write offsets in place.
        write_offsets, prefix_sum = _count_digits(keys, shift, digit_bits), 0
        for digit in range(len(write_offsets)):
            write_offsets[digit], prefix_sum = prefix_sum, prefix_sum + write_offsets[digit]
        for index in range(len(keys)):
            source_row = np.uint32(order[index])
            next_order[_reserve_index(write_offsets, _extract_digit(keys[source_row], shift, digit_bits))] = source_row
        order, next_order = next_order, order
    return order


@jit_inline
def _is_constant_range(points: Float64Array, start: int, stop: int) -> bool:
    """Return whether all rows of `points[start:stop]` are equal."""
    is_constant = True
    for feature in range(points.shape[1]):
        for row in range(np.uint64(start + 1), np.uint64(stop)):
            is_constant &= points[row, feature] == points[np.uint64(start), feature]
    return is_constant


@jit_inline
def _sort_range_by_insertion(points: Float64Array, input_rows: Int32Array, start: int, stop: int) -> None:
    """Sort `points[start:stop]` lexicographically in place, and permute `input_rows` to match."""
    last_feature = points.shape[1] - 1
    for inserted_row in range(start + 1, stop):
        for index in range(inserted_row, start, -1):
            row, previous_row = np.uint64(index), np.uint64(index - 1)
            feature = 0
            while feature < last_feature and points[row, feature] == points[previous_row, feature]:
                feature += 1
            if points[row, feature] >= points[previous_row, feature]:
                break
            input_rows[row], input_rows[previous_row] = input_rows[previous_row], input_rows[row]
            for feature in range(last_feature + 1):
                points[row, feature], points[previous_row, feature] = (
                    points[previous_row, feature],
                    points[row, feature],
                )
