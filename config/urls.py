"""Validates the URLs in the settings, and expands their ${VARIABLE}s only on use, so that no password is stored."""

import os
import re
from urllib.parse import SplitResult, quote, unquote

from hotel_rfm.config.errors import InputError
from hotel_rfm.config.redaction import is_secret_key, split_url

_VARIABLE_PATTERN = re.compile(r"\$\{(\w+)\}")
_POSTGRES_SCHEMES = ("postgresql", "postgres")
_URL_FORMAT_HINT = "write it as SCHEME://USER:${PASSWORD}@HOST/DATABASE, with the password in an environment variable"


def build_connection_url(url: str) -> str:
    """Return `url` with its variables expanded, and its credentials and query values percent-encoded.

    Raise InputError if a variable is not set, or if the URL cannot be parsed.
    """
    parts = _parse_url(expand_variables(url) if _VARIABLE_PATTERN.fullmatch(url) else url)
    userinfo, at_sign, host = parts.netloc.rpartition("@")
    user, colon, password = (userinfo if ":" in userinfo else expand_variables(userinfo)).partition(":")
    netloc = f"{_encode_component(user)}{colon}{_encode_component(password)}{at_sign}{expand_variables(host)}"
    pairs = (pair.partition("=") for pair in parts.query.split("&") if pair)
    query = "&".join(f"{key}{equals}{_encode_component(value)}" for key, equals, value in pairs)
    return f"{parts.scheme}://{netloc}{expand_variables(parts.path)}{'?' if query else ''}{query}"


def get_url_scheme(url: str) -> str:
    """Return the lower-case scheme of `url`, after expanding its variables. Raise InputError if one is not set."""
    return expand_variables(url).partition(":")[0].lower()


def is_postgres_url(url: str) -> bool:
    """Return whether the scheme of `url` is `postgresql` or `postgres`. Raise InputError for an unset variable."""
    return get_url_scheme(url) in _POSTGRES_SCHEMES


def redact_url_secrets(message: str, url: str) -> str:
    """Return a driver's `message` with the password and secret query values of `url` replaced by ***.

    Both their encoded and decoded forms are replaced. Raise InputError if `url` is malformed or has an unset variable.
    """
    parts = _parse_url(build_connection_url(url))
    pairs = (pair.partition("=") for pair in parts.query.split("&"))
    for secret in filter(None, [parts.password, *(value for key, _, value in pairs if is_secret_key(key))]):
        message = message.replace(secret, "***").replace(unquote(secret), "***")
    return message


def validate_database_url(url: str) -> str:
    """Return `url`, or raise ValueError if `split_url` cannot parse it, so that its password could not be redacted.

    A single ${VARIABLE}, and any `sqlite:` or `duckdb:` URL, is accepted without parsing.
    """
    if not (_VARIABLE_PATTERN.fullmatch(url) or split_url(url) or url.startswith(("sqlite:", "duckdb:"))):
        raise ValueError(f"{_URL_FORMAT_HINT}, or ${{VARIABLE}} for the whole URL")
    return url


def validate_postgres_url(url: str) -> str:
    """Return `url`, or raise ValueError unless it is a well-formed PostgreSQL URL or a single variable."""
    if not (_VARIABLE_PATTERN.fullmatch(url) or url.partition(":")[0] in _POSTGRES_SCHEMES):
        raise ValueError("write postgresql://USER:${PASSWORD}@HOST/DATABASE, or ${VARIABLE} for the whole URL")
    return validate_database_url(url)


def expand_variables(text: str) -> str:
    """Return `text` with each ${VARIABLE} replaced from the environment. Raise InputError if one is not set."""
    try:
        return _VARIABLE_PATTERN.sub(lambda match: os.environ[match[1]], text)
    except KeyError as variable_name:
        raise InputError(f"A URL in the config needs the environment variable {variable_name}. Set it.") from None


def _parse_url(url: str) -> SplitResult:
    """Return the parts of `url`. Raise InputError, which does not quote it, if `split_url` cannot parse it."""
    if parts := split_url(url):
        return parts
    raise InputError(
        f"A database URL cannot be parsed, perhaps because of a / or # in its password. Instead, {_URL_FORMAT_HINT}."
    )


def _encode_component(text: str) -> str:
    """Percent-encode a variable's value, or re-encode a literal that may be encoded already.

    Raise InputError if a variable in `text` is not set.
    """
    return quote(expand_variables(text) if _VARIABLE_PATTERN.search(text) else unquote(text), safe="")
