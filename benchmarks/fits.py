"""Benchmarks of k-means speed and quality against scikit-learn, scikit-learn-intelex and faiss."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.cluster import KMeans
lazy import faiss
lazy from sklearnex.cluster import KMeans as IntelKMeans

from benchmarks.data import generate_guest_points, scale_features
from benchmarks.timing import format_ratio, measure_calls_interleaved, print_table
from hotel_rfm.clustering import ALGORITHMS, Algorithm, kmeans

Float64Array = NDArray[np.float64]

_DEFAULT_K = 9
_FIXED_ITERATION_COUNT = 30
_WARM_UP_POINT_COUNT = 2000
# By guest count: the target speedups of the default fit over scikit-learn and over scikit-learn-intelex.
_DEFAULT_FIT_TARGET_SPEEDUPS = {50_000: (25, 6), 500_000: (60, 40), 5_000_000: (80, 55)}
# The target speedup of triangle_blocks over scikit-learn's Lloyd, from the same initial centres.
_BLOCKS_TARGET_SPEEDUP = 6


def benchmark_default_fit() -> None:
    """Print the time and Jc of the default fit on synthetic guests, against peers with `n_init=10`."""

    def generate_rows() -> Iterator[list[object]]:
        for guest_count, target_speedups in _DEFAULT_FIT_TARGET_SPEEDUPS.items():
            round_count = 5 if guest_count < 10**6 else 3
            for shape, seed in (("hotel", 11), ("chain", 12)):
                points = generate_guest_points(guest_count, shape, seed)
                results = _time_fits_with_restarts(points, _DEFAULT_K, round_count, include_intelex=True)
                seconds, jc_values = results.pop("hotel-rfm")
                peer_cells = [
                    f"{peer_seconds:.2f} s, {format_ratio(peer_seconds / seconds, target)}"
                    for (peer_seconds, _), target in zip(results.values(), target_speedups, strict=False)
                ]
                if "intelex" not in results:
                    peer_cells.append("not installed")
                max_jc_excess = max(jc_values) / median(results["scikit-learn"][1]) - 1
                yield [f"{guest_count:,}", shape, f"{seconds:.3f} s", *peer_cells, f"{max_jc_excess:+.3%}"]

    headers = ["Guests", "Shape", "hotel-rfm", "scikit-learn", "intelex", "Maximum Jc against scikit-learn's median"]
    print_table(f"Default fit, k = {_DEFAULT_K}, against n_init=10", headers, generate_rows())


def benchmark_fixed_init() -> None:
    """Print the time of each algorithm and peer for a fixed number of iterations from the same initial centres."""
    points = generate_guest_points(5_000_000, "hotel", 13)
    init, float32_points = points[:_DEFAULT_K].copy(), points.astype(np.float32)

    # Each function returns Jc, the iteration count and the formatted α, which only hotel-rfm reports.
    def fit_hotel_rfm(algorithm: Algorithm, _seed: int) -> tuple[float, int, str]:
        fit = kmeans(points, _DEFAULT_K, 0, algorithm, init, max_iterations=_FIXED_ITERATION_COUNT)
        return fit.jc, fit.iterations, f"{fit.alpha:.3g}"

    def fit_scikit_learn(algorithm: str, _seed: int) -> tuple[float, int, str]:
        model = KMeans(_DEFAULT_K, init=init, n_init=1, tol=0, max_iter=_FIXED_ITERATION_COUNT, algorithm=algorithm)
        model.fit(points)
        return model.inertia_, model.n_iter_, ""

    def fit_faiss(_seed: int) -> tuple[float, int, str]:
        model = faiss.Kmeans(3, _DEFAULT_K, niter=_FIXED_ITERATION_COUNT, max_points_per_centroid=len(points))
        model.train(float32_points, init_centroids=init.astype(np.float32))
        return float(model.index.search(float32_points, 1)[0].sum(dtype=np.float64)), len(model.obj), ""

    implementations = {f"hotel-rfm, {name}": partial(fit_hotel_rfm, name) for name in reversed(ALGORITHMS)}
    implementations |= {f"scikit-learn, {name}": partial(fit_scikit_learn, name) for name in ("lloyd", "elkan")}
    results = measure_calls_interleaved(implementations | {"faiss (float32)": fit_faiss}, 5)
    baseline_seconds = results["scikit-learn, lloyd"][0]

    def generate_rows() -> Iterator[list[object]]:
        for name, (seconds, round_results) in results.items():
            jc, iteration_count, alpha = round_results[0]
            speedup = format_ratio(baseline_seconds / seconds, _BLOCKS_TARGET_SPEEDUP if "blocks" in name else None)
            yield [name, f"{seconds:.3f}", speedup, iteration_count, alpha, f"{jc:,.1f}"]

    print_table(
        f"Same initial centres, {_FIXED_ITERATION_COUNT} iterations, 5 M guests, block building included",
        ["Algorithm", "Seconds", "Against scikit-learn's Lloyd", "Iterations", "α", "Jc"],
        generate_rows(),
    )


def benchmark_fit_quality() -> None:
    """Print the Jc and speedup of the default fit on difficult and public datasets, relative to scikit-learn."""

    def generate_rows() -> Iterator[list[object]]:
        for name, points, k in (*_generate_synthetic_cases(), *_load_public_cases()):
            (seconds, jc_values), (peer_seconds, peer_jc_values) = _time_fits_with_restarts(points, k, 5).values()
            jc_excesses = [f"{aggregate(jc_values) / median(peer_jc_values) - 1:+.2%}" for aggregate in (median, max)]
            yield [name, f"{len(points):,}", points.shape[1], k, *jc_excesses, format_ratio(peer_seconds / seconds, 1)]

    headers = ["Data", "Points", "Features", "k", "Median Jc", "Maximum Jc", "Speedup"]
    print_table("Quality over five seeds, against the median of scikit-learn's n_init=10", headers, generate_rows())


def _time_fits_with_restarts(
    points: Float64Array, k: int, round_count: int, include_intelex: bool = False
) -> dict[str, tuple[float, list[float]]]:
    """Return the median seconds and each round's Jc for "hotel-rfm", "scikit-learn" and, optionally, "intelex"."""

    def compute_peer_jc(estimator_class: Any, data: Float64Array, seed: int) -> float:
        return float(estimator_class(k, n_init=10, random_state=seed).fit(data).inertia_)

    implementations: dict[str, Callable[[Float64Array, int], float]] = {
        "hotel-rfm": lambda data, seed: kmeans(data, k, seed=seed).jc,
        "scikit-learn": partial(compute_peer_jc, KMeans),
    }
    if include_intelex and find_spec("sklearnex"):
        implementations["intelex"] = partial(compute_peer_jc, IntelKMeans)
    # An untimed fit on a subsample loads each implementation's libraries and kernels.
    for compute_jc in implementations.values():
        compute_jc(points[:: max(1, len(points) // _WARM_UP_POINT_COUNT)].copy(), 0)
    return measure_calls_interleaved(
        {name: partial(function, points) for name, function in implementations.items()}, round_count
    )


def _generate_synthetic_cases() -> Iterator[tuple[str, Float64Array, int]]:
    """Yield the name, points (n, d) and k of synthetic datasets on which initialization is difficult."""
    rng = np.random.default_rng(21)
    guests = generate_guest_points(100_000, "chain", 21)
    for k in (3, 20, 50, 100):
        yield "guests", guests, k
    outlying_groups = [
        rng.normal(rng.normal(0, spread, 3), 0.3, (size, 3)) for spread, size in ((60, 40), (300, 4), (5000, 1))
    ]
    yield "guests and 3 small outlying groups", np.concatenate([guests, *outlying_groups]), _DEFAULT_K
    for feature_count, k in ((1, 9), (2, 30), (8, 30), (16, 9), (16, 100)):
        centres, probabilities = rng.normal(0, 3, (40, feature_count)), rng.dirichlet(np.full(40, 0.5))
        points = centres[rng.choice(40, 100_000, p=probabilities)] + rng.normal(size=(100_000, feature_count))
        yield "40 imbalanced blobs", points, k
    yield "one Gaussian", rng.normal(size=(100_000, 16)), _DEFAULT_K


def _load_public_cases() -> Iterator[tuple[str, Float64Array, int]]:
    """Yield the name, scaled RFM points (n, 3) and k of CDNOW and Online Retail, if their directory exists."""
    data_directory = Path(os.environ.get("HOTEL_RFM_SHARED", Path(__file__).parents[2] / "shared"), "data")
    if not data_directory.exists():
        return
    cdnow_rows = [line.split() for line in (data_directory / "cdnow_sample.txt").read_text().splitlines()]
    cdnow = pl.DataFrame(cdnow_rows, orient="row").select(
        customer_id=pl.nth(1), date=pl.nth(2).str.to_date("%Y%m%d"), amount=pl.nth(4).cast(pl.Float64)
    )
    retail = pl.read_parquet(data_directory / "online_retail.parquet").select(
        customer_id="CustomerID", date=pl.col("InvoiceDate").dt.date(), amount=pl.col("Quantity") * pl.col("UnitPrice")
    )
    for name, orders in (("CDNOW", cdnow), ("Online Retail", retail.drop_nulls())):
        rfm = (
            orders.group_by("customer_id")
            .agg(last_date=pl.max("date"), frequency=pl.n_unique("date"), monetary=pl.sum("amount"))
            .sort("customer_id")
            .select(
                (pl.max("last_date") - pl.col("last_date")).dt.total_days(), "frequency", pl.col("monetary").round(2)
            )
        )
        yield name, scale_features(*(column.to_numpy() for column in rfm)), _DEFAULT_K
