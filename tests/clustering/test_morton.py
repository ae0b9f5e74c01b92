import numpy as np
import pytest

from hotel_rfm.clustering.morton import compute_bounds, sort_in_morton_order


def sort_and_verify_permutation(points):
    sorted_points = np.empty_like(points)
    input_rows = sort_in_morton_order(points, compute_bounds(points), sorted_points)
    assert np.array_equal(np.sort(input_rows), np.arange(len(points)))
    assert np.array_equal(points[input_rows], sorted_points)
    return sorted_points


@pytest.mark.parametrize("feature_count", [1, 3, 5, 40])
@pytest.mark.parametrize("point_count", [2, 13, 1025, 40_000])
def test_sort_is_independent_of_input_order_when_magnitudes_are_mixed(point_count, feature_count):
    rng = np.random.default_rng(point_count)
    points = rng.normal(size=(point_count, feature_count)).round(1)
    points *= 10.0 ** rng.choice([-30, -12, 0, 15], (point_count, 1))
    assert np.array_equal(sort_and_verify_permutation(points), sort_and_verify_permutation(rng.permutation(points)))


def test_sort_preserves_locality_when_input_has_outlier():
    points = np.random.default_rng(0).random((20_000, 3))
    points[0] = 1e40
    adjacent_distances = np.linalg.norm(np.diff(sort_and_verify_permutation(points)[:-1], axis=0), axis=1)
    assert adjacent_distances.mean() < 0.06


@pytest.mark.parametrize("row", [0, 31, 32, 99])
def test_bounds_propagate_nan_from_any_row(row):
    points = np.ones((100, 3))
    points[row, 1] = np.nan
    assert np.isnan(compute_bounds(points)).tolist() == [[False, True, False]] * 2
