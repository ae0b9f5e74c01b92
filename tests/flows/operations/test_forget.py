"""`hotel-rfm forget`: erasing a guest from every stored file and from PostgreSQL."""

import shutil

import duckdb
import openpyxl
import polars as pl
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from hotel_rfm.flows.operations.guest_search import can_contain_guests
from hotel_rfm.flows.runtime import duckdb_client
from support.hotel import Hotel, posix_only, run_command

GUEST_ID = "forget-me-now"


def read_as_text(path):
    """Return the content of a file in any output format as searchable text."""
    if path.suffix == ".parquet":
        return repr(pl.read_parquet(path).rows())
    if path.suffix == ".xlsx":
        return repr([list(sheet.values) for sheet in openpyxl.load_workbook(path)])
    if path.suffix == ".duckdb":
        with duckdb.connect(path, read_only=True) as database:
            return repr(
                [pl.DataFrame(database.table(name)).rows() for (name,) in database.sql("SHOW TABLES").fetchall()]
            )
    return path.read_text(encoding="utf-8", errors="replace")


def find_files_containing(hotel, text=GUEST_ID):
    return [path for path in hotel.output.rglob("*") if path.is_file() and text in read_as_text(path)]


def write_export_with_guest(hotel):
    """Write an export in which `GUEST_ID` has one counted_amount and one unreadable row."""
    rows = f"X1,{GUEST_ID},2025-11-10,2025-11-12,777.00,ok\nX2,{GUEST_ID},someday,2025-11-12,1.00,ok\n"
    return hotel.write_synthetic_export(600).write_export(hotel.bookings.write_csv() + rows)


def test_forget_erases_guest_everywhere_and_reassigns_no_other_guest(hotel, database):
    hotel.write_synthetic_export(600).configure(
        output={"formats": ["duckdb", "csv", "xlsx"], "postgres": database.url}
    ).run("--as-of", "2025-11-01")
    unaffected_run_path = hotel.find_latest_run_path()
    expected_guests = (
        write_export_with_guest(hotel)
        .run("--as-of", "2025-12-01")
        .run()
        .run("--k", 4)
        .read_guests("segment_id", "segment_since")
    )
    assert {path.suffix for path in find_files_containing(hotel)} == {".parquet", ".duckdb", ".csv", ".xlsx"}
    shutil.rmtree(hotel.directory / "exports")

    assert run_command("forget", GUEST_ID, "--output", hotel.output).status == 0

    assert find_files_containing(hotel) == []
    assert unaffected_run_path.exists()
    del expected_guests[GUEST_ID]
    assert hotel.read_guests("segment_id", "segment_since") == expected_guests
    assert database.execute_sql(f"SELECT count(*) FROM guest_history WHERE guest_id = '{GUEST_ID}'") == "0"
    assert database.execute_sql("SELECT count(*) FROM guest_segments") == str(len(expected_guests))
    counted_amount = hotel.read_table("row_ledger").filter(outcome="counted")["amount"].item()
    assert counted_amount == hotel.read_table("guest_segments")["monetary"].sum()
    assert counted_amount == hotel.read_table("segments")["revenue"].sum()
    assert (hotel.read_table("runs").height, hotel.read_ledger()["excluded"]) == (3, 1)
    assert (hotel.current / "segments.duckdb").exists()


def test_suppressed_guest_is_excluded_from_later_runs_in_any_directory(hotel):
    write_export_with_guest(hotel).run("--as-of", "2025-12-01")
    assert run_command("forget", GUEST_ID, "--config", hotel.config).status == 0
    assert hotel.run().read_ledger()["excluded"] == 2
    hotel.run("--output", hotel.output / "elsewhere")
    assert find_files_containing(hotel) == []


def test_forget_normalizes_names_and_reports_unknown_id(hotel):
    hotel.write_export("Email,date,amount\nAnn@Example.com,2025-12-01,5\nbo@example.com,2025-12-01,6\n")
    hotel.configure(source={"columns": {"guest_id": "Email"}}).run()
    assert "check its spelling" in run_command("forget", "anne@example.com", "--config", hotel.config).err
    assert "Erased" in run_command("forget", " ANN@example.com", "--config", hotel.config).out
    assert hotel.read_guests().keys() == hotel.run().read_guests().keys() == {"bo@example.com"}


@posix_only
def test_forget_keeps_history_when_current_link_is_lost(hotel):
    write_export_with_guest(hotel).run("--as-of", "2025-12-01").run().current.unlink()
    assert run_command("forget", GUEST_ID, "--config", hotel.config).status == 0
    assert (find_files_containing(hotel), hotel.read_table("runs").height) == ([], 2)


@pytest.mark.parametrize("input_id", [GUEST_ID, "G10001"])
def test_merged_profiles_are_erased_together(hotel, input_id):
    (hotel.directory / "same.csv").write_text(f"{GUEST_ID},G10001\n")
    write_export_with_guest(hotel).run("--as-of", "2025-12-01").configure(source={"merge_guests": "same.csv"}).run()
    assert run_command("forget", input_id, "--output", hotel.output).status == 0
    assert find_files_containing(hotel) == []
    assert "G10001" not in hotel.read_table("guest_history")["guest_id"]


def test_forget_reports_unmanaged_copy_of_run(hotel):
    shutil.copytree(write_export_with_guest(hotel).run().current, hotel.output / "runs" / "my copy")
    result = run_command("forget", GUEST_ID, "--config", hotel.config)
    assert (result.status, "my copy" in result.err) == (1, True)
    assert {path.parent.name for path in find_files_containing(hotel)} == {"my copy"}


def test_repeated_forget_completes_erasure_after_database_failure(hotel, database, monkeypatch):
    write_export_with_guest(hotel).configure(output={"postgres": database.url}).run()
    with monkeypatch.context() as patch:
        patch.delenv("RFM_PASSWORD")
        assert "not yet erased everywhere" in run_command("forget", GUEST_ID, "--config", hotel.config).err
    assert "Erased" in run_command("forget", GUEST_ID, "--config", hotel.config).out
    assert database.execute_sql(f"SELECT count(*) FROM guest_segments WHERE guest_id = '{GUEST_ID}'") == "0"


@pytest.mark.parametrize("name", ["list.xlsx", "list.csv", "segments.duckdb"])
def test_forget_reports_user_file_in_output_directory(hotel, name):
    segment_id = (
        write_export_with_guest(hotel).configure(output={"formats": "duckdb"}).run().read_guests("segment_id")[GUEST_ID]
    )
    if name.startswith("list"):
        run_command("show", "segment", segment_id, "--config", hotel.config, "--out", hotel.output / name)
    else:
        shutil.copy(hotel.current / name, hotel.output)
    result = run_command("forget", GUEST_ID, "--config", hotel.config)
    assert (result.status, name in result.err, "Erased" in result.out) == (1, True, False)
    assert name not in run_command("forget", "G1", "--config", hotel.config).err
    (hotel.output / name).unlink()
    assert "Erased" in run_command("forget", GUEST_ID, "--config", hotel.config).out


@pytest.mark.parametrize(
    ("guest_id", "dtype_or_encoding"),
    [
        ("10502", pl.Int64),
        ("10502", pl.Float64),
        ("G1", pl.Categorical),
        ("jürgen müller", "cp1252"),
        ("王伟", "gb18030"),
    ],
)
def test_guest_search_finds_id_in_any_dtype_or_encoding(tmp_path, guest_id, dtype_or_encoding):
    path = tmp_path / "list"
    if isinstance(dtype_or_encoding, str):
        path.write_text(f"guest_id\n{guest_id}\n", encoding=dtype_or_encoding)
    else:
        pl.Series("guest_id", [guest_id]).cast(dtype_or_encoding).to_frame().write_parquet(path)
    with duckdb_client.connect_duckdb(tmp_path, 0) as connection:
        assert can_contain_guests(path, [guest_id], connection)
        assert not can_contain_guests(path, ["1050"], connection)


def test_guest_search_reports_parquet_file_that_polars_cannot_read(tmp_path):
    timestamps = Array([0], DataType.int64()).cast(DataType.timestamp("ms", tz="+05:30"))
    write_parquet(Table.from_pydict({"sent_at": timestamps}), tmp_path / "list")
    with duckdb_client.connect_duckdb(tmp_path, 0) as connection:
        assert can_contain_guests(tmp_path / "list", ["G1"], connection)


def test_suppression_list_moves_with_history_and_applies_to_restored_backup(hotel):
    shutil.copytree(
        write_export_with_guest(hotel).run("--as-of", "2025-12-01").output, hotel.directory / "backup", symlinks=True
    )
    run_command("forget", GUEST_ID, "--config", hotel.config)
    suppression_file_content = (hotel.output / "forgotten.json").read_bytes()
    (hotel.output / "forgotten.json").unlink()
    assert "was missing" in hotel.run().last_result.err
    assert find_files_containing(hotel) == []

    run_command(
        "backfill", hotel.config, "--from", "2025-11-01", "--to", "2025-12-01", "--output", hotel.directory / "new"
    )
    shutil.rmtree(hotel.output)
    (hotel.directory / "new").rename(hotel.output)
    assert find_files_containing(hotel.run()) == []

    shutil.rmtree(hotel.output)
    (hotel.directory / "backup").rename(hotel.output)
    (hotel.output / "forgotten.json").write_bytes(suppression_file_content)
    assert find_files_containing(hotel.run()) == []
    assert hotel.read_table("runs").height == 2


@posix_only
def test_forget_in_copied_directory_updates_database_but_not_original(hotel, database):
    original_run_path = (
        write_export_with_guest(hotel).configure(output={"postgres": database.url}).run().current.resolve()
    )
    copy_path = hotel.directory / "copy"
    shutil.copytree(hotel.output, copy_path, symlinks=True)
    (copy_path / "current").unlink()
    (copy_path / "current").symlink_to(original_run_path)
    assert "Erased" in run_command("forget", GUEST_ID, "--config", hotel.config, "--output", copy_path).out
    assert GUEST_ID in hotel.read_guests()
    assert database.execute_sql(f"SELECT count(*) FROM guest_segments WHERE guest_id = '{GUEST_ID}'") == "0"


def test_forget_erases_partial_names_and_single_member_segments(tmp_path):
    rows = '"Quill, Zed",2025-11-01,77777.77\nQuill, Zed,2025-11-02,5\nQuill, Zed,2025-11-03\n'
    other_rows = "".join(f"guest {index},2025-10-{index + 1:02},{50 + index}\n" for index in range(20))
    hotel = Hotel(tmp_path).write_export("Name,date,amount\n" + rows + other_rows)
    hotel.configure(
        source={"columns": {"guest_id": "Name"}, "max_unreadable": "50%"}, clustering={"k": 3, "features": "raw"}
    )
    assert find_files_containing(hotel.run("--as-of", "2025-12-01").run(), "77777.7")
    assert "Erased" in run_command("forget", "Quill, Zed", "--config", hotel.config).out
    assert {path.stem for path in find_files_containing(hotel, "77777.7")} <= {
        "row_ledger",
        "daily_totals",
    }  # anonymous totals
    assert find_files_containing(hotel, "quill") == find_files_containing(hotel, "Zed") == []
    assert (
        find_files_containing(hotel.run("--as-of", "2026-01-01"), "quill") == find_files_containing(hotel, "Zed") == []
    )


def test_forget_deletes_abandoned_temp_directory(hotel):
    temp_directory = write_export_with_guest(hotel).run().output / ".hotel-rfm-scratch-half-removed"
    temp_directory.mkdir()
    (temp_directory / "rows.arrow").write_text(GUEST_ID)
    assert "Erased" in run_command("forget", GUEST_ID, "--config", hotel.config).out
    assert not temp_directory.exists()
