"""Currency resolution and conversion by `source.rates`. Amounts in different currencies are never summed.

A currency *label* is a normalized ISO code, symbol or word, such as `EUR`, `$` or `DOLLARS`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import polars as pl
lazy from babel.numbers import list_currencies

from hotel_rfm.config.errors import AmbiguousInputError, mark_private
from hotel_rfm.config.questions import RATE_PLACEHOLDER
from hotel_rfm.transforms.bookings.row_errors import add_row_errors
from hotel_rfm.transforms.bookings.schema import RowOrigin, cast_to_row_schema, has_column

NO_CURRENCY = "NONE"  # the key in `source.rates` for amounts without a currency label
# The labels that each symbol can denote, separated by spaces. A currency column determines which one applies.
AMBIGUOUS_SYMBOLS = {
    "$": "ARS AUD BBD BMD BND BRL BSD BZD CAD CLP COP CUC CUP CVE DOP FJD GYD HKD JMD KYD LRD MOP MXN NAD NIO NZD "
    "SBD SGD SRD TOP TTD TWD USD UYU WST XCD ZWG ZWL C$",
    "C$": "CAD NIO",
    "¥": "CNH CNY JPY",
    "KR": "DKK EEK ISK NOK SEK",
    "FR": "BIF CDF CHF DJF GNF KMF RWF XAF XOF XPF",
    "RS": "INR LKR MUR NPR PKR SCR",
    "R": "ZAR",
}
_RATE_UNITS = 10**12  # rates are applied as fixed-point integers with this denominator

Rates = Mapping[str, Decimal]  # label -> value of one unit in the reporting currency


@dataclass(frozen=True)
class CurrencySummary:
    """The currencies of the entire source, as determined by `validate_currencies`."""

    reporting_currency: str | None  # of the results; None if neither the source nor the rates name it
    has_mixed_uncounted_rows: bool  # rows that cannot count have currencies that cannot be summed with the others


def sum_amount_columns(
    rows: pl.DataFrame, amount_columns: Sequence[pl.DataFrame], is_unlabelled_distinct: bool
) -> pl.DataFrame:
    """Set `amount` and `amount_currency` of `rows` to the sum of several amount columns and their common currency.

    Each of `amount_columns` has `amount` and `currency`, row-aligned with `rows`. A row whose non-zero amounts differ
    in currency gets a null amount and a row error. An amount without a label takes the currency of the others, unless
    `is_unlabelled_distinct`, which makes it a currency of its own.
    """
    amounts = [pl.lit(column["amount"]) for column in amount_columns]
    currencies = [column["currency"].cast(pl.String) for column in amount_columns]
    labels = [
        pl.when(amount != 0).then(currency.fill_null(NO_CURRENCY) if is_unlabelled_distinct else currency)
        for amount, currency in zip(amounts, currencies, strict=True)
    ]
    first_label = pl.coalesce(labels)
    totals = pl.select(
        is_mixed=pl.any_horizontal(label != first_label for label in labels).fill_null(False),
        amount=pl.when(pl.coalesce(amounts).is_not_null()).then(pl.sum_horizontal(amounts)),
        amount_currency=first_label,
    )
    rows = rows.with_columns(totals["amount"].set(totals["is_mixed"], None), totals["amount_currency"])
    return add_row_errors(rows, mixed_amount_currencies=totals["is_mixed"])


def resolve_currency(rows: pl.DataFrame) -> pl.DataFrame:
    """Fill a null `currency` from `amount_currency`.

    If the two conflict, as `$` and `EUR` do, a row with a non-zero amount gets a null amount and a row error.
    """
    if not has_column(rows, "currency"):
        return rows.with_columns(currency="amount_currency")
    rows = cast_to_row_schema(rows, "amount_currency")
    column_labels, amount_labels = rows["currency"], rows["amount_currency"]
    is_compatible = (
        (column_labels == amount_labels)
        | _can_denote(amount_labels, column_labels)
        | _can_denote(column_labels, amount_labels)
    )
    is_conflict = (~is_compatible & (rows["amount"] != 0)).fill_null(False)
    rows = rows.with_columns(
        currency=column_labels.fill_null(amount_labels), amount=pl.when(~is_conflict).then("amount")
    )
    return add_row_errors(rows, currency_conflict=is_conflict)


def _can_denote(symbols: pl.Series, labels: pl.Series) -> pl.Series:
    """Return a mask of the rows where `symbols` has an ambiguous symbol that can denote the value in `labels`.

    A label that is neither an ISO code nor an ambiguous symbol, such as `DOLLARS`, is accepted for any such symbol.
    """
    is_match = pl.repeat(False, len(symbols), eager=True)
    for symbol in AMBIGUOUS_SYMBOLS.keys() & set(symbols.unique()):
        is_known = labels.is_in([*list_currencies(), *AMBIGUOUS_SYMBOLS])
        is_match |= (symbols == symbol) & (labels.is_in(AMBIGUOUS_SYMBOLS[symbol].split()) | ~is_known)
    return is_match


def convert_amounts(rows: pl.DataFrame, rates: Rates) -> pl.DataFrame:
    """Multiply `amount` by the rate of its `currency`, rounding half away from zero. Do nothing if `rates` is empty.

    A non-zero amount without a rate becomes null. `validate_currencies` raises an error if such a row can count.
    """
    if not rates:
        return rows
    integer_rates = {label: int(rate * _RATE_UNITS) for label, rate in rates.items()}
    label = pl.col("currency").cast(pl.String).fill_null(NO_CURRENCY)
    rate = label.replace_strict(integer_rates, default=None, return_dtype=pl.Int128)
    amount = pl.col("amount")
    magnitude = (amount.abs().cast(pl.Int128) * rate + _RATE_UNITS // 2) // _RATE_UNITS
    return rows.with_columns(
        amount=pl.when(amount != 0).then(magnitude.cast(pl.Int64, strict=False) * amount.sign()).otherwise(amount)
    )


def summarize_currencies(rows: pl.DataFrame, can_count: pl.Series, rates: Rates) -> pl.DataFrame:
    """Return each `currency` that has a non-zero amount, with the first `file` where such a row can count, or null.

    The result is empty if the source has neither currency labels nor `rates`.
    """
    if not (has_column(rows, "currency") or rates):
        rows, can_count = rows.clear(), can_count.clear()
    non_zero_rows = rows.select(
        pl.col("currency").cast(pl.String).fill_null(NO_CURRENCY), "amount", file=pl.when(can_count).then("file")
    ).filter(pl.col("amount") != 0)
    return non_zero_rows.group_by("currency").agg(pl.min("file"))


def format_currency_label(label: str) -> str:
    """Return `label` for a message. Unless it is an ISO code or a known symbol, it is any cell's text, and private."""
    is_known = label in AMBIGUOUS_SYMBOLS or label.upper() == NO_CURRENCY or label in list_currencies()
    return label if is_known else mark_private(label)


def validate_currencies(currencies: pl.DataFrame, rates: Rates, origins: Sequence[RowOrigin]) -> CurrencySummary:
    """Check that all amounts that can count are convertible to one currency, and return which one that is.

    `currencies` concatenates the results of `summarize_currencies` for all batches. Raise AmbiguousInputError if a
    currency that can count is missing from `rates` or, without `rates`, if there is more than one label that can count.
    """
    first_file_by_label = dict(currencies.drop_nulls().group_by("currency").agg(pl.min("file")).iter_rows())
    all_labels, counted_labels = set(currencies["currency"]), first_file_by_label.keys() - {NO_CURRENCY}
    if rates:
        labels_without_rate = first_file_by_label.keys() - rates.keys()
        is_mixed = bool(all_labels - rates.keys())
        reporting_labels = {label for label, rate in rates.items() if rate == 1} - {NO_CURRENCY}
    else:
        labels_without_rate = counted_labels if len(counted_labels) > 1 else set()
        is_mixed = len(all_labels - {NO_CURRENCY}) > 1
        reporting_labels = counted_labels
    if labels_without_rate:
        occurrences = ", ".join(
            f"{format_currency_label(label) if label != NO_CURRENCY else 'no currency'} (in {origins[file_index].name})"
            for label, file_index in sorted(first_file_by_label.items())
        )
        rate_keys = [label if label != NO_CURRENCY else "none" for label in sorted(labels_without_rate)]
        rate_entries = ", ".join(f"{format_currency_label(key)}: {RATE_PLACEHOLDER}" for key in rate_keys)
        raise AmbiguousInputError(
            f"The amounts are in {occurrences}, and different currencies cannot be summed. Under source, set each "
            f"one's exchange rate to the reporting currency (1 for that currency itself): `rates: {{{rate_entries}}}`.",
            [{"rates": dict.fromkeys(rate_keys, RATE_PLACEHOLDER)}],
        )
    # Prefer the longest label, because an ISO code is more specific than a symbol.
    reporting_currency = min(reporting_labels, key=lambda label: (-len(label), label), default=None)
    return CurrencySummary(reporting_currency, is_mixed)
