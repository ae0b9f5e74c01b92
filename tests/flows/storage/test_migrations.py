"""Output directories and PostgreSQL schemas that earlier releases wrote continue with their full history.

Both fixtures come from synthetic bookings, end on 2025-12-01, and have the guest G10003 in their suppression list.
Release 0.1.0 wrote `version_1`, which has three as-of dates. Release 0.2.0 wrote `version_2`, which has two, and whose
`expected` directory contains two tables of that release's next run.
"""

import hashlib
import json
import shutil
from datetime import date
from pathlib import Path

import polars as pl
import pytest
import yaml
from polars.testing import assert_frame_equal

from hotel_rfm.flows.storage.manifest import FORMAT_VERSION
from hotel_rfm.flows.storage.tables import GUEST_TABLE_NAMES, HISTORY_TABLE_NAMES, TABLES, TEXT, ColumnSpec
from support.hotel import IS_WINDOWS, Hotel, run_command

VERSION_1 = Path(__file__).with_name("version_1")
VERSION_2 = Path(__file__).with_name("version_2")
STORED_AS_OF = date(2025, 12, 1)
SUPPRESSED_GUEST_ID = "G10003"
# The forecast comes from a numerical optimizer, and the expected revenue is then rounded to cents.
FORECAST_RELATIVE_TOLERANCE = 0.01
ABSOLUTE_TOLERANCE_BY_FORECAST_COLUMN = {"return_chance": 1e-5, "expected_stays": 1e-5, "expected_revenue": 0.02}


def get_stored_run_path(fixture_path):
    [run_path] = (fixture_path / "output_directory" / "runs").iterdir()
    return run_path


def list_stored_tables(fixture_path, names):
    """Return those of the table `names` that the fixture's release wrote."""
    return [name for name in names if (get_stored_run_path(fixture_path) / f"{name}.parquet").exists()]


def restore_fixture(hotel, fixture_path):
    """Copy a fixture's output directory and bookings into `hotel`."""
    shutil.copytree(fixture_path / "output_directory", hotel.output)
    if not IS_WINDOWS:
        hotel.current.symlink_to(Path("runs", get_stored_run_path(fixture_path).name))
    return hotel.write_export((fixture_path / "bookings.csv").read_bytes())


def configure_as_version_2(hotel):
    """Apply the settings that wrote `version_2`, except its paths and its database."""
    settings = yaml.safe_load((VERSION_2 / "hotel.yaml").read_text())
    del settings["source"]["path"], settings["output"]
    return hotel.configure(**settings)


def read_actual_and_expected(hotel, table_name):
    """Return a table of `hotel` and of `version_2/expected`, in key order and without `run_id`."""
    tables = hotel.read_table(table_name), pl.read_parquet(VERSION_2 / "expected" / f"{table_name}.parquet")
    return [table.drop("run_id").sort(TABLES[table_name].key) for table in tables]


def assert_history_is_preserved(hotel, fixture_path):
    for name in list_stored_tables(fixture_path, HISTORY_TABLE_NAMES):
        stored = pl.read_parquet(get_stored_run_path(fixture_path) / f"{name}.parquet").drop("valid_to", strict=False)
        preserved = hotel.read_table(name).filter(pl.col("as_of") <= STORED_AS_OF).select(stored.columns)
        assert stored.height
        assert_frame_equal(preserved, stored, check_row_order=False)


def assert_guest_is_absent(hotel, guest_id):
    for name in GUEST_TABLE_NAMES:
        assert guest_id not in hotel.read_table(name)["guest_id"]


def assert_row_counts_match(hotel, database):
    for name in TABLES:
        assert database.execute_sql(f"SELECT count(*) FROM {name}") == str(hotel.read_table(name).height)


def list_key_paths(value, prefix=()):
    """Return the path of every key in the JSON `value`. All items of a list share one path."""
    if isinstance(value, list):
        return {*list_key_paths(item, prefix) for item in value}
    if isinstance(value, dict):
        return {*{(*prefix, key), *list_key_paths(item, (*prefix, key))} for key, item in value.items()}
    return set()


@pytest.fixture
def version_1_hotel(hotel):
    return restore_fixture(hotel, VERSION_1).configure(source={"carry": ["note"]}, clustering={"k": 4})


@pytest.fixture
def version_2_hotel(hotel):
    return configure_as_version_2(restore_fixture(hotel, VERSION_2))


def test_version_1_directory_continues_with_full_history(version_1_hotel):
    hotel = version_1_hotel
    stored_guests = pl.read_parquet(get_stored_run_path(VERSION_1) / "guest_segments.parquet")
    assert "is in segment" in run_command("show", "guest", "G10001", "--config", hotel.config).out
    hotel.run()

    assert hotel.read_manifest()["format_version"] == FORMAT_VERSION
    assert hotel.read_table("runs")["start"][-1] == "warm"
    previous_ids = {guest: segment for guest, segment in hotel.read_guests("previous_segment_id").items() if segment}
    assert previous_ids == dict(stored_guests.select("guest_id", "segment_id").rows())
    assert_guest_is_absent(hotel, SUPPRESSED_GUEST_ID)
    assert_history_is_preserved(hotel, VERSION_1)


@pytest.mark.parametrize("should_forget_first", [False, True])
def test_first_run_after_version_1_is_compared_with_its_guests(version_1_hotel, should_forget_first):
    hotel, bookings = version_1_hotel, pl.read_csv(VERSION_1 / "bookings.csv")
    if should_forget_first:
        assert run_command("forget", "G10001", hotel.config).status == 0
    assert (
        "changed in amount" in hotel.write_export(bookings.with_columns(pl.col("amount") * 100)).run_expecting_error()
    )
    assert "were removed" in hotel.write_export(bookings.tail(45)).run_expecting_error()
    hotel.write_export(bookings.with_columns(pl.col("guest_id").replace("G10031", "P31"))).run()
    assert hotel.read_table("former_ids").select("former_id", "guest_id").rows() == [("G10031", "P31")]
    assert hotel.read_table("source_changes").is_empty()


def test_first_run_after_version_2_is_compared_and_lists_changed_settings(version_2_hotel):
    hotel, bookings = version_2_hotel, pl.read_csv(VERSION_2 / "bookings.csv")
    hotel.write_export(bookings.with_columns(pl.col("guest_id").shuffle(seed=0)))
    error_message = hotel.configure(source={"max_nights": 99}, rfm={"window_days": 5000}).run_expecting_error()
    assert "moved to another guest" in error_message
    assert "changed too: rfm.window_days, source.max_nights." in error_message


def test_version_1_directory_supports_forget_and_rerun(version_1_hotel):
    assert run_command("forget", "G10001", "--config", version_1_hotel.config).status == 0
    assert_guest_is_absent(version_1_hotel, "G10001")
    stored_manifest = json.loads((get_stored_run_path(VERSION_1) / "run.json").read_bytes())
    assert json.dumps(version_1_hotel.read_manifest()["settings"]) == json.dumps(stored_manifest["settings"])
    assert version_1_hotel.run("--as-of", STORED_AS_OF).read_table("runs").height == 3


def test_version_1_schema_continues_under_dependent_view(version_1_hotel, database):
    database.execute_sql((VERSION_1 / "postgres.sql").read_text())
    database.execute_sql("CREATE VIEW as_of_dates AS SELECT as_of FROM runs")
    version_1_hotel.configure(output={"postgres": database.url}).run()
    assert database.execute_sql("SELECT count(*) FROM as_of_dates") == "4"
    assert_row_counts_match(version_1_hotel, database)


def test_version_2_directory_continues_with_full_history_and_expected_tables(version_2_hotel):
    hotel = version_2_hotel.run()
    assert hotel.read_table("runs")["start"].to_list() == ["first", "warm", "warm"]
    assert hotel.read_manifest()["built_on"] == get_stored_run_path(VERSION_2).name
    assert_history_is_preserved(hotel, VERSION_2)

    assert_frame_equal(*read_actual_and_expected(hotel, "guest_history"), check_exact=True)
    actual, expected = read_actual_and_expected(hotel, "guest_segments")
    forecast_columns = list(ABSOLUTE_TOLERANCE_BY_FORECAST_COLUMN)
    assert actual.schema == expected.schema
    assert_frame_equal(actual.drop(forecast_columns), expected.drop(forecast_columns), check_exact=True)
    for name, absolute_tolerance in ABSOLUTE_TOLERANCE_BY_FORECAST_COLUMN.items():
        assert actual[name].count() == 122
        assert actual[name].cast(pl.Float64).to_list() == pytest.approx(
            expected[name].cast(pl.Float64).to_list(), rel=FORECAST_RELATIVE_TOLERANCE, abs=absolute_tolerance
        )


def test_version_2_suppression_list_still_excludes_guest(version_2_hotel):
    assert SUPPRESSED_GUEST_ID in pl.read_csv(VERSION_2 / "bookings.csv")["guest_id"]
    assert version_2_hotel.run().read_ledger()["excluded"] == 1
    assert_guest_is_absent(version_2_hotel, SUPPRESSED_GUEST_ID)


def test_guest_of_version_2_suppression_list_is_recognized_after_one_run(version_2_hotel):
    bookings = pl.read_csv(VERSION_2 / "bookings.csv").with_columns(
        pl.col("guest_id").replace(SUPPRESSED_GUEST_ID, "P3")
    )
    assert_guest_is_absent(version_2_hotel.run().write_export(bookings).run(), "P3")


def test_version_2_directory_supports_show_forget_and_rerun(version_2_hotel):
    hotel, guest_id = version_2_hotel, "G10007"
    assert "is in segment" in run_command("show", "guest", guest_id, "--config", hotel.config).out

    assert run_command("forget", guest_id, "--config", hotel.config).status == 0
    assert not (hotel.output / "runs" / get_stored_run_path(VERSION_2).name).exists()
    for name in list_stored_tables(VERSION_2, GUEST_TABLE_NAMES):
        stored = pl.read_parquet(get_stored_run_path(VERSION_2) / f"{name}.parquet")
        assert_frame_equal(hotel.read_table(name).drop("run_id"), stored.remove(guest_id=guest_id).drop("run_id"))

    assert hotel.run("--as-of", STORED_AS_OF).read_table("runs").height == 2
    assert_guest_is_absent(hotel, guest_id)
    assert_guest_is_absent(hotel, SUPPRESSED_GUEST_ID)


def test_version_2_schema_continues_under_dependent_view(version_2_hotel, database):
    database.execute_sql((VERSION_2 / "postgres.sql").read_text())
    database.execute_sql("CREATE VIEW segment_sizes AS SELECT as_of, guests FROM segment_history")
    version_2_hotel.configure(output={"postgres": database.url}).run()
    assert database.execute_sql("SELECT count(DISTINCT as_of), count(*) FROM segment_sizes") == "3|12"
    assert_row_counts_match(version_2_hotel, database)


def test_new_schema_has_version_2_table_comments(version_2_hotel, database):
    version_2_hotel.configure(output={"postgres": database.url}).run()
    stored_sql = (VERSION_2 / "postgres.sql").read_text()
    for name in list_stored_tables(VERSION_2, TABLES):
        comment = database.execute_sql(f"SELECT obj_description('{name}'::regclass)")
        without_directory_id = comment.rpartition(" ")[0] if name == "runs" else comment
        assert comment.startswith("hotel-rfm: ")
        assert f"COMMENT ON TABLE public.{name} IS '{without_directory_id}" in stored_sql


def test_new_stored_files_have_version_3_keys(tmp_path):
    """A renamed field must keep its stored key, or come with a new format version."""
    hotel = configure_as_version_2(Hotel(tmp_path).write_export((VERSION_2 / "bookings.csv").read_bytes()))
    hotel.run("--as-of", "2025-09-01").run("--as-of", STORED_AS_OF)
    status = json.loads((hotel.output / "status.json").read_bytes())
    assert list(status) == ["ok", "at", "as_of", "error", "warnings", "stale", "alerted"]
    assert run_command("forget", SUPPRESSED_GUEST_ID, "--config", hotel.config).status == 0

    stored_run_path = get_stored_run_path(VERSION_2)
    expected_paths = list_key_paths(json.loads((stored_run_path / "run.json").read_bytes()))
    assert ("tonight", "segments", "name", "bounds", "recency") in expected_paths
    digest_keys = hotel.read_manifest()["reading"]
    assert {"source.statuses", "rfm.window_days"} <= digest_keys.keys()
    expected_paths = {path for path in expected_paths if path[0] != "reading"} | list_key_paths(
        {
            "reading": digest_keys,
            "activity": dict.fromkeys(["property", "changed_on", "has_upcoming_bookings"]),
            "stale_exports": [],
            "settings": {"source": dict.fromkeys(["retention_days", "stale_after_days"])},
            "checksums": dict.fromkeys(f"{name}.parquet" for name in ("refusals", "former_ids", "source_changes")),
        }
    )
    assert list_key_paths(hotel.read_manifest()) == expected_paths


def test_suppression_list_has_version_3_hashes(hotel):
    """Lists outlive releases, so the text that is hashed for each type of entry must not change."""
    export = "booking_id,guest_id,hotel,check_in,check_out,amount,Email\n"
    export += "B1,G1,Old Town,2025-01-02,2025-01-04,99.5,Ann@Example.org\nB2,G2,Old Town,2025-02-02,2025-02-04,5,\n"
    assert (
        run_command("forget", "G1", hotel.write_export(export).configure(source={"carry": "Email"}).run().config).status
        == 0
    )
    content = json.loads((hotel.output / "forgotten.json").read_bytes())
    salt = content["entries"][0][1]
    values = [
        ("id", "G1"),
        ("id", "ann@example.org"),
        ("address", "ann@example.org"),
        ("booking_at_property", "B1|old town|2025-01-02"),
        ("booking_with_amount", "B1|2025-01-02|2025-01-04|995000"),
        ("stay", "old town|2025-01-02|2025-01-04|995000"),
    ]
    hashes = [(entry_type, hashlib.sha256((salt + value).encode()).hexdigest()) for entry_type, value in values]
    assert list(content) == ["format_version", "entries", "checksum"]
    owner = content["entries"][0][3]
    assert content["entries"] == sorted([entry_type, salt, digest, owner] for entry_type, digest in hashes)


def test_new_history_column_is_null_for_earlier_dates(hotel, monkeypatch):
    table_path = hotel.write_synthetic_export(300).run("--as-of", STORED_AS_OF).current / "segment_history.parquet"
    monkeypatch.setitem(TABLES["segment_history"].data_columns, "mean_frequency", ColumnSpec(TEXT, "New."))
    assert "mean_frequency" not in pl.read_parquet_schema(table_path)
    history = hotel.run().read_table("segment_history")
    assert history["mean_frequency"].is_null().equals(history["as_of"] == STORED_AS_OF)
