"""Carried values, consent, audiences, and the guest lists that are derived from them."""

import re

import polars as pl
import pytest

from hotel_rfm.flows.operations.synthetic_data import generate_group_bookings
from support.hotel import AS_OF, Hotel, run_command

CONSENT = {"column": "Newsletter", "given": ["Y", "yes"]}
HEADER = "booking_id,guest_id,check_in,check_out,amount,status,updated_at,Newsletter,Email\n"
OTHER_ROWS = "".join(
    f"O{month},other{month},2025-0{month}-01,2025-0{month}-03,{month}00,checked_out,,,\n" for month in range(1, 4)
)
WIN_BACK = "stays > 1 AND next_arrival IS NULL AND return_chance < 0.3"


def format_row(number, month, consent="", email="", status="checked_out", updated="", year=2025):
    return f"B{number},g,{year}-{month:02}-01,{year}-{month:02}-02,100,{status},{updated},{consent},{email}\n"


@pytest.mark.parametrize(
    ("rows", "may_contact", "email"),
    [
        ([format_row(1, 1, "no", "old@x.org"), format_row(2, 6, " YES ", "new@x.org")], True, "new@x.org"),
        ([format_row(1, 1, "Y", "a@x.org"), format_row(2, 6)], True, "a@x.org"),
        ([format_row(1, 1, "Y"), format_row(2, 6, "N", "b@x.org", "cancelled")], False, "b@x.org"),
        ([format_row(1, 1, "Y"), format_row(2, 1, "N")], False, None),
        ([format_row(1, 6, "N"), format_row(2, 3, "Y", status="confirmed", year=2026)], False, None),
        (
            [format_row(1, 1, "N", updated="2025-09-01 10:00"), format_row(2, 6, "Y", updated="2025-06-02 10:00")],
            False,
            None,
        ),
        (
            [format_row(1, 1, "Y", updated="2025-09-01 10:00"), format_row(2, 6, "N", updated="2025-06-02 10:00")],
            True,
            None,
        ),
        ([format_row(1, 1, "N", updated="2025-09-01"), format_row(2, 6, "Y", updated="2025-09-01 09:00")], False, None),
        ([format_row(1, 1, "N", updated="2025-09-01"), format_row(2, 6, "Y", updated="2025-09-02")], True, None),
        ([format_row(1, 1, "Y"), format_row(2, 6, "maybe")], False, None),
        ([format_row(1, 1)], False, None),
    ],
)
@pytest.mark.parametrize("row_step", [1, -1])
def test_latest_consent_applies_and_ambiguous_consent_is_false(hotel, rows, may_contact, email, row_step):
    hotel.write_export(HEADER + OTHER_ROWS + "".join(rows[::row_step])).configure(
        source={"consent": CONSENT, "carry": ["Email"]}
    )
    assert hotel.run().read_guests("may_contact", "Email")["g"] == (may_contact, email)


@pytest.mark.parametrize("months", [(9, 3), (3, 9)])
@pytest.mark.parametrize("row_type", ["booking", "line"])
def test_refusal_in_later_file_applies_when_stay_dates_change(hotel, months, row_type):
    hotel.write_export(
        HEADER + OTHER_ROWS + format_row(1, months[0], "Y", "old@x.org") + format_row(2, 6, "Y", "mid@x.org"), "1.csv"
    )
    hotel.write_export(HEADER + format_row(1, months[1], "N", "new@x.org"), "2.csv")
    hotel.configure(
        source={"consent": CONSENT, "carry": ["Email"], "file_order": "name", "rows": row_type, "identity": "id"}
    )
    assert hotel.run().read_guests("may_contact", "Email")["g"] == (False, "new@x.org")


@pytest.fixture(scope="module")
def group_hotel(tmp_path_factory):
    hotel = Hotel(tmp_path_factory.mktemp("group"))
    hotel.bookings = generate_group_bookings(6000, AS_OF)
    source = {"consent": CONSENT, "carry": ["Email", "Channel"], "dimensions": ["Channel"]}
    return hotel.write_export(hotel.bookings).configure(source=source, audiences={"win_back": WIN_BACK}).run()


def test_bookings_table_matches_guest_totals_and_export(group_hotel):
    bookings, guests = group_hotel.read_table("bookings"), group_hotel.read_table("guest_segments")
    counted = bookings.filter(outcome="counted")
    totals = counted.group_by("guest_id").agg(monetary=pl.sum("amount"), stays=pl.max("stay_number"))
    assert sorted(totals.rows()) == sorted(guests.select("guest_id", "monetary", "stays").rows())

    exported = group_hotel.bookings.select("booking_id", "Hotel", "Channel", "amount", "check_in")
    published = bookings.select("booking_id", "property", "Channel", "amount", "check_in")
    assert set(published.rows()) <= set(exported.rows())
    assert published["booking_id"].is_unique().all()
    assert bookings.height == group_hotel.read_ledger()["counted"] + group_hotel.read_ledger()["upcoming"]


def test_home_property_has_most_stays(group_hotel):
    stays = group_hotel.read_table("bookings").drop_nulls("stay_number").unique(["guest_id", "stay_number"])
    counts = stays.group_by("guest_id", "property").len().filter(pl.col("len") == pl.max("len").over("guest_id"))
    assert set(group_hotel.read_guests("home_property").items()) <= set(counts.select("guest_id", "property").rows())


@pytest.mark.parametrize(
    ("column", "expected"), [("Email", "another address in Email"), ("Newsletter", "be contacted")]
)
def test_contact_column_that_was_sorted_apart_from_its_rows_stops_run(group_hotel, tmp_path, column, expected):
    hotel = group_hotel.copy_to(tmp_path).write_export(
        group_hotel.bookings.with_columns(pl.col(column).shuffle(seed=1))
    )
    assert expected in hotel.run_expecting_error()
    hotel.write_export(group_hotel.bookings.with_columns(pl.col("Channel").shuffle(seed=1))).run()


def test_emptied_consent_column_stops_run(group_hotel, tmp_path):
    hotel = group_hotel.copy_to(tmp_path).write_export(group_hotel.bookings.with_columns(Newsletter=None))
    assert "may no longer be contacted" in hotel.run_expecting_error()


def test_include_filter_equals_run_on_filtered_export(group_hotel, hotel):
    hotel.write_export(group_hotel.bookings).configure(source={"include": {"Hotel": ["Harbour"]}}).run()
    single_hotel = Hotel(hotel.directory / "single").write_export(group_hotel.bookings.filter(Hotel="Harbour")).run()
    assert hotel.read_guests() == single_hotel.read_guests()
    assert hotel.read_ledger()["excluded"] == (group_hotel.bookings["Hotel"] != "Harbour").sum()
    assert "Harbour" not in str(hotel.read_manifest()["settings"])  # these values could identify guests


def test_audience_omits_guests_without_consent(group_hotel, tmp_path):
    matches = group_hotel.read_table("guest_segments").filter(
        pl.col("stays") > 1, pl.col("next_arrival").is_null(), pl.col("return_chance") < 0.3
    )
    expected_ids, no_consent_count = set(matches.filter("may_contact")["guest_id"]), (~matches["may_contact"]).sum()
    assert expected_ids and no_consent_count
    assert set(group_hotel.read_table("audiences").filter(audience="win_back")["guest_id"]) == expected_ids

    stdout = run_command("show", "audience", "win_back", group_hotel.config, "--out", tmp_path / "list.csv").out
    guest_list = pl.read_csv(tmp_path / "list.csv")
    assert (guest_list.columns[:3], set(guest_list["guest_id"])) == (["guest_id", "Email", "Channel"], expected_ids)
    assert f"may not be contacted: {no_consent_count}." in stdout
    assert max(map(len, stdout.partition("Left out")[0].splitlines())) <= 80


@pytest.mark.parametrize("ids", [[1], [1, 3], ["all"]])
def test_segment_list_omits_guests_without_consent(group_hotel, tmp_path, ids):
    members = group_hotel.read_table("guest_segments").filter(likely_account=False)
    members = members if ids == ["all"] else members.filter(pl.col("segment_id").is_in(ids))
    stdout = run_command("show", "segment", group_hotel.config, *ids, "--out", tmp_path / "list.csv").out
    assert set(pl.read_csv(tmp_path / "list.csv")["guest_id"]) == set(members.filter("may_contact")["guest_id"])
    assert f"may not be contacted: {(~members['may_contact']).sum():,}." in stdout


@pytest.mark.parametrize("condition", ["stayz > 1", "stays", "stays >", "true; DROP TABLE x"])
def test_invalid_audience_is_rejected_before_source_is_read(hotel, condition):
    hotel.write_export("not,an,export\n").configure(audiences={"bad": condition})
    assert "audiences.bad" in hotel.run_expecting_error()


def test_show_guest_lists_bookings_and_forecast(group_hotel):
    guest = group_hotel.read_table("guest_segments").filter(stays=3).row(0, named=True)
    stdout = run_command("show", "guest", guest["guest_id"], group_hotel.config).out
    guest_bookings = group_hotel.read_table("bookings").filter(guest_id=guest["guest_id"]).sort("check_in")
    assert re.findall(r"B\d+", stdout) == guest_bookings["booking_id"].to_list()
    assert f"next 365 days: a {guest['return_chance']:.0%} chance" in stdout


def test_forecast_covers_all_guests_except_accounts_and_changes_no_segment(group_hotel, hotel):
    guests = group_hotel.read_table("guest_segments")
    assert guests["return_chance"].is_null().to_list() == guests["likely_account"].to_list()
    assert group_hotel.read_table("segments")["expected_revenue"].sum() == guests["expected_revenue"].sum() > 0
    hotel.write_export(group_hotel.bookings).configure(forecast={"days": 0}).run()
    assert hotel.read_guests("segment_id") == group_hotel.read_guests("segment_id")
    assert set(hotel.read_guests("return_chance").values()) == {None}


def test_forget_erases_guest_from_bookings_and_audiences(group_hotel, hotel):
    hotel.write_export(group_hotel.bookings).configure(
        source={"consent": CONSENT}, audiences={"win_back": WIN_BACK}
    ).run()
    guest = hotel.read_table("audiences")["guest_id"][0]
    assert run_command("forget", hotel.config, guest).status == 0
    assert not any(guest in hotel.read_table(name)["guest_id"] for name in ("bookings", "audiences"))
