"""Requests to `forget` and `show guest`: ids and addresses in any case, several at once, and unknown ones."""

import json

import pytest

from support.forms import render_workbook
from support.hotel import Hotel, run_command

EXPORT = """booking_id,guest_id,check_in,check_out,amount,Email,Newsletter
B1,G1,2025-01-01,2025-01-03,100.10,Ann@Example.org,no
B2,G1,2026-02-01,2026-02-03,200,,
B3,G2,2025-02-01,2025-02-03,300,family@example.org,yes
B4,G3,2025-03-01,2025-03-03,400,Family@example.org,yes
B5,ab,2025-04-01,2025-04-03,500,bo@example.org; bo@work.example,yes
B6,AB,2025-05-01,2025-05-03,600,,
B7,"Quill, Zed",2025-06-01,2025-06-03,700,,
B8,G4,2026-03-01,2026-03-03,800,upcoming@example.org,yes
B9,G5,2025-07-01,2025-07-03,900,,
"""
ALL_IDS = {"G1", "G2", "G3", "ab", "AB", "Quill, Zed", "G4", "G5"}


@pytest.fixture(scope="module")
def baseline_hotel(tmp_path_factory):
    source = {"carry": "Email", "consent": {"column": "Newsletter", "given": "yes"}, "identity": "id"}
    hotel = Hotel(tmp_path_factory.mktemp("baseline") / "hotel").configure(source=source, clustering={"k": 2})
    return (
        hotel.write_export(EXPORT.replace("Ann@", "old.ann@")).run("--as-of", "2025-12-01").write_export(EXPORT).run()
    )


@pytest.fixture
def hotel(baseline_hotel, tmp_path):
    return baseline_hotel.copy_to(tmp_path)


def list_erased_ids(hotel):
    return ALL_IDS - set(hotel.read_table("bookings")["guest_id"])


@pytest.mark.parametrize(
    ("request_text", "expected_id"),
    [
        ("ANN@example.ORG", "G1"),
        ("Ann Lee <old.ann@example.org>", "G1"),
        (" g1", "G1"),
        ("bo@work.example", "ab"),
        ("ab", "ab"),
        ("G4", "G4"),
    ],
)
def test_request_finds_one_guest_and_can_be_repeated(hotel, request_text, expected_id):
    shown = run_command("show", "guest", request_text, hotel.config, "--json")
    assert json.loads(shown.out)["guest_id"] == expected_id
    for _ in range(2):
        result = run_command("forget", request_text, hotel.config)
        assert (result.status, "Erased 1 guest" in result.out, list_erased_ids(hotel)) == (0, True, {expected_id})


@pytest.mark.parametrize("command", [["forget", "G5"], ["show", "guest"], ["show", "guest", "--json"]])
@pytest.mark.parametrize(("request_text", "expected_ids"), [("FAMILY@example.org", "G2, G3"), ("Ab", "AB, ab")])
def test_request_that_fits_several_guests_lists_them_and_changes_nothing(hotel, command, request_text, expected_ids):
    result = run_command(*command, request_text, hotel.config)
    assert (result.status, expected_ids in result.err) == (2, True)
    assert (list_erased_ids(hotel), list(hotel.directory.rglob("*forgotten.json"))) == (set(), [])


def test_shared_address_stays_ambiguous_when_one_of_its_guests_is_erased(hotel):
    assert run_command("forget", "G2", hotel.config).status == 0
    result = run_command("forget", "family@example.org", hotel.config)
    assert (result.status, "an erased guest, and G3" in result.err, list_erased_ids(hotel)) == (2, True, {"G2"})


@pytest.mark.parametrize("arguments", [[], [""], ["G1", " "]])
def test_empty_request_is_rejected(hotel, arguments):
    assert (run_command("forget", hotel.config, *arguments).status, list_erased_ids(hotel)) == (2, set())


def test_unknown_request_fails_each_time_but_is_kept_out(hotel):
    for _ in range(2):
        result = run_command("forget", hotel.config, "g9", "G5", "Upcoming@example.org", "later@example.org")
        assert (result.status, "Erased 1 guest" in result.out) == (1, True)
        assert "\n  g9\n  Upcoming@example.org\n  later@example.org\n" in result.err
    hotel.write_export(EXPORT + "C1,G9,2025-12-01,2025-12-03,5,,\nC2,G8,2025-12-01,2025-12-03,6,LATER@example.org,\n")
    assert set(hotel.run().read_table("bookings")["guest_id"]) == ALL_IDS - {"G4", "G5"}


@pytest.mark.parametrize(
    "content",
    [
        b"ann@example.org\nQuill, Zed\n\nG5",
        '\ufeffE-Mail\r\n ann@example.org \r\n"Quill, Zed"\r\nG5\r\nG5\r\n'.encode(),
        "guest_id\r\nann@example.org\r\nQuill, Zed\r\nG5\r\n".encode("utf-16"),
        b"Erasure requests\n\nReceived;Email;\n1.12.;ann@example.org;\n2.12.;Quill, Zed;\n2.12.;G5;\n",
        render_workbook([["Guest ID"], ["ann@example.org"], ["Quill, Zed"], ["G5"]], "xlsx"),
    ],
    ids=["text", "CSV with header", "UTF-16", "title and other columns", "workbook"],
)
def test_forget_takes_arguments_and_file_in_one_run(hotel, content):
    (hotel.directory / "requests").write_bytes(content)
    result = run_command("forget", "G2", hotel.config, "--from-file", hotel.directory / "requests")
    assert (result.status, list_erased_ids(hotel)) == (0, {"G1", "G2", "Quill, Zed", "G5"})
    assert "Erased 4 guests" in result.out


def test_request_file_with_several_candidate_columns_is_rejected(hotel):
    (hotel.directory / "requests.csv").write_text("Email,Guest ID\nann@example.org,G2\n")
    result = run_command("forget", hotel.config, "--from-file", hotel.directory / "requests.csv")
    assert (result.status, "line 2" in result.err, list_erased_ids(hotel)) == (2, True, set())


@pytest.mark.parametrize(("request_text", "file_text"), [("G1", "ANN@example.org"), ("ann@example.org", "G1")])
def test_forget_fails_while_list_has_other_identifier_of_guest(hotel, request_text, file_text):
    (hotel.output / "list.csv").write_text(f"recipient\n{file_text}\n")
    for _ in range(2):
        result = run_command("forget", request_text, hotel.config)
        assert (result.status, "list.csv" in result.err, "Erased" in result.out) == (1, True, False)
    (hotel.output / "list.csv").write_text("recipient\nfamily@example.org\n")
    assert run_command("forget", request_text, "G2", hotel.config).status == 0


def test_forget_deletes_runs_that_have_guest_under_former_id(hotel):
    hotel.write_export(EXPORT.replace("G1,", "P1,")).run()
    assert run_command("forget", "P1", hotel.config).status == 0
    assert [run.name for run in (hotel.output / "runs").iterdir()] == [hotel.read_manifest()["run_id"]]
    assert hotel.read_table("former_ids").is_empty()


def test_show_guest_json_has_all_stored_rows(baseline_hotel):
    guest = json.loads(run_command("show", "guest", "G1", "--json", baseline_hotel.config).out)
    [row] = guest["guest_segments"]
    assert list(row) == baseline_hotel.read_table("guest_segments").columns
    assert (row["Email"], row["monetary"], row["may_contact"]) == ("Ann@Example.org", "100.1000", False)
    assert sorted(booking["booking_id"] for booking in guest["bookings"]) == ["B1", "B2"]
    assert (guest["guest_history"][0]["valid_from"], len(guest["refusals"])) == ("2025-12-01", 1)
    [earlier_run] = guest["other_runs"].values()
    assert earlier_run["guest_segments"][0]["Email"] == "old.ann@Example.org"
