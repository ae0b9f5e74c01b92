"""Reuse of parse results across batches."""

import polars as pl
import pytest

from hotel_rfm.flows.extract import raw_table
from hotel_rfm.flows.extract.parsers import parse_cache
from hotel_rfm.flows.extract.parsers.amounts import AmountParser
from support.hotel import Hotel, assert_same_tables


@pytest.mark.parametrize("max_cached_value_count", [10**6, 9000])
def test_amounts_and_times_are_parsed_identically_in_every_batch(tmp_path, monkeypatch, max_cached_value_count):
    reference = Hotel(tmp_path / "reference").write_synthetic_export(40_000).run()
    time_of_day = pl.duration(seconds=pl.int_range(pl.len()) * 7 % 86_400)
    formatted_bookings = reference.bookings.with_columns(
        (pl.col(pl.Date).cast(pl.Datetime) + time_of_day).dt.strftime("%m/%d/%Y %I:%M:%S %p"),
        pl.col("amount").cast(pl.String).str.replace(".", ",", literal=True) + "   EUR  ",
    )
    formatted_bookings.write_parquet(tmp_path / "formatted.parquet", row_group_size=4000)
    batch_row_counts, parse_column = [], AmountParser.parse_column

    def record_batch(parser, column):
        batch_row_counts.append(len(column.cells))
        return parse_column(parser, column)

    monkeypatch.setattr(AmountParser, "parse_column", record_batch)
    monkeypatch.setattr(raw_table, "BATCH_ROW_COUNT", 4000)
    monkeypatch.setattr(parse_cache, "MAX_CACHED_VALUE_COUNT", max_cached_value_count)
    hotel = Hotel(tmp_path / "formatted").configure(source={"path": "../formatted.parquet"}).run()
    assert len(batch_row_counts) > 4
    assert_same_tables(reference.read_tables(), hotel.read_tables())
