"""The stability of segments, and their history, across consecutive runs."""

import json
import math
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

import polars as pl
import pytest
from scipy.optimize import linear_sum_assignment

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.job import plan_job
from hotel_rfm.flows.operations.backfill import list_backfill_dates
from hotel_rfm.flows.pipeline import run_job
from support.hotel import AS_OF, Hotel, assert_same_tables, run_command

NOVEMBER = "2025-11-01"
DECEMBER = "2025-12-01"


def read_segment_ids(hotel):
    return set(hotel.read_table("segments")["segment_id"])


def read_start_reasons(hotel):
    return hotel.read_table("runs")["start"].to_list()


def test_daily_runs_move_few_guests_and_history_tables_agree(hotel):
    config = hotel.write_synthetic_export(20_000).configure(forecast={"days": 0}).config
    result = run_command("backfill", config, "--from", AS_OF - timedelta(91), "--to", AS_OF, "--every", "day")
    assert result.status == 0, result.err
    runs, transitions, segment_history, intervals = map(
        hotel.read_table, ["runs", "transitions", "segment_history", "guest_history"]
    )

    moved_count = transitions.filter(pl.col("cause").is_in(["guest", "model"]))["guests"].sum()
    assert 0 < moved_count / runs["guests"][:-1].sum() < 0.005
    assert runs.height == 92
    assert set(segment_history["segment_id"]) == set(range(1, 11))
    assert intervals.height == moved_count + transitions.filter(cause="new")["guests"].sum()
    for as_of in runs["as_of"].gather_every(13):
        members = intervals.filter(pl.col("valid_from") <= as_of, pl.col("valid_to").fill_null(date.max) > as_of)
        expected_sizes = dict(segment_history.filter(as_of=as_of).select("segment_id", "guests").rows())
        assert members["guest_id"].is_unique().all()
        assert dict(members["segment_id"].value_counts().rows()) == expected_sizes
    open_intervals = intervals.filter(pl.col("valid_to").is_null()).select("guest_id", "segment_id", "valid_from")
    interval_by_guest = {guest_id: (segment_id, since) for guest_id, segment_id, since in open_intervals.rows()}
    assert interval_by_guest == hotel.read_guests("segment_id", "segment_since")


def test_transition_cause_is_guest_when_previous_model_assigns_same_segment(hotel):
    previous_id_by_guest = hotel.write_synthetic_export().run("--as-of", NOVEMBER).read_guests("segment_id")
    snapshot = hotel.read_manifest()["tonight"]
    feature_space = snapshot["features"]

    def compute_features(recency, frequency, monetary):
        unscaled = min(recency, 730), math.log(frequency), math.log(max(monetary, feature_space["money_floor"]))
        return [value / spread for value, spread in zip(unscaled, feature_space["spreads"], strict=True)]

    def predict_segment_id(measures):
        point = compute_features(*measures)
        nearest = min(snapshot["segments"], key=lambda segment: math.dist(point, compute_features(*segment["centre"])))
        return nearest["id"]

    guests = hotel.run().read_guests("segment_id", "previous_segment_id", "recency_days", "frequency", "monetary")
    expected_counts = Counter()
    for guest_id, (segment_id, previous_id, *measures) in guests.items():
        assert previous_id == previous_id_by_guest.get(guest_id)
        if segment_id != previous_id:
            cause = "new" if previous_id is None else "guest" if predict_segment_id(measures) == segment_id else "model"
            expected_counts[previous_id, segment_id, cause] += 1

    transitions = hotel.read_table("transitions").filter(as_of=AS_OF)
    rows = transitions.select("from_segment_id", "to_segment_id", "cause", "guests").rows()
    assert {row[:3]: row[3] for row in rows} == expected_counts
    assert set(transitions["cause"]) == {"new", "guest", "model"}


def test_reruns_and_backfill_give_same_tables_as_single_runs(tmp_path):
    single, repeated, backfilled = (Hotel(tmp_path / name).write_synthetic_export() for name in "abc")
    single.run("--as-of", NOVEMBER).run("--as-of", DECEMBER)
    repeated.run("--as-of", NOVEMBER).run("--as-of", NOVEMBER)
    repeated.run("--as-of", DECEMBER, "--k", 5, "--publish").run("--as-of", DECEMBER)
    assert_same_tables(single.read_tables(), repeated.read_tables())

    arguments = "backfill", backfilled.config, "--from", NOVEMBER, "--to", DECEMBER, "--every", "month"
    assert run_command(*arguments).status == 0
    assert_same_tables(single.read_tables(), backfilled.read_tables(), but=["runs"])
    assert "already has a history" in run_command(*arguments).err


def test_backfill_is_rejected_when_start_is_after_end(hotel):
    result = run_command("backfill", hotel.config, "--from", date.max, "--to", DECEMBER)
    assert (result.status, "give 0 as-of dates" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("first", "last", "every", "expected_days"),
    [
        (date(2024, 1, 30), date(2024, 4, 29), "month", [30, 29, 30]),
        (date(2025, 2, 28), date(2025, 4, 30), "month", [28, 31, 30]),
        (date(2024, 2, 28), date(2024, 4, 30), "month", [28, 28, 28]),
        (date(2025, 2, 28), date(2025, 3, 14), "week", [28, 7, 14]),
    ],
)
def test_backfill_dates_keep_weekday_day_of_month_or_month_end(first, last, every, expected_days):
    assert [as_of.day for as_of in list_backfill_dates(first, last, every)] == expected_days


@pytest.mark.parametrize("options", [("--k", 4), ("--xi", "0.5"), ("--as-of", NOVEMBER)])
def test_what_if_run_does_not_change_published_output(hotel, options):
    published_manifest = hotel.write_synthetic_export().run().read_manifest()
    assert "what-if" in hotel.run(*options).last_result.err
    assert hotel.read_manifest() == published_manifest
    [run_path] = (hotel.output / "adhoc").iterdir()
    assert pl.read_parquet(run_path / "runs.parquet")["start"].to_list() == ["first"]


def test_earlier_as_of_date_cannot_be_published(hotel):
    hotel.write_synthetic_export().run()
    assert "cannot be published" in hotel.run_expecting_error("--as-of", NOVEMBER, "--publish")


def test_refit_is_aligned_with_previous_segments(hotel):
    hotel.write_synthetic_export(10_000).run("--as-of", "2025-12-30").configure(clustering={"seed": 5}).run("--refit")
    guests = hotel.read_table("guest_segments").drop_nulls("previous_segment_id")
    overlap = guests.pivot("segment_id", index="previous_segment_id", values="guest_id", aggregate_function="len")
    counts = overlap.drop("previous_segment_id").fill_null(0).to_numpy().astype(int)
    max_unchanged_count = counts[linear_sum_assignment(-counts)].sum()
    assert (guests["segment_id"] == guests["previous_segment_id"]).sum() >= 0.99 * max_unchanged_count > 0
    assert read_start_reasons(hotel) == ["first", "refit"]


def test_much_better_new_fit_replaces_local_minimum(hotel):
    def format_rows(id_prefix, min_amount):
        return "".join(f"{id_prefix}{index},2025-10-01,{min_amount + index}\n" for index in range(50))

    export = "guest_id,date,amount\n" + format_rows("a", 100) + format_rows("b", 300) + format_rows("c", 5000)
    hotel.write_export(export).configure(clustering={"k": 3, "features": "raw"}).run("--as-of", NOVEMBER)
    hotel.write_export(export + format_rows("d", 9000)).run("--force")
    assert read_start_reasons(hotel) == ["first", "better_fit"]
    segment_by_guest = hotel.read_guests("segment_id")
    assert segment_by_guest["a0"] == segment_by_guest["b0"]
    assert (segment_by_guest["c0"], segment_by_guest["d0"]) == (1, 4)


def test_changes_of_k_and_features_are_recorded_and_no_id_is_reused(hotel):
    hotel.write_synthetic_export()
    for day, clustering in enumerate([{}, {"k": 6}, {"k": 9}, {"features": "grades"}, {}], 1):
        hotel.configure(clustering=clustering).run("--as-of", f"2025-12-0{day}")
    assert read_start_reasons(hotel) == ["first", "k_changed", "k_changed", "features_changed", "warm"]
    first_ids, second_ids, third_ids = (
        set(hotel.read_table("segment_history").filter(as_of=date(2025, 12, day))["segment_id"]) for day in (1, 2, 3)
    )
    assert second_ids < first_ids
    assert third_ids - second_ids == {11, 12, 13}


def test_configured_names_apply_and_unknown_ids_give_warning(hotel):
    hotel.write_synthetic_export().configure(segments={"names": {2: "Our VIPs", 99: "Nobody"}}).run()
    assert (2, "Our VIPs") in hotel.read_guests("segment_id", "segment_name").values()
    assert "no segment has: 99" in hotel.last_result.err


def test_rerun_changes_no_id_when_new_segment_is_named(hotel):
    hotel.write_synthetic_export().run("--as-of", DECEMBER)
    segment_by_guest = hotel.configure(clustering={"k": 12}).run().read_guests("segment_id")
    new_id = max(segment_by_guest.values()) - 1
    assert hotel.configure(segments={"names": {new_id: "Custom"}}).run().read_guests("segment_id") == segment_by_guest
    assert (new_id, "Custom") in hotel.read_guests("segment_id", "segment_name").values()


@pytest.mark.parametrize("clustering", [{"k": 12}, {"k": 12, "features": "raw"}])
def test_configured_name_stays_with_its_guests_when_first_run_is_replaced(hotel, clustering):
    old_ids = hotel.write_synthetic_export().run().read_guests("segment_id")
    names = {segment_id: f"Custom {segment_id}" for segment_id in set(old_ids.values())}
    new_ids = hotel.configure(segments={"names": names}, clustering=clustering).run().read_guests("segment_id")
    retained_ids = names.keys() & set(new_ids.values())
    assert retained_ids
    for segment_id in retained_ids:
        members = [guest_id for guest_id in new_ids if new_ids[guest_id] == segment_id]
        assert sum(old_ids[guest_id] == segment_id for guest_id in members) >= len(members) / 2


@pytest.mark.parametrize("previous_as_of", [DECEMBER, str(AS_OF)])
@pytest.mark.parametrize("defect", ["truncated", "changed ids"])
def test_run_needs_force_when_fifth_of_guests_are_missing(hotel, previous_as_of, defect):
    published_manifest = hotel.write_synthetic_export().run("--as-of", previous_as_of).read_manifest()
    renamed_bookings = hotel.bookings.with_columns(pl.col("guest_id").str.replace("[123]$", "$0-x"))
    hotel.write_export(hotel.bookings.head(1500) if defect == "truncated" else renamed_bookings)
    assert "--force" in hotel.run_expecting_error()
    assert hotel.read_manifest() == published_manifest
    has_left = "left" in hotel.run("--force").run().read_table("transitions")["cause"]
    assert has_left == (previous_as_of == DECEMBER and defect == "truncated")


def test_manifest_from_newer_release_is_rejected(hotel):
    manifest = hotel.write_synthetic_export().run().read_manifest()
    (hotel.current / "run.json").write_text(json.dumps(manifest | {"format_version": 99}))
    assert "Upgrade hotel-rfm" in hotel.run_expecting_error()


def test_segment_ids_of_replaced_run_are_not_reused(hotel):
    original_ids = read_segment_ids(hotel.write_synthetic_export().run("--as-of", NOVEMBER))
    assert read_segment_ids(hotel.run("--as-of", DECEMBER, "--k", 12, "--publish")) - original_ids == {11, 12, 13}
    assert read_segment_ids(hotel.run("--as-of", DECEMBER)) == original_ids
    assert read_segment_ids(hotel.run("--k", 10, "--publish")) - original_ids == {14}


@pytest.mark.parametrize("rfm", [{"frequency": "nights"}, {"window_days": 1300}])
def test_transition_cause_is_model_when_counting_rule_changes(hotel, rfm):
    hotel.write_synthetic_export().run("--as-of", "2025-12-30").configure(rfm=rfm).run()
    assert read_start_reasons(hotel)[-1] == "features_changed"
    assert {"guest", "model"} & set(hotel.read_table("transitions")["cause"]) == {"model"}


def test_as_of_latest_is_rejected_when_export_ends_before_previous_run(hotel):
    hotel.write_synthetic_export().write_export(hotel.bookings.head(2700)).configure(as_of="latest").run()
    assert "looks incomplete" in hotel.write_export(hotel.bookings.head(1500)).run_expecting_error()
    assert "looks incomplete" in hotel.run_expecting_error("--force")  # an earlier date could only be a what-if


def test_error_suggests_identity_when_ids_become_names(hotel):
    def write_guests(guest_ids):
        rows = "".join(f"{guest_id},2025-12-01,{len(guest_id)}\n" for guest_id in guest_ids)
        return hotel.write_export("Wer,date,amount\n" + rows)

    names = [f"{first} {last}" for first in ("Ann", "Bob", "Cleo", "Dana") for last in ("Lee", "Smith", "Meyer")]
    write_guests(name.replace(" ", "7") for name in names).configure(source={"columns": {"guest_id": "Wer"}}).run()
    assert "source.identity: id" in write_guests(names).run_expecting_error()


@pytest.mark.parametrize("overrides", [{"k": 4}, {"as_of": NOVEMBER}])
def test_scheduled_run_fails_when_it_would_be_what_if(hotel, overrides):
    job = plan_job(hotel.write_synthetic_export(300).run().config, **overrides)
    with pytest.raises(InputError, match="would publish nothing"):
        run_job(replace(job, is_scheduled=True))
    assert "would publish nothing" in json.loads((hotel.output / "status.json").read_bytes())["error"]


def test_runs_table_times_each_step_under_its_public_name(hotel):
    runs = hotel.write_synthetic_export(500).run().read_table("runs")
    seconds = runs.select(pl.col("^seconds_.*$")).row(0, named=True)
    steps = ["extract_rows", "resolve_bookings", "measure_rfm", "cluster_guests", "track_moves"]
    assert list(seconds) == [f"seconds_{step}" for step in steps]
    assert min(seconds.values()) > 0
