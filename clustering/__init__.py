"""Exact k-means that prunes distance computations with the triangle inequality. Independent of the hotel domain.

Array shapes in this package use n for the number of points, d for features and k for clusters.
"""

from hotel_rfm.clustering.fitting import ALGORITHMS, Algorithm, Fit, Points, kmeans, load_kernels
from hotel_rfm.clustering.kernel_cache import has_cached_kernels
from hotel_rfm.clustering.metrics import compute_adjusted_rand_index, compute_distances, compute_silhouette

__all__ = [
    "ALGORITHMS",
    "Algorithm",
    "Fit",
    "Points",
    "compute_adjusted_rand_index",
    "compute_distances",
    "compute_silhouette",
    "has_cached_kernels",
    "kmeans",
    "load_kernels",
]
