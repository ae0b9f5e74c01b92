"""Month names, weekday names and currency symbols from the Unicode CLDR, loaded through Babel.

Each locale takes milliseconds to load, so the locales are loaded lazily in groups, and most runs need none. A word is
looked up in one group after another, and the earlier group takes precedence where languages disagree.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache

lazy from babel import Locale
lazy from babel.numbers import get_currency_precision, get_territory_currencies

from hotel_rfm.flows.extract.parsers.vocabulary import normalize_word

# Each group is a space-separated list of locale identifiers.
_ENGLISH_LOCALES = "en"
_COMMON_LOCALES = "de de_AT es es_PE fr it pt nl"
_OTHER_LOCALES = (
    "ar bg ca cs da el et fi he hi hr hu id is ja ko lt lv ms nb pl ro ru sk sl sr sr_Latn sv th tr uk vi zh zh_Hant "
    "de_CH en_CA en_PK en_ZA en_KE en_NG"
)
_LOCALE_GROUPS = (_ENGLISH_LOCALES, _COMMON_LOCALES, _OTHER_LOCALES)
_NAME_WIDTHS = ("wide", "abbreviated")
_MIN_CURRENCY_END_DATE = date(2010, 1, 1)  # a currency that was withdrawn earlier is not recognized


@dataclass(frozen=True)
class CalendarVocabulary:
    """The words that occur in the dates of one group of locales, normalized by `normalize_word`."""

    months_by_name: dict[str, set[int]]  # a name can denote different months in different languages
    weekdays: set[str]
    filler_words: set[str]  # such as the "de" of "4 de marzo de 2025"


def iter_calendar_vocabularies() -> Iterator[CalendarVocabulary]:
    """Yield the vocabulary of each locale group in order of precedence, loading a group only when it is reached."""
    return map(_load_calendar_vocabulary, _LOCALE_GROUPS)


def list_month_names() -> list[str]:
    """Return the sorted full and abbreviated month names of the English and common locales.

    Trailing periods are removed, but the names are not normalized.
    """
    locales = _load_locales(_ENGLISH_LOCALES) + _load_locales(_COMMON_LOCALES)
    names = {*locale.months["format"][width].values() for locale in locales for width in _NAME_WIDTHS}
    return sorted({name.rstrip(".") for name in names})


def iter_currency_symbols(include_local_symbols: bool) -> Iterator[dict[str, set[str]]]:
    """Yield, for each locale group, the ISO codes by symbol. A symbol is in upper case, with no trailing period.

    If `include_local_symbols` is False, yield only the English group.
    """
    return map(_load_currency_symbols, _LOCALE_GROUPS if include_local_symbols else [_ENGLISH_LOCALES])


@cache
def get_currency_codes() -> set[str]:
    """Return the ISO codes of the currencies that have been legal tender on or after _MIN_CURRENCY_END_DATE."""
    territories = map(str, Locale("en").territories)
    return {*get_territory_currencies(territory, _MIN_CURRENCY_END_DATE, date.max) for territory in territories}


def has_minor_unit(code: str) -> bool:
    """Return whether amounts in the currency with the ISO `code` are written with decimals."""
    return get_currency_precision(code) > 0


@cache
def _load_calendar_vocabulary(locale_group: str) -> CalendarVocabulary:
    """Return the cached month names, weekdays and filler words of the space-separated locales in `locale_group`."""
    months_by_name, weekdays, filler_words = defaultdict(set), set(), set()
    for locale in _load_locales(locale_group):
        for context in ("format", "stand-alone"):
            for width in _NAME_WIDTHS:
                for month, name in locale.months[context][width].items():
                    months_by_name[normalize_word(name)].add(month)
                weekdays |= set(map(normalize_word, locale.days[context][width].values()))
        for date_format in (locale.date_formats["long"], locale.date_formats["full"]):
            # In a CLDR pattern, unquoted ASCII letters are fields. All other text is literal.
            literal_text = re.sub(r"'([^']*)'|[A-Za-z]", r" \1 ", date_format.pattern)
            filler_words |= set(map(normalize_word, re.findall(r"[^\W\d_]+", literal_text)))
    return CalendarVocabulary(dict(months_by_name), weekdays, filler_words)


@cache
def _load_currency_symbols(locale_group: str) -> dict[str, set[str]]:
    """Return the cached ISO codes by symbol for the space-separated locales in `locale_group`.

    A symbol is in upper case, with no trailing period. Only the codes of `get_currency_codes` are included.
    """
    codes_by_symbol = defaultdict(set)
    for locale in _load_locales(locale_group):
        for code, symbol in locale.currency_symbols.items():
            if code in get_currency_codes():
                codes_by_symbol[unicodedata.normalize("NFKC", symbol).rstrip(".").upper()].add(code)
    return dict(codes_by_symbol)


def _load_locales(locale_group: str) -> list[Locale]:
    """Return a Locale for each space-separated identifier in `locale_group`."""
    return [Locale.parse(identifier) for identifier in locale_group.split()]
