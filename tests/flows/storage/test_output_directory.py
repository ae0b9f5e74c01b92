"""After any failure, `current` contains one complete run and the next run succeeds."""

import shutil
import stat
import subprocess
import sys

import duckdb
import polars as pl
import pytest

from hotel_rfm.flows.storage.tables import TABLES
from support.hotel import COMMAND, IS_WINDOWS, Hotel, assert_same_tables, posix_only, run_command
from support.killed import STAGES, run_until_killed

OUTPUT_SETTINGS = {"formats": ["parquet", "duckdb", "csv"], "keep_runs": 1}


def assert_current_is_complete(hotel):
    manifest = hotel.read_manifest()
    assert sorted(path.name for path in hotel.current.iterdir()) == sorted([*manifest["files"], "run.json"])
    for name in TABLES:
        assert hotel.read_table(name).is_empty() or hotel.read_table(name)["run_id"].max() == manifest["run_id"]
    assert (hotel.current / "report.html").read_text(encoding="utf-8").endswith("</html>")


def list_unexpected_files(hotel):
    return sorted({path.name for path in hotel.output.iterdir()} - {"current", "runs", ".lock", "status.json"})


def get_permissions(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture(scope="module")
def parquet_template_hotel(tmp_path_factory):
    return Hotel(tmp_path_factory.mktemp("parquet_template")).write_synthetic_export().run("--as-of", "2025-12-01")


@pytest.fixture
def parquet_hotel(parquet_template_hotel, tmp_path):
    """A hotel that has published one run, only as Parquet."""
    return parquet_template_hotel.copy_to(tmp_path)


@pytest.fixture(scope="module")
def expected_tables(tmp_path_factory):
    """The tables after two runs with no failure."""
    hotel = Hotel(tmp_path_factory.mktemp("expected")).write_synthetic_export()
    return hotel.run("--as-of", "2025-12-01").run().read_tables()


@pytest.fixture(scope="module")
def template_hotel(tmp_path_factory):
    hotel = Hotel(tmp_path_factory.mktemp("template")).write_synthetic_export()
    return hotel.configure(output=OUTPUT_SETTINGS).run("--as-of", "2025-12-01")


@pytest.fixture
def published_hotel(template_hotel, tmp_path):
    """A hotel that has published one run, in several formats."""
    return template_hotel.copy_to(tmp_path)


@pytest.mark.parametrize("stage", [stage for stage in STAGES if not (IS_WINDOWS and "link" in stage)])
def test_kill_at_any_stage_loses_no_data(published_hotel, expected_tables, stage, request):
    hotel, database = published_hotel, request.getfixturevalue("database") if "PostgreSQL" in stage else None
    if database:
        hotel.configure(output={"postgres": database.url}).run("--as-of", "2025-12-01")

    run_until_killed(stage, "run", hotel.config)

    assert_current_is_complete(hotel)
    [temp_directory] = hotel.output.glob(".hotel-rfm-scratch-*")
    assert IS_WINDOWS or get_permissions(temp_directory) == 0o700
    if database:
        assert database.execute_sql(" UNION ".join(f"SELECT as_of FROM {name}" for name in TABLES)) == "2025-12-01"
    result = run_command("status", hotel.config)
    assert (result.status, "was killed" in result.err, "succeeded" in result.out) == (1, True, False)
    assert_same_tables(expected_tables, hotel.run().read_tables())
    assert list_unexpected_files(hotel) == []
    assert len(list((hotel.output / "runs").iterdir())) == 1


def test_run_until_killed_fails_when_stage_is_never_reached(published_hotel):
    with pytest.raises(AssertionError, match="never reached"):
        run_until_killed("first table", "status", published_hotel.config)


@pytest.mark.parametrize(
    ("max_file_bytes", "memory_limit"), [(20_000, "8GB"), (300_000, "8GB"), (3_000_000, "8GB"), (20_000, "480.5MB")]
)
def test_full_disk_is_reported_and_loses_no_data(published_hotel, max_file_bytes, memory_limit):
    """A file size limit fails the same writes as a full disk: temporary files, tables, DuckDB file or report."""
    resource = pytest.importorskip("resource")
    hotel = published_hotel.configure(execution={"memory_limit": memory_limit})
    published_manifest = hotel.read_manifest()
    result = subprocess.run(
        [*COMMAND, "run", hotel.config],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1, result.stderr
    assert "The disk is full" in result.stderr
    assert "Traceback" not in result.stderr
    assert (hotel.read_manifest(), list_unexpected_files(hotel)) == (published_manifest, [])
    assert_current_is_complete(hotel.configure(execution={"memory_limit": None}).run())


def test_concurrent_runs_on_one_directory_are_serialized(parquet_hotel, expected_tables):
    hotel = parquet_hotel
    processes = [subprocess.Popen([*COMMAND, "run", hotel.config], stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert_current_is_complete(hotel)
    assert_same_tables(expected_tables, hotel.read_tables())


@posix_only
def test_open_reader_does_not_block_publishing(published_hotel):
    with duckdb.connect(published_hotel.current / "segments.duckdb", read_only=True) as reader:
        subprocess.run([*COMMAND, "run", published_hotel.config], check=True, capture_output=True)
        assert reader.sql("SELECT count(*) FROM runs").fetchall() == [(1,)]
    assert published_hotel.read_table("runs").height == 2


def test_pruning_limits_run_count_but_keeps_history_and_user_files(hotel):
    hotel.write_synthetic_export().configure(output={"keep_runs": 2}).run("--as-of", "2025-12-01")
    user_file, user_copy = hotel.find_latest_run_path() / "notes.txt", hotel.output / "runs" / "2025 audit Z"
    user_file.write_text("user content")
    shutil.copytree(hotel.current, user_copy)
    for day in (2, 3, 4):
        hotel.run("--as-of", f"2025-12-0{day}").run("--k", 3)
    assert len(list(hotel.output.glob("runs/*/run.json"))) == 2 + 1
    assert len(list(hotel.output.glob("adhoc/*"))) == 2
    assert list(user_file.parent.iterdir()) == [user_file]
    assert pl.read_parquet(user_copy / "runs.parquet").height == 1
    assert hotel.read_table("runs").height == 4


@posix_only
def test_history_continues_when_current_link_is_lost(parquet_hotel):
    hotel = parquet_hotel
    hotel.current.unlink()
    hotel.current.touch()
    assert "must be a directory or a link" in hotel.run_expecting_error()
    hotel.current.unlink()
    assert hotel.run().read_table("runs").height == 2


def test_local_run_does_not_import_prefect(hotel):
    script = "import sys; from hotel_rfm.flows.cli import main; main(); print(sorted(sys.modules))"
    command = [sys.executable, "-c", script, "run", hotel.write_synthetic_export().config]
    module_names = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "'duckdb'" in module_names
    assert "prefect" not in module_names


@pytest.mark.parametrize("file_name", ["guest_history.parquet", "run.json"])
def test_corrupt_file_error_names_file_and_intact_run(parquet_hotel, expected_tables, file_name):
    hotel, intact_run_path = parquet_hotel, parquet_hotel.find_latest_run_path()
    corrupt_path = hotel.run("--as-of", "2025-12-02").find_latest_run_path() / file_name
    content = bytearray(corrupt_path.read_bytes())
    content[content.rfind(b'"centre"') + 25 if file_name == "run.json" else len(content) // 2] ^= 1
    corrupt_path.write_bytes(content)

    for message in (hotel.run_expecting_error(), run_command("forget", "G10001", "--config", hotel.config).err):
        assert f"{corrupt_path} is missing or corrupt. The latest intact run is {intact_run_path}" in message
    shutil.move(corrupt_path.parent, hotel.directory)
    assert_same_tables(expected_tables, hotel.run().read_tables())


@posix_only
def test_recovery_hint_skips_run_abandoned_by_rollback(parquet_hotel):
    hotel, intact_run_path = parquet_hotel, parquet_hotel.find_latest_run_path()
    hotel.run("--as-of", "2025-12-02").current.unlink()
    hotel.current.symlink_to(intact_run_path)
    (hotel.run("--as-of", "2025-12-03").current / "runs.parquet").write_bytes(b"")
    assert f"The latest intact run is {intact_run_path}" in hotel.run_expecting_error()


def test_backfill_can_be_repeated_when_killed_before_setting_current(hotel):
    arguments = "backfill", hotel.write_synthetic_export().config, "--from", "2025-11-01", "--to", "2025-12-01"
    run_until_killed("setting the current run", *arguments)
    assert run_command(*arguments).status == 0
    assert hotel.read_table("runs").height == 2


@posix_only
def test_new_files_are_private_and_existing_files_keep_permissions(hotel):
    list_path = hotel.directory / "list.csv"
    paths = hotel.output, list_path, hotel.output / "forgotten.json"
    hotel.write_synthetic_export().run()
    for guest_id, expected_permissions in (("G10001", [0o700, 0o600, 0o600]), ("G10002", [0o750] * 3)):
        run_command("forget", guest_id, "--config", hotel.config)
        run_command("show", "segment", 2, "--config", hotel.config, "--out", list_path)
        hotel.run()
        assert list(map(get_permissions, paths)) == expected_permissions
        for path in paths:
            path.chmod(0o750)
