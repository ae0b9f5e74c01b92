"""Header matching: finding the header row, and mapping columns by the settings, a known system or the vocabulary."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import get_args

from hotel_rfm.config.questions import Question
from hotel_rfm.config.roles import Role
from hotel_rfm.config.settings import SourceSettings
from hotel_rfm.flows.extract.mapping.column_mapping import MappingBuilder
from hotel_rfm.flows.extract.mapping.column_profiles import ColumnProfile, format_columns
from hotel_rfm.flows.extract.mapping.known_systems import KnownSystem, load_known_systems
from hotel_rfm.flows.extract.parsers.vocabulary import (
    ROLE_BY_HEADER,
    ROLE_BY_WEAK_HEADER,
    index_by_word,
    normalize_word,
)
from hotel_rfm.transforms.bookings.schema import CARRY_PREFIX, CONSENT_PREFIX, DIMENSION_PREFIX, FILTER_PREFIX

_ALTERNATIVE_SEPARATOR = " | "  # separates alternative headers in a setting, for files whose headers differ
_VALUE_INFERRED_ROLES = ("quantity", "cancelled")  # a vocabulary header alone does not determine these
_MIN_KNOWN_HEADER_COUNT = 2  # a single known header can also be a title or a value
_MAX_SCORED_TEXT_CELL_COUNT = 3  # without known headers, rows with this many text cells tie, so the first is chosen


@dataclass(frozen=True)
class HeaderRow:
    """The most likely header among the first rows of a table. A higher `score` is a better match."""

    row_index: int
    score: tuple[int, int]  # the number of known headers, then the number of cells that contain a letter


def collect_known_headers(source: SourceSettings) -> set[str]:
    """Return the normalized headers of the vocabulary, `source.columns` and the known systems' mapped columns."""
    configured_headers = [
        *header.split(_ALTERNATIVE_SEPARATOR) for headers in source.columns.values() for header in headers
    ]
    system_headers = [*headers for system in load_known_systems() for headers in system.columns.values()]
    return {*ROLE_BY_HEADER, *ROLE_BY_WEAK_HEADER, *map(normalize_word, configured_headers + system_headers)}


def find_header_row(rows: Sequence[Sequence[str]], known_headers: Set[str]) -> HeaderRow:
    """Return the first of `rows` with the most `known_headers`, which are normalized. `rows` must not be empty.

    If no row has `_MIN_KNOWN_HEADER_COUNT` of them, return the first with the most text cells, counting up to
    `_MAX_SCORED_TEXT_CELL_COUNT`. Among rows with equally many known headers, the one with the most text cells is
    chosen.
    """
    scores = []
    for row in rows:
        text_cell_count = sum(any(map(str.isalpha, cell)) for cell in row)
        known_count = len({normalize_word(cell) for cell in row if cell.strip()} & known_headers)
        if known_count >= _MIN_KNOWN_HEADER_COUNT:
            scores.append((known_count, text_cell_count))
        else:
            scores.append((0, min(text_cell_count, _MAX_SCORED_TEXT_CELL_COUNT)))
    return HeaderRow(scores.index(max(scores)), max(scores))


def map_configured_columns(builder: MappingBuilder) -> None:
    """Assign the roles in `source.columns`, and record the passthrough columns that other settings name.

    Add a question for each configured header that matches no column, or more than one.
    """
    source = builder.source
    for role, headers in source.columns.items():
        if profiles := [*_resolve_configured_header(builder, f"columns.{role}", header, role) for header in headers]:
            builder.assign_role(role, *profiles)
    filter_headers = [header for header in source.exclude | source.include if header not in get_args(Role)]
    passthrough_settings = [
        (CARRY_PREFIX, "carry", source.carry),
        (DIMENSION_PREFIX, "dimensions", source.dimensions),
        (CONSENT_PREFIX, "consent", [source.consent.column] if source.consent else []),
        (FILTER_PREFIX, "exclude", [header for header in filter_headers if header in source.exclude]),
        (FILTER_PREFIX, "include", [header for header in filter_headers if header in source.include]),
    ]
    for prefix, setting, headers in passthrough_settings:
        builder.mapping.passthrough_columns |= {
            prefix + header: profile.column_index
            for header in headers
            for profile in _resolve_configured_header(builder, setting, header)
        }


def map_system_columns(builder: MappingBuilder, system: KnownSystem) -> None:
    """Assign the remaining roles by the headers of `system`, and copy its statuses, date format and `rows`.

    Also record the system's name, the roles that its format lacks, and whether the amount is a nightly price.
    """
    mapping = builder.mapping
    mapping.system = system.name
    mapping.statuses = index_by_word(system.statuses)
    mapping.date_format = system.date_format
    mapping.rows = system.rows
    for role, headers in system.columns.items():
        if not headers:
            builder.absent_roles.add(role)
        elif builder.can_assign(role) and (matches := _find_by_header(builder.list_unmapped_columns(), headers)):
            builder.assign_role(role, matches[0])
    if nightly_amounts := _find_by_header(builder.profiles, system.nightly_amount_headers):
        if builder.can_assign("amount"):
            builder.assign_role("amount", nightly_amounts[0])
        mapping.is_nightly = builder.get_profile("amount") is nightly_amounts[0]
    if system.line_id_roles and builder.can_assign("line_id") and not builder.source.has_explicit_booking_rows:
        line_profiles = _find_by_header(builder.profiles, system.marker_headers["line"])[:1]
        role_profiles = filter(None, map(builder.get_profile, system.line_id_roles))
        builder.assign_role("line_id", *line_profiles, *role_profiles)


def map_vocabulary_columns(builder: MappingBuilder) -> None:
    """Assign the remaining roles by the headers in vocabulary.yaml, or add a question if several columns match.

    `quantity` and `cancelled` are skipped, as is `cancelled_at` if `status` is mapped. An ambiguous `booked_at` or
    `amount` stays unmapped with no question, as does `nights` if both stay dates are mapped.
    """
    columns = builder.mapping.columns
    # A `line_id` column can also be the amount or a date, so it stays available.
    assigned_indices = {*indices for role, indices in columns.items() if role != "line_id"}
    line_id_profiles = [
        builder.profiles[index] for index in columns.get("line_id", []) if index not in assigned_indices
    ]
    available = builder.list_unmapped_columns() + [profile for profile in line_id_profiles if profile.header_role]
    present_roles = {*builder.source.columns, *columns, *(profile.header_role for profile in available)}
    for role in get_args(Role):
        if not builder.can_assign(role) or role in _VALUE_INFERRED_ROLES:
            continue
        if role == "cancelled_at" and builder.get_profile("status"):
            continue
        matches = _find_vocabulary_matches(role, available, bool(present_roles & {"check_in", "check_out"}))
        if matches and all(_is_equivalent_column(role, matches[0], other) for other in matches[1:]):
            builder.assign_role(role, matches[0])
        elif matches and _is_question_required(builder, role):
            text = f"{format_columns(matches, 'and')} could each be {role}."
            builder.add_role_question(role, text, matches, is_required=True)


def map_role_filters(builder: MappingBuilder) -> None:
    """Record the columns of the `source.exclude` and `source.include` filters whose key is a role, not a header.

    Call this after all roles are assigned. A `guest_id` filter needs no column, as it applies to the parsed id. For an
    unmapped role, use the column with that header, or add a question if there is none.
    """
    source = builder.source
    for role in get_args(Role):
        if role in source.exclude | source.include and role != "guest_id":
            if profile := builder.get_profile(role) or next(iter(_find_by_header(builder.profiles, [role])), None):
                builder.mapping.passthrough_columns[FILTER_PREFIX + role] = profile.column_index
            else:
                setting = "exclude" if role in source.exclude else "include"
                builder.mapping.questions.append(_build_mismatch_question(setting, role, match_count=0))


def _resolve_configured_header(
    builder: MappingBuilder, setting: str, header: str, role: Role | None = None
) -> list[ColumnProfile]:
    """Return a list of the first column that matches `header`, if any. Add a question unless exactly one does.

    `header` may list alternatives, separated by ` | `. `setting` and `role` are used only in the question.
    """
    matches = _find_by_header(builder.profiles, [header, *header.split(_ALTERNATIVE_SEPARATOR)])
    if len(matches) != 1:
        builder.mapping.questions.append(_build_mismatch_question(setting, header, len(matches), role))
    return matches[:1]


def _build_mismatch_question(setting: str, header: str, match_count: int, role: Role | None = None) -> Question:
    """Return the question for a `header` in `source.<setting>` that does not match exactly one column."""
    if match_count:
        problem = f"The table has {match_count} columns named {header}, but source.{setting} requires exactly one."
    else:
        problem = f"The table has no column {header}, which source.{setting} requires."
    return Question(f"{problem} Correct the setting or the header.", [], role)


def _find_vocabulary_matches(role: Role, profiles: list[ColumnProfile], has_stay_date: bool) -> list[ColumnProfile]:
    """Return the columns whose header is `role` itself, else a vocabulary header for it, else a weak header for it.

    `has_stay_date` states whether a setting or another header already identifies the check-in or check-out. If it does,
    or if several columns contain dates, weak headers do not match `check_in`. Only date columns match `booked_at`.
    """
    exact_matches = [profile for profile in profiles if profile.header == role]
    strong_matches = [profile for profile in profiles if profile.header_role == role]
    weak_matches = [profile for profile in profiles if ROLE_BY_WEAK_HEADER.get(normalize_word(profile.header)) == role]
    # If there are other date columns, a generic "Date" is as likely to be the booking date.
    if role == "check_in" and weak_matches and (has_stay_date or sum(profile.is_date for profile in profiles) > 1):
        weak_matches = []
    matches = exact_matches or strong_matches or weak_matches
    return [profile for profile in matches if profile.is_date] if role == "booked_at" else matches


def _is_question_required(builder: MappingBuilder, role: Role) -> bool:
    """Return whether the user must choose between several columns whose headers match `role`.

    False for `booked_at` and `amount`, and for `nights` if both stay dates are mapped. True otherwise.
    """
    if role == "nights":  # unused if both stay dates are mapped
        return not (builder.get_profile("check_in") and builder.get_profile("check_out"))
    # `booked_at` does not affect RFM, and `infer_amount_column` may identify the total from the values.
    return role not in ("booked_at", "amount")


def _is_equivalent_column(role: Role, profile: ColumnProfile, other: ColumnProfile) -> bool:
    """Return whether `role` is `booking_id`, `profile` is dense, and its values match `other`'s one-to-one.

    Constant columns are not equivalent.
    """
    pairs = set(zip(profile.cells, other.cells, strict=True))
    is_one_to_one = len(pairs) == len(set(profile.cells)) == len(set(other.cells)) > 1
    return role == "booking_id" and profile.is_dense and is_one_to_one


def _find_by_header(profiles: list[ColumnProfile], headers: list[str]) -> list[ColumnProfile]:
    """Return the columns that match the first of `headers` that has a match, exactly or else after normalization."""
    for header in headers:
        exact_matches = [profile for profile in profiles if profile.header == header.strip()]
        normalized_header = normalize_word(header)
        normalized_matches = [profile for profile in profiles if normalize_word(profile.header) == normalized_header]
        if matches := exact_matches or normalized_matches:
            return matches
    return []
