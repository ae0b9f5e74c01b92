"""Inference of the amount column, and of whether it is a total, a unit price or a nightly price."""

from itertools import permutations

import numpy as np

from hotel_rfm.config.questions import Question
from hotel_rfm.flows.extract.mapping.column_mapping import MappingBuilder
from hotel_rfm.flows.extract.mapping.column_profiles import ColumnProfile, format_columns
from hotel_rfm.flows.extract.mapping.inference.date_columns import get_sample_nights
from hotel_rfm.flows.extract.parsers.vocabulary import ROLE_BY_HEADER, has_header_hint, normalize_word

_MAX_CANDIDATE_COLUMN_COUNT = 12  # bounds the pairwise comparisons
_MAX_UNIT_PRICE_ERROR = 0.011  # a unit price may have been rounded to the cent
_MIN_PRODUCT_MATCH_FRACTION = 0.8
_MIN_NIGHT_MULTIPLE_FRACTION = 0.9
# Limits of the regression of log(amount) on log(nights). The slope is about 1 for a total and 0 for a nightly price.
_MIN_REGRESSION_STAY_COUNT = 30
_MIN_LOG_NIGHTS_STD = 0.3
_MIN_TOTAL_SLOPE = 0.4


def infer_amount_column(builder: MappingBuilder) -> None:
    """Assign `amount` and `quantity`, or add questions about them, `nights` and `source.amount_per`.

    A column that equals another times the nights or a count is the total. The amount of a known system is not checked.
    Call this after `infer_date_columns`.
    """
    amount = builder.get_profile("amount")
    if builder.mapping.system and amount:
        return
    is_configured = "amount" in builder.source.columns
    if not amount and not is_configured:
        _choose_amount_column(builder)
    elif amount and not is_configured and not _has_total_header(amount):
        _replace_price_with_total(builder, amount)
    if (amount := builder.get_profile("amount")) and not _has_total_header(amount):
        _infer_quantity_column(builder, amount, is_configured)
        _check_nightly_amount(builder, amount, is_configured)
    _check_missing_nights(builder)


def _choose_amount_column(builder: MappingBuilder) -> None:
    """Assign `amount` to the only total or the only candidate, or else add a question."""
    unmapped = builder.list_unmapped_columns()
    header_matches = [profile for profile in unmapped if _has_amount_header(profile)]
    money_columns = header_matches + [
        profile for profile in unmapped if profile not in header_matches and profile.is_money and profile.is_dense
    ]
    if not money_columns:
        candidates = [profile for profile in unmapped if profile.numbers and not profile.is_count]
        builder.add_role_question("amount", "No column was identified as the amount.", candidates, is_required=True)
    elif len(candidates := _find_total_columns(builder, money_columns) or header_matches or money_columns) == 1:
        builder.assign_role("amount", candidates[0])
    else:
        _add_amount_question(builder, candidates)


def _replace_price_with_total(builder: MappingBuilder, amount: ColumnProfile) -> None:
    """Reassign `amount` to the only column that is its total, or add a question if other columns may be.

    The question leaves `amount` unmapped. If no column may be the total, nothing changes.
    """
    unmapped = builder.list_unmapped_columns()
    money_columns = [amount, *(profile for profile in unmapped if profile.is_money)]
    totals = [profile for profile in _find_total_columns(builder, money_columns, amount) if profile is not amount]
    is_price = has_header_hint("price", amount.header)
    header_matches = [profile for profile in unmapped if is_price and _has_total_header(profile)]
    if len(totals) == 1:
        builder.assign_role("amount", totals[0])
    elif candidates := totals or header_matches:
        del builder.mapping.columns["amount"]
        _add_amount_question(builder, [*candidates, amount])


def _add_amount_question(builder: MappingBuilder, candidates: list[ColumnProfile]) -> None:
    """Add a question that asks which of `candidates` is `amount`, with no null answer."""
    text = f"{format_columns(candidates, 'and')} could each be amount."
    builder.add_role_question("amount", text, candidates, is_required=True)


def _find_total_columns(
    builder: MappingBuilder, money_columns: list[ColumnProfile], price_column: ColumnProfile | None = None
) -> list[ColumnProfile]:
    """Return the `money_columns` that equal another of them times a count column, the nights, or both.

    If `price_column` is given, it is the only column that is tried as the unit price. Only the first
    `_MAX_CANDIDATE_COLUMN_COUNT` money columns and count columns are compared.
    """
    if len(money_columns) < 2:
        return []
    count_columns = [profile for profile in builder.profiles if profile.is_count and profile.numbers]
    counts = [_convert_to_array(profile.numbers) for profile in count_columns[:_MAX_CANDIDATE_COLUMN_COUNT]]
    factors = list(counts)
    if nights := get_sample_nights(builder):
        factors += [np.maximum(_convert_to_array(nights), 1) * count for count in [np.ones(len(nights)), *counts]]
    numeric_columns = [profile for profile in money_columns if profile.numbers][:_MAX_CANDIDATE_COLUMN_COUNT]
    totals = {
        total
        for price, total in permutations(numeric_columns, 2)
        if price_column in (None, price)
        and any(
            _is_product(_convert_to_array(total.numbers), _convert_to_array(price.numbers), factor)
            for factor in factors
        )
    }
    return [profile for profile in numeric_columns if profile in totals]


def _is_product(totals: np.ndarray, prices: np.ndarray, factors: np.ndarray) -> bool:
    """Return whether `totals` is `prices * factors` in at least 80% of the informative rows; False with none.

    All have shape (row_count,). A row is informative if it has no NaN, its price is not 0, and its factor is neither 0
    nor 1. A price may be off by `_MAX_UNIT_PRICE_ERROR`.
    """
    is_informative = np.isfinite(totals + prices + factors) & (factors != 1) & (prices != 0) & (factors != 0)
    is_close = np.abs(totals - prices * factors) <= _MAX_UNIT_PRICE_ERROR * np.abs(factors)
    return bool(is_informative.any() and is_close[is_informative].mean() >= _MIN_PRODUCT_MATCH_FRACTION)


def _infer_quantity_column(builder: MappingBuilder, amount: ColumnProfile, is_amount_configured: bool) -> None:
    """Assign `quantity` if `amount` is evidently a unit price, or add a question if it may be one.

    Assignment requires a price header, exactly one matching quantity column, and that `is_amount_configured` is false.
    Do nothing if `quantity` can no longer be assigned.
    """
    if not builder.can_assign("quantity"):
        return
    is_price = has_header_hint("price", amount.header)
    header_matches = [
        profile
        for profile in builder.list_unmapped_columns()
        if ROLE_BY_HEADER.get(normalize_word(profile.header)) == "quantity" and profile.numbers
    ]
    non_unit_matches = [profile for profile in header_matches if set(profile.numbers) - {1, None}]
    matches = non_unit_matches or header_matches  # rows after the sample may have quantities other than 1
    if is_price and len(matches) == 1 and not is_amount_configured:
        builder.assign_role("quantity", matches[0])
    elif is_price or not _has_amount_header(amount):
        # If returned items have a negative count but no amount is negative, the amount is a unit price.
        signed_counts = [
            profile
            for profile in builder.list_unknown_columns()
            if profile.is_count and np.nanmin(_convert_to_array(profile.numbers)) < -1
        ]
        is_amount_unsigned = amount.numbers and np.nanmin(_convert_to_array(amount.numbers)) >= 0
        if candidates := non_unit_matches or (signed_counts if is_amount_unsigned else []):
            text = (
                f"{amount.format_with_examples()} may be the price of one unit, and {format_columns(candidates)} "
                "may be the quantity."
            )
            builder.add_role_question("quantity", text, candidates)


def _check_nightly_amount(builder: MappingBuilder, amount: ColumnProfile, is_amount_configured: bool) -> None:
    """Add a question about `source.amount_per` if the header or the values of `amount` suggest a nightly price.

    Do nothing if `amount_per` is set, `source.rows` is `line`, no sampled stay exceeds one night, or the quantity
    includes the nights. With `is_amount_configured`, only the header is evidence.
    """
    if builder.source.amount_per or builder.source.rows == "line":
        return
    has_nightly_header = _has_nightly_header(amount)
    can_be_price = has_header_hint("price", amount.header) or not _has_amount_header(amount)
    if not has_nightly_header and (is_amount_configured or not can_be_price):
        return
    nights, quantity = _convert_to_array(get_sample_nights(builder)), builder.get_profile("quantity")
    if not (nights > 1).any() or (quantity and _is_multiple_of_nights(_convert_to_array(quantity.numbers), nights)):
        return
    amounts = _convert_to_array(amount.numbers)
    if has_nightly_header or (
        amount.numbers and _is_independent_of_nights(amounts, nights, _has_amount_header(amount))
    ):
        text = (
            f"{amount.format_with_examples()} may be the price of one night. "
            "Set source.amount_per to `night` or `booking`."
        )
        builder.mapping.questions.append(Question(text, [{"amount_per": "night"}, {"amount_per": "booking"}]))


def _check_missing_nights(builder: MappingBuilder) -> None:
    """Add a question about `nights` if the amount is a nightly price and the length of stay is unknown.

    Without the nights, the price would count once for a stay of any length. Do nothing if the mapping already has a
    question. Unless `source.amount_per` is `night`, a count column must exist to suggest.
    """
    amount, amount_per = builder.get_profile("amount"), builder.source.amount_per
    has_both_dates = builder.get_profile("check_in") and builder.get_profile("check_out")
    if not amount or has_both_dates or not builder.can_assign("nights") or builder.mapping.questions:
        return
    candidates = [profile for profile in builder.list_unknown_columns() if profile.is_count]
    if amount_per == "night" or (candidates and not amount_per and _has_nightly_header(amount)):
        text = (
            f"{amount.format_with_examples()} is the price of one night, but no column was identified as the number "
            "of nights."
        )
        builder.add_role_question("nights", text, candidates)


def _is_multiple_of_nights(quantities: np.ndarray, nights: np.ndarray) -> bool:
    """Return whether the quantity of over 90% of the multi-night stays is a multiple of their nights.

    Both have shape (row_count,), except that empty `quantities` give False.
    """
    if len(quantities) == 0:
        return False
    is_multi_night = nights > 1
    return bool((quantities[is_multi_night] % nights[is_multi_night] == 0).mean() > _MIN_NIGHT_MULTIPLE_FRACTION)


def _is_independent_of_nights(amounts: np.ndarray, nights: np.ndarray, has_amount_header: bool) -> bool:
    """Return whether `amounts` grow too little with `nights` to be totals. Both have shape (row_count,).

    A total is roughly proportional to the nights, so it also varies at least as much as they do. With
    `has_amount_header`, that variation is sufficient evidence of a total. A small or uniform sample gives False.
    """
    is_valid = (amounts > 0) & (nights > 0)
    if is_valid.sum() < _MIN_REGRESSION_STAY_COUNT or np.log(nights[is_valid]).std() < _MIN_LOG_NIGHTS_STD:
        return False
    log_nights, log_amounts = np.log(nights[is_valid]), np.log(amounts[is_valid])
    if has_amount_header and log_amounts.std() >= log_nights.std():
        return False
    return bool(np.polyfit(log_nights, log_amounts, 1)[0] < _MIN_TOTAL_SLOPE)


def _has_amount_header(profile: ColumnProfile) -> bool:
    """Return whether the vocabulary gives the header the role `amount`, ignoring a currency suffix."""
    return profile.header_role == "amount"


def _has_total_header(profile: ColumnProfile) -> bool:
    """Return whether the header has a `total` hint and no `count` hint."""
    return has_header_hint("total", profile.header) and not has_header_hint("count", profile.header)


def _has_nightly_header(profile: ColumnProfile) -> bool:
    """Return whether the header has a `nightly` hint, or is `rate` after normalization."""
    return has_header_hint("nightly", profile.header) or normalize_word(profile.header) == "rate"


def _convert_to_array(numbers: list[float | None]) -> np.ndarray:
    """Return `numbers` as a float64 array in which None is NaN."""
    return np.array(numbers, np.float64)
