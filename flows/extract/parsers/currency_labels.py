"""Recognition of currencies by their ISO 4217 codes, symbols and names, in cells and in headers."""

import re
import unicodedata
from functools import lru_cache

from hotel_rfm.flows.extract.parsers import cldr
from hotel_rfm.flows.extract.parsers.vocabulary import CURRENCY_BY_WORD
from hotel_rfm.transforms.bookings.currency import AMBIGUOUS_SYMBOLS

_WORD_LIKE_LABELS = {"ALL", "TOP", "TRY", "CUP", "PEN", "R", "FR"}  # currencies that are also ordinary words or codes
_MAX_SYMBOL_CHARACTERS = 5
_ISO_CODE_CHARACTERS = 3


@lru_cache(maxsize=10_000)
def normalize_currency(text: str, include_local_symbols: bool = True) -> str:
    """Return the ISO code if `text` denotes exactly one currency, and otherwise `text` in upper case.

    Surrounding whitespace and trailing periods are removed. If `include_local_symbols` is False, the CLDR is searched
    only for the symbols of the English locale, and not for alphanumeric ones such as `zł`.
    """
    label = unicodedata.normalize("NFKC", text).strip().rstrip(".").upper()
    if label in CURRENCY_BY_WORD:
        return CURRENCY_BY_WORD[label]
    if not label or len(label) > _MAX_SYMBOL_CHARACTERS or is_currency(label):
        return label
    if label.isalnum() and not include_local_symbols:
        return label
    symbol_tables = cldr.iter_currency_symbols(include_local_symbols)
    codes = next((codes_by_symbol[label] for codes_by_symbol in symbol_tables if label in codes_by_symbol), set())
    return min(codes) if len(codes) == 1 else label


def is_currency(label: str) -> bool:
    """Return whether the normalized `label` is an ISO code, or a symbol that several currencies share, such as `$`."""
    return label in AMBIGUOUS_SYMBOLS or (len(label) == _ISO_CODE_CHARACTERS and label in cldr.get_currency_codes())


def can_have_decimals(label: str) -> bool:
    """Return whether three digits after a separator can be decimals in the currency with the normalized `label`.

    For `¥` they cannot: yen have no minor unit, and yuan are never written with three decimals.
    """
    return label != "¥" and (label in AMBIGUOUS_SYMBOLS or cldr.has_minor_unit(label))


def is_currency_cell(cell: str) -> bool:
    """Return whether `cell` is evidence of a currency column: it names a currency, and is not also an ordinary word."""
    label = normalize_currency(cell, include_local_symbols=False)
    return is_currency(label) and label not in _WORD_LIKE_LABELS


def split_currency_suffix(header: str) -> tuple[str, str | None]:
    """Split a header such as `Total (EUR)` into its name and its currency label.

    Return `(header, None)` if the suffix is not a currency, as in `Total (net)`.
    """
    match = re.fullmatch(r"(.+?)(?: in)?[ _(\[（]+([^ _(\[（]+?)[)\]）]?", header)
    if not match:
        return header, None
    name, suffix = match.groups()
    label = normalize_currency(suffix, include_local_symbols=header.endswith((")", "]", "）")))
    # A code that is also a word must be in upper case: `Total all` is not in Albanian lek.
    if is_currency(label) and (suffix.isupper() or label not in _WORD_LIKE_LABELS):
        return name, label
    return header, None
