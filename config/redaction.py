"""Redacts the passwords of URLs in any text."""

import re
from urllib.parse import SplitResult, urlsplit

_URL_PATTERN = re.compile(r"\b[A-Za-z][\w+.-]+:/\S*")
_HOST_PATTERN = re.compile(r"(\[.*\]|[^:]*)(:(\d*|\$\{\w+\}))?")
_SECRET_KEY_PATTERN = re.compile(r"pass|pwd|secret|token|odbc_connect", re.IGNORECASE)


def split_url(url: str) -> SplitResult | None:
    """Return the parts of `url`, or None if it is malformed or has no `//` after its scheme.

    An invalid port, an @ in the path or a fragment also gives None: each suggests an unencoded / or # in the password.
    """
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    host = parts.netloc.rpartition("@")[2]
    has_valid_port = all(_HOST_PATTERN.fullmatch(address) for address in host.split(","))
    is_unambiguous = has_valid_port and "@" not in parts.path and not parts.fragment
    return parts if is_unambiguous and url.partition(":")[2].startswith("//") else None


def is_secret_key(key: str) -> bool:
    """Return whether a query parameter's name suggests that its value is a secret."""
    return bool(_SECRET_KEY_PATTERN.search(key))


def redact_passwords(text: str) -> str:
    """Return `text` with `redact_url` applied to every URL in it."""
    return _URL_PATTERN.sub(lambda match: redact_url(match[0]), text)


def redact_url(url: str) -> str:
    """Return `url` with its password and secret query values replaced by ***. If ambiguous, keep only its scheme.

    The query parameters after the first secret are dropped. A URL with no @ and no secret key is returned unchanged.
    """
    if "@" not in url and not is_secret_key(url.partition("?")[2]):
        return url
    if (parts := split_url(url)) is None:
        return url.partition(":")[0] + "://***"
    userinfo, _, host = parts.netloc.rpartition("@")
    netloc = f"{userinfo.partition(':')[0]}:***@{host}" if ":" in userinfo else parts.netloc
    # The pairs after a secret are dropped, because they can be part of it if it contains an unencoded &.
    pairs = parts.query.split("&")
    secret_index = next((index for index, pair in enumerate(pairs) if is_secret_key(pair.partition("=")[0])), None)
    query = (
        parts.query
        if secret_index is None
        else "&".join([*pairs[:secret_index], pairs[secret_index].partition("=")[0] + "=***"])
    )
    return f"{parts.scheme}://{netloc}{parts.path}{'?' if query else ''}{query}"
