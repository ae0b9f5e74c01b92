"""Classification of cells as total labels, possible labels or guest names."""

import polars as pl
import pytest

from hotel_rfm.flows.extract.parsers.total_labels import is_possible_total_label, is_total_label

CERTAIN_LABELS = [
    "Total", "TOTAL:", "Total general", "Sum total", "Monthly total January", "Total Jan 2026", "Total 01/03/2025",
    "Day total (2 bookings)", "Subtotal G1", "Smith Sub-total", "Monatssumme März", "Gesamtbetrag", "Gesamtergebnis",
    "Total del mes de febrero", "Total février", "Totale", "Total 2025-03", "Total 03/2025", "本日合计(2笔)", "1月小计",
]  # fmt: skip
POSSIBLE_LABELS = [
    "Total Energies", "Smith Total", "TOTAL01", "TOTAL-2025-001", "Total Pro", "Total Lamar",
    "Total General Contractors", "Kassensumme", "Gesamtumsatz Rezeption",
    "Suma", "May Sum", "Suma enero", "subtotal@example.com", "前台小计",
]  # fmt: skip
GUEST_NAMES = [
    "Ann Summers",
    "Tom Summey",
    "Gesamtschule Bonn",
    "TotalEnergies",
    "Suma Patel",
    "Sumner",
    "Day",
    "May",
    None,
]


@pytest.mark.parametrize(
    ("cells", "is_label", "is_possible_label"),
    [(CERTAIN_LABELS, True, True), (POSSIBLE_LABELS, False, True), (GUEST_NAMES, False, False)],
)
def test_total_labels_are_distinguished_from_guest_names(cells, is_label, is_possible_label):
    column = pl.Series(cells)
    assert dict(zip(cells, is_total_label(column), strict=True)) == dict.fromkeys(cells, is_label)
    assert dict(zip(cells, is_possible_total_label(column), strict=True)) == dict.fromkeys(cells, is_possible_label)
