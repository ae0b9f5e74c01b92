"""The report's aggregations, compared with reference loops over the same rows."""

import random
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal

import polars as pl
import pytest

from hotel_rfm.transforms.report_figures import (
    choose_comparison_dates,
    compute_return_rates,
    count_first_stays,
    count_transitions_since,
    sample_dates_evenly,
    select_breakdown_values,
    sum_revenue_by_value,
)

AS_OF = date(2025, 12, 31)


def list_dates(*days_before_as_of):
    return [AS_OF - timedelta(days) for days in days_before_as_of]


def build_bookings(rows):
    columns = ["guest_id", "segment_id", "amount", "outcome", "stay_number", "channel"]
    return pl.LazyFrame(rows, columns, orient="row", infer_schema_length=None)


def test_revenue_by_value_equals_sum_of_counted_bookings():
    rng = random.Random(0)
    amounts = [Decimal(rng.randint(-50, 500)) for _ in range(3000)]
    channels = [rng.choice([*"abcdefghijkl", None]) for _ in amounts]
    rows = [
        (str(index), index % 3, amount, "counted" if index % 7 else "upcoming", 1 if amount >= 0 else None, channel)
        for index, (amount, channel) in enumerate(zip(amounts, channels, strict=True))
    ]
    counted_rows = [row for row in rows if row[3] == "counted"]
    revenue_by_channel, expected_revenue, expected_counts = Counter(), Counter(), Counter()
    for _, _, amount, _, _, channel in counted_rows:
        revenue_by_channel[channel] += amount
    top_channels = [channel for channel, _ in revenue_by_channel.most_common() if channel][:8]
    for _, segment_id, amount, _, stay_number, channel in counted_rows:
        value_index = top_channels.index(channel) if channel in top_channels else 8 if channel else 9
        expected_revenue[segment_id, value_index] += amount
        expected_counts[segment_id, value_index] += stay_number is not None

    assert select_breakdown_values(build_bookings(rows), "channel") == top_channels
    totals = sum_revenue_by_value(build_bookings(rows), "channel", top_channels)
    assert totals.rows() == [(*key, expected_counts[key], expected_revenue[key]) for key in sorted(expected_revenue)]


@pytest.mark.parametrize("unique_value_count", [0, 150_000])
def test_breakdown_omits_values_that_could_identify_a_person(unique_value_count):
    rows = [("one", 1, 900, "counted", 1, "Ann Smith")] * 40
    rows += [(f"b{index}", 1, 900, "counted", 1, "booker@example.org") for index in range(40)]
    rows += [(f"c{index}", 1, 900, "counted", 1, "Nine guests") for index in range(9)]
    rows += [(f"d{index}", 1, 1, "counted", 1, "Ten guests") for index in range(10)]
    rows += [(f"e{index}", 1, 5, "counted", 1, f"phone {index}") for index in range(unique_value_count)]
    assert select_breakdown_values(build_bookings(rows), "channel") == ["Ten guests"]


def test_return_rates_count_only_guests_with_a_full_return_window():
    rng, rows = random.Random(0), []
    for first_stay in list_dates(*(rng.choice([364, 365, rng.randrange(1400)]) for _ in range(2000))):
        gap_days = rng.choice([None, 30, 365, 366])
        rows.append((first_stay, gap_days and first_stay + timedelta(gap_days), rng.random() < 0.1, rng.choice("AB")))
    guests = pl.LazyFrame(rows, ["first_stay", "second_stay", "likely_account", "home_property"], orient="row")
    guest_counts, returned_counts = Counter(), Counter()
    for first_stay, second_stay, is_account, home_property in rows:
        if not is_account and (AS_OF - first_stay).days >= 365:
            guest_counts.update([first_stay.year, home_property])
            if second_stay and (second_stay - first_stay).days <= 365:
                returned_counts.update([first_stay.year, home_property])

    first_stay_counts = count_first_stays(guests, by_property=True)
    rates = [
        *compute_return_rates(first_stay_counts, AS_OF, cohort).rows()
        for cohort in (pl.col("first_stay").dt.year(), pl.col("home_property"))
    ]
    assert guest_counts.keys() == {2022, 2023, 2024, "A", "B"}
    assert {row[0]: row[1:] for row in rates} == {
        cohort: (guest_count, returned_counts[cohort], returned_counts[cohort] / guest_count)
        for cohort, guest_count in guest_counts.items()
    }


@pytest.mark.parametrize(
    ("run_ages_days", "expected_ages_days"),
    [
        ([0], {}),
        (range(10), {"run": 1}),
        (range(100), {"run": 1, "month": 30, "quarter": 91}),
        (range(0, 400, 30), {"month": 30, "quarter": 90, "year": 360}),
        ([0, 200, 700], {"run": 200}),
    ],
)
def test_period_is_compared_only_when_a_run_date_is_near_its_start(run_ages_days, expected_ages_days):
    expected = {period: AS_OF - timedelta(days) for period, days in expected_ages_days.items()}
    assert choose_comparison_dates(list_dates(*run_ages_days), AS_OF) == expected


def test_dates_are_sampled_evenly_by_time_instead_of_by_index():
    assert sample_dates_evenly(list_dates(*range(30), 100, 200, 300), 4) == list_dates(300, 200, 100, 0)


def test_transitions_are_summed_after_the_date_with_names_of_the_latest_transition():
    run_dates = list_dates(3, 2, 1, 0)
    segment_history = pl.DataFrame(
        [
            (run_date, segment_id, f"{segment_id} on {run_index}")
            for run_index, run_date in enumerate(run_dates)
            for segment_id in (1, 2)
        ],
        ["as_of", "segment_id", "segment_name"],
        orient="row",
    )
    rows = [
        (1, 1, 2, "guest", 99),
        (2, 1, 2, "guest", 3),
        (3, 1, 2, "model", 4),
        (2, 2, 1, "guest", 5),
        (3, None, 1, "new", 9),
    ]
    transitions = pl.DataFrame(
        [(run_dates[run_index], *values) for run_index, *values in rows],
        ["as_of", "from_segment_id", "to_segment_id", "cause", "guests"],
        orient="row",
    )
    assert count_transitions_since(transitions, segment_history, run_dates[1]).rows() == [
        (1, 2, "1 on 2", "2 on 3", 7),
        (2, 1, "2 on 1", "1 on 2", 5),
    ]
