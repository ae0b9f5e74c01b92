"""Small aggregates and samples of the guests' measures for the report's charts. They contain no guest ids."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hotel_rfm.clustering import compute_silhouette
from hotel_rfm.config.settings import Measure
from hotel_rfm.transforms.guests.distribution import Distribution, Distributions
from hotel_rfm.transforms.guests.grades import build_cutoff_table, compute_grade
from hotel_rfm.transforms.guests.rfm import MEASURE_COLUMNS, MEASURE_SCALES
from hotel_rfm.transforms.segments.feature_space import FeatureSpace
from hotel_rfm.transforms.segments.sampling import draw_sample
from hotel_rfm.transforms.segments.segmentation import is_clustered

_MAX_BIN_COUNT = 40
_MAX_UNSAMPLED_SEGMENT_GUESTS = 5  # guests added for each segment that the uniform sample misses


@dataclass(frozen=True)
class Histogram:
    """Guest counts by bin of one measure. Bin i is (edges[i], edges[i + 1]]; the first also counts all lower values."""

    edges: list[float]  # in real units: days, frequency or currency
    counts: list[int]


@dataclass(frozen=True)
class ChartData:
    """The summary of the clustered guests that the report's charts and the `grade_cutoffs` table are built from."""

    sample: pl.DataFrame  # the three measure columns and `segment_id`
    silhouette: float | None  # of the uniform sample; None where it is undefined
    grade_grid: pl.DataFrame  # `guests` by `r_grade` and `f_grade`
    histograms: dict[Measure, Histogram]
    grade_cutoffs: pl.DataFrame  # see `build_cutoff_table`


def build_chart_data(measures: pl.DataFrame, distributions: Distributions, feature_space: FeatureSpace) -> ChartData:
    """Summarize the clustered guests for the report.

    `measures` has the columns of `select_measures` and `segment_id`, and may include accounts. `distributions` must be
    those of the clustered guests only.
    """
    guests = measures.lazy().filter(is_clustered(measures))
    sample = draw_sample(guests, distributions["recency"].guest_count)
    grades = {
        "r_grade": compute_grade(pl.col("recency_days"), "recency", feature_space.cutoffs),
        "f_grade": compute_grade(pl.col("frequency"), "frequency", feature_space.cutoffs),
    }
    # A segment that is too small for the uniform sample would otherwise be missing from the scatter plots.
    is_in_sampled_segment = pl.col("segment_id").is_in(sample["segment_id"].unique().implode())
    extra_guests = (
        guests.filter(~is_in_sampled_segment)
        .collect()
        .sort("sample_key", *MEASURE_COLUMNS.values())
        .group_by("segment_id", maintain_order=True)
        .head(_MAX_UNSAMPLED_SEGMENT_GUESTS)
    )
    return ChartData(
        sample=pl.concat([frame.select(*MEASURE_COLUMNS.values(), "segment_id") for frame in (sample, extra_guests)]),
        silhouette=compute_silhouette(feature_space.transform_guests(sample), sample["segment_id"].to_numpy()),
        grade_grid=guests.select(**grades).group_by(*grades).agg(guests=pl.len()).sort(*grades).collect(),
        histograms={
            measure: _build_histogram(measure, distribution) for measure, distribution in distributions.items()
        },
        grade_cutoffs=build_cutoff_table(distributions, feature_space.cutoffs),
    )


def _build_histogram(measure: Measure, distribution: Distribution) -> Histogram:
    """Count the guests in linear bins for recency, and in logarithmic bins for the two skewed measures.

    There are at most _MAX_BIN_COUNT bins. The edges are in days, frequency or currency.
    """
    max_value = max(int(distribution.values[-1]), 1)
    if measure == "recency":
        bin_width = -(-max_value // _MAX_BIN_COUNT)  # ceiling division
        edges = np.arange(0, max_value + bin_width, bin_width)
    else:
        # The bins start at the 0.1th percentile of the positive values, so that a few tiny ones do not stretch them.
        positive = distribution.filter_above(0)
        min_value = positive.get_value_at_rank(positive.guest_count // 1000) if positive.guest_count else 1
        upper_edges = np.unique(np.geomspace(min_value, max_value, _MAX_BIN_COUNT).round())
        edges = np.concatenate([[min_value * 0.8], upper_edges])
        edges[-1] = max_value
    cumulative_counts = distribution.count_up_to(edges[1:].astype(np.int64))
    return Histogram((edges / MEASURE_SCALES[measure]).tolist(), np.diff(cumulative_counts, prepend=0).tolist())
