import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import KMeans

from hotel_rfm.clustering import ALGORITHMS, Points, kmeans

SEEDS = st.integers(0, 2**32 - 1)

FIT_SCRIPT = """
import json
import numpy as np
from hotel_rfm.clustering import has_cached_kernels, kmeans

was_cached = has_cached_kernels()
fit = kmeans(np.random.default_rng(0).lognormal(size=(150_000, 3)).round(2))
label_checksum = int(fit.labels @ np.arange(150_000))
print(json.dumps({"fit": [fit.jc, fit.alpha, fit.centres.tolist(), label_checksum], "was_cached": was_cached}))
"""


def make_blobs(seed, point_count, feature_count=3, blob_count=6):
    rng = np.random.default_rng(seed)
    centres = rng.normal(0, 4, (blob_count, feature_count))
    return centres[rng.integers(0, blob_count, point_count)] + rng.normal(size=(point_count, feature_count))


def compute_squared_distances(points, centres):
    return sum((points[:, None, feature] - centres[None, :, feature]) ** 2 for feature in range(points.shape[1]))


def assert_fits_equal(actual, expected):
    assert np.array_equal(actual.labels, expected.labels)
    assert np.array_equal(actual.centres, expected.centres)
    assert actual.iterations == expected.iterations
    assert actual.jc == expected.jc
    assert actual.jc_by_iteration == expected.jc_by_iteration


def fit_in_subprocess(**variables):
    """Run FIT_SCRIPT with additional environment `variables`, and return its JSON output and its stderr."""
    command = [sys.executable, "-c", FIT_SCRIPT]
    process = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=True)
    return json.loads(process.stdout), process.stderr


@settings(max_examples=200)
@given(
    seed=SEEDS,
    point_count=st.sampled_from([1, 2, 7, 31, 32, 33, 257, 3000]),
    feature_count=st.integers(1, 6),
    k=st.integers(1, 14),
    distribution=st.sampled_from(["blobs", "ties", "duplicates", "outlier"]),
    offset=st.sampled_from([0, 1e9, -3e12]),
    init_type=st.sampled_from(["default", "sampled", "distant", "identical"]),
    xi=st.sampled_from([0, 1e-4, 5]),
)
@pytest.mark.filterwarnings("ignore:k is reduced")
def test_all_algorithms_return_identical_fits(seed, point_count, feature_count, k, distribution, offset, init_type, xi):
    rng = np.random.default_rng(seed)
    points = make_blobs(seed, point_count, feature_count)
    if distribution == "ties":
        points = rng.integers(0, 5, (point_count, feature_count)).astype(float)
    elif distribution == "duplicates":
        points = points[rng.integers(0, min(point_count, 9), point_count)]
    elif distribution == "outlier":
        points[0] = 1e7
    points += offset
    sampled = points[rng.integers(0, point_count, k)]
    init = {"default": None, "sampled": sampled, "distant": sampled + 1e4, "identical": sampled[[0] * k]}[init_type]

    lloyd_fit, triangle_fit, blocks_fit = (kmeans(points, k, xi, algorithm, init, seed) for algorithm in ALGORITHMS)

    assert_fits_equal(triangle_fit, lloyd_fit)
    assert_fits_equal(blocks_fit, lloyd_fit)
    squared_distances = compute_squared_distances(points, lloyd_fit.centres)
    assert np.array_equal(lloyd_fit.labels, squared_distances.argmin(axis=1))
    assert lloyd_fit.jc == pytest.approx(squared_distances.min(axis=1).sum(), rel=1e-9)
    assert len(set(lloyd_fit.labels)) == len(lloyd_fit.centres) == min(k, len(np.unique(points, axis=0)))


@settings(max_examples=40)
@given(seed=SEEDS, feature_count=st.integers(1, 16), k=st.integers(1, 8), max_iterations=st.sampled_from([1, 3, 1000]))
def test_all_algorithms_match_scikit_learn_when_init_is_equal(seed, feature_count, k, max_iterations):
    points = np.random.default_rng(seed).normal(size=(1500, feature_count))
    expected = KMeans(k, init=points[:k], n_init=1, tol=0, max_iter=max_iterations, algorithm="lloyd").fit(points)
    for algorithm in ALGORITHMS:
        actual = kmeans(points, k, 0, algorithm, points[:k], max_iterations=max_iterations)
        assert np.array_equal(actual.labels, expected.labels_)
        assert actual.centres == pytest.approx(expected.cluster_centers_, abs=1e-9)
        assert actual.jc == pytest.approx(expected.inertia_)
        assert actual.iterations == expected.n_iter_


def test_jc_history_and_convergence_match_reference_implementation():
    points = make_blobs(3, 4000)
    centres, expected_jc = points[:9], []
    while len(expected_jc) < 2 or abs(expected_jc[-1] - expected_jc[-2]) >= 2.5:
        labels = compute_squared_distances(points, centres).argmin(axis=1)
        centres = np.array([points[labels == cluster].mean(axis=0) for cluster in range(9)])
        expected_jc.append(((points - centres[labels]) ** 2).sum())

    fit = kmeans(points, xi=2.5, init=points[:9])

    assert fit.jc_by_iteration == pytest.approx(expected_jc, rel=1e-10)
    assert fit.converged
    assert fit.iterations < kmeans(points, xi=0, init=points[:9]).iterations
    assert not kmeans(points, xi=0, init=points[:9], max_iterations=2).converged


def test_triangle_distance_counts_match_pruning_rule_of_paper():
    points = make_blobs(5, 500)
    centres, labels, expected_counts = points[:5], np.zeros(500, int), []
    for _ in range(3):
        centre_distances = np.sqrt(compute_squared_distances(centres, centres))
        point_distances = np.sqrt(compute_squared_distances(points, centres))
        distance_count = len(points)
        for row, previous_label in enumerate(labels.copy()):
            for centre in range(5):
                nearest = labels[row]
                if centre != previous_label and centre_distances[nearest, centre] < 2 * point_distances[row, nearest]:
                    distance_count += 1
                    labels[row] = centre if point_distances[row, centre] < point_distances[row, nearest] else nearest
        expected_counts.append(distance_count)
        centres = np.array([points[labels == cluster].mean(axis=0) for cluster in range(5)])

    fit = kmeans(points, 5, 0, "triangle", points[:5], max_iterations=3)

    # Iteration 1 is excluded: some points coincide with centres, where PRUNING_MARGIN can differ from the paper's ≥.
    assert fit.distances_by_iteration[1:] == expected_counts[1:]


def test_alpha_equals_k_for_lloyd_and_is_below_one_for_triangle_blocks():
    points = Points(make_blobs(1, 200_003))
    lloyd_fit, triangle_fit, blocks_fit = (points.fit(6, algorithm=algorithm) for algorithm in ALGORITHMS)
    assert_fits_equal(triangle_fit, lloyd_fit)
    assert_fits_equal(blocks_fit, lloyd_fit)
    assert lloyd_fit.alpha == 6
    assert 1 <= triangle_fit.alpha < 6
    assert 0 < blocks_fit.alpha < 1


@settings(max_examples=15)
@given(seed=SEEDS, decimals=st.integers(0, 4))
def test_fit_is_independent_of_row_order(seed, decimals):
    points = make_blobs(seed, 40_000).round(decimals)
    permutation = np.random.default_rng(seed).permutation(len(points))
    original_fit, permuted_fit = kmeans(points), kmeans(points[permutation])
    assert np.array_equal(original_fit.labels[permutation], permuted_fit.labels)
    assert np.array_equal(original_fit.centres, permuted_fit.centres)
    assert (original_fit.jc, original_fit.alpha) == (permuted_fit.jc, permuted_fit.alpha)


def test_fit_is_independent_of_thread_count_and_only_first_process_compiles(tmp_path):
    first_output, first_stderr = fit_in_subprocess(NUMBA_NUM_THREADS="1", NUMBA_CACHE_DIR=str(tmp_path))
    second_output, second_stderr = fit_in_subprocess(NUMBA_NUM_THREADS="7", NUMBA_CACHE_DIR=str(tmp_path))
    assert first_output["fit"] == second_output["fit"]
    assert (first_output["was_cached"], second_output["was_cached"]) == (False, True)
    assert "Compiling" in first_stderr
    assert "Compiling" not in second_stderr


def test_concurrent_fits_match_sequential_fit():
    points = make_blobs(2, 80_000)
    with ThreadPoolExecutor(4) as pool:
        fits = list(pool.map(lambda _: kmeans(points), range(4)))
    for fit in fits:
        assert_fits_equal(fit, kmeans(points))


@pytest.mark.parametrize("seed", range(4))
def test_initialization_finds_small_outlying_groups(seed):
    rng = np.random.default_rng(seed)
    outlying_groups = [rng.normal(centre, 0.1, (3, 3)) for centre in (400, -900, 1e6)]
    fit = kmeans(np.concatenate([*outlying_groups, make_blobs(seed, 300_000)]), seed=seed)
    assert np.bincount(fit.labels)[fit.labels[:9]].tolist() == [3] * 9


@pytest.mark.parametrize(("feature_count", "k"), [(1, 9), (3, 9), (3, 40), (16, 12)])
def test_default_initialization_is_within_one_percent_of_ten_scikit_learn_restarts(feature_count, k):
    points = make_blobs(11, 20_000, feature_count, blob_count=15)
    assert kmeans(points, k).jc <= 1.01 * KMeans(k, n_init=10, random_state=0).fit(points).inertia_


def test_k_is_reduced_with_warning_when_it_exceeds_distinct_point_count():
    with pytest.warns(UserWarning, match="from 9 to 2"):
        fit = kmeans([[0.1], [0.1], [7.3]])
    assert sorted(fit.centres.ravel()) == pytest.approx([0.1, 7.3])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"points": [[1, 2], [np.nan, 1]]}, r"points\[1, 0\] is nan"),
        ({"points": [[1, -np.inf]]}, r"points\[0, 1\] is -inf"),
        ({"points": [1, 2, 3]}, r"points must have shape \(n, d\).*got shape \(3,\)"),
        ({"points": np.empty((0, 3))}, r"points must have shape \(n, d\).*got shape \(0, 3\)"),
        ({"k": 0}, "k must be an integer >= 1; got 0"),
        ({"k": 1.5}, "k must be an integer >= 1; got 1.5"),
        ({"seed": -1}, "seed must be an integer >= 0; got -1"),
        ({"max_iterations": 0}, "max_iterations must be an integer >= 1; got 0"),
        ({"xi": -1}, "xi must be finite and >= 0; got -1"),
        ({"xi": np.nan}, "xi must be finite and >= 0; got nan"),
        ({"algorithm": "elkan"}, "algorithm must be one of .*; got 'elkan'"),
        ({"init": [[1, 2]]}, r"init must have shape \(k, d\) = \(2, 2\); got shape \(1, 2\)"),
        ({"init": [[1, 2], [np.nan, 0]]}, r"init\[1, 0\] is nan"),
    ],
)
def test_invalid_argument_raises_error_that_names_parameter_and_value(arguments, message):
    with pytest.raises(ValueError, match=message):
        kmeans(**{"points": [[0, 0], [1, 1], [2, 2]], "k": 2} | arguments)


def test_input_arrays_are_not_modified():
    points = np.asfortranarray(make_blobs(0, 100))
    init = points[:3].copy()
    points.flags.writeable = False
    kmeans(points, 3, init=init)
    assert np.array_equal(points, make_blobs(0, 100))
    assert np.array_equal(init, points[:3])


@pytest.mark.parametrize("scale", [1e-150, 1e-160])
def test_fit_labels_every_point_when_squared_distances_underflow(scale):
    fit = kmeans(np.random.default_rng(0).random((40_000, 3)) * scale)
    assert fit.labels.shape == (40_000,)
    assert 0 <= fit.labels.min() <= fit.labels.max() < len(fit.centres)
    assert np.isfinite(fit.centres).all()
