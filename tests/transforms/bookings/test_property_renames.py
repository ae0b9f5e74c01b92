"""A property that is renamed counts once, and properties that only share a few bookings stay apart."""

from datetime import date, timedelta

import polars as pl
import pytest

from hotel_rfm.flows.operations.synthetic_data import generate_group_bookings
from support.hotel import AS_OF, MINIMAL_MODEL, Hotel, assert_same_tables

BOOKINGS = generate_group_bookings(2000, AS_OF)
RENAMED = BOOKINGS.with_columns(pl.col("Hotel").replace("Harbour", "Harbour & Spa"))
IS_RECENT = pl.col("check_out") > AS_OF - timedelta(10)
PREVIOUS_AS_OF = AS_OF - timedelta(1)


@pytest.mark.parametrize(
    ("dropped_columns", "source", "partition_count"),
    [([], {"file_order": "name"}, 4), (["booking_id"], {"overlap": "drop"}, 1)],
    ids=["booking ids", "no booking ids"],
)
def test_newer_overlapping_file_renames_property(tmp_path, dropped_columns, source, partition_count):
    newer_rows = RENAMED.filter(IS_RECENT)
    if not dropped_columns:  # one booking also has another guest, and so is in another partition
        is_first = pl.col("booking_id") == pl.col("booking_id").filter(Hotel="Harbour & Spa").first()
        newer_rows = newer_rows.with_columns(guest_id=pl.when(is_first).then(pl.lit("other")).otherwise("guest_id"))
    hotels = Hotel(tmp_path / "actual"), Hotel(tmp_path / "expected")
    for hotel, older_rows in zip(hotels, (BOOKINGS, RENAMED), strict=True):
        hotel.configure(source=source, execution={"partitions": partition_count}, **MINIMAL_MODEL)
        hotel.write_export(older_rows.drop(dropped_columns), "1.csv").run("--as-of", PREVIOUS_AS_OF)
        hotel.write_export(newer_rows.drop(dropped_columns), "2.csv").run()
    assert_same_tables(*(hotel.read_tables() for hotel in hotels), but=["runs"])
    assert "Harbour and Harbour & Spa share their bookings" in hotels[0].last_result.err


def test_full_export_renames_property_and_keeps_its_baselines(hotel):
    is_lost = pl.col("booking_id").is_in(
        BOOKINGS.filter(Hotel="Harbour", status="checked_out")["booking_id"][99:103].implode()
    )
    hotel.write_export(BOOKINGS).run("--as-of", "2025-12-29").write_export(BOOKINGS.remove(is_lost)).run(
        "--as-of", PREVIOUS_AS_OF
    )
    totals = hotel.write_export(RENAMED.remove(is_lost)).run().read_table("daily_totals")
    assert hotel.read_table("source_changes").filter(as_of=AS_OF).is_empty()
    lost_counts = totals.group_by("property").agg((pl.col("baseline_bookings") - pl.col("bookings")).sum())
    assert dict(lost_counts.rows()) == {"harbour & spa": 4, "lakeside": 0, "old town": 0}


def test_properties_stay_apart_when_one_takes_over_some_bookings_of_another(hotel):
    harbour = BOOKINGS.filter(Hotel="Harbour")
    relocated = harbour.filter(pl.col("check_in").is_between(date(2025, 7, 1), date(2025, 7, 31)))
    assert relocated.height > 10
    hotel.write_export(harbour, "harbour.csv")
    hotel.write_export(pl.concat([BOOKINGS.filter(Hotel="Lakeside"), relocated.with_columns(Hotel=pl.lit("Lakeside"))]))
    assert set(hotel.run().read_table("bookings")["property"]) == {"Harbour", "Lakeside"}
