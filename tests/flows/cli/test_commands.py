"""Parsing of command lines, and the help pages."""

import shlex
import subprocess
import sys
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import get_args
from unittest.mock import Mock, call

import pytest

from hotel_rfm.flows.cli import commands
from hotel_rfm.flows.cli.arguments import GuestListOptions, RunOptions
from hotel_rfm.flows.operations.backfill import BackfillInterval
from support.hotel import COMMAND, run_command

CONFIG = Path("h.yaml")
JANUARY_1, MARCH_1 = date(2025, 1, 1), date(2025, 3, 1)
EXPECTED_CALLS = {
    "demo": call.run_demo(Path("demo-output")),
    "init a.csv": call.create_config(Path("a.csv"), Path("hotel-rfm.yaml"), None),
    "init a.csv --out h.yaml --sheet None": call.create_config(Path("a.csv"), CONFIG, "None"),
    "run h.yaml": call.run_once(CONFIG, RunOptions(), use_prefect=False),
    "run --k 2 h.yaml --k=3 --xi 1e-4 --as-of latest --output o": call.run_once(
        CONFIG, RunOptions(k="3", xi="1e-4", as_of="latest", output=Path("o")), use_prefect=False
    ),
    "run --refit --publish --force --prefect h.yaml": call.run_once(
        CONFIG, RunOptions(refit=True, publish=True, force=True), use_prefect=True
    ),
    "serve h.yaml": call.serve_schedule(CONFIG, 4200),
    "status": call.check_status(None, None),
    "status h.yaml --output o": call.check_status(CONFIG, Path("o")),
    "backfill h.yaml --from 2025-01-01 --to 2025-03-01": call.backfill_history(
        CONFIG, None, JANUARY_1, MARCH_1, "month"
    ),
    "explore h.yaml": call.compare_k_values(CONFIG, None, None, 2, 15, None),
    "backtest h.yaml --days 30 --as-of latest": call.print_backtest(CONFIG, None, "latest", 30),
    "show segment h.yaml 4 all": call.list_segment_guests([4, "all"], CONFIG, None, GuestListOptions()),
    "show segment 4 6 H.YML": call.list_segment_guests([4, 6], Path("H.YML"), None, GuestListOptions()),
    "show segment 4 --out h.yaml": call.list_segment_guests([4], None, None, GuestListOptions(export_path=CONFIG)),
    "show audience --include-accounts a --no-coming-booking --entered-since 2025-01-01 --limit 5": (
        call.list_audience_guests(
            "a",
            None,
            None,
            GuestListOptions(no_coming_booking=True, entered_since=JANUARY_1, include_accounts=True, limit=5),
        )
    ),
    "show guest a --output h.yaml": call.print_guest_details("a", None, CONFIG),
    "forget a --config h.yaml": call.erase_guests(["a"], None, CONFIG, None),
    "forget a h.yaml b --from-file f": call.erase_guests(["a", "b"], Path("f"), CONFIG, None),
    "show guest a --json": call.print_guest_json("a", None, None),
}


@pytest.fixture
def implementations(monkeypatch):
    """A mock that records the calls to every command's implementation."""
    recorder = Mock()
    for function_name, _, _ in EXPECTED_CALLS.values():
        monkeypatch.setattr(commands, function_name, getattr(recorder, function_name))
    return recorder


@pytest.mark.parametrize(("command_line", "expected_call"), EXPECTED_CALLS.items(), ids=list(EXPECTED_CALLS))
def test_command_line_calls_its_implementation(implementations, command_line, expected_call):
    assert run_command(*shlex.split(command_line)).status == 0
    assert implementations.mock_calls == [expected_call]


@pytest.mark.parametrize("interval", get_args(BackfillInterval))
def test_backfill_accepts_every_interval(implementations, interval):
    run_command("backfill", CONFIG, "--from", JANUARY_1, "--to", MARCH_1, "--every", interval)
    assert implementations.mock_calls == [call.backfill_history(CONFIG, None, JANUARY_1, MARCH_1, interval)]


@pytest.mark.parametrize("guest_id", ["007", "1e3", "[a]", "true", "None", "-1", " Quill, Zed ", "{}", "~", "show"])
def test_guest_id_is_exact_text_before_or_after_config(implementations, guest_id):
    run_command("forget", guest_id, CONFIG)
    run_command("show", "guest", CONFIG, guest_id)
    assert implementations.mock_calls == [
        call.erase_guests([guest_id], None, CONFIG, None),
        call.print_guest_details(guest_id, CONFIG, None),
    ]


@pytest.mark.parametrize("guest_id", ["-a", "-12-a", "--help", "--version", "--output", "--", "a.yaml"])
def test_argument_after_double_hyphen_is_guest_id(implementations, guest_id):
    run_command("forget", "--", guest_id)
    run_command("forget", CONFIG, "--", guest_id)
    assert implementations.mock_calls == [
        call.erase_guests([guest_id], None, None, None),
        call.erase_guests([guest_id], None, CONFIG, None),
    ]


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("", "A command is required"),
        ("show", "hotel-rfm show --help"),
        ("nonsense", "nonsense"),
        ("run", "CONFIG"),
        ("run h.yaml extra", "extra"),
        ("run h.yaml --forc", "--forc"),
        ("run h.yaml --no-force", "--no-force"),
        ("run h.yaml --output --force", "--output"),
        ("serve h.yaml --port 0", "--port"),
        ("explore h.yaml --k-max 2.5", "--k-max"),
        ("backtest h.yaml --days 2147483648", "2,147,483,647"),
        ("backfill h.yaml --from 2025-01-01", "--to"),
        ("backfill h.yaml --from 2025-1-1 --to 2025-03-01", "YYYY-MM-DD"),
        ("backfill h.yaml --from 2025-01-01 --to 2025-03-01 --every year", "--every"),
        ("show segment h.yaml", "at least one segment ID"),
        ("show segment 0", "Segment ID is 0"),
        ("show audience a b", "one audience NAME"),
        ("show guest h.yaml", "one ID_OR_EMAIL"),
        ("show guest Zed Quill", "Quote a value"),
        ("forget --force", "--force"),
        ("forget a --version", "--version"),
    ],
)
def test_usage_error_exits_with_2_and_runs_nothing(implementations, command_line, expected_message):
    result = run_command(*shlex.split(command_line))
    assert (result.status, result.out, implementations.mock_calls) == (2, "", [])
    assert expected_message in result.err


@pytest.mark.parametrize(
    "command",
    [
        *["", "demo", "init", "run", "serve", "status", "backfill", "explore", "backtest", "forget"],
        *["show", "show segment", "show audience", "show guest"],
    ],
)
def test_every_command_has_help(implementations, command):
    result = run_command(*command.split(), "--help")
    assert (result.status, implementations.mock_calls) == (0, [])
    assert f"Usage: hotel-rfm {command}" in result.out


@pytest.mark.parametrize("command_line", ["--help", "run --help", "show segment --help", "show segment x"])
def test_help_and_usage_errors_import_no_data_library(command_line):
    script = "import sys; from hotel_rfm.flows.cli import main; main(); print(*sys.modules)"
    process = subprocess.run(
        [sys.executable, "-c", script, *command_line.split()], capture_output=True, encoding="latin-1", check=True
    )
    modules = set(process.stdout.splitlines()[-1].split())
    assert "cyclopts" in modules
    assert modules.isdisjoint({"polars", "numba", "numpy", "duckdb", "prefect"})


def test_version_is_printed_and_recorded_in_manifest(published_hotel):
    stdout = subprocess.run([*COMMAND, "--version"], capture_output=True, text=True, check=True).stdout
    assert stdout.split() == ["hotel-rfm", version("hotel-rfm")]
    assert published_hotel.read_manifest()["hotel_rfm_version"] == version("hotel-rfm")
