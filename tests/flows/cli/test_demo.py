"""`hotel-rfm demo`."""

import polars as pl

from support.hotel import run_command


def test_demo_builds_history_and_is_repeatable(tmp_path):
    for _ in range(2):
        result = run_command("demo", "--output", tmp_path)
        assert "synthetic" in result.out
        assert str(tmp_path / "current" / "report.html") in result.out
        assert pl.read_parquet(tmp_path / "current" / "runs.parquet").height == 14


def test_demo_rejects_output_directory_with_real_runs(published_hotel):
    result = run_command("demo", "--output", published_hotel.output)
    assert result.status == 2
    assert "the demo did not write" in result.err
