"""Partitioned frames: results are independent of the partition count and of spilling."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hotel_rfm.flows.job import plan_job
from hotel_rfm.flows.runtime import memory
from hotel_rfm.flows.runtime.partitions import PartitionedFrame
from hotel_rfm.flows.runtime.runner import Runner
from hotel_rfm.flows.runtime.workspace import open_workspace
from support.chain import create_chain_hotel, run_two_dates
from support.hotel import assert_same_tables


@pytest.fixture(scope="module")
def single_partition_tables(tmp_path_factory):
    return run_two_dates(create_chain_hotel(tmp_path_factory.mktemp("single_partition"), partitions=1))


@pytest.fixture
def spilling_workspace(hotel):
    """A workspace whose in-memory capacity is only a few kilobytes."""
    job = plan_job(hotel.configure(execution={"memory_limit": "480.1MB"}).config)
    with open_workspace(job, Runner()) as workspace:
        yield workspace


@pytest.mark.parametrize(("partition_count", "is_spilled"), [(2, False), (64, False), (1, True), (7, True)])
def test_tables_are_identical_for_any_partition_count(
    tmp_path, single_partition_tables, partition_count, is_spilled, monkeypatch
):
    if is_spilled:
        monkeypatch.setattr(memory, "_MAX_ROW_CAPACITY_BYTES", 0)
    hotel = create_chain_hotel(tmp_path, partitions=partition_count, scratch="temp")
    assert_same_tables(single_partition_tables, run_two_dates(hotel))
    assert list((tmp_path / "temp").iterdir()) == []


def test_spill_files_are_about_the_size_of_their_rows(spilling_workspace):
    ids = pl.int_range(20_000, eager=True).cast(pl.String)
    rows = pl.DataFrame({"guest_id": ids, "carried:note": "a note too long to be stored in its view, " + ids})
    frame = PartitionedFrame(spilling_workspace)
    frame.append(rows, rows["guest_id"].hash())
    spilled_bytes = sum(path.stat().st_size for path in spilling_workspace.temp_directory.rglob("*.arrow"))
    assert rows.estimated_size() < spilled_bytes < 2.5 * rows.estimated_size()
    assert_frame_equal(frame.scan().collect(), rows, check_row_order=False)


def test_append_preserves_row_order_and_restores_null_columns(spilling_workspace):
    in_memory_rows = pl.DataFrame({"id": pl.int_range(10, dtype=pl.UInt64, eager=True), "note": None})
    spilled_rows = pl.DataFrame({"id": pl.int_range(10, 5000, dtype=pl.UInt64, eager=True), "note": "text"})
    frame = PartitionedFrame(spilling_workspace, 4)
    for rows in (in_memory_rows, spilled_rows):
        frame.append(rows, rows["id"])
    expected = pl.concat([in_memory_rows, spilled_rows], how="vertical_relaxed").sort(pl.col("id") % 4, "id")
    assert_frame_equal(frame.scan().collect(), expected)
    assert frame.row_counts == [1250] * 4
