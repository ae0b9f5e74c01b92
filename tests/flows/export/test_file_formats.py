"""The DuckDB file and the CSV files of a run, and the data dictionary that describes their tables."""

import csv

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hotel_rfm.flows.export.data_dictionary import render_data_dictionary
from hotel_rfm.flows.storage.tables import TABLES
from support.hotel import IS_WINDOWS, ROOT

FORMULA_IDS = ["=1+1", "+1", "-1", "@SUM(A1)"]
OTHER_IDS = ["007", "张三", "<r><t>x</t></r>", "http://a.example", "{=A1}"]


def test_tables_match_declarations_and_duckdb_copies(hotel):
    hotel.write_synthetic_export().configure(output={"formats": None}).run("--as-of", "2025-12-01").run()
    with duckdb.connect(hotel.current / "segments.duckdb", read_only=True) as connection:
        connection.sql("SET TimeZone = 'UTC'")
        for table_name, table_spec in TABLES.items():
            table = hotel.read_table(table_name)
            assert dict(table.schema) == {column: spec.dtype for column, spec in table_spec.columns.items()}
            assert not table_spec.key or table.select(table_spec.key).is_unique().all()
            assert_frame_equal(pl.DataFrame(connection.table(table_name)), table)
    # Storage version 64, in the file's header, is the one that DuckDB 1.0 reads and writes.
    assert (hotel.current / "segments.duckdb").read_bytes()[8:20] == b"DUCK" + (64).to_bytes(8, "little")


def test_duckdb_stores_ids_and_properties_of_any_length(hotel):
    texts = ["a", "b" * 5000, "c" * 300_000]
    bookings = pl.DataFrame({"guest_id": texts, "property": texts, "date": "2025-12-30", "amount": [1, 2, 3]})
    hotel.write_export(bookings).configure(output={"formats": ["duckdb"]}).run()
    with duckdb.connect(hotel.current / "segments.duckdb", read_only=True) as connection:
        rows = connection.sql("SELECT guest_id, property FROM bookings ORDER BY 1").fetchall()
    assert rows == [(text, text) for text in texts]


@pytest.mark.skipif(IS_WINDOWS, reason="Windows allows no ? in a path")
def test_duckdb_error_names_cause_when_output_path_has_question_mark(hotel):
    hotel.write_synthetic_export(300).configure(output={"path": "a?b", "formats": ["duckdb"]})
    assert "has a `?`" in hotel.run_expecting_error()


def test_csv_has_byte_order_mark_and_escapes_formulas_but_not_negative_amounts(hotel):
    bookings = pl.DataFrame({"guest_id": FORMULA_IDS + OTHER_IDS, "date": "2025-12-30", "amount": range(1, 10)})
    refund = pl.DataFrame({"guest_id": "=1+1", "date": "2025-12-30", "amount": -1.5})
    hotel.write_export(pl.concat([bookings, refund], how="vertical_relaxed"))
    path = hotel.configure(output={"formats": ["csv"]}).run().current / "guest_segments.csv"
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    monetary_by_id = {row["guest_id"]: row["monetary"] for row in rows}
    assert monetary_by_id.keys() == {*(f"'{guest_id}" for guest_id in FORMULA_IDS), *OTHER_IDS}
    assert monetary_by_id["'=1+1"] == "-0.5000"


def test_data_dictionary_is_up_to_date():
    assert (ROOT / "docs" / "tables.md").read_text() == render_data_dictionary() + "\n", "run `make docs`"
