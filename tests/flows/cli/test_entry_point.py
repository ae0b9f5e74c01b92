"""The behaviour of `hotel-rfm` as a process: its streams and its exit."""

import os
import subprocess
import sys

import pytest

from support.hotel import COMMAND


def test_characters_are_escaped_when_pipe_encoding_lacks_them(hotel):
    hotel.write_export("guest_id,date,amount\nMüller王,2025-12-31,5\n").run()
    command = [*COMMAND, "show", "segment", "1", "--config", hotel.config]
    process = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert "Müller\\u738b" in process.stdout.decode("cp1252")


@pytest.mark.parametrize("setup_statement", ["pass", "sys.stdout = None"])
def test_process_exits_with_status_after_exit_handlers_run(tmp_path, setup_statement):
    script = f"""
import atexit, sys
from hotel_rfm.flows.cli import entry_point
{setup_statement}
status = entry_point()
atexit.register(print, "cleaned up", end="", file=sys.stderr)
sys.exit(status)
"""
    command = [sys.executable, "-c", script, "run", tmp_path / "missing.yaml"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert (process.returncode, process.stderr.splitlines()[-1]) == (2, "cleaned up")


def test_failing_first_run_exits_without_compiling_kernels(hotel, tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    process = subprocess.run([*COMMAND, "run", hotel.config], env=environment, capture_output=True, text=True)
    assert process.returncode == 2
    assert "No file matches" in process.stderr
    assert list(tmp_path.rglob("*.nbc")) == []
