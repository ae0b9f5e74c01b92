"""Suggestions for the guest column, and checks for a guest column that would merge or split guests."""

import re
from collections import defaultdict

from hotel_rfm.config.errors import mark_private
from hotel_rfm.config.questions import Answer, Question
from hotel_rfm.flows.extract.mapping.column_mapping import ColumnCandidate, MappingBuilder
from hotel_rfm.flows.extract.mapping.column_profiles import ColumnProfile, format_columns
from hotel_rfm.flows.extract.mapping.known_systems import KnownSystem
from hotel_rfm.flows.extract.parsers.vocabulary import (
    ROLE_BY_HEADER,
    has_header_hint,
    has_id_suffix,
    is_person_header,
    normalize_word,
)

_MAX_SUGGESTION_COUNT = 5
# A column has low cardinality if its distinct values are within both of these limits.
_MAX_CATEGORY_COUNT = 12
_MAX_CATEGORY_FRACTION = 0.25
_MAX_MASKED_FRACTION = 0.2

_PLACEHOLDER_PATTERN = re.compile(r"-?(\d)\1*|\D+")  # 0, -1, 9999, WALKIN
_MIN_PLACEHOLDER_ROW_COUNT = 3
# The frequency of the ids 0 and -1 distinguishes them from a regular guest only in a sample of this size.
_MIN_SAMPLE_GUEST_COUNT = 11
_MIN_SAMPLE_ROW_COUNT = 20
_MAX_GUEST_ROW_FRACTION = 0.1
# An id is shared if its rows have at least this many distinct names, as a count and as a fraction of the rows.
_MIN_SHARED_ID_NAME_COUNT = 3
_MIN_SHARED_ID_NAME_FRACTION = 0.5
_MAX_PERSON_COLUMN_COUNT = 2

_MIN_REPEATED_EMAIL_COUNT = 2
_MIN_REPEATED_EMAIL_FRACTION = 0.02


def infer_guest_columns(builder: MappingBuilder, system: KnownSystem | None) -> None:
    """Set `identity_is_name`, and add a question if `guest_id` is unmapped or its values look unreliable.

    The role is never assigned from values alone. The reliability checks run only if there is exactly one guest column
    and `source.identity` is not set.
    """
    if builder.can_assign("guest_id"):
        _suggest_guest_columns(builder, system)
    guest_columns = [builder.profiles[index] for index in builder.mapping.columns.get("guest_id", [])]
    identity = builder.source.identity
    builder.mapping.identity_is_name = [
        identity == "name" if identity else _is_name_identity(profile) for profile in guest_columns
    ]
    if len(guest_columns) == 1 and not identity:
        _check_masked_values(builder, guest_columns[0])
        _check_placeholder_ids(builder, guest_columns[0])
        if "guest_id" not in builder.source.columns:
            _check_per_booking_ids(builder, guest_columns[0])


def _suggest_guest_columns(builder: MappingBuilder, system: KnownSystem | None) -> None:
    """Add the `guest_id` question, with the system's guest columns or else e-mail, name and id columns as answers.

    Without a `system`, at most `_MAX_SUGGESTION_COUNT` columns are suggested. With one, no id column is added.
    """
    unmapped = builder.list_unmapped_columns()
    system_matches = [
        profile
        for header in (system.guest_headers if system else [])
        for profile in unmapped
        if normalize_word(profile.header) == normalize_word(header) and profile.non_empty_cells
    ]
    matches = system_matches or _find_person_columns(unmapped)
    if not system:  # an id that repeats is more likely to be a guest id than one that does not
        id_columns = [
            profile
            for profile in unmapped
            if profile.is_code and not profile.is_count and not profile.is_money and _has_high_cardinality(profile)
        ]
        repeating_ids = [profile for profile in id_columns if profile.duplicate_count]
        fallback_ids = [] if matches else [profile for profile in id_columns if not profile.duplicate_count]
        matches = [*matches, *repeating_ids, *fallback_ids][:_MAX_SUGGESTION_COUNT]
    candidates: list[ColumnCandidate] = list(matches)
    name_parts = [profile for profile in matches if has_header_hint("name_part", profile.header)]
    if len(name_parts) == 2:  # a first name and a last name form one suggestion
        candidates = [*(profile for profile in matches if profile not in name_parts), name_parts]
    text = "No column was identified as the guest."
    if matches:
        text += (
            f" {format_columns(matches)} can identify the guest, although a name or an e-mail address is less "
            "reliable than an id."
        )
    builder.add_role_question("guest_id", text, candidates, is_required=True)


def _find_person_columns(profiles: list[ColumnProfile]) -> list[ColumnProfile]:
    """Return the e-mail columns, then the name columns. Names are detected by value only if no header matches."""
    text_columns = [profile for profile in profiles if not (profile.is_flag or profile.is_date or profile.numbers)]
    header_matches = [
        profile
        for profile in text_columns
        if is_person_header(profile.header) and profile.non_empty_cells and not profile.is_email
    ]
    eligible_columns = [profile for profile in text_columns if not has_header_hint("non_guest", profile.header)]
    value_matches = [profile for profile in eligible_columns if profile.is_name and _has_high_cardinality(profile)]
    return [profile for profile in eligible_columns if profile.is_email] + (header_matches or value_matches)


def _is_name_identity(guest: ColumnProfile) -> bool:
    """Return whether the guest column contains names or e-mail addresses, judged by its header and then its values."""
    has_id_header = normalize_word(guest.header) in ROLE_BY_HEADER or has_id_suffix(guest.header)
    return is_person_header(guest.header) or (not has_id_header and (guest.is_name or guest.is_email))


def _has_high_cardinality(profile: ColumnProfile) -> bool:
    """Return whether the column has more distinct values than a category, such as a room type or channel, would.

    The limit is `_MAX_CATEGORY_COUNT`, or `_MAX_CATEGORY_FRACTION` of the non-empty cells if that is lower.
    """
    return profile.distinct_count > min(_MAX_CATEGORY_FRACTION * profile.non_empty_count, _MAX_CATEGORY_COUNT)


def _check_masked_values(builder: MappingBuilder, guest: ColumnProfile) -> None:
    """Add a question if over 20% of the values of `guest` contain an asterisk, as masking would merge people."""
    masked_count = sum("*" in cell or "＊" in cell for cell in guest.non_empty_cells)
    if masked_count <= _MAX_MASKED_FRACTION * guest.non_empty_count:
        return
    answers: list[Answer] = [
        {"columns": {"guest_id": profile.header}}
        for profile in _find_person_columns(builder.list_unmapped_columns())
        if not any("*" in value for value in profile.value_counts)
    ]
    text = (
        f"{guest.format_with_examples()} is masked, so different people would be merged into one guest. Export it "
        "unmasked, set source.columns.guest_id to another column, or set `identity: name` to use the masked values."
    )
    builder.mapping.questions.append(Question(text, [*answers, {"identity": "name"}]))


def _check_placeholder_ids(builder: MappingBuilder, guest: ColumnProfile) -> None:
    """Add a question if an id such as 0 or WALKIN appears to be shared by many people and is not excluded.

    Do nothing if `guest` contains names. Requires `identity_is_name` to be set.
    """
    excluded_ids = builder.source.exclude.get("guest_id", [])
    candidate_ids = [
        guest_id
        for guest_id, row_count in guest.value_counts.items()
        if row_count >= _MIN_PLACEHOLDER_ROW_COUNT
        and _PLACEHOLDER_PATTERN.fullmatch(guest_id)
        and guest_id not in excluded_ids
    ]
    if not candidate_ids or builder.mapping.identity_is_name[0]:
        return
    placeholder_ids = set()
    if guest.distinct_count >= _MIN_SAMPLE_GUEST_COUNT and len(guest.cells) >= _MIN_SAMPLE_ROW_COUNT:
        placeholder_ids = {
            guest_id
            for guest_id in candidate_ids
            if guest_id in ("0", "-1") and guest.value_counts[guest_id] > _MAX_GUEST_ROW_FRACTION * len(guest.cells)
        }
    for person in _find_person_columns(builder.list_unmapped_columns())[:_MAX_PERSON_COLUMN_COUNT]:
        shared_ids = _find_shared_ids(guest, person)
        if len(shared_ids) <= guest.distinct_count / 3:  # otherwise the ids are those of agencies with many guests
            placeholder_ids |= shared_ids.intersection(candidate_ids)
    if placeholder_ids:
        sorted_ids = sorted(placeholder_ids)
        text = (
            f"In {guest.header}, {mark_private(', '.join(sorted_ids))} appears to be a placeholder for many people. "
            "Exclude it with source.exclude.guest_id, set source.columns.guest_id to another column, or set "
            "`identity: id` to keep it."
        )
        answers: list[Answer] = [{"exclude": {"guest_id": [*excluded_ids, *sorted_ids]}}, {"identity": "id"}]
        builder.mapping.questions.append(Question(text, answers))


def _find_shared_ids(guest: ColumnProfile, person: ColumnProfile) -> set[str]:
    """Return the ids in `guest` whose rows have many different names or e-mail addresses in `person`.

    An id needs at least 3 distinct ones, ignoring case, and at least half as many as it has rows.
    """
    names_by_id: dict[str, set[str]] = defaultdict(set)
    for guest_id, name in zip(guest.cells, person.cells, strict=True):
        names_by_id[guest_id] |= {name.casefold()} - {""}
    return {
        guest_id
        for guest_id, row_count in guest.value_counts.items()
        if len(names_by_id[guest_id]) >= max(_MIN_SHARED_ID_NAME_COUNT, _MIN_SHARED_ID_NAME_FRACTION * row_count)
    }


def _check_per_booking_ids(builder: MappingBuilder, guest: ColumnProfile) -> None:
    """Add a question if no id in `guest` repeats but e-mail addresses do, so that the ids would split guests."""
    if guest.duplicate_count:
        return
    for email in (profile for profile in builder.list_unmapped_columns() if profile.is_email):
        repeated_count = sum(row_count > 1 for row_count in email.value_counts.values())
        min_repeated_count = max(_MIN_REPEATED_EMAIL_COUNT, _MIN_REPEATED_EMAIL_FRACTION * email.distinct_count)
        if repeated_count >= min_repeated_count and _has_high_cardinality(email):
            text = (
                f"No id in {guest.format_with_examples()} repeats, but {email.format_with_examples()} has repeated "
                "values, so each booking may have a new guest id."
            )
            builder.add_role_question("guest_id", text, [email, guest], is_required=True)
            return
