"""PostgreSQL connections, with errors classified as transient or permanent and passwords redacted."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress

lazy from adbc_driver_manager.dbapi import Connection, Cursor
lazy from adbc_driver_postgresql import dbapi

from hotel_rfm.config import urls
from hotel_rfm.config.errors import InputError, JobError, TransientError, mark_private
from hotel_rfm.config.redaction import redact_url
from hotel_rfm.flows.runtime.arrow_streams import StreamError

_CONNECT_TIMEOUT_SECONDS = 20
_CANCEL_INTERVAL_SECONDS = 0.2
_TRANSIENT_SQLSTATE_PREFIXES = (
    "08",  # connection exception
    "40",  # transaction rollback, such as a deadlock
    "53",  # insufficient resources
    "55P03",  # lock not available
    "57P",  # the server is starting up or shutting down
)


@contextmanager
def connect_postgres(url: str, setting_name: str, permanent_error_type: type[JobError]) -> Iterator[Connection]:
    """Yield a connection in a transaction, and convert the driver's errors, including those of the `with` block.

    Args:
        url: The URL as configured, with its ${VARIABLE}s unexpanded.
        setting_name: The setting that contains `url`, for error messages.
        permanent_error_type: Raised for an error that a retry cannot fix, such as invalid SQL.

    Raises:
        TransientError: The connection failed for any reason, or was lost, or the SQLSTATE is transient.
        InputError: `url` is not a valid PostgreSQL URL, or uses a variable that is not set.
    """

    def convert_error(error: Exception, is_transient: bool, format_cause: Callable[[str], str] = str) -> JobError:
        """Return a TransientError or `permanent_error_type` that describes `error` without secrets or the query."""
        cause = urls.redact_url_secrets(" ".join(str(error).partition("Query was:")[0].split()), url)
        error_type = TransientError if is_transient else permanent_error_type
        return error_type(f"PostgreSQL at {redact_url(url)} ({setting_name}) failed: {format_cause(cause)}")

    if not urls.is_postgres_url(url):
        raise InputError(f"{setting_name} must be a URL that starts with postgresql://.")
    try:
        connection = dbapi.connect(_build_driver_url(url))
    except dbapi.Error as error:
        # The driver gives a rejected login and a server that is down the same status code, and no SQLSTATE.
        raise convert_error(error, is_transient=True) from None
    with connection:
        try:
            yield connection
        except (dbapi.Error, StreamError) as error:
            sqlstate = getattr(error, "sqlstate", None)
            is_transient = sqlstate.startswith(_TRANSIENT_SQLSTATE_PREFIXES) if sqlstate else _is_closed(connection)
            raise convert_error(error, is_transient, mark_private) from None


def run_interruptibly[Result](cursor: Cursor, operation: Callable[[], Result]) -> Result:
    """Return `operation()`, and cancel the query on `cursor` if a signal interrupts the wait.

    Python handles no signal while the driver blocks, so `operation` runs in a worker thread.
    """
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(operation)
        try:
            return future.result()
        finally:
            while not future.done():
                with suppress(Exception):
                    cursor.adbc_cancel()
                wait([future], timeout=_CANCEL_INTERVAL_SECONDS)


def _build_driver_url(url: str) -> str:
    """Return `url` with its variables expanded, UTF-8 as the client encoding, and a default connect timeout.

    Raise InputError if a variable is not set, or `url` cannot be parsed.
    """
    driver_url = urls.build_connection_url(url)
    driver_url += "&" if "?" in driver_url else "?"
    if "connect_timeout=" not in driver_url:
        driver_url += f"connect_timeout={_CONNECT_TIMEOUT_SECONDS}&"
    return driver_url + "client_encoding=UTF8"


def _is_closed(connection: Connection) -> bool:
    """Roll back the transaction and execute a trivial statement. Return whether either fails."""
    try:
        connection.rollback()
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL lock_timeout = 0")
    except Exception:
        return True
    return False
