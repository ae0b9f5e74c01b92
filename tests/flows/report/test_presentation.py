"""The text formats of the pages."""

import pytest

from hotel_rfm.flows.report.presentation import format_approximate_amount


@pytest.mark.parametrize(
    ("amount", "expected"),
    [
        (7_762_896.42, "7.76 million"),
        (999_700, "1 million"),
        (828_412, "828,000"),
        (-2.5e9, "-2.5 billion"),
        (None, "–"),
    ],
)
def test_approximate_amount_has_three_significant_figures(amount, expected):
    assert format_approximate_amount(amount).replace("\N{NO-BREAK SPACE}", " ") == expected
