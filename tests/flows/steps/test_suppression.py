"""An erased guest stays out under any id and in any output directory, and nobody else is erased with them."""

import json
import shutil

import polars as pl
import pytest

from hotel_rfm.flows.operations.synthetic_data import generate_group_bookings
from hotel_rfm.flows.storage.tables import GUEST_TABLE_NAMES
from support.hotel import AS_OF, MINIMAL_MODEL, Hotel, posix_only, run_command

ID = pl.col("guest_id")
GUEST_ID, ADDRESS, AGENCY_ADDRESS = "G10000", "ann.lee@example.org", "desk@agency.example"
OWN_ROWS = f"""booking_id,guest_id,check_in,check_out,amount,status,Hotel,Email
X1,{GUEST_ID},2025-03-01,2025-03-04,777.71,ok,Harbour,{AGENCY_ADDRESS}
X2,{GUEST_ID},2025-06-01,2025-06-04,777.72,ok,Harbour,Ann.Lee@Example.org
X3,{GUEST_ID},2025-09-01,2025-09-04,777.73,ok,Lakeside,
X4,client,2025-03-01,2025-03-04,777.71,ok,Harbour,{AGENCY_ADDRESS}
X5,other client,2025-04-01,2025-04-04,50.00,ok,Harbour,{AGENCY_ADDRESS}
"""
OTHER_ROWS = generate_group_bookings(400, AS_OF).drop("booked_at", "Channel", "Newsletter").cast(pl.String)
BOOKINGS = pl.concat([OTHER_ROWS, pl.read_csv(OWN_ROWS.encode(), infer_schema=False)])
WITHOUT_ADDRESSES = BOOKINGS.with_columns(Email=None)


@pytest.fixture(scope="module")
def baseline_hotel(tmp_path_factory):
    hotel = Hotel(tmp_path_factory.mktemp("baseline") / "hotel").write_export(BOOKINGS)
    hotel.configure(source={"carry": "Email"}, **MINIMAL_MODEL).run("--as-of", "2025-12-01")
    assert run_command("forget", GUEST_ID, hotel.config).status == 0
    return hotel


@pytest.fixture
def hotel(baseline_hotel, tmp_path):
    """A hotel that has published `BOOKINGS`, and has erased GUEST_ID."""
    return baseline_hotel.copy_to(tmp_path)


def list_stored_ids(hotel):
    return {*hotel.read_table(name)["guest_id"] for name in GUEST_TABLE_NAMES}


def add_booking(bookings, guest_id, address):
    row = [f"N-{guest_id}", guest_id, "2025-12-10", "2025-12-12", "5.00", "ok", "Harbour", address]
    return pl.concat([bookings, pl.DataFrame([row], bookings.schema, orient="row")])


@pytest.mark.parametrize(
    ("export", "options"),
    [
        (WITHOUT_ADDRESSES.with_columns(ID.replace(GUEST_ID, "new")), []),
        (WITHOUT_ADDRESSES.with_columns(ID.replace(GUEST_ID, "new"), Hotel=pl.col("Hotel") + " Inn"), []),
        (WITHOUT_ADDRESSES.with_columns(guest_id=pl.when(booking_id="X3").then(pl.lit("new")).otherwise(ID)), []),
        (
            WITHOUT_ADDRESSES.with_columns(ID.replace(GUEST_ID, "new"), booking_id="R" + pl.col("booking_id")),
            ["--force"],
        ),
        (WITHOUT_ADDRESSES.with_columns(ID.replace(GUEST_ID, "new")).drop("booking_id"), ["--force"]),
        (add_booking(BOOKINGS.remove(guest_id=GUEST_ID), "new", " ANN.LEE@example.org"), []),
    ],
    ids=["renumbered", "hotels renamed too", "old id remains", "booking ids too", "no booking ids", "new profile"],
)
def test_guest_is_recognized_under_new_id_and_stays_out(hotel, export, options):
    expected_ids = list_stored_ids(hotel)
    assert list_stored_ids(hotel.write_export(export).run(*options)) == expected_ids
    unrecognizable_rows = add_booking(
        export.remove(guest_id="new").match_to_schema(BOOKINGS.schema, missing_columns="insert"), "new", None
    )
    assert list_stored_ids(hotel.write_export(unrecognizable_rows).run()) == expected_ids


@pytest.mark.parametrize("has_merge_file", [False, True])
def test_guest_stays_out_after_migration_of_all_ids(hotel, has_merge_file):
    expected_ids, export = {f"P{guest_id}" for guest_id in list_stored_ids(hotel)}, WITHOUT_ADDRESSES
    if has_merge_file:  # and nothing else identifies the guest
        export = add_booking(export.remove(guest_id=GUEST_ID), GUEST_ID, None)
        BOOKINGS.select("guest_id", new="P" + ID).unique().write_csv(hotel.directory / "ids.csv")
        hotel.configure(source={"merge_guests": "ids.csv"})
    assert list_stored_ids(hotel.write_export(export.with_columns(guest_id="P" + ID)).run("--force")) == expected_ids


def test_migration_of_all_ids_and_property_names_keeps_guest_out_and_follows_others(hotel):
    expected_ids = {f"P{guest_id}" for guest_id in hotel.read_guests()}
    export = WITHOUT_ADDRESSES.with_columns(pl.col("guest_id", "booking_id", "Hotel").str.replace("^", "P"))
    hotel.write_export(export).run("--force", "--as-of", "2025-12-01")
    assert set(hotel.read_guests()) == set(hotel.read_table("guest_history")["guest_id"]) == expected_ids
    assert "recognised as forgotten guests', and erased: 1." in hotel.last_result.err


def test_migration_that_swaps_erased_id_with_another_guest_erases_right_one(hotel):
    ids = [GUEST_ID, *sorted(hotel.read_guests())]
    new_ids = dict(zip(ids, ids[1:] + ids[:1], strict=True))
    expected = {new_ids[guest_id]: values for guest_id, values in hotel.read_guests("monetary", "segment_id").items()}
    hotel.write_export(WITHOUT_ADDRESSES.with_columns(ID.replace(new_ids))).run("--force", "--as-of", "2025-12-01")
    assert hotel.read_guests("monetary", "segment_id") == expected
    previous_ids = hotel.run("--as-of", "2025-12-02").read_guests("previous_segment_id")
    assert (GUEST_ID in previous_ids, new_ids[GUEST_ID] in previous_ids) == (True, False)
    assert run_command("forget", GUEST_ID, hotel.config).status == 0
    assert GUEST_ID not in hotel.run().read_guests()


def test_guest_stays_out_when_migration_that_reused_their_id_is_rolled_back(hotel):
    expected_guests = hotel.read_guests("monetary")
    ids = [GUEST_ID, *sorted(expected_guests)]
    hotel.write_export(WITHOUT_ADDRESSES.with_columns(ID.replace(ids, ids[1:] + ids[:1])))
    hotel.run("--force", "--as-of", "2025-12-01").write_export(WITHOUT_ADDRESSES)
    assert hotel.run("--force", "--as-of", "2025-12-01").read_guests("monetary") == expected_guests


def test_ids_that_are_overwritten_with_erased_id_stop_run_and_erase_nobody(hotel):
    expected_ids = list_stored_ids(hotel)
    hotel.write_export(BOOKINGS.with_columns(ID.replace(sorted(hotel.read_guests())[:30], [GUEST_ID] * 30)))
    assert "were removed" in hotel.run_expecting_error()
    assert list_stored_ids(hotel.write_export(BOOKINGS).run()) == expected_ids


def test_account_that_takes_over_erased_bookings_is_kept(hotel):
    hotel.write_export(BOOKINGS.with_columns(ID.replace(GUEST_ID, "client"))).configure(rfm={"accounts": "client"})
    assert "client" in hotel.run().read_guests()


@pytest.mark.parametrize("is_erased_first", [True, False])
def test_guest_who_takes_over_only_upcoming_booking_is_not_erased_for_it(hotel, is_erased_first):
    def run_with_booking_of(guest_id):
        hotel.write_export(add_booking(BOOKINGS, "booker", None).with_columns(ID.replace("booker", guest_id)))
        hotel.run("--as-of", "2025-12-02")

    run_with_booking_of("booker")
    if not is_erased_first:
        run_with_booking_of("client")
    assert run_command("forget", "booker", hotel.config).status == 0
    run_with_booking_of("client")
    assert "client" in hotel.read_guests()


@pytest.mark.parametrize("is_survivor", [True, False])
def test_profile_that_is_merged_with_erased_one_is_erased_with_its_history(hotel, is_survivor):
    guest_id = min(hotel.read_guests())
    new_ids = ID.replace(GUEST_ID, guest_id) if is_survivor else ID.replace(guest_id, GUEST_ID)
    hotel.write_export(WITHOUT_ADDRESSES.with_columns(new_ids)).run()
    assert guest_id not in list_stored_ids(hotel)
    assert len(list((hotel.output / "runs").iterdir())) == 1
    assert hotel.read_table("source_changes").is_empty()


@pytest.mark.parametrize("other_rows", ["kept", "removed"])
def test_guest_who_takes_over_one_erased_booking_is_kept(hotel, other_rows):
    export = BOOKINGS.with_columns(guest_id=pl.when(booking_id="X3").then(pl.lit("client")).otherwise(ID))
    export = export.remove(guest_id=GUEST_ID) if other_rows == "removed" else export
    assert hotel.write_export(export).run().read_guests("frequency")["client"] == 2


def test_guests_with_same_agency_address_or_same_stay_are_kept(hotel):
    export = add_booking(BOOKINGS.remove(guest_id=GUEST_ID), "new client", AGENCY_ADDRESS).drop("booking_id")
    shutil.rmtree(hotel.output)
    addresses = hotel.write_export(export).run().read_guests("Email")
    assert [addresses[guest_id] for guest_id in ("client", "other client", "new client")] == [AGENCY_ADDRESS] * 3


def test_address_that_others_now_share_erases_nobody_and_is_not_stored(hotel):
    export = add_booking(add_booking(BOOKINGS, "first", ADDRESS), "second", f"Ann <{ADDRESS}>")
    addresses = hotel.write_export(export).run().read_guests("Email")
    assert (addresses["first"], addresses["second"]) == (None, None)


def test_stopped_or_what_if_run_stores_no_recognition(hotel):
    stored_list = (hotel.output / "forgotten.json").read_bytes()
    hotel.write_export(BOOKINGS.with_columns(guest_id="P" + ID)).run_expecting_error()
    what_if_path = next((hotel.run("--k", 3).output / "adhoc").iterdir())
    assert f"P{GUEST_ID}" not in pl.read_parquet(what_if_path / "bookings.parquet")["guest_id"]
    assert (hotel.output / "forgotten.json").read_bytes() == stored_list


@pytest.mark.parametrize("command", [["run"], ["backfill", "--from", "2025-11-01", "--to", "2025-12-01"]])
def test_list_follows_config_to_another_output_directory(hotel, command):
    shutil.rmtree(hotel.output)
    hotel.write_export(WITHOUT_ADDRESSES.with_columns(ID.replace(GUEST_ID, "new"))).configure(output={"path": "moved"})
    assert run_command(*command, hotel.config).status == 0
    guest_ids = pl.read_parquet(hotel.directory / "moved" / "current" / "bookings.parquet")["guest_id"]
    assert ("new" in guest_ids, "client" in guest_ids) == (False, True)


def test_list_beside_config_has_no_clear_text_and_is_no_source_file(hotel):
    content = (hotel.directory / "hotel.forgotten.json").read_text()
    assert {entry[0] for entry in json.loads(content)["entries"]} >= {"id", "address", "stay"}
    assert not any(text in content for text in (GUEST_ID, "example", "X2", "2025"))
    shutil.move(hotel.directory / "exports" / "bookings.csv", hotel.directory / "hotel.bookings")
    assert GUEST_ID not in hotel.configure(source={"path": "hotel.[bf]*"}).run().read_guests()


@posix_only
def test_list_beside_config_is_private(hotel):
    assert (hotel.directory / "hotel.forgotten.json").stat().st_mode & 0o077 == 0
