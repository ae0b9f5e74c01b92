"""End-to-end tests of amounts per night or per unit, and of the questions that a config from `init` leaves open."""

import pytest
import xlsxwriter

from support.hotel import run_command


def render_nightly_prices(price_header, format_extra_cells=lambda nights: ""):
    """Return a CSV export of sixty stays of one to six nights, each with a nightly price of 100 or 101."""
    lines = [f"guest_id,check_in,check_out,{price_header}\n"]
    for index in range(60):
        nights = index % 6 + 1
        lines.append(f"g{index},2025-11-20,2025-11-{20 + nights},{100 + index // 30}.00{format_extra_cells(nights)}\n")
    return "".join(lines)


@pytest.mark.parametrize(
    ("price_header", "extra_cells", "source", "expected_monetary"),
    [
        ("Price", "", {}, 600),
        ("Room price", "", {}, 600),
        ("Price per night,Qty", ",2", {"columns": {"amount": "Price per night", "quantity": "Qty"}}, 1200),
    ],
)
def test_price_independent_of_nights_requires_amount_per(hotel, price_header, extra_cells, source, expected_monetary):
    hotel.write_export(render_nightly_prices(price_header, lambda _: extra_cells)).configure(source=source)
    assert "amount_per" in hotel.run_expecting_error()
    assert hotel.configure(source={"amount_per": "night"}).run().read_guests("monetary")["g5"] == expected_monetary


def test_amount_per_is_not_required_when_quantity_counts_nights(hotel):
    hotel.write_export(render_nightly_prices("Price,Quantity", lambda nights: f",{nights}"))
    assert hotel.run().read_guests("monetary")["g5"] == 600


@pytest.mark.parametrize("date_role", ["check_in", "check_out"])
def test_nightly_price_requires_nights_column_when_source_has_one_date(hotel, date_role):
    hotel.write_export(f"guest_id,{date_role},amount,Dauer\na,2025-12-10,100,3\n")
    assert "source.columns.nights" in hotel.configure(source={"amount_per": "night"}).run_expecting_error()
    hotel.configure(source={"columns": {"nights": "Dauer"}}).run()
    assert hotel.read_guests("monetary", "nights") == {"a": (300, 3)}


def test_quantity_is_applied_when_every_sampled_row_has_one(hotel):
    rows = "".join(f"g{index},2025-12-01,10.50,{1 + index // 2100}\n" for index in range(2101))
    assert hotel.write_export("guest_id,date,Unit price,Quantity\n" + rows).run().read_guests("monetary")["g2100"] == 21


def test_config_from_init_leaves_nightly_price_unresolved(hotel):
    hotel.write_export(render_nightly_prices("Room price"))
    config_path = hotel.directory / "generated.yaml"
    run_command("init", hotel.directory / "exports" / "bookings.csv", "--out", config_path)
    assert "may be the price of one night" in run_command("run", config_path, "--as-of", "2025-12-31").err


def test_config_from_init_stops_run_when_sheet_is_added_later(hotel):
    workbook_path, config_path = hotel.directory / "book.xlsx", hotel.directory / "generated.yaml"

    def write_workbook(*years):
        with xlsxwriter.Workbook(workbook_path) as workbook:
            for year in years:
                sheet = workbook.add_worksheet(year)
                sheet.write_row(0, 0, ["guest_id", "date", "amount"])
                sheet.write_row(1, 0, ["a", f"{year}-12-01", 5])

    write_workbook("2024")
    run_command("init", workbook_path, "--out", config_path)
    write_workbook("2024", "2025")
    assert "several sheets" in run_command("run", config_path, "--as-of", "2025-12-31").err
