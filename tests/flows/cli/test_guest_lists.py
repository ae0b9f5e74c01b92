"""`hotel-rfm show segment` and `hotel-rfm show audience`."""

import re

import openpyxl
import polars as pl
import pytest

from support.forms import render_workbook
from support.hotel import AS_OF, run_command


def test_show_segment_sorts_by_monetary_value_filters_and_exports(published_hotel, tmp_path):
    guests = published_hotel.read_table("guest_segments").filter(~pl.col("likely_account"))
    segment_id = guests.filter(pl.col("next_arrival").is_not_null())["segment_id"].mode().min()
    members = guests.filter(segment_id=segment_id).sort("monetary", "guest_id", descending=[True, False])
    command = "show", "segment", segment_id, "--config", published_hotel.config

    assert re.findall(r"G\d+", run_command(*command).out) == members["guest_id"].head(20).to_list()

    filters = "--no-coming-booking", "--entered-since", "2025-12-01"
    assert run_command(*command, *filters, "--out", tmp_path / "a.csv").status == 0
    expected_ids = members.filter(pl.col("next_arrival").is_null(), segment_since=AS_OF)["guest_id"].to_list()
    assert 0 < len(expected_ids) < members.height
    assert pl.read_csv(tmp_path / "a.csv")["guest_id"].to_list() == expected_ids

    run_command(*command, "--out", tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active.max_row == members.height + 1


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (("segment", 77), "The ids are 1, 2"),
        (("audience", "nobody"), "There is no audience nobody"),
        (("segment", 1, "--out", "list.txt"), ".csv or .xlsx"),
    ],
)
def test_show_rejects_invalid_selection_or_export_path(published_hotel, arguments, expected_message):
    result = run_command("show", *arguments, "--config", published_hotel.config)
    assert result.status == 2
    assert expected_message in result.err


def test_export_never_overwrites_source_file(hotel):
    source_path = hotel.write_synthetic_export().run().directory / "exports" / "bookings.csv"
    assert run_command("show", "segment", 1, "--config", hotel.config, "--out", source_path).status == 2
    assert source_path.read_text() == hotel.bookings.write_csv()


def test_export_never_overwrites_source_workbook_with_several_sheets(hotel):
    grid = [["guest_id", "date", "amount"], ["a", "2025-12-01", 5]]
    hotel.write_export(render_workbook(grid, "xlsx", {"Old": grid}), "b.xlsx")
    hotel.configure(source={"sheet": ["Old", "Bookings"], "overlap": "keep"}).run()
    result = run_command("show", "segment", 1, "--config", hotel.config, "--out", hotel.directory / "exports/b.xlsx")
    assert result.status == 2
    assert "one of the source's files" in result.err
