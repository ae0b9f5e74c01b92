"""A failed connection is transient, so that Prefect retries it. An invalid statement is not."""

import pytest

from hotel_rfm.config.errors import InputError, TransientError
from hotel_rfm.flows.runtime.postgres_client import connect_postgres
from support.servers import find_free_port


def execute_statement(url, statement="SET LOCAL lock_timeout = 0"):
    with connect_postgres(url, "source.url", InputError) as connection, connection.cursor() as cursor:
        cursor.execute(statement)


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("s3cret", "wrong", "authentication failed"), ("/postgres", "/missing", "does not exist")]
)
def test_rejected_login_is_transient_and_names_its_cause(postgres, old, new, cause):
    with pytest.raises(TransientError, match=rf"source\.url.*{cause}"):
        execute_statement(postgres.build_url("postgres").replace(old, new))


def test_closed_port_is_transient():
    with pytest.raises(TransientError):
        execute_statement(f"postgresql://rfm@127.0.0.1:{find_free_port()}/pms")


def test_invalid_statement_raises_the_permanent_error_type(postgres):
    with pytest.raises(InputError, match=r"source\.url"):
        execute_statement(postgres.build_url("postgres"), "SELECT * FROM missing_table")
