"""`source.query` on DuckDB, SQLite, PostgreSQL and MariaDB."""

import sqlite3
import subprocess
from pathlib import Path

import duckdb
import pytest

from hotel_rfm.config.errors import InputError, TransientError
from hotel_rfm.flows.job import plan_job
from hotel_rfm.flows.pipeline import run_job
from support.forms import ExportForm, generate_invented_bookings, render_export
from support.hotel import COMMAND, MINIMAL_MODEL, Hotel, assert_same_tables, run_command
from support.servers import wait_until

ROWS = [(*row[:5], ["ok", "cancelled", "no show"][row[5]]) for row in generate_invented_bookings()]
VALUES = ", ".join("('{}', '{}', '{}', '{}', {}, '{}')".format(*row) for row in ROWS)
CREATE_TABLE_SQL = f"""CREATE TABLE bookings (booking_id text, guest_id text, check_in date, check_out date,
    amount numeric(12, 3), status text); INSERT INTO bookings VALUES {VALUES}"""


@pytest.fixture(scope="module")
def expected_tables(tmp_path_factory):
    """The tables of a run on the same bookings in a CSV file."""
    hotel = Hotel(tmp_path_factory.mktemp("expected")).configure(**MINIMAL_MODEL)
    return hotel.write_export(render_export(generate_invented_bookings(), ExportForm())).run().read_tables()


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "mariadb"])
def source_url(request, hotel):
    """The URL of a database with the table `bookings`."""
    if request.param == "postgres":
        database = request.getfixturevalue("database")
        database.execute_sql(CREATE_TABLE_SQL)
        return database.url
    if request.param == "mariadb":
        return request.getfixturevalue("mariadb")(CREATE_TABLE_SQL)
    if request.param == "sqlite":
        sqlite3.connect(hotel.directory / "pms.db").executescript(CREATE_TABLE_SQL).connection.close()
    else:
        with duckdb.connect(hotel.directory / "pms.db") as connection:
            connection.sql(CREATE_TABLE_SQL)
    return f"{request.param}:///pms.db"


def test_database_is_read_only_and_gives_the_same_tables_as_a_file(hotel, expected_tables, source_url):
    hotel.configure(source={"path": None, "url": source_url, "query": "DELETE FROM bookings RETURNING *"})
    assert "read" in hotel.run_expecting_error().lower()
    assert "nope" in hotel.configure(source={"query": "SELECT nope FROM bookings"}).run_expecting_error()
    assert "no rows" in hotel.configure(source={"query": "SELECT * FROM bookings WHERE 1 = 0"}).run_expecting_error()
    assert_same_tables(
        expected_tables, hotel.configure(source={"query": "SELECT * FROM bookings;"}).run().read_tables()
    )


def test_postgres_uuid_timestamp_and_numeric_are_preserved_and_money_is_rejected(hotel, database):
    guest = "0a1b2c3d-0000-4000-8000-00000000abcd"
    query = f"SELECT '{guest}'::uuid guest_id, '2025-12-30 20:00Z'::timestamptz check_out, 1.234::numeric amount"
    hotel.configure(source={"path": None, "url": database.url, "query": query}, timezone="Asia/Tokyo")
    assert hotel.run().read_guests() == {guest: (0, 1, 1.234)}
    hotel.configure(source={"query": query.replace("1.234::numeric", "12.34::money")})
    assert "amount::numeric" in hotel.run_expecting_error()


@pytest.mark.parametrize("url_form", ["password in variable", "URL in variable", "literal", "wrong", "malformed"])
def test_password_appears_in_no_message_or_output_file(hotel, database, monkeypatch, url_form):
    monkeypatch.setenv("RFM_URL", database.plain_url)
    url = {
        "password in variable": database.url,
        "URL in variable": "${RFM_URL}",
        "literal": database.plain_url,
        "wrong": database.url.replace("${RFM_PASSWORD}", "${RFM_PASSWORD}x"),
        "malformed": database.plain_url.partition("@")[0] + "@[127.0.0.1",
    }[url_form]
    query = "SELECT 'a' guest_id, '2025-12-31' check_out, 1 amount"
    result = run_command("run", hotel.configure(source={"path": None, "url": url, "query": query}).config)
    assert result.status == {"wrong": 1, "malformed": 2}.get(url_form, 0)
    output_bytes = b"".join(path.read_bytes() for path in hotel.output.rglob("*") if path.is_file())
    assert b"s3cret" not in output_bytes + (result.out + result.err).encode()


def test_query_resolves_paths_against_the_config_directory_and_downloads_no_extension(
    hotel, expected_tables, tmp_path_factory, monkeypatch
):
    hotel.write_export(render_export(generate_invented_bookings(), ExportForm()))
    other_hotel = Hotel(tmp_path_factory.mktemp("other")).write_export("guest_id,check_out,amount\nx,2025-01-01,1\n")
    monkeypatch.chdir(other_hotel.directory)
    hotel.configure(source={"path": None, "query": "FROM read_csv('exports/bookings.csv', all_varchar = true)"})
    assert_same_tables(expected_tables, hotel.run().read_tables())
    assert "extension" in hotel.configure(source={"query": "FROM sqlite_scan('a.db', 'b')"}).run_expecting_error()


def test_query_ignores_the_working_directory_when_it_reads_many_large_files(hotel, tmp_path_factory, monkeypatch):
    other_hotel = Hotel(tmp_path_factory.mktemp("other"))
    for number in range(24):
        hotel.write_export("guest_id,check_out,amount\n" + "expected,2025-01-01,1\n" * 100_000, f"{number}.csv")
        other_hotel.write_export("guest_id,check_out,amount\nunexpected,2025-01-01,1\n", f"{number}.csv")
    monkeypatch.chdir(other_hotel.directory)
    hotel.configure(source={"path": None, "query": "FROM read_csv('exports/*.csv', all_varchar = true)"})
    assert hotel.run().read_guests("monetary") == {"expected": 2_400_000}
    assert Path.cwd() == other_hotel.directory


def test_query_uses_the_configured_timezone(hotel):
    query = "SELECT 'a' guest_id, '2025-12-30 20:00:00+00'::timestamptz::date check_out, 1 amount"
    hotel.configure(source={"path": None, "query": query}, timezone="Asia/Tokyo")
    assert hotel.run().read_guests("recency_days") == {"a": 0}


def test_postgres_text_round_trips_when_the_database_encoding_is_not_utf8(hotel, postgres):
    postgres.execute_sql("postgres", "CREATE DATABASE western ENCODING WIN1252 LOCALE 'C' TEMPLATE template0")
    url = postgres.build_url("western")
    query = "SELECT CASE WHEN n = 300 THEN 'M' || chr(252) || 'ller' ELSE 'a' END guest_id, '2025-12-01' check_out, "
    query += "1 amount FROM generate_series(1, 300) n"
    hotel.configure(source={"path": None, "url": url, "query": query}, output={"postgres": url}).run().run()
    assert hotel.read_guests().keys() == {"a", "Müller"}
    assert postgres.execute_sql("western", "SELECT max(length(guest_id)) FROM guest_segments") == "6"


@pytest.mark.parametrize("rows_before_sleep", [0, 200_000])
def test_sigterm_cancels_a_running_query(hotel, database, rows_before_sleep):
    query = f"""SELECT repeat('a', 200) guest_id, '2025-12-01' check_out, 1 amount
        FROM generate_series(0, {rows_before_sleep}) n WHERE n < {rows_before_sleep} OR pg_sleep(100)::text = ''"""
    sleep_count_query = """SELECT count(*) FROM pg_stat_activity
        WHERE wait_event = 'PgSleep' AND datname = current_database()"""
    hotel.configure(source={"path": None, "url": database.url, "query": query})
    with subprocess.Popen([*COMMAND, "run", hotel.config]) as process:
        try:
            wait_until(lambda: database.execute_sql(sleep_count_query) == "1", 30)
            process.terminate()
            assert process.wait(10) == 1
        finally:
            process.kill()
    wait_until(lambda: database.execute_sql(sleep_count_query) == "0", 5)


@pytest.mark.parametrize(
    ("query", "error_type"),
    [("SELECT pg_terminate_backend(pg_backend_pid())", TransientError), ("SELECT 'timed out'::int", InputError)],
)
def test_postgres_error_is_classified_by_its_cause_and_not_by_its_message(hotel, database, query, error_type):
    with pytest.raises(error_type):
        run_job(plan_job(hotel.configure(source={"path": None, "url": database.url, "query": query}).config))


def test_unusual_column_types_are_read_as_text_or_ignored(hotel, database):
    database.execute_sql("CREATE EXTENSION citext")
    other_columns = "'1 day'::interval gap, '2025-12-31'::date check_out, 5 amount"
    infinite_date_row = "UNION ALL SELECT 1::{}, NULL, 'infinity', 5"
    hotel.configure(source={"path": None, "max_unreadable": "50%"})
    for url, guest, id_type in (
        (database.url, "17850", "numeric(10, 2)"), (database.url, "17850", "text::citext"),
        (None, "17850", "text::blob"),
    ):  # fmt: skip
        query = f"SELECT {guest}::{id_type} guest_id, {other_columns} {infinite_date_row.format(id_type)}; -- comment"
        assert hotel.configure(source={"url": url, "query": query}).run().read_guests() == {"17850": (0, 1, 5)}
        assert hotel.read_table("unreadable_rows")["reason"].item() == "not a date"
