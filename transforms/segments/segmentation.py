"""The entry point of segmentation: cluster the guests, then assign ids, names and profiles to the clusters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hotel_rfm.clustering import Fit, compute_distances
from hotel_rfm.config.settings import Settings
from hotel_rfm.transforms.guests.distribution import Distributions, compute_distributions
from hotel_rfm.transforms.guests.grades import choose_cutoffs
from hotel_rfm.transforms.guests.rfm import MEASURE_COLUMNS
from hotel_rfm.transforms.segments.alignment import assign_segment_ids, iter_unused_ids
from hotel_rfm.transforms.segments.feature_space import FeatureSpace, fit_feature_space
from hotel_rfm.transforms.segments.model import SegmentModel, StartReason, fit_centres
from hotel_rfm.transforms.segments.naming import SegmentName, assign_segment_names
from hotel_rfm.transforms.segments.profiles import profile_segments, rank_by_value, split_by_label

_ACCOUNTS_LABEL = -1  # the clusters have the labels 0 to k - 1


@dataclass(frozen=True)
class SegmentState:
    """The model and the generated names, by segment id, that a snapshot stores for the next run."""

    model: SegmentModel
    names: dict[int, SegmentName]


@dataclass(frozen=True)
class Segmentation:
    """The result of `build_segments`."""

    state: SegmentState
    fit: Fit  # with empty `labels`, to release their memory
    start_reason: StartReason
    segment_ids: pl.Series  # one for each row of the measures
    segments: pl.DataFrame  # the rows of the `segments` table, in rank order
    distributions: Distributions  # of the clustered guests


def select_measures(guests: pl.LazyFrame, *extra_columns: str) -> pl.LazyFrame:
    """Select the few columns that segmentation must keep in memory for all guests at once.

    They are the three measure columns, `likely_account`, `expected_revenue` and `extra_columns`, followed by
    `is_repeat_guest`, derived from `stays`, and `sample_key`, the 32-bit hash of `guest_id` that sampling uses.
    """
    return guests.select(
        *MEASURE_COLUMNS.values(),
        "likely_account",
        "expected_revenue",
        *extra_columns,
        is_repeat_guest=pl.col("stays") > 1,
        sample_key=(pl.col("guest_id").hash() // 2**32).cast(pl.UInt32),
    )


def is_clustered(measures: pl.DataFrame) -> pl.Expr:
    """Return a mask of the rows from which the grade cutoffs and the clusters are fitted.

    It excludes the rows with `likely_account`, unless every row of `measures` is an account.
    """
    return ~pl.col("likely_account") | measures["likely_account"].all()


def exclude_accounts(measures: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of `measures` that are not accounts, or all rows if every one is an account."""
    return measures.filter(is_clustered(measures))


def build_segments(
    measures: pl.DataFrame,
    settings: Settings,
    previous_state: SegmentState | None = None,
    refit: bool = False,
    custom_names: Mapping[int, str] | None = None,
    replaced_state: SegmentState | None = None,
) -> Segmentation:
    """Cluster the guests into ranked, named segments. Accounts form one more segment, which is not a cluster.

    Args:
        measures: One row for each guest, with the columns of `select_measures`.
        settings: Its `rfm`, `grades` and `clustering` sections are used.
        previous_state: The state of the previous as-of date, which provides the warm start, the ids and the names.
        refit: Whether to use a cold start even if a warm start is possible.
        custom_names: Names by segment id that override the generated ones. The ids are those of the published history,
            so pass none for a what-if run or a backtest.
        replaced_state: The state of an earlier run with the same as-of date. See `assign_segment_ids`.
    """
    custom_names, frequency_unit = custom_names or {}, settings.rfm.frequency
    previous_model = previous_state.model if previous_state else None
    replaced_model = replaced_state.model if replaced_state else None

    distributions, feature_space, fit, start_reason = _fit_clusters(measures, settings, previous_model, refit)
    labels = np.full(measures.height, _ACCOUNTS_LABEL, np.int32)
    labels[measures.select(is_clustered(measures)).to_series().to_numpy()] = fit.labels
    members_by_cluster = split_by_label(measures, pl.Series(labels))
    accounts = members_by_cluster.pop(_ACCOUNTS_LABEL, None)

    ranked_clusters = rank_by_value(members_by_cluster)
    segment_ids = assign_segment_ids(
        members_by_cluster, ranked_clusters, start_reason, previous_model, replaced_model, custom_names.keys()
    )
    members_by_segment = {
        segment_ids[cluster]: members_by_cluster[cluster]
        for cluster in sorted(members_by_cluster, key=segment_ids.__getitem__)
    }
    # A name's bounds lose their meaning when `rfm.frequency` or `rfm.window_days` changes.
    has_same_counting = (
        previous_model and previous_model.features.frequency_definition == feature_space.frequency_definition
    )
    previous_names = previous_state.names if previous_state and has_same_counting else {}
    names = assign_segment_names(members_by_segment, previous_names, frequency_unit, set(custom_names.values()))

    max_segment_id = max(previous_model.max_segment_id if previous_model else 0, *segment_ids)
    accounts_id = previous_model.accounts_id if previous_model else None
    if replaced_model and replaced_model.accounts_id in custom_names:
        accounts_id = replaced_model.accounts_id
    if accounts is not None:
        reserved_ids = custom_names.keys() if previous_state or replaced_state else set[int]()
        accounts_id = accounts_id or next(iter_unused_ids(max_segment_id, reserved_ids))
        members_by_segment[accounts_id] = accounts
        max_segment_id = max(max_segment_id, accounts_id)
    id_by_label = np.array([*segment_ids, accounts_id or 0], np.int32)  # _ACCOUNTS_LABEL indexes the last element

    centres = feature_space.inverse_transform_centres(fit.centres).tolist()
    model = SegmentModel(feature_space, settings.clustering.k, centres, segment_ids, max_segment_id, accounts_id)
    profiles = profile_segments(members_by_segment, names, accounts_id, feature_space.cutoffs, frequency_unit)
    segments = _add_fit_columns(profiles, fit, model)
    if custom_names:
        custom_name = pl.col("segment_id").replace_strict(custom_names, default=None, return_dtype=pl.String)
        segments = segments.with_columns(segment_name=pl.coalesce(custom_name, "segment_name"))
    return Segmentation(
        state=SegmentState(model, names),
        fit=replace(fit, labels=fit.labels[:0].copy()),
        start_reason=start_reason,
        segment_ids=pl.Series("segment_id", id_by_label.take(labels)),
        segments=segments,
        distributions=distributions,
    )


def compute_centre_distances(model: SegmentModel) -> pl.DataFrame:
    """Return the `distance` in the feature space for each pair of centres with `segment_id` < `other_segment_id`."""
    centres, segment_ids = model.get_feature_centres(), np.array(model.segment_ids)
    indices, other_indices = np.nonzero(segment_ids[:, None] < segment_ids)
    pairs = {
        "segment_id": segment_ids[indices],
        "other_segment_id": segment_ids[other_indices],
        "distance": compute_distances(centres, centres)[indices, other_indices],
    }
    return pl.DataFrame(pairs).sort("segment_id", "other_segment_id")


def _fit_clusters(
    measures: pl.DataFrame, settings: Settings, previous_model: SegmentModel | None, refit: bool
) -> tuple[Distributions, FeatureSpace, Fit, StartReason]:
    """Fit the grade cutoffs, the feature space and the centres to the clustered guests.

    Only the columns that the fit needs are copied, and the copy is released on return.
    """
    guests = exclude_accounts(measures.select(*MEASURE_COLUMNS.values(), "likely_account"))
    distributions = compute_distributions(guests)
    cutoffs = choose_cutoffs(distributions, settings.grades)
    feature_space = fit_feature_space(distributions, cutoffs, settings.clustering, settings.rfm)
    fit, start_reason = fit_centres(guests, feature_space, settings.clustering, previous_model, refit)
    return distributions, feature_space, fit, start_reason


def _add_fit_columns(profiles: pl.DataFrame, fit: Fit, model: SegmentModel) -> pl.DataFrame:
    """Add `squared_error` and the three `centre_*` columns, in real units, to the result of `profile_segments`.

    The accounts segment, and every segment with "grades" features, gets its members' means as its centre. The
    `squared_error` of the accounts segment is 0.
    """
    centres = pl.DataFrame(model.centres, [f"centre_{column}" for column in MEASURE_COLUMNS.values()], orient="row")
    fit_columns = centres.with_columns(
        segment_id=pl.Series(model.segment_ids, dtype=pl.Int32), squared_error=fit.squared_errors
    )
    # The accounts segment has no centre, and a centre of grades has no days or currency. Both use the members' means.
    uses_means = pl.col("is_accounts") | (model.features.feature_type == "grades")
    return profiles.join(fit_columns, on="segment_id", how="left", maintain_order="left").with_columns(
        *(
            pl.when(uses_means).then(f"mean_{column}").otherwise(f"centre_{column}").alias(f"centre_{column}")
            for column in MEASURE_COLUMNS.values()
        ),
        pl.col("squared_error").fill_null(0),
    )
