"""Parsing of mapped columns: amounts in several columns, quantities, nights, null values and cancellation dates."""

import pytest


def test_amount_columns_are_summed_then_multiplied_by_quantity_and_nights(hotel):
    hotel.write_export(
        "guest_id,check_in,check_out,Bed,Extras,Units\na,2025-12-01,2025-12-04,10.10,,2\nb,2025-12-01,2025-12-01,5,1,\n"
    )
    hotel.configure(source={"columns": {"amount": ["Bed", "Extras"], "quantity": "Units"}, "amount_per": "night"})
    assert hotel.run().read_guests("monetary") == {"a": 60.6, "b": 6}


@pytest.mark.parametrize(
    ("cells", "rates", "expected_monetary"),
    [
        ("100.00,USD 50.00,GBP 30.00,", {}, None),
        ("100.00,€50.00,,", {}, 150),
        (",$50.00,€30.00,", {"EUR": 1, "$": 0.5}, None),
        ("€0.00,$50.00,$30.00,", {"EUR": 1, "$": 0.5}, 40),
        ("1000.00,USD 10.00,,", {"none": 1, "USD": 0.5}, None),
        ("1000.00,,,", {"none": 1, "USD": 0.5}, 1000),
        (",10.00,,4.00", {"USD": 0.5}, 7),
    ],
)
def test_amount_columns_are_summed_only_when_they_share_a_currency(hotel, cells, rates, expected_monetary):
    hotel.write_export(f"guest_id,date,Bed,Spa,Bar,Extras (USD)\na,2025-12-01,{cells}\n")
    hotel.configure(source={"columns": {"amount": ["Bed", "Spa", "Bar", "Extras (USD)"]}, "rates": rates})
    if expected_monetary is None:
        assert "in another currency" in hotel.run_expecting_error()
    else:
        assert hotel.run().read_guests("monetary") == {"a": expected_monetary}


def test_configured_null_values_replace_defaults(hotel):
    hotel.write_export("guest_id,date,amount\nNA,2025-12-01,leer\nleer,2025-12-01,5\n")
    assert hotel.configure(source={"empty": "leer"}).run().read_guests("monetary") == {"NA": 0}


@pytest.mark.parametrize("placeholder", ["01-Jan-70", "01/01/00"])
def test_placeholder_cancellation_date_does_not_cancel_row(hotel, placeholder):
    hotel.write_export(f"guest_id,date,amount,cancelled_at\na,2025-12-01,5,{placeholder}\nb,2025-12-01,5,21-Jan-25\n")
    assert hotel.run().read_guests().keys() == {"a"}


def test_booking_versions_are_ordered_only_when_updated_at_is_parseable(hotel):
    def write_versions(valid_updated_at, cancelled_updated_at):
        header = "booking_id,guest_id,date,amount,status,updated_at\n"
        hotel.write_export(f"{header}1,a,2025-01-01,5,ok,{valid_updated_at}\n2,b,2025-01-01,5,ok,\n", "a")
        return hotel.write_export(f"{header}1,a,2025-01-01,5,cancelled,{cancelled_updated_at}\n", "b")

    hotel.configure(timezone="Europe/Berlin", source={"file_order": "name"})
    assert "12/01/2025 could be" in write_versions("2025-06-01", "12/01/2025").run_expecting_error()
    assert "cannot be read" in write_versions("2025-06-01", "day 5").run_expecting_error()
    # Daylight saving time skips 02:30 in Berlin on this date.
    assert write_versions("2025-03-30 02:30", "2025-03-30 01:00").run().read_guests().keys() == {"a", "b"}
