"""Pairwise distances and clustering quality metrics, for samples small enough for O(n²) work."""

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.metrics import adjusted_rand_score  # type: ignore[import-untyped]

from hotel_rfm.clustering.jit import Float64Array

# The silhouette's distance matrix is computed this many rows at a time, which bounds its memory.
_SILHOUETTE_CHUNK_ROWS = 32


def compute_distances(first: Float64Array, second: Float64Array) -> Float64Array:
    """Return the Euclidean distances (n, m) between the rows of `first` (n, d) and those of `second` (m, d)."""
    squared_distances = np.zeros((len(first), len(second)))
    for feature in range(first.shape[1]):
        differences = first[:, feature, None] - second[None, :, feature]
        squared_distances += np.square(differences, out=differences)
    return np.sqrt(squared_distances, out=squared_distances)


def compute_silhouette(points: Float64Array, labels: ArrayLike) -> float | None:
    """Return Rousseeuw's mean silhouette coefficient, in [-1, 1], of `points` (n, d) clustered by `labels` (n,).

    Return None where it is undefined: for 1 cluster or n clusters. A point that is alone in its cluster scores 0.
    This equals `sklearn.metrics.silhouette_score`, but every run calls it and importing scikit-learn takes over 0.5 s.
    """
    point_count = len(points)
    _, cluster_indices, cluster_sizes = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)
    if not 1 < len(cluster_sizes) < point_count:
        return None
    points_by_cluster = points[np.argsort(cluster_indices, kind="stable")]
    cluster_offsets = cluster_sizes.cumsum() - cluster_sizes
    chunks = (points[start : start + _SILHOUETTE_CHUNK_ROWS] for start in range(0, point_count, _SILHOUETTE_CHUNK_ROWS))
    # (n, k): the sum of the distances from each point to the members of each cluster.
    distance_sums = np.concatenate(
        [np.add.reduceat(compute_distances(chunk, points_by_cluster), cluster_offsets, axis=1) for chunk in chunks]
    )
    own_cluster_index = np.arange(point_count), cluster_indices
    intra_distances = distance_sums[own_cluster_index] / np.maximum(cluster_sizes[cluster_indices] - 1, 1)
    distance_sums[own_cluster_index] = np.inf
    inter_distances = (distance_sums / cluster_sizes).min(axis=1)
    denominators = np.maximum(intra_distances, inter_distances)
    is_defined = (cluster_sizes[cluster_indices] > 1) & (denominators > 0)
    return float(((inter_distances - intra_distances)[is_defined] / denominators[is_defined]).sum() / point_count)


def compute_adjusted_rand_index(first_labels: ArrayLike, second_labels: ArrayLike) -> float:
    """Return the adjusted Rand index of two labellings (n,): 1 for the same partition, about 0 for independent ones.

    The first call imports scikit-learn.
    """
    return float(adjusted_rand_score(first_labels, second_labels))
