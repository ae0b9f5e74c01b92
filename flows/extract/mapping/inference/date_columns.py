"""Inference of the check-in and check-out columns, and of the order of day and month in their dates."""

from itertools import permutations
from statistics import median

from hotel_rfm.config.questions import Answer, Question
from hotel_rfm.config.roles import Role
from hotel_rfm.flows.extract.mapping.column_mapping import MappingBuilder
from hotel_rfm.flows.extract.mapping.column_profiles import (
    DATE_ORDER_INDICES,
    MONTH_FIRST_INDEX,
    ColumnProfile,
    format_columns,
)
from hotel_rfm.flows.extract.parsers.dates import DATE_FORMATS, DAY_FIRST, MONTH_FIRST, parse_month_name
from hotel_rfm.flows.extract.parsers.vocabulary import has_header_hint

_MAX_CANDIDATE_COLUMN_COUNT = 12  # bounds the pairwise comparisons
_MAX_MEDIAN_STAY_NIGHTS = 14
_MAX_90TH_PERCENTILE_STAY_NIGHTS = 31
_MAX_PENALTY_DAYS = 365
_MIN_TIE_BREAK_ROW_COUNT = 20
_MIN_TIE_BREAK_PENALTY_RATIO = 2
_MIN_NIGHTS_MATCH_FRACTION = 0.9
# Limits for a date that is split into year, month and day columns.
_MIN_YEAR = 1990
_MAX_YEAR = 2100
_MAX_DISTINCT_YEAR_COUNT = 30
_MAX_COMPONENT_DISTANCE_COLUMNS = 3


def infer_date_columns(builder: MappingBuilder) -> None:
    """Assign the unmapped ones of `check_in` and `check_out`, or add a question. Set `date_format` if it is implied.

    Of two date columns that are a few days apart, the later is the check-out.
    """
    check_in, check_out = builder.get_profile("check_in"), builder.get_profile("check_out")
    can_assign = builder.can_assign("check_in") or builder.can_assign("check_out")
    has_question = any(question.role in ("check_in", "check_out") for question in builder.mapping.questions)
    if not (check_in or check_out or has_question):
        _infer_both_dates(builder)
    elif (check_in or check_out) and can_assign and not (check_in and builder.get_profile("nights")):
        _infer_missing_date(builder, check_in, check_out)
    _infer_date_order(builder)


def get_sample_nights(builder: MappingBuilder) -> list[float | None]:
    """Return the nights of each sampled row, from both stay dates or else from `nights`. Empty if neither is mapped.

    A row with a missing value is None. The list is also empty if `nights` is used and is not numeric.
    """
    check_in, check_out = builder.get_profile("check_in"), builder.get_profile("check_out")
    nights = builder.get_profile("nights")
    if check_in and check_out:
        return _compute_likeliest_durations(check_in, check_out)
    return nights.numbers if nights else []


def _infer_both_dates(builder: MappingBuilder) -> None:
    """Assign `check_in` and `check_out` to the only or clearly best pair of stay-like columns, or add a question.

    With no such pair, a single date column becomes `check_in`, unless other columns appear to be a year, a month and a
    day. `booked_at` is a candidate only if there is no other.
    """
    date_columns = _list_date_candidates(builder)
    if booked_at := builder.get_profile("booked_at"):
        date_columns = date_columns or [booked_at]
    pairs = [pair for pair in permutations(date_columns, 2) if _is_stay_pair(*pair)]
    count_columns = [profile for profile in builder.profiles if profile.is_count]
    pairs = [pair for pair in pairs if any(_is_nights_column(profile, *pair) for profile in count_columns)] or pairs
    if len(pairs) > 1:  # a booking date can be close to the check-in, but the check-out is usually closer
        penalties = {pair: _compute_duration_penalty(_compute_likeliest_durations(*pair)) for pair in pairs}
        best_pair, second_pair = sorted(pairs, key=penalties.__getitem__)[:2]
        if (
            best_pair[0].non_empty_count >= _MIN_TIE_BREAK_ROW_COUNT
            and _MIN_TIE_BREAK_PENALTY_RATIO * penalties[best_pair] < penalties[second_pair]
        ):
            pairs = [best_pair]
    if len(pairs) == 1:
        builder.assign_role("check_in", pairs[0][0])
        builder.assign_role("check_out", pairs[0][1])
    elif components := _find_date_component_columns(builder):
        text = f"The date appears to be split across {format_columns(components, 'and')}. Combine them in source.query."
        builder.mapping.questions.append(Question(text, [], "check_in", requires_query=True))
    elif len(date_columns) == 1:
        builder.assign_role("check_in", date_columns[0])
    elif not date_columns:
        builder.add_role_question("check_in", "No column was identified as the stay date.", [], is_required=True)
    else:
        text = (
            f"{format_columns(date_columns)} may be the dates of the stay. Set source.columns.check_in, and "
            "source.columns.check_out if there is such a column."
        )
        answers: list[Answer] = [
            {"columns": {"check_in": start.header, "check_out": end.header}} for start, end in pairs
        ]
        answers += [{"columns": {"check_in": profile.header}} for profile in date_columns]
        builder.mapping.questions.append(Question(text, answers, "check_in"))


def _infer_missing_date(
    builder: MappingBuilder, check_in: ColumnProfile | None, check_out: ColumnProfile | None
) -> None:
    """Infer the one of `check_in` and `check_out` that is None.

    Assign `check_out` if exactly one column gives plausible stays; `check_in` is never assigned. Otherwise add a
    question, if a column is in chronological order with the known date and neither role is configured.
    """
    pairs = {profile: (check_in or profile, check_out or profile) for profile in _list_date_candidates(builder)}
    role: Role = "check_out" if check_in else "check_in"
    stay_matches = [profile for profile, pair in pairs.items() if _is_stay_pair(*pair)]
    candidates = [profile for profile, pair in pairs.items() if _is_chronological(*pair)]
    # A check-in is never assigned here: a date shortly before the check-out could be the booking or payment date.
    if len(stay_matches) == 1 and check_in:
        builder.assign_role(role, stay_matches[0])
    elif candidates and not {"check_in", "check_out"} & builder.source.columns.keys():
        builder.add_role_question(role, f"{format_columns(candidates)} may be the {role}.", candidates)


def _infer_date_order(builder: MappingBuilder) -> None:
    """Set `date_format` if the dates parse both day-first and month-first, but only one order matches `nights`."""
    check_in, check_out = builder.get_profile("check_in"), builder.get_profile("check_out")
    nights = builder.get_profile("nights")
    if not (check_in and check_out and nights and nights.numbers):
        return
    day_first_dates, month_first_dates = (
        check_in.dates_by_order[order_index] + check_out.dates_by_order[order_index]
        for order_index in DATE_ORDER_INDICES
    )
    is_ambiguous = day_first_dates != month_first_dates and all(
        (day_first is None) == (month_first is None)
        for day_first, month_first in zip(day_first_dates, month_first_dates, strict=True)
    )
    if is_ambiguous:
        matching_orders = [
            order_index
            for order_index in DATE_ORDER_INDICES
            if _is_matching_nights(_compute_durations(check_in, check_out, order_index), nights.numbers)
        ]
        if len(matching_orders) == 1:
            date_order = MONTH_FIRST if matching_orders[0] == MONTH_FIRST_INDEX else DAY_FIRST
            builder.mapping.date_format = DATE_FORMATS[date_order]


def _list_date_candidates(builder: MappingBuilder) -> list[ColumnProfile]:
    """Return the first `_MAX_CANDIDATE_COLUMN_COUNT` unmapped, dense date columns, except dates of birth."""
    return [
        profile
        for profile in builder.list_unmapped_columns()
        if profile.is_dense and profile.is_date and not has_header_hint("birth", profile.header)
    ][:_MAX_CANDIDATE_COLUMN_COUNT]


def _compute_durations(start: ColumnProfile, end: ColumnProfile, order_index: int) -> list[float | None]:
    """Return the days from `start` to `end` in each row, parsed in one date order. None if a date is missing."""
    date_pairs = zip(start.dates_by_order[order_index], end.dates_by_order[order_index], strict=True)
    return [(end_date - start_date).days if start_date and end_date else None for start_date, end_date in date_pairs]


def _compute_likeliest_durations(start: ColumnProfile, end: ColumnProfile) -> list[float | None]:
    """Return the days from `start` to `end` in each row, or None where a date is missing.

    The date order with the lower `_compute_duration_penalty` is used; day-first in a tie.
    """
    durations_by_order = (_compute_durations(start, end, order_index) for order_index in DATE_ORDER_INDICES)
    return min(durations_by_order, key=_compute_duration_penalty)


def _compute_duration_penalty(durations: list[float | None]) -> float:
    """Return the mean of `durations` in days, or 0 if it is empty.

    Each is capped at `_MAX_PENALTY_DAYS`, which is also the value of a missing or negative one.
    """
    total_days = sum(
        _MAX_PENALTY_DAYS if days is None or days < 0 else min(days, _MAX_PENALTY_DAYS) for days in durations
    )
    return total_days / max(len(durations), 1)


def _compute_sorted_durations(start: ColumnProfile, end: ColumnProfile) -> list[float]:
    """Return the days from `start` to `end` in the likelier date order, ascending, omitting rows that lack a date."""
    return sorted(days for days in _compute_likeliest_durations(start, end) if days is not None)


def _is_chronological(start: ColumnProfile, end: ColumnProfile) -> bool:
    """Return whether `end` follows `start` in some row and precedes it in at most 5%, or no row has both dates."""
    durations = _compute_sorted_durations(start, end)
    return not durations or (durations[len(durations) // 20] >= 0 and durations[-1] > 0)


def _is_stay_pair(start: ColumnProfile, end: ColumnProfile) -> bool:
    """Return whether the durations from `start` to `end` are plausible lengths of stay.

    The median must be above 0 and at most `_MAX_MEDIAN_STAY_NIGHTS`, the 90th percentile at most
    `_MAX_90TH_PERCENTILE_STAY_NIGHTS`, and at most 5% negative. False if no row has both dates.
    """
    durations = _compute_sorted_durations(start, end)
    return (
        bool(durations)
        and 0 < median(durations) <= _MAX_MEDIAN_STAY_NIGHTS
        and durations[int(0.9 * len(durations))] <= _MAX_90TH_PERCENTILE_STAY_NIGHTS
        and _is_chronological(start, end)
    )


def _is_nights_column(profile: ColumnProfile, start: ColumnProfile, end: ColumnProfile) -> bool:
    """Return whether `profile` has the days from `start` to `end` in over 90% of the rows, in either date order."""
    return any(
        _is_matching_nights(_compute_durations(start, end, order_index), profile.numbers)
        for order_index in DATE_ORDER_INDICES
    )


def _is_matching_nights(durations: list[float | None], nights: list[float | None]) -> bool:
    """Return whether `durations` equals `nights` in over 90% of the rows. None never matches."""
    match_count = sum(days is not None and days == count for days, count in zip(durations, nights, strict=False))
    return match_count > _MIN_NIGHTS_MATCH_FRACTION * len(durations)


def _find_date_component_columns(builder: MappingBuilder) -> list[ColumnProfile]:
    """Return `[year, month, day]` if neighbouring unmapped columns contain those parts, or else an empty list.

    The month and the day may be on either side of the year, within `_MAX_COMPONENT_DISTANCE_COLUMNS` unmapped columns.
    """
    unmapped = builder.list_unmapped_columns()
    for index, year in enumerate(unmapped):
        if _is_integer_column(year, _MIN_YEAR, _MAX_YEAR) and year.distinct_count <= _MAX_DISTINCT_YEAR_COUNT:
            start_index = max(index - _MAX_COMPONENT_DISTANCE_COLUMNS, 0)
            stop_index = index + _MAX_COMPONENT_DISTANCE_COLUMNS + 1
            neighbours = [profile for profile in unmapped[start_index:stop_index] if profile is not year]
            month_names = [profile for profile in neighbours if _is_month_name_column(profile)]
            month_numbers = (profile for profile in neighbours if _is_integer_column(profile, 1, 12))
            month = next(iter(month_names or month_numbers), None)
            days = [profile for profile in neighbours if profile is not month and _is_integer_column(profile, 1, 31)]
            if month and days:
                return [year, month, max(days, key=lambda profile: max(map(int, profile.value_counts)))]
    return []


def _is_integer_column(profile: ColumnProfile, minimum: int, maximum: int) -> bool:
    """Return whether the column is dense and contains only integers from `minimum` to `maximum`, inclusive."""
    return profile.is_dense and all(
        value.isdecimal() and minimum <= int(value) <= maximum for value in profile.value_counts
    )


def _is_month_name_column(profile: ColumnProfile) -> bool:
    """Return whether the column has 1 to 12 distinct values, each a month name or its abbreviation."""
    return 0 < profile.distinct_count <= 12 and all(map(parse_month_name, profile.value_counts))
