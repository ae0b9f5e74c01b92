"""`hotel-rfm show guest`."""

import re

import polars as pl

from support.hotel import run_command


def test_show_guest_reads_default_output_directory(published_hotel, monkeypatch):
    monkeypatch.chdir(published_hotel.directory)
    account_id = published_hotel.read_table("guest_segments").filter("likely_account")["guest_id"][0]
    assert "set apart as an agency" in run_command("show", "guest", account_id).out


def test_show_guest_prints_grades_centres_and_transition(published_hotel):
    guests = published_hotel.read_table("guest_segments")
    guest = guests.filter(pl.col("segment_id") != pl.col("previous_segment_id")).row(0, named=True)
    stdout = run_command("show", "guest", guest["guest_id"], "--output", published_hotel.output).out
    assert re.search(rf"R, days ago +{guest['recency_days']} +{guest['r_grade']} +3: 0 to 180; 2: 181 to 540", stdout)
    assert re.search(rf"Nearest +{guest['segment_id']} .*\nNext ", stdout)
    assert re.search(
        rf"2025-11-01 +2025-12-31 +{guest['previous_segment_id']} .*\n2025-12-31 +now +{guest['segment_id']} ", stdout
    )


def test_show_guest_prints_past_interval_with_segment_name_of_that_time(hotel):
    hotel.write_synthetic_export().configure(segments={"names": {3: "Then"}})
    previous_segments = hotel.run("--as-of", "2025-10-01").read_guests("segment_id")
    current_segments = hotel.configure(segments={"names": {3: "Now"}}).run().read_guests("segment_id")
    guest_id = next(guest for guest in previous_segments if previous_segments[guest] == 3 != current_segments[guest])
    assert 3 in current_segments.values()
    assert re.search(r"2025-12-31 +3 +Then", run_command("show", "guest", guest_id, hotel.config).out)


def test_show_guest_rejects_unknown_id(published_hotel):
    result = run_command("show", "guest", "nobody", "--config", published_hotel.config)
    assert result.status == 2
    assert "No guest nobody" in result.err
