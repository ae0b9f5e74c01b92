from datetime import date

import polars as pl
import pytest

from hotel_rfm.transforms.evaluation.backtest_metrics import measure_later_outcomes
from support.rows import build_bookings

GRADED_GUEST = pl.DataFrame(
    {"guest_id": "a", "segment_id": 1, "r_grade": 1, "f_grade": 1, "m_grade": 1, "likely_account": False}
)


@pytest.mark.parametrize(
    ("july_days", "has_returned"),
    [([(1, 2), (1, 9)], False), ([(1, 9), (1, 2)], False), ([(1, 2), (2, 9)], False), ([(1, 2), (3, 9)], True)],
)
def test_stay_that_was_counted_by_the_cutoff_is_not_a_return(july_days, has_returned):
    rows = [{"check_in": date(2025, 7, first), "check_out": date(2025, 7, last)} for first, last in july_days]
    outcomes = measure_later_outcomes(GRADED_GUEST, build_bookings(*rows), date(2025, 7, 4), date(2025, 12, 31))
    assert outcomes.select("returned", "revenue").row(0) == (has_returned, 100)
