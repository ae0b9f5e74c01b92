"""Inference of the columns that cancel a row: a status, boolean flags or a cancellation date."""

import re

from hotel_rfm.config.errors import mark_private
from hotel_rfm.config.questions import Answer, Question
from hotel_rfm.flows.extract.mapping.column_mapping import MappingBuilder
from hotel_rfm.flows.extract.mapping.column_profiles import ColumnProfile, format_columns
from hotel_rfm.flows.extract.parsers.vocabulary import (
    ROLE_BY_HEADER,
    STATUS_BY_WORD,
    has_header_hint,
    normalize_word,
    parse_flag,
)

_MAX_CATEGORY_COUNT = 8  # distinct values of a possible status column that has no known status word
_MAX_STATUS_VALUE_COUNT = 50  # distinct values of one that has
_MIN_COUNTRY_CODE_COUNT = 5  # fewer two-letter codes may be statuses, such as CO and CX
_MAX_SPARSE_FRACTION = 0.6


def infer_status_columns(builder: MappingBuilder) -> None:
    """Assign `cancelled` and `status` where the values are unambiguous, or add a question about them or `cancelled_at`.

    Also set `watched_flag_indices`. Setting `source.columns.status` to null disables the inference.
    """
    is_status_null = builder.source.columns.get("status") == []
    if builder.can_assign("cancelled") and not is_status_null and not builder.mapping.system:
        _infer_flag_columns(builder)
    if not builder.can_assign("status") or builder.get_profile("cancelled_at") or builder.get_profile("cancelled"):
        return
    # A passthrough column can also be the status, if it contains known status words.
    unmapped = builder.list_unmapped_columns()
    value_matches = [profile for profile in unmapped if _has_status_words(profile)]
    definite_matches = [
        profile
        for profile in value_matches
        if all(normalize_word(value) in STATUS_BY_WORD for value in profile.value_counts)
        and _has_cancellations(profile)
    ]
    if len(definite_matches) == 1:
        builder.assign_role("status", definite_matches[0])
        return
    header_matches = [
        profile
        for profile in unmapped
        if _has_status_header(profile)
        and not (profile.is_date or profile.is_flag)
        and profile.column_index not in builder.mapping.watched_flag_indices  # empty in the sample
    ]
    categorical_columns = [
        profile
        for profile in builder.list_unknown_columns()
        if _is_status_like_category(profile) and not _has_status_header(profile)
    ]
    matches = [
        profile for profile in dict.fromkeys(value_matches + header_matches) if not builder.is_filter_column(profile)
    ]
    if candidates := matches or categorical_columns:
        formatted_columns = " or ".join(profile.format_with_examples(_MAX_CATEGORY_COUNT) for profile in candidates)
        builder.add_role_question("status", f"{formatted_columns} may be the status or the row type.", candidates)
    elif builder.can_assign("cancelled_at"):
        _suggest_cancellation_date_column(builder)


def build_watched_flag_question(header: str, is_true: bool, cancelled_headers: list[str]) -> Question:
    """Return the question for a watched flag column that has a significant value after the sampled rows.

    Args:
        header: The header of the watched column.
        is_true: Whether the value is a true flag. If not, it is another value, such as a status word or a date.
        cancelled_headers: The headers of the columns that are already mapped to `cancelled`.
    """
    if is_true:
        return _build_flag_question(mark_private(header), cancelled_headers, [header])
    text = (
        f"{mark_private(header)} may be the status or the cancellation date. Set source.columns.status or "
        "source.columns.cancelled_at to its header, or set source.columns.status to null if it is neither."
    )
    answers: list[Answer] = [
        {"columns": {"status": header}},
        {"columns": {"cancelled_at": header}},
        {"columns": {"status": None}},
    ]
    return Question(text, answers)


def _suggest_cancellation_date_column(builder: MappingBuilder) -> None:
    """Add a question about `cancelled_at` if an unknown date column, not of birth, is filled in at most 60% of rows."""
    if candidates := [profile for profile in builder.list_unknown_columns() if _is_sparse_date_column(profile)]:
        text = f"{format_columns(candidates)} may be the cancellation date."
        builder.add_role_question("cancelled_at", text, candidates)


def _infer_flag_columns(builder: MappingBuilder) -> None:
    """Assign `cancelled` to the flags with a vocabulary header, and set `watched_flag_indices` to the other flags.

    Only columns with a status-like header are flags. If one of the others is true on a row that would count, add a
    question and do neither.
    """
    status = builder.get_profile("status")
    flags = [
        profile
        for profile in builder.list_unmapped_columns()
        if not builder.is_filter_column(profile)
        and _has_status_header(profile)
        and (profile.is_mostly_flag or not profile.non_empty_cells)
    ]
    if not (status or builder.get_profile("cancelled_at") or any(flag.is_flag for flag in flags)):
        flags = [flag for flag in flags if not flag.non_empty_cells]  # one with non-boolean values may be the status
    cancelled_flags = [
        flag
        for flag in flags
        if ROLE_BY_HEADER.get(normalize_word(flag.header).removeprefix("is")) == "cancelled" and flag.non_empty_cells
    ]
    if status:  # it determines the rows with non-boolean values, so a flag that has such values is only watched
        cancelled_flags = [flag for flag in cancelled_flags if flag.is_flag]
    other_flags = [
        flag
        for flag in flags
        if (not status or has_header_hint("cancellation", flag.header)) and flag not in cancelled_flags
    ]
    if ambiguous_flags := [flag for flag in other_flags if _is_true_on_valid_row(flag, cancelled_flags, status)]:
        question = _build_flag_question(
            format_columns([*cancelled_flags, *ambiguous_flags], "and"),
            [flag.header for flag in cancelled_flags],
            [flag.header for flag in ambiguous_flags],
        )
        builder.mapping.questions.append(question)
        return
    builder.mapping.watched_flag_indices = [flag.column_index for flag in other_flags]
    if cancelled_flags:
        builder.assign_role("cancelled", *cancelled_flags)


def _build_flag_question(
    formatted_columns: str, cancelled_headers: list[str], ambiguous_headers: list[str]
) -> Question:
    """Return the question whether `ambiguous_headers` cancel a row, in addition to `cancelled_headers`."""
    text = (
        f"{formatted_columns} may mark rows that do not count. Set source.columns.cancelled to the columns in which "
        "a yes cancels the row, or to null."
    )
    answers: list[Answer] = [
        {"columns": {"cancelled": headers or None}}
        for headers in (cancelled_headers + ambiguous_headers, cancelled_headers)
    ]
    return Question(text, answers, "cancelled")


def _is_true_on_valid_row(
    flag: ColumnProfile, cancelled_flags: list[ColumnProfile], status: ColumnProfile | None
) -> bool:
    """Return whether `flag` is true on a sampled row that neither `cancelled_flags` nor `status` makes invalid."""
    status_cells = status.cells if status else [""] * len(flag.cells)
    return any(
        parse_flag(cell)
        and not any(parse_flag(other.cells[row_index]) for other in cancelled_flags)
        and STATUS_BY_WORD.get(normalize_word(status_cells[row_index]), "valid") == "valid"
        for row_index, cell in enumerate(flag.cells)
    )


def _has_status_header(profile: ColumnProfile) -> bool:
    """Return whether the header suggests a status or a cancellation, and the column is not a policy or an amount."""
    has_hint = has_header_hint("status", profile.header) or has_header_hint("cancellation", profile.header)
    return has_hint and not has_header_hint("policy", profile.header) and not profile.is_money


def _has_cancellations(profile: ColumnProfile) -> bool:
    """Return whether any value is a known word for a cancellation or a no-show."""
    return any(STATUS_BY_WORD.get(normalize_word(value)) in ("cancelled", "no_show") for value in profile.value_counts)


def _has_status_words(profile: ColumnProfile) -> bool:
    """Return whether the column has a known word for a cancellation, or known status words in most of its values.

    False if it has more than `_MAX_STATUS_VALUE_COUNT` distinct values.
    """
    if profile.distinct_count > _MAX_STATUS_VALUE_COUNT:
        return False
    known_count = sum(count for value, count in profile.value_counts.items() if normalize_word(value) in STATUS_BY_WORD)
    return _has_cancellations(profile) or known_count > profile.non_empty_count / 2


def _is_status_like_category(profile: ColumnProfile) -> bool:
    """Return whether the column is a flag or a set of words, with 2 to `_MAX_CATEGORY_COUNT` distinct cells.

    The empty cell counts as one, and some cell must repeat. Numbers, dates, e-mail addresses, currencies and country
    codes are not words, and a descriptive header disqualifies.
    """
    category_count = len(set(profile.cells))
    if not 2 <= category_count <= _MAX_CATEGORY_COUNT or category_count == len(profile.cells):
        return False
    if has_header_hint("descriptive", profile.header):
        return False
    if profile.is_flag:
        return True
    is_country_code = category_count >= _MIN_COUNTRY_CODE_COUNT and all(
        re.fullmatch(r"[A-Z]{2}", value) for value in profile.value_counts
    )
    return not (profile.numbers or profile.is_date or profile.is_email or profile.is_currency or is_country_code)


def _is_sparse_date_column(profile: ColumnProfile) -> bool:
    """Return whether the column contains dates, not of birth, and at most `_MAX_SPARSE_FRACTION` of it is filled."""
    return (
        profile.non_empty_count <= _MAX_SPARSE_FRACTION * len(profile.cells)
        and profile.is_date
        and not has_header_hint("birth", profile.header)
    )
