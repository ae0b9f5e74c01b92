"""The exports in tests/cases/exports. Each is parsed correctly after at most one question, or is rejected."""

import pytest

from hotel_rfm.config.loading import load_settings
from support.hotel import ROOT, run_command

EXPORTS_DIRECTORY = ROOT / "tests" / "cases" / "exports"

# The recency, frequency and monetary value of the guests that recur in the exports.
ADA_RFM = (290, 1, 200)
BEN_RFM = (191, 1, 300)
DI_RFM = (134, 1, 100)


def select_guest_column(header):
    return {"columns": {"guest_id": header}}


def configure_export(hotel, file_name):
    return hotel.configure(source={"path": str(EXPORTS_DIRECTORY / file_name)})


# The file, a fragment of the expected question, the source settings that answer it, and each guest's expected RFM.
READABLE_CASES = [
    ("lodgify_two_files/*", "guest_id", select_guest_column("Name") | {"file_order": "name"},
     {"ada moss": ADA_RFM, "cy dunn": (133, 1, 200), "di park": (103, 1, 90)}),
    ("lodgify.csv", "Name (", select_guest_column("Name"), {"ada moss": ADA_RFM, "ben hale": BEN_RFM}),
    ("property_id_hotel.csv", None, {}, {"G1": (290, 2, 400), "G2": BEN_RFM}),
    ("status_it.csv", "Prenotato da (", select_guest_column("Prenotato da"), {"neri,ada": ADA_RFM, "riva,eva": DI_RFM}),
    ("status_jp_flag.csv", "ゲスト名 (", select_guest_column("ゲスト名"), {"ada moss": (290, 1, 20000)}),
    ("status_deleted_flag.csv", "is_refunded", {"columns": {"cancelled": ["is_deleted", "is_refunded"]}},
     {"G1": ADA_RFM}),
    ("status_deleted_flag.csv", "is_deleted", {"exclude": {"is_deleted": 1, "is_refunded": 1}}, {"G1": ADA_RFM}),
    ("cancelled_at_epoch.csv", None, {},
     {"G1": ADA_RFM, "G3": DI_RFM} | dict.fromkeys(["G4", "G5", "G6", "G7"], (103, 1, 100))),
    ("cancel_on_first_line.csv", "Email (", select_guest_column("Email"),
     {"a@example.org": (292, 1, 70), "c@example.org": (135, 1, 40)}),
    ("price_nightly_en.csv", None, {}, {"G1": (288, 1, 400), "G2": (193, 1, 150), "G3": (132, 1, 540)}),
    ("price_times_quantity.csv", None, {}, {"501": (292, 1, 0), "502": (194, 1, 40), "503": (135, 1, 30)}),
    ("daily_rate.csv", "amount_per", {"amount_per": "night"}, {"G1": (288, 1, 400), "G2": (193, 1, 150)}),
    ("guest_zero.csv", "many people", {"exclude": {"guest_id": 0}}, {"41": (134, 1, 70), "42": (103, 1, 60)}),
    ("guest_null_words.csv", None, {}, {"G1": (138, 1, 150), "G2": (107, 1, 160)}),
    ("guest_id_per_booking.csv", "but email (", select_guest_column("email"),
     {"a@example.org": (170, 3, 300), "b@example.org": (139, 3, 300), "c@example.org": (108, 3, 300)}),
    ("name_header_booker.csv", "guest. Booker (", select_guest_column("Booker"),
     {"ada moss": (191, 2, 500), "ben hale": DI_RFM}),
    ("name_final_sigma.csv", "guest_name (", select_guest_column("guest_name"),
     {"νικοσ δημασ": (191, 2, 500), "ada moss": DI_RFM}),
    ("guest_name_after_apartment.csv", "guest. guest_name (", select_guest_column("guest_name"),
     {"ada moss": ADA_RFM, "ben hale": BEN_RFM, "cy dunn": DI_RFM}),
    ("airbnb_cohost.csv", "Guest (", select_guest_column("Guest"),
     {"ada moss": ADA_RFM, "ben hale": (191, 1, 291), "di park": (134, 1, 97)}),
    ("airbnb_resolution.csv", "Guest (", select_guest_column("Guest") | {"rows": "line"},
     {"ada moss": ADA_RFM, "ben hale": (191, 1, 291)}),
    ("airbnb_statuses.csv", "Guest name (", select_guest_column("Guest name"),
     {"ada moss": ADA_RFM, "ben hale": BEN_RFM, "cy dunn": DI_RFM, "ed roy": (73, 1, 100), "gil ort": (12, 1, 100),
      "hal ives": (10, 1, 100)}),
    ("date_midnight_offset.csv", None, {}, {"G0": (292, 1, 100), "G1": (72, 1, 100)}),
    ("date_jp_weekday.csv", None, {}, {"G0": (292, 1, 100), "G1": (72, 1, 100)}),
    ("jp_cp932.csv", "宿泊者氏名 (", select_guest_column("宿泊者氏名") | {"decimal": "."},
     {"山田花子": (134, 2, 30000)}),
    ("ru_cp1251.csv", "Гость (", select_guest_column("Гость"),
     {"иванова анна": (290, 1, 8000), "орлова вера": (134, 1, 4000)}),
    ("mews_sheets.xlsx", "Email (", select_guest_column("Email"), {"a@example.org": ADA_RFM, "b@example.org": BEN_RFM}),
    ("amount_tl.csv", "Misafir (", select_guest_column("Misafir"),
     {"ayşe kaya": (290, 1, 8000), "efe acar": (134, 1, 4000)}),
    ("amount_null.csv", None, {}, {"G1": (290, 1, 0), "G3": DI_RFM}),
    ("amount_dash_cents.csv", None, {}, {"G0": (292, 1, 120), "G1": (291, 1, 1200)}),
    ("amount_yen.csv", None, {}, {"G0": (292, 1, 12000), "G1": (291, 1, 8500)}),
    ("opera_two_ids.txt", None, {}, {"501": ADA_RFM, "503": BEN_RFM}),
]  # fmt: skip

# The file, the source settings, and a fragment of the expected error message.
REJECTED_CASES = [
    ("guest_masked.csv", select_guest_column("客人姓名"), "is masked"),
    ("date_thai_year.csv", {}, "Buddhist era"),
    ("mhtml.xls", {}, "not a table of bookings"),
    ("block_report.csv", {}, "not a table of bookings"),
    ("split_date_adr.csv", {}, "source.query"),
]

CASE_FILE_NAMES = {case[0].removesuffix("/*") for case in READABLE_CASES + REJECTED_CASES}
SINGLE_TABLE_FILE_NAMES = sorted(CASE_FILE_NAMES - {"lodgify_two_files", "mhtml.xls", "block_report.csv"})


def test_every_export_file_has_a_case():
    assert {path.name for path in EXPORTS_DIRECTORY.glob("[!.]*")} == CASE_FILE_NAMES


@pytest.mark.parametrize(
    ("file_name", "question", "answer", "expected_rfm"), READABLE_CASES, ids=[case[0] for case in READABLE_CASES]
)
def test_export_gives_expected_rfm_after_at_most_one_question(hotel, file_name, question, answer, expected_rfm):
    configure_export(hotel, file_name)
    if question:
        error_message = hotel.run_expecting_error()
        assert question in error_message
        assert error_message.count("\n  ") == 1
    assert hotel.configure(source=answer).run().read_guests() == expected_rfm


@pytest.mark.parametrize(("file_name", "source", "cause"), REJECTED_CASES, ids=[case[0] for case in REJECTED_CASES])
def test_error_names_cause_when_export_is_rejected(hotel, file_name, source, cause):
    assert cause in configure_export(hotel, file_name).configure(source=source).run_expecting_error()


@pytest.mark.parametrize("file_name", SINGLE_TABLE_FILE_NAMES)
def test_init_writes_loadable_config(tmp_path, file_name):
    config_path = tmp_path / "hotel.yaml"
    result = run_command("init", EXPORTS_DIRECTORY / file_name, "--out", config_path)
    assert result.status == 0, result.err
    assert load_settings(config_path).source.path == [(EXPORTS_DIRECTORY / file_name).as_posix()]


def test_run_reports_detected_system(hotel):
    assert "export of: Opera" in configure_export(hotel, "opera_two_ids.txt").run().last_result.out
