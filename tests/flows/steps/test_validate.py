"""After a successful run, an invalid export stops the next run and leaves the published output unchanged."""

import re
from datetime import date, timedelta

import polars as pl
import pytest

from hotel_rfm.config.settings import Settings
from hotel_rfm.flows.operations.synthetic_data import generate_bookings
from support.hotel import AS_OF, HEADER, MINIMAL_MODEL, Hotel, run_command

PREVIOUS_AS_OF = AS_OF - timedelta(1)
NEXT_AS_OF = AS_OF + timedelta(1)
BOOKINGS = generate_bookings(8000, AS_OF).select(
    "booking_id", "guest_id", "check_in", "check_out", "status",
    hotel="H" + (pl.int_range(pl.len()) % 5).cast(pl.String), currency=pl.lit("EUR"), amount="amount",
)  # fmt: skip

ROW_INDEX = pl.int_range(pl.len())
IS_UPCOMING = pl.col("check_in") > AS_OF

# Each case is an export, and a fragment of the error message that it causes.
INVALID_EXPORTS = {
    "guests shuffled": (BOOKINGS.with_columns(pl.col("guest_id").shuffle(seed=1)), "moved to another guest"),
    "amounts shuffled": (BOOKINGS.with_columns(pl.col("amount").shuffle(seed=1)), "changed in amount"),
    "hotels shuffled": (BOOKINGS.with_columns(pl.col("hotel").shuffle(seed=1)), "moved to another property"),
    "dates a day later": (BOOKINGS.with_columns(pl.col("check_in", "check_out") + timedelta(1)), "changed in dates"),
    "3% of the rows missing": (BOOKINGS.filter(ROW_INDEX % 100 >= 3), "over 60 days ago were removed"),
    "3% of the ids overwritten": (
        BOOKINGS.with_columns(pl.col("guest_id").str.replace(r".*0[123]$", "UNKNOWN")),
        "moved to another guest",
    ),
    "upcoming bookings cancelled": (
        BOOKINGS.with_columns(
            status=pl.when(IS_UPCOMING, ROW_INDEX % 20 > 0).then(pl.lit("cancelled")).otherwise("status")
        ),
        "in the future were cancelled",
    ),
    "two recent weeks missing": (
        BOOKINGS.remove(pl.col("check_out").is_between(date(2025, 12, 1), date(2025, 12, 14))),
        "7 to 60 days ago were removed",
    ),
    "oldest year missing": (BOOKINGS.filter(pl.col("check_in") > date(2023, 1, 1)), "rolling window"),
    "property missing": (BOOKINGS.filter(pl.col("hotel") != "H3"), "At H3, 1,263 bookings"),
    "properties lumped": (BOOKINGS.with_columns(hotel=pl.lit("All")), "moved to another property"),
    "truncated at line boundary": (BOOKINGS.head(7500), "in the future were removed"),
    "truncated in descending order": (BOOKINGS.reverse().head(7900), "first check-out has moved"),
    "truncated within last line": (BOOKINGS.write_csv()[:-5], "middle of a line"),
    "amounts in cents": (BOOKINGS.with_columns(pl.col("amount") * 100), "changed in amount"),
    "upcoming amounts in cents": (
        BOOKINGS.with_columns(pl.col("amount") * pl.when(IS_UPCOMING).then(100).otherwise(1)),
        "in the future changed in amount",
    ),
    "amounts zeroed": (BOOKINGS.with_columns(amount=0), "changed in amount, by -"),
    "currency changed": (BOOKINGS.with_columns(currency=pl.lit("JPY")), "changed from EUR to JPY"),
    "status column missing": (BOOKINGS.drop("status"), "no status column"),
    "rows doubled": (pl.concat([BOOKINGS, BOOKINGS.with_columns(pl.col("booking_id") + "x")]), "were added"),
}


@pytest.fixture(scope="module")
def baseline_hotel(tmp_path_factory):
    hotel = Hotel(tmp_path_factory.mktemp("baseline") / "hotel").configure(**MINIMAL_MODEL)
    return hotel.write_export(BOOKINGS).run("--as-of", PREVIOUS_AS_OF)


@pytest.fixture
def hotel(baseline_hotel, tmp_path):
    """A hotel that has published `BOOKINGS` as of `PREVIOUS_AS_OF`."""
    return baseline_hotel.copy_to(tmp_path)


@pytest.mark.parametrize("case", INVALID_EXPORTS)
def test_invalid_export_stops_run_unless_forced(hotel, case):
    export, expected_message = INVALID_EXPORTS[case]
    previous_manifest = hotel.read_manifest()
    error_message = hotel.write_export(export).run_expecting_error()
    assert expected_message in error_message
    assert "--force" in error_message
    assert hotel.read_manifest() == previous_manifest
    if case in ("property missing", "currency changed"):
        hotel.run("--force").run("--as-of", NEXT_AS_OF)
        assert hotel.read_manifest()["as_of"] == str(NEXT_AS_OF)


@pytest.mark.parametrize("dropped_columns", [["status"], []])
def test_missing_cancellation_column_stops_run_when_it_flagged_one_row(tmp_path, dropped_columns):
    export = BOOKINGS.head(1000).drop(dropped_columns).with_columns(is_cancelled=pl.int_range(pl.len()) == 7)
    hotel = Hotel(tmp_path).configure(**MINIMAL_MODEL).write_export(export).run("--as-of", PREVIOUS_AS_OF)
    assert "has no cancelled column" in hotel.write_export(export.drop("is_cancelled")).run_expecting_error()


@pytest.mark.parametrize(("column", "value"), [("is_cancelled", "yes"), ("cancelled_at", "2020-01-01")])
def test_status_column_can_be_added_to_export_with_cancellation_column(tmp_path, column, value):
    cancellations = pl.when(pl.int_range(pl.len()) == 7).then(pl.lit(value)).alias(column)
    export = BOOKINGS.head(1000).drop("status").with_columns(cancellations)
    hotel = Hotel(tmp_path).configure(**MINIMAL_MODEL).write_export(export).run("--as-of", PREVIOUS_AS_OF)
    status = pl.when(pl.col(column).is_null()).then(pl.lit("confirmed")).otherwise(pl.lit("cancelled"))
    assert hotel.write_export(export.with_columns(status=status)).run().read_ledger()["cancelled"] == 1


@pytest.mark.parametrize("should_forget_guests", [False, True])
def test_gradual_loss_accumulates_until_it_stops_run(hotel, should_forget_guests):
    def run_day(day):
        """Run with `day` percent of the rows missing, and return the exit status."""
        if should_forget_guests:
            frequency_by_guest = hotel.read_guests("frequency")
            least_frequent_guest = min(frequency_by_guest, key=frequency_by_guest.get)
            assert run_command("forget", hotel.config, least_frequent_guest).status == 0
        hotel.write_export(BOOKINGS.filter(pl.int_range(pl.len()) // 5 % 100 < 100 - day))
        return run_command("run", hotel.config, "--as-of", PREVIOUS_AS_OF + timedelta(day)).status

    exit_statuses = [run_day(day) for day in range(1, 7)]
    assert (exit_statuses[:2], exit_statuses[-1]) == ([0, 0], 2)


def test_rolling_export_is_accepted_when_it_covers_rfm_window(hotel):
    hotel.write_export(BOOKINGS.filter(pl.col("check_out") > AS_OF - timedelta(730)))
    assert "rfm.window_days" in hotel.run_expecting_error()
    assert hotel.configure(rfm={"window_days": 700}).run().read_manifest()["as_of"] == str(AS_OF)


@pytest.mark.parametrize("case", ["truncated at line boundary", "amounts in cents"])
def test_changed_setting_is_listed_and_excuses_nothing(hotel, case):
    export, expected_message = INVALID_EXPORTS[case]
    error_message = (
        hotel.configure(source={"statuses": {"valid": ["unused"]}}).write_export(export).run_expecting_error()
    )
    assert expected_message in error_message
    assert "These settings have changed too: source.statuses." in error_message
    assert hotel.write_export(BOOKINGS).run().read_table("source_changes").is_empty()


@pytest.mark.parametrize(
    ("source", "equivalent_export"),
    [
        ({"exclude": {"hotel": ["H3", "H4"]}}, BOOKINGS.filter(~pl.col("hotel").is_in(["H3", "H4"]))),
        ({"rates": {"EUR": 160}}, BOOKINGS.with_columns(pl.col("amount") * 160)),
    ],
    ids=["exclude", "rates"],
)
def test_force_accepts_effect_of_changed_setting_and_resets_baselines(hotel, source, equivalent_export):
    assert f"changed too: source.{next(iter(source))}." in hotel.configure(source=source).run_expecting_error()
    daily_totals = hotel.run("--force").run("--as-of", NEXT_AS_OF).read_table("daily_totals")
    valid_bookings = equivalent_export.filter(pl.col("status").is_in(["checked_out", "confirmed"]))
    expected_totals = (valid_bookings.height, valid_bookings["amount"].sum())
    assert daily_totals.select("bookings", "revenue").sum().row(0) == expected_totals
    assert daily_totals.select("baseline_bookings", "baseline_revenue").sum().row(0) == expected_totals


def test_examples_are_shown_only_in_terminal(hotel):
    error_message = hotel.write_export(INVALID_EXPORTS["guests shuffled"][0]).run_expecting_error()
    assert re.search(r"guest_id G11712 -> G\d+, booking_id B100001, property H0, check_in 2022-01-01", error_message)
    status_text = (hotel.output / "status.json").read_text()
    assert "moved to another guest" in status_text
    assert not re.search(r"[BG]1\d{4}", status_text)


def test_forgotten_guests_are_left_out_of_both_sides(hotel):
    frequent_guests = hotel.read_table("guest_segments").top_k(20, by="bookings")
    assert frequent_guests["bookings"].sum() > 0.05 * BOOKINGS.height
    assert run_command("forget", hotel.config, *frequent_guests["guest_id"]).status == 0
    daily_totals = hotel.run().run("--as-of", NEXT_AS_OF).read_table("daily_totals")
    assert hotel.read_table("source_changes").is_empty()
    assert daily_totals["bookings"].equals(daily_totals["baseline_bookings"], check_names=False)


@pytest.mark.parametrize(
    "export",
    [
        BOOKINGS.with_columns(pl.col("booking_id").shift(fill_value="B0")),
        BOOKINGS.with_columns(pl.col("hotel").str.to_lowercase()),
        BOOKINGS.reverse(),
    ],
    ids=["booking ids are row numbers", "names in another case", "rows reversed"],
)
def test_export_with_same_bookings_has_no_changes(hotel, export):
    assert hotel.write_export(export).run().read_table("source_changes").is_empty()


def test_property_column_can_be_added(tmp_path):
    hotel = (
        Hotel(tmp_path).configure(**MINIMAL_MODEL).write_export(BOOKINGS.drop("hotel")).run("--as-of", PREVIOUS_AS_OF)
    )
    assert hotel.write_export(BOOKINGS).run().read_table("source_changes").is_empty()
    assert hotel.read_table("daily_totals")["property"].null_count() == 0


def test_reopening_of_seasonal_hotel_does_not_stop_departures_only_group(tmp_path):
    is_closed = (pl.col("hotel") == "H1") & pl.col("check_out").is_between(date(2025, 9, 1), date(2025, 12, 26))
    reopening = BOOKINGS.head(60).with_columns(
        pl.col("booking_id") + "x",
        hotel=pl.lit("H1"),
        check_in=date(2025, 12, 26),
        check_out=date(2025, 12, 27) + pl.duration(days=ROW_INDEX // 12),
    )
    hotel, bookings = Hotel(tmp_path).configure(**MINIMAL_MODEL), pl.concat([BOOKINGS.remove(is_closed), reopening])
    for day in range(27, 32):
        hotel.write_export(bookings.filter(pl.col("check_out") < date(2025, 12, day))).run(
            "--as-of", date(2025, 12, day)
        )
    assert hotel.read_table("source_changes").is_empty()


def test_implausible_stay_or_amount_makes_row_unreadable(hotel):
    invalid_bookings = [
        ("2015-12-01", "2025-12-03", 5),
        ("2025-12-01", "2052-12-03", 5),
        ("2052-12-01", "2052-12-03", 5),
        ("2025-12-01", "2025-12-03", 4_006_381_333),
    ]
    rows = "".join(
        f"X{index},G10001,{check_in},{check_out},ok,H1,EUR,{amount}\n"
        for index, (check_in, check_out, amount) in enumerate(invalid_bookings)
    )
    expected_measures = hotel.read_guests("frequency", "monetary")["G10001"]
    hotel.write_export(BOOKINGS.write_csv() + rows).run()
    assert hotel.read_guests("frequency", "monetary")["G10001"] == expected_measures
    unreadable_rows = hotel.read_table("unreadable_rows")
    assert unreadable_rows["value"].to_list() == ["2025-12-03", "2052-12-03", "2052-12-01", "4006381333"]
    assert "max_amount" in unreadable_rows["reason"][-1]
    hotel.configure(source={"max_amount": 5 * 10**9, "max_nights": 4000}).run()
    assert hotel.read_ledger()["unreadable"] == 2


def test_wrong_clock_stops_run_and_force_recovers_history(hotel, monkeypatch):
    def run_on_date(today, *options):
        monkeypatch.setattr(Settings, "get_today", lambda _: today)
        return run_command("run", hotel.config, *options)

    hotel.configure(as_of="today")
    assert run_on_date(AS_OF).status == 0
    assert "The clock may be wrong" in run_on_date(AS_OF + timedelta(300)).err
    assert run_on_date(AS_OF + timedelta(300), "--force").status == 0
    result = run_on_date(NEXT_AS_OF)
    assert (result.status, "is in the future" in result.err) == (2, True)
    assert "what-if" in run_on_date(NEXT_AS_OF, "--force", "--k", 3).err
    assert run_on_date(NEXT_AS_OF, "--force").status == run_on_date(AS_OF + timedelta(2)).status == 0
    assert hotel.read_table("runs")["as_of"].to_list() == [PREVIOUS_AS_OF + timedelta(days) for days in range(4)]
    assert hotel.read_table("guest_history")["valid_from"].max() <= AS_OF + timedelta(2)


def test_gaps_in_daily_files_are_reported_until_filled(tmp_path):
    hotel = Hotel(tmp_path).configure(**MINIMAL_MODEL)

    def write_daily_file(day, property_names="NS"):
        rows = (
            f"{day}{property_name}{index},g{day}{index},{day},{day},5,ok,{property_name}\n"
            for property_name in property_names
            for index in range(8)
        )
        hotel.write_export(HEADER.replace("\n", ",hotel\n") + "".join(rows), f"audit_{day:%d-%m-%Y}.csv")

    for days_ago in range(20):
        if days_ago != 12:
            write_daily_file(AS_OF - timedelta(days_ago), {5: "", 8: "N"}.get(days_ago, "NS"))
    for as_of in (PREVIOUS_AS_OF, AS_OF):
        stderr = hotel.run("--as-of", as_of).last_result.err
        assert "there is none for 2025-12-19" in stderr
        assert "have no rows: exports/audit_26-12-2025.csv" in stderr
        assert "no rows of s: exports/audit_23-12-2025.csv" in stderr
    for days_ago in (5, 8, 12):
        write_daily_file(AS_OF - timedelta(days_ago))
    assert "daily files" not in hotel.run("--force").last_result.err
    assert "stop at 2025-12-31" in hotel.run("--as-of", "2026-01-09").last_result.err
