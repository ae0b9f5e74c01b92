"""Errors for conflicting rows of one booking. Each gives the rows' locations and the settings that would resolve it."""

from collections.abc import Mapping, Sequence
from typing import Any

from hotel_rfm.config.errors import AmbiguousInputError, mark_private
from hotel_rfm.config.questions import Answer
from hotel_rfm.config.settings import SourceSettings
from hotel_rfm.transforms.bookings.schema import RowOrigin

NamedRow = Mapping[str, Any]  # a result of `DataFrame.row(named=True)`, with at least `file` and `line`


def format_row_location(row: NamedRow, origins: Sequence[RowOrigin]) -> str:
    """Return the location of `row` in the source, such as "a.csv, line 2"."""
    return f"{origins[row['file']].name}, line {row['line']}"


def format_row_pair(first: NamedRow, second: NamedRow, origins: Sequence[RowOrigin]) -> str:
    """Return the locations of two rows, such as "a.csv, line 2 and b.csv, line 7"."""
    return f"{format_row_location(first, origins)} and {format_row_location(second, origins)}"


def build_version_conflict_error(
    first: NamedRow, second: NamedRow, source: SourceSettings, origins: Sequence[RowOrigin]
) -> AmbiguousInputError:
    """Return the error for two versions, as ranked by `rank_versions`, that differ and cannot be ordered.

    The message has a line of advice for each possible cause. The error's answers are the fixes that take one setting.
    """
    is_same_file = first["file"] == second["file"]
    advice: list[str] = []
    answers: list[Answer] = []

    # A timestamp may be invalid, or the rows may be different lines of the booking.
    if first["is_updated_at_unreadable"] or second["is_updated_at_unreadable"]:
        advice.append("The updated_at of one row cannot be read, so their order is unknown. Correct that cell.")
    elif first["line_id"] is not None:
        advice.append("If they are different lines, add the column that distinguishes them to source.columns.line_id.")
    elif source.rows == "line":
        advice.append(
            "If they are different nights or folio lines, set source.columns.line_id to the column that "
            "distinguishes them."
        )
    elif is_same_file:
        advice.append("If they are lines of one booking (nights, rooms, folio lines), set `rows: line` under source.")
        answers.append({"rows": "line"})
    else:
        advice.append(
            "If they are lines of one booking (nights, folio lines), set `rows: line` and columns.line_id under source."
        )

    # They may be successive versions.
    lacks_timestamp = first["updated_at"] is None
    ordering_fixes = ["map source.columns.updated_at"] if lacks_timestamp else []
    if lacks_timestamp or not is_same_file:
        ordering_fixes.append("between files, set source.file_order to `name` or `modified`")
    if not is_same_file:
        answers += [{"file_order": "name"}, {"file_order": "modified"}]
    ordering_advice = " or, ".join(ordering_fixes) or "remove the older row, because their updated_at is equal"
    advice.append(f"If one replaces the other, {ordering_advice}.")

    # They may be different bookings with the same id.
    if first["property"] is None:
        advice.append("If they belong to different hotels, map source.columns.property.")

    # They may be copies with an irrelevant difference.
    if (
        source.rows != "line"
        and not source.has_explicit_booking_rows
        and first["discriminator_hash"] != second["discriminator_hash"]
    ):
        advice.append("If they are copies that differ only in an unmapped column, set `rows: booking`.")
        answers.append({"rows": "booking"})

    summary = (
        f"Booking {mark_private(first['booking_id'])} is listed twice with different values: "
        f"{format_row_pair(first, second, origins)}."
    )
    return AmbiguousInputError("\n  ".join([summary, *advice]), answers)


def build_missing_line_id_error(
    first: NamedRow, second: NamedRow, finding: str, consequence: str, origins: Sequence[RowOrigin]
) -> AmbiguousInputError:
    """Return the error for a booking with lines in two files, which cannot be matched without a `line_id`.

    The message reads "Booking <id> <finding> in <locations>, and <consequence>."
    """
    return AmbiguousInputError(
        f"Booking {mark_private(first['booking_id'])} {finding} in {format_row_pair(first, second, origins)}, "
        f"and {consequence}. Set source.columns.line_id to the column that distinguishes its lines, such as the "
        "night, so that each counts once. To accept this result instead, set it to null.",
    )


def build_incomplete_line_id_error(
    first: NamedRow, second: NamedRow, origins: Sequence[RowOrigin]
) -> AmbiguousInputError:
    """Return the error for a booking that uses `line_id`, but has lines without one in two files."""
    return AmbiguousInputError(
        f"Booking {mark_private(first['booking_id'])} has lines with an empty line_id in "
        f"{format_row_pair(first, second, origins)}, and the later lines may add to the earlier ones or replace them. "
        "Add a column that has a value on these lines to source.columns.line_id, or set `overlap: keep` if each line "
        "is exported only once.",
    )


def build_sign_conflict_error(first: NamedRow, second: NamedRow, origins: Sequence[RowOrigin]) -> AmbiguousInputError:
    """Return the error for two versions of one line whose amounts have opposite signs."""
    return AmbiguousInputError(
        f"Booking {mark_private(first['booking_id'])} has a charge and a refund with the same line_id, in "
        f"{format_row_pair(first, second, origins)}. If both count, add the amount column, or another that "
        "distinguishes them, to source.columns.line_id. If each file restates the entire booking, set line_id to null.",
    )


def build_cancellation_scope_error(row: NamedRow, origins: Sequence[RowOrigin]) -> AmbiguousInputError:
    """Return the error for a cancellation that may apply either to its entire booking or to one line."""
    return AmbiguousInputError(
        f"{format_row_location(row, origins)} is an ambiguous cancellation in booking "
        f"{mark_private(row['booking_id'])}: its line_id is empty, and its amount does not identify either the entire "
        "booking or one line. To cancel the entire booking, clear its amount. To cancel one line, add a column that "
        "has a value on this row to source.columns.line_id.",
    )
