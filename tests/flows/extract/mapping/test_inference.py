"""Column roles are inferred from values when the headers and status words are random, and so in no vocabulary."""

import io
import random
from datetime import date, timedelta

import polars as pl
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from support.hotel import Hotel, run_command

ROLE_COLUMNS = ["booking_id", "guest_id", "check_in", "check_out", "amount", "status"]
EXTRA_COLUMNS = ["rate", "booking_date", "adults"]
STATUSES = ["valid", "cancelled", "no_show"]


def generate_word(rng):
    return "".join(rng.choice("bdgkqvwxz") + rng.choice("uy") for _ in range(4)).capitalize()


def generate_random_bookings(rng):
    """Return 40 to 150 bookings with `ROLE_COLUMNS` and `EXTRA_COLUMNS`."""
    rows = []
    for index in range(rng.randint(40, 150)):
        check_in = date(2024, 1, 1) + timedelta(rng.randrange(700))
        nights = rng.choice([1, 1, 2, 3, 4, 7])
        rate_cents = rng.randrange(6000, 20_000)
        rows.append(
            {
                "booking_id": f"R{7000 + index}",
                "guest_id": f"K{rng.randrange(100, 140)}",
                "check_in": check_in,
                "check_out": check_in + timedelta(nights),
                "amount": f"{rate_cents * nights / 100:.2f}",
                "status": rng.choices(STATUSES, [7, 2, 1])[0],
                "rate": f"{rate_cents / 100:.2f}",
                "booking_date": check_in - timedelta(rng.randrange(200)),
                "adults": rng.randint(1, 4),
            }
        )
    return pl.DataFrame(rows)


@pytest.fixture
def ambiguous_export(tmp_path, monkeypatch):
    """The name of a file in the working directory whose guest, status, date order and decimal separator are unclear."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text(
        "Qa;Qb;Qc;Qd\nAnn Lee;01/02/2025;1.200;zu\nBo Ek;03/04/2025;2.500;zu\nCy Do;05/06/2025;3.100;xy\n"
    )
    return "a.csv"


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6), extra_columns=st.sets(st.sampled_from(EXTRA_COLUMNS)), has_overlap=st.booleans())
def test_run_asks_only_for_guest_status_and_required_booking_id(tmp_path_factory, seed, extra_columns, has_overlap):
    rng, directory = random.Random(seed), tmp_path_factory.mktemp("inference")
    bookings = generate_random_bookings(rng)
    header_by_column = {column: generate_word(rng) + str(index) for index, column in enumerate(bookings.columns)}
    word_by_status = {status: generate_word(rng) for status in STATUSES}
    columns = [*ROLE_COLUMNS, *sorted(extra_columns)]
    export = (
        bookings.with_columns(pl.col("status").replace(word_by_status))
        .select(rng.sample(columns, len(columns)))
        .rename(header_by_column, strict=False)
    )
    hotel = Hotel(directory / "random_headers").write_export(export.head(30) if has_overlap else export, "1.csv")
    if has_overlap:
        hotel.write_export(export.slice(20), "2.csv")

    expected_roles = ["guest_id", "status", "booking_id"] if has_overlap else ["guest_id", "status"]
    questions = [line for line in hotel.run_expecting_error().splitlines() if line.startswith("  ")]
    assert len(questions) == len(expected_roles)
    for role, question in zip(expected_roles, questions, strict=True):
        assert f"source.columns.{role}" in question
        assert header_by_column[role] in question

    answered_columns = {role: header_by_column[role] for role in expected_roles}
    hotel.configure(source={"columns": answered_columns, "statuses": word_by_status})
    expected_rfm = Hotel(directory / "role_headers").write_export(bookings[ROLE_COLUMNS]).run().read_guests()
    assert expected_rfm
    assert hotel.run().read_guests() == expected_rfm


def test_init_reports_all_open_questions_when_not_interactive(ambiguous_export, tmp_path):
    output = run_command("init", ambiguous_export).out
    for fragment in ("columns.guest_id", "columns.status", "date_format", "decimal", "not known: zu, xy"):
        assert fragment in output
    config = yaml.safe_load((tmp_path / "hotel-rfm.yaml").read_text())
    assert config["source"]["columns"] == {"check_in": "Qb", "amount": "Qc"}


def test_init_prompts_and_writes_runnable_config_when_interactive(ambiguous_export, monkeypatch):
    stdin = io.StringIO("1\n1\n1\n2\n2\n2\n")  # the guest, the status, the words zu and xy, and the two formats
    stdin.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", stdin)
    assert "DECIDE" not in run_command("init", ambiguous_export).out
    assert "2 segments as of 2025-03-04, with 3,700.00" in run_command("run", "hotel-rfm.yaml").out
