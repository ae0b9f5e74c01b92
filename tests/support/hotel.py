"""A directory with exports and a config, and helpers that run the product on it."""

import contextlib
import io
import json
import os
import shutil
import sys
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
import yaml
from polars.testing import assert_frame_equal

from hotel_rfm.flows.cli import main
from hotel_rfm.flows.operations.synthetic_data import generate_bookings
from hotel_rfm.flows.storage.output_directory import OutputDirectory
from hotel_rfm.flows.storage.tables import TABLES

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "hotel_rfm.flows.cli"]
HEADER = "booking_id,guest_id,check_in,check_out,amount,status\n"
AS_OF = date(2025, 12, 31)
# For tests of anything but the segments and the forecast, which these settings make cheap.
MINIMAL_MODEL = {"clustering": {"k": 2}, "forecast": {"days": 0}}
IS_WINDOWS = sys.platform == "win32"
posix_only = pytest.mark.skipif(IS_WINDOWS, reason="Windows has no such links, permissions or limits")


def get_public_data_path(name):
    """Return the path of a public data file, or skip the test if it is not available."""
    path = Path(os.environ.get("HOTEL_RFM_SHARED", ROOT.parent / "shared"), name)
    if not path.exists():
        pytest.skip(f"the public data file {name} is not beside the checkout")
    return path


def run_command(*arguments):
    """Run `hotel-rfm` in this process, and return its `status`, `out` and `err`."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return SimpleNamespace(status=status, out=out.getvalue(), err=err.getvalue())


class Hotel:
    """A config and its exports in `directory`. The methods that change them return `self`, so calls can be chained."""

    def __init__(self, directory):
        self.directory = Path(directory)
        self.directory.mkdir(parents=True, exist_ok=True)
        self.config, self.output = self.directory / "hotel.yaml", self.directory / "output"
        self.current = self.output / "current"
        self.settings = {"source": {"path": "exports/*"}, "as_of": str(AS_OF), "output": {"formats": ["parquet"]}}
        (self.directory / "exports").mkdir(exist_ok=True)
        self.configure()

    def copy_to(self, directory):
        """Return a copy of this hotel, with its settings and its output, in `directory`."""
        shutil.copytree(self.directory, directory, symlinks=True, dirs_exist_ok=True)
        return Hotel(directory).configure(**self.settings)

    def configure(self, **sections):
        """Merge `sections` into the settings, and rewrite the config."""
        for name, value in sections.items():
            self.settings[name] = self.settings.get(name, {}) | value if isinstance(value, dict) else value
        self.config.write_text(yaml.safe_dump(self.settings, allow_unicode=True), encoding="utf-8")
        return self

    def write_export(self, content, name="bookings.csv"):
        """Write a DataFrame (as CSV), text or bytes to the exports directory."""
        if isinstance(content, pl.DataFrame):
            content = content.write_csv()
        (self.directory / "exports" / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def write_synthetic_export(self, booking_count=3000, seed=0):
        """Write synthetic bookings as the export, and keep them in `self.bookings`."""
        self.bookings = generate_bookings(booking_count, AS_OF, seed)
        return self.write_export(self.bookings)

    def run(self, *options):
        """Run the job, assert that it succeeds, and keep its result in `self.last_result`."""
        self.last_result = run_command("run", self.config, *options)
        assert self.last_result.status == 0, self.last_result.err
        return self

    def run_expecting_error(self, *options):
        """Run the job, assert that it exits with status 2, and return its error output."""
        result = run_command("run", self.config, *options)
        assert result.status == 2, result
        return result.err

    def read_table(self, name):
        return pl.read_parquet(self.current / f"{name}.parquet", glob=False)

    def find_latest_run_path(self):
        return OutputDirectory(self.output).find_latest_run().path

    def read_manifest(self):
        return json.loads((self.current / "run.json").read_bytes())

    def read_guests(self, *columns):
        """Return the values of `columns` (by default R, F and M) by guest id, with `monetary` as a float."""
        table = self.read_table("guest_segments").with_columns(pl.col("monetary").cast(pl.String).cast(pl.Float64))
        rows = table.select("guest_id", *columns or ("recency_days", "frequency", "monetary")).rows()
        return {row[0]: row[1:] if len(row) > 2 else row[1] for row in rows}

    def read_ledger(self):
        """Return the row count of each outcome that has any rows."""
        return {
            outcome: rows for outcome, rows in self.read_table("row_ledger").select("outcome", "rows").rows() if rows
        }

    def read_tables(self):
        """Return every table in key order, without the columns that differ between identical runs."""
        volatile_columns = pl.selectors.matches("^(run_id|made_at|seconds_.*)$")
        return {
            name: self.read_table(name).drop(volatile_columns).sort(table.key or pl.all())
            for name, table in TABLES.items()
        }


def assert_same_tables(actual, expected, but=()):
    """Assert that two results of `Hotel.read_tables` are exactly equal, apart from the tables named in `but`."""
    for name in actual.keys() - set(but):
        assert_frame_equal(actual[name], expected[name], check_exact=True)
