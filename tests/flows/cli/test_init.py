"""`hotel-rfm init`."""

import re

import pytest

from support.forms import ExportForm, generate_invented_bookings, render_export
from support.hotel import IS_WINDOWS, run_command


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_init_writes_runnable_config_and_does_not_overwrite_it(tmp_path):
    file_name = "Gäste, 2025 #1.csv" if IS_WINDOWS else "Gäste, 2025: #1.csv"
    form = ExportForm("csv", "german", "dots, short year", "german", ";", encoding="cp1252", decorations=["title"])
    (tmp_path / file_name).write_bytes(render_export(generate_invented_bookings(), form))
    result = run_command("init", file_name)
    for fragment in ("cp1252", "120 rows", "from 2023-06", "day-first", "Müller-1", "Storniert"):
        assert fragment in result.out
    assert "DECIDE" not in result.out
    assert "9 segments" in run_command("run", "hotel-rfm.yaml").out
    assert "exists already" in run_command("init", file_name).err


@pytest.mark.parametrize(
    ("initial_amounts", "expected_output"),
    [
        (["1710.50"], "1.710 could be"),
        (["1.710,50"], "1.710 could be"),
        (["1.710", "850,50"], "1,710.00 of revenue"),
    ],
)
def test_init_sets_decimal_separator_only_when_export_needs_it(tmp_path, initial_amounts, expected_output):
    def write_export(amounts):
        rows = "".join(f"g{index};2025-12-01;{amount}\n" for index, amount in enumerate(amounts))
        (tmp_path / "a.csv").write_text(f"guest_id;check_out;amount\n{rows}")

    write_export(initial_amounts)
    run_command("init", "a.csv")
    write_export(["1.710"])
    result = run_command("run", "hotel-rfm.yaml")
    assert expected_output in result.out + result.err


def test_init_marks_ambiguous_settings_for_user_to_decide(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Name,Email,Reservation Number,Check in Date,Grand Total,Room Revenue,Status\n"
        "Ann,a@example.com,1,13/01/2025,5,4,Checked out\nAnn,a@example.com,1,14/01/2025,6,5,Held\n"
    )
    assert run_command("init", "a.csv").out.count("DECIDE:") == 4
    assert run_command("run", "hotel-rfm.yaml").status == 2
    config_path = tmp_path / "hotel-rfm.yaml"
    commented_answers = r"# (guest_id: Email|amount: Grand Total|statuses:|  valid:|rows: line\n)"
    config_path.write_text(re.sub(commented_answers, r"\1", config_path.read_text()))
    assert "11.00 of revenue" in run_command("run", config_path).out
