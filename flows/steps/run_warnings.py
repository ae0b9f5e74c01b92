"""The warnings about a run's input and results. They are published in `runs.warnings`, so none may identify a guest."""

from hotel_rfm.config.roles import CANCELLATION_ROLES
from hotel_rfm.config.settings import Settings
from hotel_rfm.flows.steps.measure import MeasuredGuests
from hotel_rfm.flows.steps.resolve import ResolvedBookings
from hotel_rfm.flows.storage.manifest import FileRecord
from hotel_rfm.flows.storage.run_plan import RunPlan
from hotel_rfm.transforms.bookings.ledger import get_outcome_row_count
from hotel_rfm.transforms.quality.feed_gaps import find_feed_gaps
from hotel_rfm.transforms.segments.segmentation import Segmentation

_MAX_ANONYMOUS_ROW_FRACTION = 0.10  # of all source rows
_MAX_NULL_AMOUNT_FRACTION = 0.05  # of the counted rows

# The values of `Segmentation.start_reason` for which an existing model was replaced.
_REFIT_REASON_TEXTS = {
    "refit": "a refit was asked for",
    "better_fit": "a fresh fit was over 10% better",
    "k_changed": "the number of segments changed",
    "features_changed": "the features changed",
}


def collect_warnings(
    settings: Settings,
    plan: RunPlan,
    bookings: ResolvedBookings,
    guests: MeasuredGuests,
    segmentation: Segmentation,
) -> list[str]:
    """Return the conditions that do not stop the run but qualify its results."""
    warnings = []
    source, fit, segments = bookings.source, segmentation.fit, segmentation.segments
    if plan.what_if_reason:
        warnings.append(f"This is a what-if run, because {plan.what_if_reason}. The published output is unchanged.")
    warnings += (
        f"{bookings.property_names[name]} and {bookings.property_names[new_name]} share their bookings and no file, "
        "so they count as one property, under the second name."
        for name, new_name in bookings.property_renames.items()
    )
    warnings += find_feed_gaps({file.file: file.row_count for file in source.files}, bookings.rows_by_file, plan.as_of)

    if len(fit.centres) < settings.clustering.k:
        warnings.append(f"k drops from {settings.clustering.k} to {len(fit.centres)}, the number of distinct guests.")
    if not fit.converged:
        warnings.append(
            f"k-means had not converged after {fit.iterations} iterations. Raise clustering.max_iterations or xi."
        )
    if guests.forecast_fit.warning:
        warnings.append(guests.forecast_fit.warning)
    if refit_reason := _REFIT_REASON_TEXTS.get(segmentation.start_reason):
        warnings.append(
            f"The segments were fitted afresh, because {refit_reason}, and matched to the old ones. "
            "More guests than usual may have moved."
        )

    if unreadable_count := bookings.unreadable_rows.height:
        warnings.append(
            f"{unreadable_count:,} of the rows could not be read and did not count. "
            "The table unreadable_rows lists them."
        )
    anonymous_count = get_outcome_row_count(bookings.ledger, "no_guest_id")
    if anonymous_count > _MAX_ANONYMOUS_ROW_FRACTION * source.row_count:
        warnings.append(f"{anonymous_count / source.row_count:.0%} of the rows have no guest id and did not count.")
    if guests.null_amount_count > _MAX_NULL_AMOUNT_FRACTION * get_outcome_row_count(guests.ledger, "counted"):
        warnings.append(
            f"{guests.null_amount_count:,} of the counted bookings have an empty amount, and count as free stays."
        )
    if unmatched_columns := ", ".join(source.unmatched_exclusions):
        warnings.append(
            f"source.exclude left nothing out for {unmatched_columns}. Check that each value is as exported."
        )
    if source.has_unmatched_merges:
        warnings.append(
            "source.merge_guests merged nobody. Check that its ids are as exported, with any leading zeros."
        )
    if _has_partial_status_coverage(source.files):
        warnings.append("Only some of the files have a status column. In the others, every row is taken as valid.")

    if not plan.what_if_reason and (
        unknown_ids := sorted(settings.segments.names.keys() - set(segments["segment_id"]))
    ):
        warnings.append(f"segments.names lists ids that no segment has: {', '.join(map(str, unknown_ids))}.")
    if guests.measures["likely_account"].all():
        warnings.append("Every id looks like an agency or a house account, so none is set apart from the others.")
    return warnings


def _has_partial_status_coverage(files: list[FileRecord]) -> bool:
    """Return whether some, but not all, of the non-empty `files` have a status or cancellation column."""
    has_status = [bool(file.columns.keys() & {"status", *CANCELLATION_ROLES}) for file in files if file.row_count]
    return any(has_status) and not all(has_status)
