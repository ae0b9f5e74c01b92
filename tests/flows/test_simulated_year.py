"""A simulated year has no false stop or alarm, and each injected fault is caught. The benchmark runs every day."""

import pytest

from benchmarks.checks import EXPORT_FORMS, GROUP, SMALL_HOTEL, simulate_year
from benchmarks.simulation import CLOSING_DAY, REOPENING_DAY, Simulation

# Monthly runs, with more when the seasonal hotel closes and reopens, and on the day after many profiles are merged.
DAYS = sorted({*range(0, 365, 28), CLOSING_DAY, CLOSING_DAY + 7, *range(REOPENING_DAY + 1, REOPENING_DAY + 4), 201})


@pytest.mark.parametrize(
    ("room_counts", "form_name"),
    [(SMALL_HOTEL, "departures only"), (GROUP, "all bookings")],
    ids=["10 rooms, departures only", "group"],
)
def test_year_has_no_false_stop_and_every_fault_is_caught(tmp_path, room_counts, form_name):
    result = simulate_year(tmp_path, Simulation(room_counts, seed=0), EXPORT_FORMS[form_name], DAYS, fault_days=[252])
    assert (result.false_stops, result.false_alarms, result.missed_faults) == ({}, {}, [])
    assert result.fault_count >= 9
