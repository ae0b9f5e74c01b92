"""Publishing to a real PostgreSQL server."""

import re
import shutil
import uuid

import duckdb
import polars as pl
import pytest
from adbc_driver_postgresql import dbapi

from hotel_rfm.flows.operations.synthetic_data import generate_group_bookings
from hotel_rfm.flows.storage.tables import TABLES
from support.hotel import AS_OF, ROOT, run_command


def test_publishing_keeps_views_and_grants_and_does_not_wait_for_readers(hotel, database):
    hotel.write_synthetic_export().configure(output={"postgres": database.url}).run("--as-of", "2025-12-01")
    role = f"bi_{uuid.uuid4().hex}"
    database.execute_sql("CREATE VIEW total_revenue AS SELECT sum(monetary) FROM guest_segments")
    database.execute_sql(f"CREATE ROLE {role}; GRANT SELECT ON segments TO {role}")

    with dbapi.connect(database.plain_url) as reader, reader.cursor() as cursor:
        cursor.execute("LOCK guest_segments IN ACCESS SHARE MODE")  # the lock that a running query takes
        hotel.run()
    hotel.configure(source={"carry": ["Status"]}).run().run("--k", 3)

    assert database.execute_sql("TABLE total_revenue") == str(hotel.read_table("guest_segments")["monetary"].sum())
    assert database.execute_sql(f"SET ROLE {role}; SELECT count(*) FROM segments") == "10"
    assert database.execute_sql('SELECT count("Status") FROM guest_segments') == str(hotel.read_manifest()["guests"])
    for name, table in TABLES.items():
        assert database.execute_sql(f"SELECT count(*) FROM {name}") == str(hotel.read_table(name).height)
        first_column = next(iter(table.columns.values()))
        assert database.execute_sql(f"SELECT col_description('{name}'::regclass, 1)") == first_column.description
    index_count_query = "SELECT count(*) FROM pg_indexes WHERE schemaname = 'public' AND indexdef LIKE '%UNIQUE%'"
    assert database.execute_sql(index_count_query) == str(sum(bool(table.key) for table in TABLES.values()))


def test_database_failure_is_reported_and_next_run_catches_up(hotel, database, postgres):
    hotel.write_synthetic_export().configure(output={"postgres": database.url}).run("--as-of", "2025-12-01")
    postgres.stop()
    try:
        result = run_command("run", hotel.config, "--as-of", "2025-12-02")
    finally:
        postgres.start()
    assert result.status == 1
    assert "catch up" in result.err
    assert "s3cret" not in result.err
    assert database.execute_sql("SELECT count(*) FROM runs") == "1"
    hotel.run()
    assert database.execute_sql("SELECT count(*) FROM runs") == "3"


def test_table_of_another_application_is_not_modified(hotel, database):
    database.execute_sql("CREATE TABLE runs AS SELECT 1 AS lap")
    result = run_command("run", hotel.write_synthetic_export().configure(output={"postgres": database.url}).config)
    assert (result.status, "postgres_schema" in result.err) == (1, True)
    assert database.execute_sql("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'") == "1"
    hotel.configure(output={"postgres_schema": 'R"FM'}).run()
    assert database.execute_sql('SELECT (TABLE runs), count(*) FROM "R""FM".segments') == "1|10"


def test_output_override_replaces_another_history_only_with_publish(hotel, database):
    override_options = "--output", hotel.directory / "override", "--as-of", "2025-06-01"
    hotel.write_synthetic_export().configure(output={"postgres": database.url})
    for options, expected_date in [
        (override_options, "06-01"),
        (("--publish",), "12-31"),
        (override_options, "12-31"),
        ((*override_options, "--publish"), "06-01"),
    ]:
        hotel.run(*options)
        assert database.execute_sql("SELECT max(as_of) FROM runs") == f"2025-{expected_date}"


def test_publishing_is_rejected_when_foreign_key_references_table(hotel, database):
    hotel.write_synthetic_export().configure(output={"postgres": database.url}).run()
    database.execute_sql("CREATE TABLE campaign (guest text REFERENCES guest_segments ON DELETE CASCADE)")
    database.execute_sql("INSERT INTO campaign SELECT guest_id FROM guest_segments LIMIT 5")
    assert "campaign has a foreign key" in run_command("run", hotel.config).err
    assert database.execute_sql("SELECT count(*) FROM campaign") == "5"


@pytest.mark.parametrize("url", ["postgresql:/me:s3cret@localhost/db", "me:s3cret@localhost/db"])
def test_malformed_url_is_rejected_without_revealing_password(hotel, url):
    assert "s3cret" not in hotel.write_synthetic_export().configure(output={"postgres": url}).run_expecting_error()
    assert not hotel.current.exists()


def test_schema_belongs_to_one_history_when_directory_is_moved(hotel, database):
    hotel.write_synthetic_export().configure(output={"postgres": database.url}).run("--as-of", "2025-12-01")
    hotel.output.rename(hotel.directory / "moved")
    assert "--publish" in hotel.run_expecting_error()
    assert database.execute_sql("SELECT as_of FROM runs") == "2025-12-01"
    hotel.configure(output={"path": "moved"}).run()
    assert database.execute_sql("SELECT count(*) FROM runs") == "2"
    hotel.configure(output={"path": "output"}).run("--publish").run()
    assert database.execute_sql("SELECT as_of FROM runs") == "2025-12-31"


def test_copied_directory_does_not_overwrite_tables_of_original(hotel, database):
    hotel.write_synthetic_export().configure(output={"postgres": database.url}).run("--as-of", "2025-12-01")
    shutil.copytree(hotel.output, hotel.directory / "copy", symlinks=True)
    assert "was not changed" in hotel.run("--output", hotel.directory / "copy", "--as-of", "2025-12-02").last_result.err
    assert database.execute_sql("SELECT max(as_of) FROM runs") == "2025-12-01"
    hotel.run("--as-of", "2025-12-03")
    assert "--publish" in hotel.configure(output={"path": "copy"}).run_expecting_error()
    assert database.execute_sql("SELECT max(as_of) FROM runs") == "2025-12-03"


def test_publishing_supports_replication_and_nul_characters(hotel, database):
    database.execute_sql("CREATE PUBLICATION everything FOR ALL TABLES")
    row = pl.DataFrame({"guest_id": "a", "date": "2025-12-01", "amount": 5, "note": "x\0y"})
    row.write_parquet(hotel.directory / "exports" / "a.parquet")
    hotel.configure(source={"carry": ["note"]}, output={"postgres": database.url}).run("--as-of", "2025-12-01").run()
    assert database.execute_sql("SELECT note FROM guest_segments") == "x\ufffdy"


def test_documented_queries_agree_in_duckdb_and_postgres(hotel, database):
    bookings = generate_group_bookings(3000, AS_OF)
    hotel.write_export(bookings).configure(
        source={"dimensions": ["Channel"], "carry": ["Email"]},
        audiences={"win_back": "stays > 1"},
        output={"postgres": database.url, "formats": ["duckdb"]},
    ).run()
    queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/bi-tools.md").read_text(encoding="utf-8"), re.DOTALL)
    with duckdb.connect(hotel.current / "segments.duckdb", read_only=True) as connection:
        by_hotel, by_channel, by_month, recipients = results = [connection.sql(query).fetchall() for query in queries]
    assert [len(database.execute_sql(query).splitlines()) for query in queries] == list(map(len, results))

    guests = hotel.read_table("guest_segments")
    assert sum(row[3] for row in by_hotel) == sum(row[3] for row in by_month) == guests["monetary"].sum()
    assert sum(row[1] for row in by_channel) == (~guests["likely_account"]).sum()
    assert {row[0] for row in recipients} == set(guests.filter(pl.col("stays") > 1)["Email"].drop_nulls())
