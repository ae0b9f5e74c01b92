"""Recognition of currencies in amounts, in headers and in a currency column."""

from decimal import Decimal

import pytest

MINIMAL_HEADER = "guest_id;check_out;amount\n"


@pytest.mark.parametrize(
    "files",
    [
        [MINIMAL_HEADER + "a;2025-12-31;€10.00\na;2025-12-31;10.00 USD\n"],
        [MINIMAL_HEADER + "a;2025-12-31;10.00 EUR\n", MINIMAL_HEADER + "a;2025-12-30;US$10.00\n"],
        ["guest_id,check_out,amount,currency\na,2025-12-31,10,eur\na,2025-12-31,$10,USD\n"],
        ["guest_id,check_out,Total (EUR)\na,2025-12-31,10\n", "guest_id,check_out,Total (USD)\na,2025-12-30,10\n"],
    ],
)
def test_different_currencies_are_summed_only_when_each_has_a_rate(hotel, files):
    for index, content in enumerate(files):
        hotel.write_export(content, f"{index}.csv")
    assert "rates: {EUR: RATE, USD: RATE}" in hotel.run_expecting_error()
    assert "EUR: RATE" in hotel.configure(source={"rates": {"USD": 0.91234}}).run_expecting_error()
    hotel.configure(source={"rates": {"USD": 0.91234, "€": 1}}).run()
    assert hotel.read_table("guest_segments")["monetary"].item() == Decimal("19.1234")
    assert hotel.read_manifest()["source"]["currency"] == "EUR"


@pytest.mark.parametrize(
    ("cells", "expected_currency"),
    [
        ("$5.00,CAD", "CAD"),
        ("$5.00,Dollars", "DOLLARS"),
        ("USD 5.00,$", "$"),
        ("$5.00,CDN", "CDN"),
        ("5.00,$", "$"),
        ("5.00 kr,NOK", "NOK"),
        ("$5.00,EUR", None),
        ("¥5.00,USD", None),
        ("€5.00,$", None),
        ("¥5.00,$", None),
    ],
)
def test_ambiguous_symbol_matches_only_currencies_that_use_it(hotel, cells, expected_currency):
    hotel.write_export(f"guest_id,date,amount,currency\na,2025-12-01,{cells}\n")
    if expected_currency is None:
        assert "not in the currency that its row states" in hotel.run_expecting_error()
    else:
        assert hotel.run().read_manifest()["source"]["currency"] == expected_currency
