"""Converts between the transforms' `SegmentState` and the snapshot that run.json stores."""

from datetime import date

from hotel_rfm.flows.storage.manifest import FeaturesRecord, NameRecord, SegmentRecord, SnapshotRecord
from hotel_rfm.transforms.segments.feature_space import FeatureSpace
from hotel_rfm.transforms.segments.model import SegmentModel
from hotel_rfm.transforms.segments.naming import SegmentName
from hotel_rfm.transforms.segments.segmentation import SegmentState


def deserialize_state(snapshot: SnapshotRecord) -> SegmentState:
    """Return the model and generated names of `snapshot`. A segment that is stored without a name gets none."""
    features = snapshot.features
    model = SegmentModel(
        features=FeatureSpace(
            feature_type=features.feature_type,
            frequency_definition=features.frequency_definition,
            cutoffs=features.cutoffs,
            recency_cap_days=features.recency_cap_days,
            money_floor=features.money_floor,
            means=features.means,
            standard_deviations=features.standard_deviations,
        ),
        k=snapshot.k,
        centres=[segment.centre for segment in snapshot.segments],
        segment_ids=[segment.id for segment in snapshot.segments],
        max_segment_id=snapshot.max_segment_id,
        accounts_id=snapshot.accounts_id,
    )
    names = {
        segment.id: SegmentName(segment.name.bounds, segment.name.suffix_number)
        for segment in snapshot.segments
        if segment.name
    }
    return SegmentState(model, names)


def serialize_state(
    state: SegmentState, *, as_of: date, row_count: int, latest_check_out: date | None, max_published_id: int
) -> SnapshotRecord:
    """Return the snapshot of `state` for `as_of`.

    `row_count` and `latest_check_out` describe the source. `max_published_id` is the highest segment id that earlier
    runs published; it can exceed the model's own when this run replaces one.
    """
    model, features, names = state.model, state.model.features, state.names
    segments = [
        SegmentRecord(
            id=segment_id,
            centre=centre,
            name=NameRecord(bounds=names[segment_id].bounds, suffix_number=names[segment_id].number),
        )
        for segment_id, centre in zip(model.segment_ids, model.centres, strict=True)
    ]
    return SnapshotRecord(
        as_of=as_of,
        row_count=row_count,
        latest_check_out=latest_check_out,
        k=model.k,
        max_segment_id=max(model.max_segment_id, max_published_id),
        accounts_id=model.accounts_id,
        features=FeaturesRecord(
            feature_type=features.feature_type,
            frequency_definition=features.frequency_definition,
            cutoffs=features.cutoffs,
            recency_cap_days=features.recency_cap_days,
            money_floor=features.money_floor,
            means=features.means,
            standard_deviations=features.standard_deviations,
        ),
        segments=segments,
    )
