"""Row-level validation: the rules for the guest id, filters, stay dates and amount that need only the row itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

import polars as pl

from hotel_rfm.transforms.bookings.addresses import remove_carried_addresses
from hotel_rfm.transforms.bookings.contacts import extract_contact_details
from hotel_rfm.transforms.bookings.currency import Rates, convert_amounts, resolve_currency, summarize_currencies
from hotel_rfm.transforms.bookings.identity import build_guest_ids, list_legacy_guest_ids, normalize_name
from hotel_rfm.transforms.bookings.outcomes import assign_row_outcomes, mark_excluded, resolve_statuses
from hotel_rfm.transforms.bookings.pairing import BOOKING_COLUMNS, BOOKING_SCHEMA
from hotel_rfm.transforms.bookings.row_errors import add_row_errors
from hotel_rfm.transforms.bookings.schema import (
    DIMENSION_PREFIX,
    FILTER_PREFIX,
    IDENTITY_PREFIX,
    has_column,
    list_prefixed_columns,
)
from hotel_rfm.transforms.dictionary_encoding import DictionaryColumn
from hotel_rfm.transforms.money import MONEY_UNITS

_VALIDATED_COLUMNS = [
    "file",
    "line",
    "booking_id",
    "guest_id",
    "property",
    "discriminator_hash",
    "line_id",
    "booked_at",
    "check_in",
    "check_out",
    "amount",
    "updated_at",
    "outcome",
]
_MAX_LEAD_TIME = timedelta(days=5 * 366)  # from today to a check-in
_MAX_AMOUNT_UNITS = 10**12 * MONEY_UNITS  # exclusive bound on a row's absolute amount


@dataclass(frozen=True)
class RowRules:
    """The settings that `validate_rows` applies, with ids and currency labels normalized as they are in the rows."""

    identity_is_name: Sequence[bool] = (False,)  # for each identity column: is it a name, and not an id?
    merges: Mapping[str, str] = field(default_factory=dict)  # duplicate guest id -> the id to keep
    exclude: Mapping[str, list[str]] = field(default_factory=dict)  # column -> values
    include: Mapping[str, list[str]] = field(default_factory=dict)  # column -> values
    consent_given: Sequence[str] = ()  # `source.consent.given`
    null_values: Sequence[str] = ()  # `source.empty`
    is_suppressed: Callable[[pl.Series], pl.Series] | None = None  # guest ids -> mask of those on the suppression list
    is_suppressed_address: Callable[[pl.Series], pl.Series] | None = None  # the same for e-mail addresses
    rates: Rates = field(default_factory=dict)
    max_nights: int = 366
    timezone: str = "UTC"
    today: date = field(default_factory=date.today)


@dataclass(frozen=True)
class ValidatedRows:
    """One validated batch, with the statistics that are combined over all batches to validate the source."""

    rows: pl.DataFrame  # `_VALIDATED_COLUMNS` and the dimensions; `outcome` is null if the row can still count
    contacts: pl.DataFrame | None  # from `extract_contact_details`
    property_names: dict[str, str]  # name in the source -> normalized name
    row_errors: pl.Series  # each row's key in `ROW_ERROR_TYPES`, or null
    currencies: pl.DataFrame  # from `summarize_currencies`
    matched_exclusions: set[str]  # the keys of `source.exclude` that matched a row
    has_merged: bool  # `source.merge_guests` changed the guest id of a row
    suppressed_bookings: pl.DataFrame  # the rows that the suppression list excludes: BOOKING_SCHEMA and `is_valid`
    suppressed_addresses: pl.DataFrame  # each `guest_id` and `address` that was removed from a carried column


def validate_rows(rows: pl.DataFrame, rules: RowRules) -> ValidatedRows:
    """Derive each row's `guest_id`, stay dates and total amount in the reporting currency, and assign its `outcome`.

    `rows` has the columns of `ROW_SCHEMA`, the prefixed columns and `error`. No row is dropped, and an invalid row
    raises nothing: it gets an outcome such as `unreadable` or `excluded`.
    """
    identity_columns = rows[list_prefixed_columns(IDENTITY_PREFIX, rows)].get_columns()
    unmerged_ids = build_guest_ids(identity_columns, rules.identity_is_name)
    guest_ids = unmerged_ids.replace(rules.merges) if rules.merges else unmerged_ids
    # The filters and the suppression list match a guest by the id before or after merging.
    id_variants = [unmerged_ids, guest_ids] if rules.merges else [guest_ids]

    exclusion_masks = {
        column: _match_filter(rows, id_variants, column, values) for column, values in rules.exclude.items()
    }
    not_included_masks = [~_match_filter(rows, id_variants, column, values) for column, values in rules.include.items()]
    is_suppressed = pl.repeat(False, rows.height, eager=True)
    if rules.is_suppressed:
        for ids in id_variants + list_legacy_guest_ids(identity_columns, rules.identity_is_name):
            is_suppressed |= rules.is_suppressed(ids)
    is_excluded = is_suppressed
    for mask in (*exclusion_masks.values(), *not_included_masks):
        is_excluded |= mask

    rows = _fill_stay_dates(rows.with_columns(guest_id=guest_ids), rules.max_nights, rules.today)
    rows = resolve_currency(_multiply_unit_prices(rows))
    rows, property_names = _normalize_properties(rows)
    can_count = (resolve_statuses(rows) == "valid") & guest_ids.is_not_null() & ~is_excluded
    currencies = summarize_currencies(rows, can_count, rules.rates)
    rows = assign_row_outcomes(convert_amounts(rows, rules.rates), is_excluded)
    for mask in not_included_masks:  # unlike `source.exclude`, `source.include` overrides every other outcome
        rows = mark_excluded(rows, mask.arg_true())
    rows, suppressed_addresses = remove_carried_addresses(rows, rules.is_suppressed_address)
    return ValidatedRows(
        rows=rows[[*_VALIDATED_COLUMNS, *list_prefixed_columns(DIMENSION_PREFIX, rows)]],
        contacts=extract_contact_details(rows, rules.consent_given, rules.null_values, rules.timezone),
        property_names=property_names,
        row_errors=rows["error"],
        currencies=currencies,
        matched_exclusions={column for column, mask in exclusion_masks.items() if mask.any()},
        has_merged=bool(rules.merges) and (unmerged_ids != guest_ids).any(),
        suppressed_bookings=_select_suppressed_bookings(rows, is_suppressed),
        suppressed_addresses=suppressed_addresses,
    )


def _select_suppressed_bookings(rows: pl.DataFrame, is_suppressed: pl.Series) -> pl.DataFrame:
    """Return the `rows` that `is_suppressed` selects, in BOOKING_SCHEMA, and whether each `is_valid` otherwise."""
    rows = rows[[*BOOKING_COLUMNS, "outcome", "error"]].filter(is_suppressed)
    is_valid = (pl.col("outcome") == "excluded") & pl.col("error").is_null()
    return rows.select(*BOOKING_COLUMNS, is_valid=is_valid).cast(BOOKING_SCHEMA)


def _match_filter(rows: pl.DataFrame, id_variants: list[pl.Series], column: str, values: list[str]) -> pl.Series:
    """Return a mask of the rows whose `column` is one of `values`. For `guest_id`, any of `id_variants` may match.

    Guest ids match exactly. Other columns are compared after `_normalize_filter_values`, with a null cell as "".
    """
    if column == "guest_id":
        id_matches = (pl.lit(ids).is_in(values).fill_null(False) for ids in id_variants)
        return pl.select(pl.any_horizontal(id_matches)).to_series()
    cells = DictionaryColumn.encode(rows[FILTER_PREFIX + column])
    filter_values = _normalize_filter_values(pl.Series(values, dtype=pl.String))
    return cells.expand(_normalize_filter_values(cells.values).fill_null("").is_in(filter_values.implode()))


def _normalize_filter_values(values: pl.Series) -> pl.Series:
    """Normalize `values` as names, and strip the zero decimals of a number format: room 9000.00 becomes 9000."""
    return normalize_name(values).str.replace(r"^(-?[0-9]+)[.,](?:00?|0000)$", "$1")


def _fill_stay_dates(rows: pl.DataFrame, max_nights: int, today: date) -> pl.DataFrame:
    """Fill a null `check_in` or `check_out` from the other, and add row errors for impossible stays.

    If the source has only one of the two columns, `nights` gives the other. Otherwise one date is used for both.
    A stay is impossible if it has no date, ends before it starts, exceeds `max_nights`, or starts more than
    _MAX_LEAD_TIME after `today`.
    """
    check_in, check_out = pl.coalesce("check_in", "check_out"), pl.coalesce("check_out", "check_in")
    if has_column(rows, "nights") and not has_column(rows, "check_out"):
        check_out = check_in + pl.duration(days=pl.col("nights").fill_null(0))
    elif has_column(rows, "nights") and not has_column(rows, "check_in"):
        check_in = check_out - pl.duration(days=pl.col("nights").fill_null(0))
    rows = rows.with_columns(check_in=check_in, check_out=check_out)
    night_counts = rows["check_out"].to_physical() - rows["check_in"].to_physical()
    return add_row_errors(
        rows,
        missing_date=rows["check_in"].is_null(),
        check_out_before_check_in=night_counts < 0,
        stay_too_long=night_counts > max_nights,
        check_in_too_far_ahead=rows["check_in"] > today + _MAX_LEAD_TIME,
    )


def _multiply_unit_prices(rows: pl.DataFrame) -> pl.DataFrame:
    """Multiply `amount` by the nights, if it is a nightly price, and by `quantity`, rounding half away from zero.

    A day use counts as one night, and a null quantity as 1. A return has a negative quantity, a negative price or both,
    and its total is negative in each case. A total that reaches `_MAX_AMOUNT_UNITS` becomes null, with a row error.
    """
    if not (has_column(rows, "quantity") or has_column(rows, "is_nightly")):
        return rows
    amount = pl.col("amount").cast(pl.Int128)
    if has_column(rows, "is_nightly"):
        amount *= (pl.col("check_out").to_physical() - pl.col("check_in").to_physical()).clip(1).fill_null(1)
    if has_column(rows, "quantity"):
        quantity = pl.col("quantity").fill_null(MONEY_UNITS)
        magnitude = (amount.abs() * quantity.abs() + MONEY_UNITS // 2) // MONEY_UNITS
        amount = pl.when((amount < 0) | (quantity < 0)).then(0 - magnitude).otherwise(magnitude)
    totals = rows.select(amount).to_series()
    is_too_large = totals.abs() >= _MAX_AMOUNT_UNITS
    rows = rows.with_columns(amount=pl.when(~is_too_large).then(totals).cast(pl.Int64))
    return add_row_errors(rows, invalid_amount=is_too_large)


def _normalize_properties(rows: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, str]]:
    """Return `rows` with `property` normalized as a name, and the mapping from source names to normalized names."""
    if not has_column(rows, "property"):
        return rows, {}
    properties = DictionaryColumn.encode(rows["property"])
    normalized_names = normalize_name(properties.values)
    property_names = dict(zip(properties.values[:-1], normalized_names[:-1], strict=True))  # the last value is null
    return rows.with_columns(property=properties.expand(normalized_names)), property_names
