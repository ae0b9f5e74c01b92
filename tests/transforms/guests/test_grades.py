"""Automatic grade cutoffs, and the grades that they assign."""

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from hotel_rfm.config.settings import GradeSettings
from hotel_rfm.transforms.guests.distribution import compute_distributions
from hotel_rfm.transforms.guests.grades import add_grades, choose_cutoffs


def build_guests(values):
    """Return guests who have `values` in all three measure columns."""
    return pl.DataFrame(dict.fromkeys(["recency_days", "frequency", "monetary"], values))


@given(st.lists(st.integers(1, 6) | st.just(1), min_size=1, max_size=60))
def test_automatic_grades_are_monotonic_and_never_empty(values):
    guests = build_guests(values)
    cutoffs = choose_cutoffs(compute_distributions(guests), GradeSettings(recency="auto", frequency="auto"))
    graded = add_grades(guests, cutoffs).sort("frequency")
    assert graded["f_grade"].is_sorted()
    assert graded["r_grade"].is_sorted(descending=True)
    assert set(graded["m_grade"]) == set(range(1, len(cutoffs["monetary"]) + 2))
    assert len(cutoffs["monetary"]) >= min(len(set(values)) - 1, 1)


def test_automatic_cutoffs_give_equal_thirds_when_values_are_distinct():
    guests = build_guests(range(1, 301))
    graded = add_grades(guests, choose_cutoffs(compute_distributions(guests), GradeSettings()))
    assert graded["m_grade"].value_counts()["count"].to_list() == [100] * 3
    assert graded["rfm_cell"].gather([0, 179, 180]).to_list() == ["311", "332", "232"]
