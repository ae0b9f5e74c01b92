"""Sanitization of printed text, and progress output."""

from hotel_rfm.flows.cli import terminal
from support.hotel import run_command


def test_guest_id_is_not_interpreted_as_markup_or_control_codes(hotel):
    hotel.write_export("guest_id,date,amount\n[bold]a\x1b[2J:smile:,2025-12-31,5\n").run()
    assert "[bold]a\ufffd[2J:smile:" in run_command("show", "segment", 1, "--config", hotel.config).out


def test_long_run_prints_each_step_once_in_order(hotel, monkeypatch):
    monkeypatch.setattr(terminal, "_PROGRESS_DELAY_SECONDS", 0)
    lines = hotel.write_synthetic_export().run().last_result.err.splitlines()
    step_names = [line.lower().replace(" ", "_") for line in lines if not line.startswith("Compiling")]
    assert step_names == [*hotel.read_manifest()["seconds"], "publish_folder"]
