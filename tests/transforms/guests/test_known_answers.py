"""Worked cases and public data whose answers were published by others."""

from datetime import date
from decimal import Decimal

import polars as pl

from support.hotel import ROOT, get_public_data_path
from support.public import build_travel_agents_query


def run_query(hotel, query, as_of, **source):
    return (
        hotel.configure(source={"path": None, "query": query, **source}, as_of=as_of).run().read_table("guest_segments")
    )


def test_worked_examples_give_expected_rfm_and_ledger(hotel):
    hotel.configure(source={"path": str(ROOT / "tests" / "cases" / "stays.csv")}).run()
    assert hotel.read_guests("recency_days", "frequency", "monetary", "r_grade", "f_grade", "next_arrival") == {
        "two-rooms": (27, 1, 300.00, 3, 1, None),
        "nested": (194, 1, 2100.00, 2, 1, None),
        "one-night-gap": (180, 2, 160.30, 3, 2, None),
        "refunded": (304, 1, -50.00, 2, 1, None),
        "007": (181, 1, 99.60, 2, 1, None),
        "7": (729, 1, 0.00, 1, 1, None),
        "comes-back": (363, 1, 300.00, 2, 1, date(2026, 2, 1)),
        "listed-twice": (0, 1, 120.00, 3, 1, None),
    }
    single_row_outcomes = ["duplicate", "cancelled", "no_show", "no_guest_id", "refund_only"]
    assert hotel.read_ledger() == {"counted": 14, "upcoming": 2} | dict.fromkeys(single_row_outcomes, 1)
    assert hotel.read_table("row_ledger").filter(outcome="counted")["amount"].item() == Decimal("3029.90")
    assert "k drops from 9 to 8" in hotel.last_result.err


def test_cdnow_matches_fader_and_hardie(hotel):
    lines = (line.split() for line in get_public_data_path("data/cdnow_sample.txt").read_text().splitlines())
    hotel.write_export("guest_id,date,amount\n" + "".join(f"{int(row[1])},{row[2]},{row[4]}\n" for row in lines))
    guests = hotel.configure(as_of="1997-09-30").run().read_table("guest_segments")
    assert (guests.height, (guests["frequency"] > 1).sum(), guests["monetary"].sum()) == (
        2357,
        946,
        Decimal("173115.55"),
    )
    published = pl.read_csv(get_public_data_path("data/cdnow_summary.csv"), infer_schema_length=None).to_dicts()
    assert hotel.read_guests("recency_days", "frequency") == {
        str(row["ID"]): (round(7 * (row["T"] - row["t_x"])), row["x"] + 1) for row in published
    }


def test_orders_match_the_r_package_rfm(hotel):
    hotel.configure(
        source={"path": str(get_public_data_path("data/rfm_orders.csv"))},
        as_of="2006-12-31",
        rfm={"frequency": "bookings"},
    )
    guests = hotel.run().read_guests()
    assert (len(guests), sum(frequency for _, frequency, _ in guests.values())) == (995, 4906)
    assert [guests[name] for name in ("Abbey O'Reilly", "Add Senger", "Aden Murphy")] == [
        (205, 6, 472),
        (140, 3, 340),
        (98, 7, 596),
    ]


def test_online_retail_invoice_lines_match_published_totals(hotel):
    query = f"""SELECT InvoiceNo booking_id, CustomerID guest_id, InvoiceDate check_out, Quantity * UnitPrice amount
        FROM '{get_public_data_path("data/online_retail.parquet")}' WHERE Quantity > 0 AND UnitPrice > 0"""
    guests = run_query(hotel, query, "latest", rows="line")
    assert (hotel.read_ledger()["counted"], guests.height, guests["bookings"].sum()) == (397_884, 4338, 18_532)
    assert guests["monetary"].sum() == Decimal("8911407.904")
    assert "17850" in guests["guest_id"]


def test_travel_agents_of_two_real_hotels_match_known_totals(hotel):
    guests, ledger = run_query(hotel, build_travel_agents_query(), "2017-09-14"), hotel.read_ledger()
    assert (sum(ledger.values()), ledger["cancelled"], ledger["no_show"]) == (119_390, 43_017, 1207)
    assert (ledger["counted"], guests.height, guests["monetary"].sum()) == (62_856, 314, Decimal("23313391.40"))
    assert guests.top_k(10, by="monetary")["likely_account"].all()
    assert hotel.read_table("segments")["segment_name"].n_unique() == 10
