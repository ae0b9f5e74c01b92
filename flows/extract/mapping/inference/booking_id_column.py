"""Inference of the booking id column, without which a booking that is listed twice would count twice."""

from hotel_rfm.flows.extract.mapping.column_mapping import MappingBuilder
from hotel_rfm.flows.extract.mapping.column_profiles import ColumnProfile, format_columns
from hotel_rfm.flows.extract.parsers.vocabulary import has_header_hint, has_id_suffix

_MIN_DISTINCT_FRACTION = 0.25
# The fraction of a candidate's repeated values that may have a different stay date. The strict limit applies if the
# candidate could also be a guest number.
_MAX_DATE_CHANGE_FRACTION = 0.5
_MAX_STRICT_DATE_CHANGE_FRACTION = 0.1


def infer_booking_id_column(builder: MappingBuilder) -> None:
    """Assign `booking_id` to the only column with an id-like booking header, if its values are unique.

    Otherwise add a question if any column has such a header, or has values that could be booking ids and would affect
    the result. Call this after the guest, date, amount and status roles are assigned.
    """
    if not builder.can_assign("booking_id"):
        return
    header_matches = [
        profile
        for profile in builder.list_unmapped_columns()
        if has_header_hint("booking", profile.header) and has_id_suffix(profile.header)
    ]
    if len(header_matches) == 1 and _is_unique_key(header_matches[0]):
        builder.assign_role("booking_id", header_matches[0])
        return
    available = builder.list_unmapped_columns() if builder.mapping.system else builder.list_unknown_columns()
    value_matches = [
        profile
        for profile in available
        if _can_be_booking_id(builder, profile) and _can_affect_result(builder, profile)
    ]
    if candidates := header_matches or value_matches:
        builder.add_role_question("booking_id", f"{format_columns(candidates)} may be the booking_id.", candidates)


def _is_unique_key(profile: ColumnProfile) -> bool:
    """Return whether the column is dense, has at least two values, and repeats none."""
    return profile.is_dense and profile.distinct_count > 1 and not profile.duplicate_count


def _can_be_booking_id(builder: MappingBuilder, profile: ColumnProfile) -> bool:
    """Return whether the column contains codes that each belong to one guest and, mostly, to one stay date.

    It must be dense, with over 25% distinct values, and neither money nor descriptive. False if no stay date is mapped.
    """
    has_high_cardinality = profile.distinct_count > _MIN_DISTINCT_FRACTION * profile.non_empty_count
    if not (profile.is_dense and has_high_cardinality and profile.is_code):
        return False
    if has_header_hint("descriptive", profile.header) or profile.is_money:
        return False
    # A later version of a booking may have other dates, but rarely another guest. A guest number has many dates.
    guest = builder.get_profile("guest_id")
    stay_date = builder.get_profile("check_in") or builder.get_profile("check_out")
    if stay_date is None or (guest and not profile.is_determinant_of(guest)):
        return False
    can_be_guest_number = guest is None or (guest.duplicate_count > 0 and guest.is_determinant_of(profile))
    max_fraction = _MAX_STRICT_DATE_CHANGE_FRACTION if can_be_guest_number else _MAX_DATE_CHANGE_FRACTION
    date_change_count = len(set(zip(profile.cells, stay_date.cells, strict=True))) - profile.distinct_count
    return date_change_count <= max_fraction * profile.duplicate_count


def _can_affect_result(builder: MappingBuilder, profile: ColumnProfile) -> bool:
    """Return whether mapping the column as `booking_id` could change the result.

    It could with several files and no `source.overlap`. Otherwise `amount` must be mapped, and an id must repeat: with
    the same amount, with another status, or under `rows: line`.
    """
    if builder.has_multiple_files and not builder.source.overlap:
        return True
    amount = builder.get_profile("amount")
    if amount is None or not profile.duplicate_count:
        return False
    # The lines of one booking have different amounts, which are summed with or without an id. Duplicates (the same
    # amount) and new versions (another status) must not be summed.
    status = builder.get_profile("status")
    return (
        builder.source.rows == "line"
        or profile.is_determinant_of(amount)
        or bool(status and not profile.is_determinant_of(status))
    )
