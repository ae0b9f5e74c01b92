import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import silhouette_score

from hotel_rfm.clustering import compute_adjusted_rand_index, compute_silhouette

IMPORT_CHECK_SCRIPT = """
import sys
import numpy as np
from hotel_rfm.clustering import compute_adjusted_rand_index, kmeans, compute_silhouette

points = np.random.default_rng(0).random((50, 3))
labels = kmeans(points).labels
compute_silhouette(points, labels)
print("sklearn" in sys.modules)
compute_adjusted_rand_index(labels, labels)
print("sklearn" in sys.modules)
"""


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), point_count=st.integers(12, 150))
def test_silhouette_matches_scikit_learn(seed, point_count):
    rng = np.random.default_rng(seed)
    points = rng.integers(0, 4, (point_count, 3)).astype(float)
    labels = rng.integers(0, 6, point_count)
    assert compute_silhouette(points, labels) == pytest.approx(silhouette_score(points, labels), abs=1e-7)


@pytest.mark.parametrize("labels", [[0, 0, 0], [0, 1, 2]])
def test_silhouette_is_none_for_one_cluster_or_only_singletons(labels):
    assert compute_silhouette(np.eye(3), labels) is None


@pytest.mark.parametrize(
    ("first_labels", "second_labels", "expected"),
    [
        ([0, 0, 1, 1], [1, 1, 0, 0], 1),
        ([0, 0, 0, 0], [0, 0, 0, 0], 1),
        ([0, 0, 1, 1], [0, 0, 1, 2], 4 / 7),
        ([0, 0, 1, 1], [0, 1, 0, 1], -0.5),
    ],
)
def test_adjusted_rand_index_matches_known_values(first_labels, second_labels, expected):
    assert compute_adjusted_rand_index(first_labels, second_labels) == pytest.approx(expected)


def test_only_adjusted_rand_index_imports_scikit_learn():
    process = subprocess.run([sys.executable, "-c", IMPORT_CHECK_SCRIPT], capture_output=True, text=True, check=True)
    assert process.stdout.split() == ["False", "True"]
