"""A guest's history and refusal follow their id, outlast their rows, and end when the property system purges them."""

import json
import shutil
from datetime import date, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hotel_rfm.flows.operations.synthetic_data import generate_group_bookings
from hotel_rfm.flows.storage.tables import GUEST_TABLE_NAMES
from support.hotel import AS_OF, Hotel, run_command

BOOKINGS = generate_group_bookings(1500, AS_OF).drop("booked_at")
CONSENT = {"column": "Newsletter", "given": ["yes"]}
JUNE, NOVEMBER = date(2025, 6, 1), date(2025, 11, 1)
ID = pl.col("guest_id")


@pytest.fixture(scope="module")
def baseline_hotel(tmp_path_factory):
    hotel = Hotel(tmp_path_factory.mktemp("baseline") / "hotel").write_export(BOOKINGS)
    return (
        hotel.configure(source={"consent": CONSENT}, forecast={"days": 0}).run("--as-of", JUNE).run("--as-of", NOVEMBER)
    )


@pytest.fixture(scope="module")
def unchanged_hotel(baseline_hotel, tmp_path_factory):
    """The baseline after one more run on the same export."""
    return baseline_hotel.copy_to(tmp_path_factory.mktemp("unchanged")).run()


@pytest.fixture
def hotel(baseline_hotel, tmp_path):
    """A hotel that has published `BOOKINGS` in June and in November."""
    return baseline_hotel.copy_to(tmp_path)


def read_history(hotel, *guest_ids):
    history = hotel.read_table("guest_history").drop("run_id").sort("guest_id", "valid_from")
    return history.filter(ID.is_in(guest_ids)) if guest_ids else history


def assert_only_ids_differ(hotel, unchanged_hotel, new_id):
    """Assert that the guests' tables are those of `unchanged_hotel`, with the expression `new_id` for their ids."""
    actual, expected = hotel.read_tables(), unchanged_hotel.read_tables()
    for name in ("guest_segments", "guest_history", "refusals"):
        assert_frame_equal(actual[name], expected[name].with_columns(guest_id=new_id), check_row_order=False)
    assert_frame_equal(actual["transitions"], expected["transitions"])


def blank_old_refusals(bookings):
    """Return `bookings` without the answers that the baseline's refusals come from, so that only storage has them."""
    refuser_ids = bookings.filter(pl.col("Newsletter").drop_nulls().last().over("guest_id") == "no")["guest_id"]
    is_refusal = ID.is_in(refuser_ids.implode()) & (pl.col("Newsletter") == "no")
    return bookings.with_columns(Newsletter=pl.when(~is_refusal).then("Newsletter"))


@pytest.mark.parametrize("dropped_columns", [[], ["booking_id"]])
def test_renumbered_profiles_keep_history_and_refusal_without_force(hotel, unchanged_hotel, dropped_columns):
    if dropped_columns:
        hotel.write_export(BOOKINGS.drop(dropped_columns)).run("--as-of", NOVEMBER, "--force")
    stayed_ids = hotel.read_table("guest_segments").filter(pl.col("next_arrival").is_null(), ID.str.ends_with("7"))
    new_id = pl.when(ID.is_in(stayed_ids["guest_id"].implode())).then(ID + "-new").otherwise(ID)
    hotel.write_export(blank_old_refusals(BOOKINGS).with_columns(guest_id=new_id).drop(dropped_columns)).run()
    assert_only_ids_differ(hotel, unchanged_hotel, new_id)
    former_ids = dict(hotel.read_table("former_ids").select("former_id", "guest_id").rows())
    assert former_ids == {guest_id: f"{guest_id}-new" for guest_id in stayed_ids["guest_id"]}
    assert set(hotel.read_table("source_changes")["change"]) == {"moved"}

    assert_only_ids_differ(hotel.write_export(BOOKINGS.drop(dropped_columns)).run(), unchanged_hotel, ID)
    assert set(hotel.read_table("former_ids")["guest_id"]) == set(stayed_ids["guest_id"])


@pytest.mark.parametrize(
    ("new_id", "new_booking_id"),
    [
        ("P" + ID, pl.col("booking_id")),
        ("P" + ID, "R" + pl.col("booking_id").str.reverse()),
        ("G" + (ID.str.slice(1).cast(pl.Int32) + 100).cast(pl.String), pl.col("booking_id")),
    ],
    ids=["guest ids", "booking ids too", "ids reused for other guests"],
)
def test_migration_of_all_ids_needs_one_force_and_loses_nothing(hotel, unchanged_hotel, new_id, new_booking_id):
    hotel.write_export(blank_old_refusals(BOOKINGS).with_columns(guest_id=new_id, booking_id=new_booking_id))
    assert "--force" in hotel.run_expecting_error()
    assert_only_ids_differ(hotel.run("--force").run(), unchanged_hotel, new_id)


def test_merge_file_of_old_and_new_ids_keeps_history(hotel, unchanged_hotel):
    BOOKINGS.select("guest_id", new="P" + ID).unique().write_csv(hotel.directory / "ids.csv")
    hotel.write_export(BOOKINGS.with_columns(guest_id="P" + ID)).configure(source={"merge_guests": "ids.csv"})
    assert_only_ids_differ(hotel.run("--force").run(), unchanged_hotel, "P" + ID)


def test_survivor_of_merge_gains_earlier_history_of_duplicate(hotel):
    starts = read_history(hotel).group_by("guest_id", maintain_order=True).agg(pl.min("valid_from"))
    duplicate, survivor = (starts.filter(valid_from=start)["guest_id"][0] for start in (JUNE, NOVEMBER))
    expected_segment_ids = [read_history(hotel, guest_id)["segment_id"][0] for guest_id in (duplicate, survivor)]
    hotel.write_export(BOOKINGS.with_columns(ID.replace(duplicate, survivor))).run()
    history = read_history(hotel, duplicate, survivor)
    assert set(history["guest_id"]) == {survivor}
    assert history.select("segment_id", "valid_from").rows()[:2] == list(
        zip(expected_segment_ids, (JUNE, NOVEMBER), strict=True)
    )
    assert history["valid_to"].to_list() == [*history["valid_from"][1:], None]
    assert f"Guest {survivor} is in" in run_command("show", "guest", duplicate, hotel.config).out


@pytest.mark.parametrize("other_rows", ["kept", "cancelled", "removed", "moved elsewhere"])
def test_profile_is_not_followed_unless_all_its_bookings_have_moved_to_one_id(hotel, other_rows):
    guest_id = hotel.read_table("guest_segments").filter(pl.col("next_arrival").is_null(), bookings=2)["guest_id"].min()
    moved_booking_id = hotel.read_table("bookings").filter(guest_id=guest_id)["booking_id"].min()
    export = BOOKINGS.with_columns(guest_id=pl.when(booking_id=moved_booking_id).then(pl.lit("A")).otherwise(ID))
    edits = {
        "kept": export,
        "cancelled": export.with_columns(
            status=pl.when(guest_id=guest_id).then(pl.lit("cancelled")).otherwise("status")
        ),
        "removed": export.remove(guest_id=guest_id),
        "moved elsewhere": export.with_columns(ID.replace(guest_id, "B")),
    }
    hotel.write_export(edits[other_rows]).run()
    assert hotel.read_table("former_ids").is_empty()
    assert (read_history(hotel, guest_id).height > 0, read_history(hotel, "A")["valid_from"].to_list()) == (
        True,
        [AS_OF],
    )


def test_force_does_not_merge_guest_with_stranger_who_books_their_cancelled_room(hotel):
    cancelled = BOOKINGS.filter(pl.len().over("guest_id") == 1, pl.col("check_in") > AS_OF, status="confirmed").head(1)
    rebooked = cancelled.with_columns(booking_id=pl.lit("new"), guest_id=pl.lit(min(hotel.read_guests())))
    hotel.write_export(pl.concat([BOOKINGS.remove(booking_id=cancelled["booking_id"].item()), rebooked])).run("--force")
    assert hotel.read_table("source_changes").select("change", "bookings").rows() == [("removed", 1)]


def test_sale_of_hotel_is_no_migration_and_links_no_strangers(hotel):
    sold = BOOKINGS.filter(pl.len().over("guest_id") == 1, Hotel="Harbour", status="checked_out").head(3)
    lookalikes = sold.with_columns(booking_id="N" + pl.col("booking_id"), guest_id="N" + ID, Hotel=pl.lit("Bought"))
    hotel.write_export(pl.concat([BOOKINGS.remove(Hotel="Harbour"), lookalikes])).run("--force")
    assert hotel.read_table("former_ids").is_empty()


def test_migration_warns_of_guests_that_it_cannot_follow(hotel):
    export = BOOKINGS.with_columns(pl.col("amount") * 2, guest_id="P" + ID, booking_id="R" + pl.col("booking_id"))
    assert "no new id could be found" in hotel.write_export(export).run("--force").last_result.err


def test_stopped_run_carries_nothing_over(hotel, unchanged_hotel):
    hotel.write_export(BOOKINGS.with_columns(guest_id="P" + ID.shuffle(seed=1))).run_expecting_error()
    assert_only_ids_differ(hotel.write_export(BOOKINGS).run(), unchanged_hotel, ID)


def purge_guests(bookings, cutoff_date):
    """Return `bookings` without the guests whose last check-out is before `cutoff_date`, and those guests' ids."""
    is_purged = pl.max("check_out").over("guest_id") < cutoff_date
    return bookings.remove(is_purged), set(bookings.filter(is_purged)["guest_id"])


@pytest.mark.parametrize("method", ["deleted", "blanked", "anonymized"])
def test_purged_guests_stop_no_run_and_are_erased(hotel, method):
    export, purged_ids = purge_guests(BOOKINGS, AS_OF - timedelta(1095))
    if method != "deleted":
        anonymous_id = pl.lit("X") + ID.hash().cast(pl.String) if method == "anonymized" else None
        export = BOOKINGS.with_columns(guest_id=pl.when(ID.is_in(purged_ids)).then(anonymous_id).otherwise(ID))
    assert len(purged_ids & set(hotel.read_table("refusals")["guest_id"])) > 5
    hotel.run("--k", 3).write_export(export)
    if method != "anonymized":
        assert "--force" in hotel.run_expecting_error()

    hotel.configure(source={"retention_days": 1095}).run().run("--as-of", AS_OF + timedelta(1))
    for name in GUEST_TABLE_NAMES:
        assert purged_ids.isdisjoint(hotel.read_table(name)["guest_id"]), name
    assert hotel.read_table("former_ids").is_empty()
    assert hotel.read_table("source_changes").is_empty()
    assert list((hotel.output / "adhoc").iterdir()) == []


def test_retention_does_not_excuse_loss_of_more_recent_guests(hotel):
    export, _ = purge_guests(BOOKINGS, AS_OF - timedelta(900))
    assert "were removed" in hotel.write_export(export).configure(source={"retention_days": 1095}).run_expecting_error()


def test_guests_who_left_before_retention_was_set_are_erased(hotel):
    export, purged_ids = purge_guests(BOOKINGS, AS_OF - timedelta(1095))
    assert read_history(hotel.write_export(export).run("--force"), *purged_ids).height
    hotel.configure(source={"retention_days": 1095}).run("--as-of", AS_OF + timedelta(60))
    assert read_history(hotel, *purged_ids).is_empty()
    assert set(read_history(hotel)["guest_id"]) == set(hotel.read_guests())


HEADER = "booking_id,guest_id,check_in,check_out,amount,status,updated_at,Newsletter\n"
OTHER_ROWS = "".join(f"O{month},o{month},2025-0{month}-01,2025-0{month}-03,{month}00,ok,,\n" for month in range(1, 4))


def format_row(month, answer, status="ok", updated="", guest_id="g", year=2025):
    return (
        f"B{month}{answer[1:]},{guest_id},{year}-{month:02}-01,{year}-{month:02}-02,9,{status},{updated},{answer[:1]}\n"
    )


OLD_YES, NO = format_row(1, "Y"), format_row(6, "N")


# Each case has one guest's rows in up to three consecutive exports, and whether they may be contacted afterwards.
CONSENT_CASES = {
    "row leaves": ([OLD_YES + NO, OLD_YES], False),
    "cell is blanked": ([OLD_YES + NO, OLD_YES + format_row(6, "")], False),
    "cancelled row leaves": ([OLD_YES + format_row(6, "N", "cancelled"), OLD_YES], False),
    "guest leaves and returns": ([OLD_YES + NO, "", OLD_YES], False),
    "earlier yes arrives": ([OLD_YES + NO, OLD_YES + format_row(3, "Y")], False),
    "undated yes arrives": ([OLD_YES + NO, OLD_YES + format_row(4, "Y", year=2026)], False),
    "tied yes remains": ([NO + format_row(6, "Y2"), format_row(6, "Y2")], False),
    "upcoming row leaves": ([format_row(3, "N", year=2026), OLD_YES], False),
    "later stay says yes": ([OLD_YES + NO, OLD_YES, OLD_YES + format_row(9, "Y")], True),
    "later yes leaves": ([OLD_YES + NO, OLD_YES + format_row(9, "Y"), OLD_YES], True),
    "old row is updated": ([OLD_YES + NO, format_row(1, "Y", updated="2025-07-01 10:00")], True),
    "row is changed to yes": ([OLD_YES + NO, OLD_YES + format_row(6, "Y")], True),
}


def test_refusal_stands_until_later_yes(tmp_path):
    hotel = Hotel(tmp_path).configure(source={"consent": {"column": "Newsletter", "given": "Y"}})
    unchanged_rows = "".join(f"U{index},u{index},2025-01-01,2025-01-02,9,ok,,\n" for index in range(1000))
    for run_index in range(3):
        rows = (
            exports[min(run_index, len(exports) - 1)].replace(",g,", f"-{name},{name},").replace(",9,", f",{index},")
            for index, (name, (exports, _)) in enumerate(CONSENT_CASES.items(), 10)
        )
        hotel.write_export(HEADER + unchanged_rows + "".join(rows)).run()
    expected = {name: may_contact for name, (_, may_contact) in CONSENT_CASES.items()}
    may_contact_by_guest = hotel.read_guests("may_contact")
    assert {name: may_contact_by_guest[name] for name in CONSENT_CASES} == expected
    assert set(hotel.read_table("refusals")["guest_id"]) == {name for name in expected if not expected[name]}


def test_corrected_consent_setting_withdraws_refusals(hotel, unchanged_hotel):
    shutil.rmtree(hotel.output)
    assert not any(
        hotel.configure(source={"consent": CONSENT | {"given": "Y"}}).run().read_guests("may_contact").values()
    )
    assert "may now be contacted" in hotel.configure(source={"consent": CONSENT}).run_expecting_error()
    actual = hotel.run("--force").read_guests("may_contact")
    expected = unchanged_hotel.read_guests("may_contact")
    assert sum(actual[guest_id] != expected[guest_id] for guest_id in expected) == 0


def test_refusal_applies_to_what_if_run_new_directory_and_survivor_of_merge(tmp_path):
    hotel = Hotel(tmp_path).configure(source={"consent": {"column": "Newsletter", "given": "Y"}})
    hotel.write_export(HEADER + OTHER_ROWS + NO + format_row(1, "Y", guest_id="h")).run()
    hotel.write_export(HEADER + OTHER_ROWS + format_row(6, "", guest_id="h") + format_row(1, "Y", guest_id="h"))
    what_if_path = next((hotel.run("--k", 2).output / "adhoc").iterdir())
    hotel.run().run("--output", tmp_path / "new")
    hotel.configure(output={"path": "moved"}).run()
    for directory in (what_if_path, hotel.output, tmp_path / "new", tmp_path / "moved"):
        guest = json.loads(run_command("show", "guest", "h", "--json", "--output", directory).out)
        assert guest["guest_segments"][0]["may_contact"] is False
