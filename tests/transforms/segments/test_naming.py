"""Segment names: their text, accuracy, uniqueness and stability across runs."""

from datetime import date, timedelta
from itertools import pairwise
from statistics import fmean

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hotel_rfm.transforms.segments.name_bounds import compute_name_fit
from hotel_rfm.transforms.segments.naming import SegmentName, assign_segment_names
from support.hotel import AS_OF, run_command
from support.public import build_purchases_query, build_travel_agents_query

UNBOUNDED = (None, None)
MEASURE_COLUMNS = {"recency": "recency_days", "frequency": "frequency", "monetary": "monetary"}
GUEST_MEASURES = st.tuples(st.integers(0, 3000), st.integers(1, 40), st.integers(-50, 9000))


def build_members(rows):
    """Return a segment's members from (recency, frequency, monetary) rows, where monetary is in currency."""
    members = pl.DataFrame(rows, list(MEASURE_COLUMNS.values()), orient="row")
    return members.with_columns(pl.col("monetary") * 10_000, sample_key=pl.lit(0, pl.UInt32))


@pytest.mark.parametrize(
    ("ranges", "expected"),
    [
        (((366, None), (None, 1), (45_000_000, None)), "One-timers, gone over a year, spent 4,500+"),
        (((None, 30), (2, None), UNBOUNDED), "Repeat guests, here in the last month"),
        (((184, 730), (3, 5), (None, 0)), "3 to 5 stays, gone 6 to 24 months, spent nothing"),
        (((366, 1096), UNBOUNDED, (15_000, 2_000_000)), "Gone 1 to 3 years, spent 1.5 to 200"),
        (((15, 91), UNBOUNDED, UNBOUNDED), "Gone 2 weeks to 3 months"),
    ],
)
def test_name_text_states_its_bounds(ranges, expected):
    assert SegmentName(dict(zip(MEASURE_COLUMNS, ranges, strict=True))).to_text("stays") == expected


@settings(max_examples=30)
@given(st.lists(st.lists(GUEST_MEASURES, min_size=1, max_size=25), min_size=1, max_size=5))
def test_names_fit_and_are_unique_when_segments_are_identical(rows_by_segment):
    members_by_segment = dict(enumerate(build_members(rows) for rows in rows_by_segment * 2))
    names = assign_segment_names(members_by_segment, {}, "stays", {"One-timers"})
    assert len({"One-timers", *(name.to_text("stays") for name in names.values())}) == len(members_by_segment) + 1
    for segment_id, members in members_by_segment.items():
        assert compute_name_fit(names[segment_id].bounds, members) >= 0.85


@pytest.mark.parametrize(("matching_count", "is_retained"), [(80, True), (79, False)])
def test_name_is_retained_while_it_fits_80_percent_of_members(matching_count, is_retained):
    previous_names = {1: SegmentName({"recency": UNBOUNDED, "frequency": (None, 1), "monetary": UNBOUNDED})}
    members = build_members([(10, 1, 100)] * matching_count + [(10, 2, 100)] * (100 - matching_count))
    assert (assign_segment_names({1: members}, previous_names, "stays", set()) == previous_names) == is_retained


@pytest.mark.parametrize(
    ("build_query", "end_date"),
    [
        (None, AS_OF),
        (build_travel_agents_query, date(2017, 8, 31)),
        (lambda: build_purchases_query("cdnow_master"), date(1998, 6, 30)),
        (lambda: build_purchases_query("online_retail_2_orders"), date(2011, 12, 9)),
    ],
    ids=["synthetic", "agents", "CDNOW", "Online Retail"],
)
def test_names_are_accurate_precise_and_stable_over_14_daily_runs(hotel, build_query, end_date):
    if build_query:
        hotel.configure(source={"path": None, "query": build_query()})
    else:
        hotel.write_synthetic_export(30_000)
    start_date = end_date - timedelta(13)
    assert run_command("backfill", hotel.config, "--from", start_date, "--to", end_date, "--every", "day").status == 0
    guests = hotel.read_table("guest_segments").filter(~pl.col("likely_account"))
    history = hotel.read_table("segment_history")

    assert history.filter(as_of=start_date)["name_fit"].min() >= 0.85
    assert history["name_fit"].min() >= 0.8
    precisions = []
    for segment in hotel.read_table("segments").filter(~pl.col("is_accounts")).to_dicts():
        guests_within_bounds = guests.filter(
            pl.col(column) >= bound if suffix == "from" else pl.col(column) <= bound
            for measure, column in MEASURE_COLUMNS.items()
            for suffix in ("from", "to")
            if (bound := segment[f"{measure}_{suffix}"]) is not None
        )
        member_count = (guests_within_bounds["segment_id"] == segment["segment_id"]).sum()
        assert segment["name_fit"] == member_count / segment["guests"]
        precisions.append(member_count / guests_within_bounds.height)
    assert fmean(precisions) > 0.7
    name_histories = history.sort("as_of").group_by("segment_id").agg("segment_name")["segment_name"]
    rename_counts = [sum(name != next_name for name, next_name in pairwise(names)) for names in name_histories]
    assert max(rename_counts) <= 1


def test_custom_name_is_never_applied_to_other_guests(hotel):
    export = "guest_id,date,amount\n" + "".join(
        f"{prefix}{index},2025-10-01,{base_amount + index}\n"
        for prefix, base_amount in {"vip": 9000, "a": 100, "b": 300, "c": 900}.items()
        for index in range(30)
    )
    hotel.write_export(export)
    hotel.configure(clustering={"k": 3, "features": "raw"}, segments={"names": {1: "Crown", 4: "Sceptre"}})
    hotel.run("--as-of", "2025-12-01")
    assert hotel.read_guests("segment_name")["vip0"] == "Crown"

    # A what-if run and a backtest have their own segment ids.
    assert "Crown" not in hotel.run("--k", 2).last_result.out
    backtest = run_command("backtest", hotel.config, "--days", 30)
    assert backtest.status == 0, backtest.err
    assert "Crown" not in backtest.out

    # Id 1 is retired with its guests, and the new segment skips id 4, which was named before it existed.
    hotel.configure(source={"exclude": {"guest_id": [f"vip{index}" for index in range(30)]}}).run("--force")
    assert not {"Crown", "Sceptre"} & set(hotel.read_table("segments")["segment_name"])
