"""Alignment of clusters with the previous snapshot's segments, so that a `segment_id` stays with its guests.

An id that no cluster inherits is retired and never reused.
"""

from collections.abc import Iterator, Mapping, Set
from itertools import count

import numpy as np
import polars as pl
lazy from scipy.optimize import linear_sum_assignment

from hotel_rfm.transforms.segments.model import SegmentModel, StartReason
from hotel_rfm.transforms.segments.sampling import draw_weighted_sample

# To inherit a segment's id, a cluster needs this fraction of its members in that segment under the earlier model.
_MIN_OVERLAP_FRACTION = 0.1
_MIN_NAMED_OVERLAP_FRACTION = 0.5  # for an id with a name in `segments.names`


def assign_segment_ids(
    members_by_cluster: Mapping[int, pl.DataFrame],
    ranked_clusters: list[int],
    start_reason: StartReason,
    previous_model: SegmentModel | None,
    replaced_model: SegmentModel | None,
    named_ids: Set[int],
) -> list[int]:
    """Return the segment id of each cluster, indexed by cluster label.

    Args:
        members_by_cluster: The measures of each cluster's guests. The labels are 0 to k - 1.
        ranked_clusters: The labels, in the order in which clusters that inherit no id receive new ones.
        start_reason: How the fit was initialized. After a warm start, a cluster can inherit only its own centre's id.
        previous_model: The model of the previous as-of date, whose ids are inherited.
        replaced_model: The model of an earlier run with the same as-of date. It passes on only the ids that it
            introduced and that are in `named_ids`.
        named_ids: The ids that have a name in `segments.names`.
    """
    id_by_cluster = (
        _match_clusters(members_by_cluster, start_reason, previous_model, named_ids) if previous_model else {}
    )
    max_id = previous_model.max_segment_id if previous_model else 0
    if replaced_model:
        new_named_ids = {segment_id for segment_id in named_ids if max_id < segment_id <= replaced_model.max_segment_id}
        if new_named_ids:
            matches = _match_clusters(members_by_cluster, "refit", replaced_model, named_ids)
            named_matches = {cluster: match for cluster, match in matches.items() if match in new_named_ids}
            id_by_cluster = named_matches | id_by_cluster
    unused_ids = iter_unused_ids(max_id, named_ids) if previous_model or replaced_model else count(1)
    id_by_cluster |= {cluster: next(unused_ids) for cluster in ranked_clusters if cluster not in id_by_cluster}
    return [id_by_cluster[cluster] for cluster in range(len(members_by_cluster))]


def iter_unused_ids(max_id: int, named_ids: Set[int]) -> Iterator[int]:
    """Return an endless iterator over the segment ids above `max_id` that are not in `named_ids`.

    A name that was configured before its id existed cannot have been meant for the new segment.
    """
    return (segment_id for segment_id in count(max_id + 1) if segment_id not in named_ids)


def _match_clusters(
    members_by_cluster: Mapping[int, pl.DataFrame], start_reason: StartReason, model: SegmentModel, named_ids: Set[int]
) -> dict[int, int]:
    """Return the segment id of `model` that each cluster inherits. A cluster with too little overlap is omitted.

    Matching on common members, instead of on centres, minimizes the number of guests who change segment and also
    works when the feature space has changed. A warm start fixes the pairs, so a sample is enough to check the overlap.
    """
    is_warm_start = start_reason == "warm"
    guests = pl.concat(
        (draw_weighted_sample(members) if is_warm_start else members.with_columns(weight=1.0)).with_columns(
            cluster=cluster
        )
        for cluster, members in sorted(members_by_cluster.items())
    )
    overlap = np.zeros((len(members_by_cluster), model.max_segment_id + 1))  # guests by (cluster, segment id)
    np.add.at(overlap, (guests["cluster"].to_numpy(), model.predict_segments(guests)), guests["weight"].to_numpy())
    if is_warm_start:
        pairs = list(enumerate(model.segment_ids))
    else:
        pairs = list(zip(*linear_sum_assignment(overlap, maximize=True), strict=True))

    def has_enough_overlap(cluster: int, segment_id: int) -> bool:
        """Return whether `model` assigns at least 10% of `cluster` to `segment_id`, or 50% if that id is named."""
        min_fraction = _MIN_NAMED_OVERLAP_FRACTION if segment_id in named_ids else _MIN_OVERLAP_FRACTION
        return bool(overlap[cluster, segment_id] >= min_fraction * overlap[cluster].sum())

    return {
        int(cluster): int(segment_id)
        for cluster, segment_id in pairs
        if cluster in members_by_cluster and has_enough_overlap(cluster, segment_id)
    }
