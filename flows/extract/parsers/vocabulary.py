"""Lookup of the headers, status words, flags and labels in vocabulary.yaml."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

import yaml

from hotel_rfm.config.errors import InputError
from hotel_rfm.config.roles import BookingStatus, Role

_VOCABULARY = yaml.load(Path(__file__).with_name("vocabulary.yaml").read_bytes(), yaml.CBaseLoader)
_FLAG_REMARK_PATTERN = re.compile(r"(?<=[^\W\d])(?:\s?[(,;:]| - ).*")
_NON_ID_SUFFIXES = ("paid", "valid", "void")  # words that end in "id"


@lru_cache(maxsize=100_000)
def normalize_word(text: str) -> str:
    """Return the lookup key of `text`: case-folded, without accents, spaces or punctuation, and with # as "no".

    Text without a letter keeps its punctuation, so that `-1` differs from `1`.
    """
    folded_text = unicodedata.normalize("NFKD", text).casefold()
    if not any(map(str.isalpha, folded_text)):
        return folded_text.strip()
    return "".join(filter(str.isalnum, folded_text.replace("#", "no")))


def index_by_word[Key](words_by_key: Mapping[Key, Iterable[str]]) -> dict[str, Key]:
    """Invert `words_by_key` into a mapping from normalized word to key. A word under several keys gets the last."""
    return {normalize_word(word): key for key, words in words_by_key.items() for word in words}


# These three are keyed by normalized word.
ROLE_BY_HEADER: dict[str, Role] = index_by_word(_VOCABULARY["headers"])
ROLE_BY_WEAK_HEADER: dict[str, Role] = index_by_word(_VOCABULARY["weak_headers"])
STATUS_BY_WORD: dict[str, BookingStatus] = index_by_word(_VOCABULARY["statuses"])

LABEL_WORDS: dict[str, list[str]] = _VOCABULARY["labels"]
CURRENCY_BY_WORD: dict[str, str] = _VOCABULARY["currency_words"]
_FLAG_BY_WORD = {word: key == "yes" for word, key in index_by_word(_VOCABULARY["flags"]).items()}


def parse_flag(cell: str) -> bool | None:
    """Parse a yes or no, ignoring a trailing remark as in `Yes (late)`. Return None for any other value."""
    return _FLAG_BY_WORD.get(normalize_word(_FLAG_REMARK_PATTERN.sub("", cell)))


def index_configured_statuses(words_by_status: Mapping[BookingStatus, list[str]]) -> dict[str, BookingStatus]:
    """Return the setting `source.statuses` keyed by normalized word. Raise InputError if a word has two statuses."""
    status_by_word = index_by_word(words_by_status)
    for status, words in words_by_status.items():
        for word in words:
            if (other_status := status_by_word[normalize_word(word)]) != status:
                raise InputError(f"source.statuses lists {word} as both {status} and {other_status}. Remove one.")
    return status_by_word


def has_header_hint(category: str, header: str) -> bool:
    """Return whether `header` contains a word of `hints.<category>` in vocabulary.yaml, after normalization."""
    return any(normalize_word(word) in normalize_word(header) for word in _VOCABULARY["hints"][category])


def has_id_suffix(header: str) -> bool:
    """Return whether `header` ends with a word for an identifier, such as `id`, `no` or `code`.

    A header that ends with `paid`, `valid` or `void` does not match.
    """
    normalized_header = normalize_word(header)
    has_suffix = normalized_header.endswith(tuple(_VOCABULARY["id_suffixes"]))
    return has_suffix and not normalized_header.endswith(_NON_ID_SUFFIXES)


def is_person_header(header: str) -> bool:
    """Return whether `header` denotes a person's name or an e-mail address, and not an id or another type of name."""
    normalized_header = normalize_word(header)
    if normalized_header in map(normalize_word, _VOCABULARY["name_headers"]) or "mail" in normalized_header:
        return True
    has_other_role = normalized_header in ROLE_BY_HEADER or has_id_suffix(header)
    return not has_other_role and has_header_hint("name", header) and not has_header_hint("non_guest", header)
