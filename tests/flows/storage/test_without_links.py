"""`current` as a directory of copies: on Windows, without symbolic links, or if it already is a regular directory."""

import errno
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from hotel_rfm.flows.runtime import filesystem
from hotel_rfm.flows.storage.output_directory import OutputDirectory
from support.hotel import Hotel, assert_same_tables, posix_only, run_command
from support.killed import run_until_killed

GUEST_ID = "G10001"
OUTPUT_SETTINGS = {"formats": ["csv"], "keep_runs": 1}


@pytest.fixture(scope="module")
def template_hotel(tmp_path_factory):
    hotel = Hotel(tmp_path_factory.mktemp("template") / "酒店 Gäste").write_synthetic_export(300)
    hotel.current.mkdir(parents=True)
    return hotel.configure(output=OUTPUT_SETTINGS).run("--as-of", "2025-12-01")


@pytest.fixture
def hotel(template_hotel, tmp_path):
    """A hotel that has published one run, as copies."""
    directory = shutil.copytree(template_hotel.directory, tmp_path / template_hotel.directory.name, symlinks=True)
    return Hotel(directory).configure(output=OUTPUT_SETTINGS)


@pytest.fixture(scope="module")
def expected_tables(tmp_path_factory):
    return (
        Hotel(tmp_path_factory.mktemp("expected"))
        .write_synthetic_export(300)
        .run("--as-of", "2025-12-01")
        .run()
        .read_tables()
    )


@pytest.fixture
def file_lock(monkeypatch):
    """A context manager that keeps a file open. Only Windows then rejects changes, so elsewhere that is simulated."""
    monkeypatch.setattr(filesystem, "FILE_LOCK_TIMEOUT_SECONDS", 0.3)
    original_replace = Path.replace

    @contextmanager
    def lock_file(path):
        def replace_unless_open(source, target):
            if target == path and not file.closed:
                raise PermissionError(errno.EACCES, "In use")
            return original_replace(source, target)

        with path.open("rb") as file:
            if sys.platform != "win32":
                monkeypatch.setattr(Path, "replace", replace_unless_open)
            yield file

    return lock_file


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def assert_current_matches_run(hotel):
    [run_path] = (hotel.output / "runs").iterdir()
    assert not hotel.current.is_symlink()
    assert read_files(hotel.current) == read_files(run_path)


def test_current_contains_copies_when_links_are_unsupported(tmp_path, expected_tables, monkeypatch):
    def raise_permission_error(*_, **__):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(Path, "symlink_to", raise_permission_error)
    hotel = (
        Hotel(tmp_path)
        .write_synthetic_export(300)
        .configure(output={"keep_runs": 1})
        .run("--as-of", "2025-12-01")
        .run()
    )
    assert_current_matches_run(hotel)
    assert_same_tables(expected_tables, hotel.read_tables())


def test_removed_format_is_deleted_and_user_file_is_kept(hotel):
    (hotel.current / "user.csv").write_text("user content")
    hotel.configure(output={"formats": ["parquet"]}).run()
    assert [path.name for path in hotel.current.glob("*.csv")] == ["user.csv"]


def test_run_is_rejected_when_copies_have_no_run(hotel):
    shutil.rmtree(hotel.output / "runs")
    assert "the history is missing" in hotel.run_expecting_error()


def test_open_file_is_reported_and_copies_are_unchanged_until_next_run(hotel, file_lock):
    original_files, table_path = read_files(hotel.current), hotel.current / "segments.csv"
    with file_lock(table_path):
        result = run_command("run", hotel.config)
    assert (result.status, f"Error: {table_path} is open in another program" in result.err) == (1, True)
    assert read_files(hotel.current) == original_files
    assert OutputDirectory(hotel.output).find_latest_run().read("runs").height == 2

    assert hotel.run("--as-of", "2026-01-01").read_table("runs").height == 3
    assert_current_matches_run(hotel)


def test_file_is_replaced_when_closed_before_timeout(tmp_path, file_lock, monkeypatch):
    path = tmp_path / "list.csv"
    path.write_text("old")
    with file_lock(path) as file:
        monkeypatch.setattr("time.sleep", lambda _: file.close())
        with filesystem.replace_atomically(path, private=True) as temp_path:
            temp_path.write_text("new")
    assert path.read_text() == "new"


def test_forget_fails_while_copy_is_open_and_completes_when_repeated(hotel, file_lock):
    with file_lock(hotel.current / "guest_segments.csv"):
        for _ in range(2):
            result = run_command("forget", GUEST_ID, "--config", hotel.config)
            assert (result.status, result.out, "not yet erased everywhere" in result.err) == (1, "", True)
    assert GUEST_ID in hotel.read_guests()

    assert "Erased" in run_command("forget", GUEST_ID, "--config", hotel.config).out
    assert GUEST_ID not in hotel.read_guests()
    assert_current_matches_run(hotel)


def test_next_run_restores_consistency_after_kill_during_copying(hotel, expected_tables):
    run_until_killed("during copying", "run", hotel.config)
    as_of_dates = {hotel.read_table(name)["as_of"].max() for name in ("centre_distances", "segments")}
    assert len(as_of_dates) == 2

    assert_same_tables(expected_tables, hotel.run().read_tables())
    assert_current_matches_run(hotel)
    assert not list(hotel.output.glob(".hotel-rfm-*"))


@posix_only
def test_link_that_appears_as_directory_is_not_overwritten(tmp_path, monkeypatch):
    hotel = Hotel(tmp_path).write_synthetic_export(300).run("--as-of", "2025-12-01")
    original_files = read_files(hotel.current)
    monkeypatch.setattr(Path, "is_symlink", lambda _: False)  # as on some network shares
    result = run_command("run", hotel.config)
    assert (result.status, "Delete it on the system that made it" in result.err) == (1, True)
    assert read_files(hotel.current) == original_files
