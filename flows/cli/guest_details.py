"""`hotel-rfm show guest`: print the data that explains one guest's segment, or all that is stored of them."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hotel_rfm.config.errors import InputError, mark_private
from hotel_rfm.flows.cli import terminal
from hotel_rfm.flows.cli.published_run import open_published_run, resolve_output_directory
from hotel_rfm.flows.operations.guest_lookup import find_guests, list_spellings, select_intact_runs
from hotel_rfm.flows.storage.output_directory import OutputDirectory, RunType
from hotel_rfm.flows.storage.run_directory import MANIFEST_FILE_NAME, RunDirectory
from hotel_rfm.flows.storage.snapshots import deserialize_state
from hotel_rfm.flows.storage.tables import AUDIT_COLUMNS, GUEST_TABLE_NAMES
from hotel_rfm.transforms.bookings.schema import IS_REFUND
from hotel_rfm.transforms.formatting import format_count, format_grade_ranges, format_integer, format_money
from hotel_rfm.transforms.guests.grades import GRADE_COLUMNS
from hotel_rfm.transforms.guests.rfm import MEASURE_COLUMNS
from hotel_rfm.transforms.money import cast_decimal_to_units

_MAX_PRINTED_BOOKINGS = 50

type _GuestRow = Mapping[str, Any]  # one row of `guest_segments`, by column name


def print_guest_json(request: str, config_path: Path | None, output_override: Path | None) -> None:
    """Print the rows that every table has of the guest whose id or address is `request`, as one JSON object.

    `other_runs` has, by run id, the further rows of the directory's other stored runs. Amounts are strings, so that
    they stay exact. Raise InputError if there is no run, or `request` fits no guest or several.
    """
    directory = resolve_output_directory(config_path, output_override)
    run = open_published_run(directory)
    is_single_run = (directory / MANIFEST_FILE_NAME).exists()
    past_runs = [] if is_single_run else OutputDirectory(directory).list_past_runs(RunType.WHAT_IF, RunType.PUBLISHED)
    other_runs = select_intact_runs(past_runs[::-1])
    guest_id = _find_guest([run, *other_runs], request)
    former_ids = run.scan("former_ids").filter(guest_id=guest_id).collect()["former_id"]
    is_guest = pl.col("guest_id").is_in([guest_id, *former_ids])
    tables = {name: run.scan(name).filter(is_guest).collect() for name in GUEST_TABLE_NAMES}
    further_rows: dict[str, dict[str, object]] = defaultdict(dict)
    for other_run, (name, table) in product(other_runs, tables.items()):
        known_rows = table.drop(AUDIT_COLUMNS).to_dicts()
        other_rows = other_run.scan(name).filter(is_guest).drop(AUDIT_COLUMNS).collect().to_dicts()
        if rows := [row for row in other_rows if row not in known_rows]:
            further_rows[other_run.manifest.run_id][name] = rows
    content: dict[str, object] = {"guest_id": guest_id, "as_of": run.manifest.as_of, "run_id": run.manifest.run_id}
    content |= {name: table.to_dicts() for name, table in tables.items()} | {"other_runs": further_rows}
    print(json.dumps(content, indent=1, default=str))


def print_guest_details(request: str, config_path: Path | None, output_override: Path | None) -> None:
    """Print the segment, grades, nearest centres, forecast, bookings and history of the guest that `request` names.

    A guest without a current segment gets only the bookings and history. Raise InputError if there is no run, or
    `request`, an id or an address, fits no guest or several.
    """
    run = open_published_run(resolve_output_directory(config_path, output_override))
    guest_id = _find_guest([run], request)
    guest_rows, intervals, bookings = pl.collect_all(
        run.scan(table_name).filter(guest_id=guest_id) for table_name in ("guest_segments", "guest_history", "bookings")
    )
    segment_history = run.read("segment_history").sort("as_of")
    if guest_rows.is_empty():
        terminal.print_message(f"Guest {guest_id} has no stay that counts as of {run.manifest.as_of}.\n", "bold")
    else:
        guest = guest_rows.row(0, named=True)
        name_by_id = _get_segment_names(segment_history)
        _print_overview(run, guest, name_by_id)
        _print_grades(run, guest)
        if guest["segment_id"] != run.manifest.snapshot.accounts_id:
            _print_nearest_centres(run, guest_rows.head(1), name_by_id)
        _print_forecast(run, guest)
    _print_bookings(bookings)
    if intervals.height:
        _print_intervals(intervals, segment_history)


def _find_guest(runs: Sequence[RunDirectory], request: str) -> str:
    """Return the id of the guest that `request` names in `runs`. Raise InputError if there is none, or are several."""
    if guest_ids := find_guests(runs, list_spellings([request], runs[0].manifest.source.identity_is_name)):
        return guest_ids[request]
    raise InputError(
        f"No guest {mark_private(request)} is stored as of {runs[0].manifest.as_of}. Ids are text (007 is not 7), and "
        "an address is stored only as a guest id or, for a guest who has stayed, through source.carry."
    )


def _get_segment_names(segment_history: pl.DataFrame, before: date | None = None) -> dict[int, str]:
    """Map each segment id to its last name, or its last before a date. `segment_history` is sorted by `as_of`."""
    earlier_rows = segment_history.filter(pl.col("as_of") < (before or date.max))
    return dict(earlier_rows.select("segment_id", "segment_name").iter_rows())


def _print_overview(run: RunDirectory, guest: _GuestRow, name_by_id: Mapping[int, str]) -> None:
    """Print the guest's segment, dates, totals, carried columns and consent."""
    segment_id = guest["segment_id"]
    terminal.print_message(
        f"Guest {guest['guest_id']} is in segment {segment_id}, {name_by_id[segment_id]}, as of {run.manifest.as_of}.",
        "bold",
    )
    if window_days := run.manifest.settings.rfm.window_days:
        terminal.print_message(f"Only the last {window_days:,} days count.")
    summary = (
        f"First arrived {guest['first_stay']}, last left {guest['last_stay']}. Bookings: {guest['bookings']:,}. "
        f"Nights: {guest['nights']:,}. Next arrival: {guest['next_arrival'] or 'none'}."
    )
    if guest["likely_account"]:
        summary += " It is set apart as an agency or house account; rfm.not_accounts would undo that."
    terminal.print_message(summary)
    for column in run.list_user_columns("guest_segments"):
        terminal.print_message(f"{column}: {guest[column] or ''}")
    if guest["may_contact"] is not None:
        terminal.print_message(f"May be contacted: {'yes' if guest['may_contact'] else 'no'}")
    terminal.print_message()


def _print_grades(run: RunDirectory, guest: _GuestRow) -> None:
    """Print the guest's value and grade for each measure, next to the ranges of all its grades."""
    cutoffs = run.read("grade_cutoffs")
    labels = {
        "recency": "R, days ago",
        "frequency": f"F, {run.manifest.settings.rfm.frequency}",
        "monetary": "M, spent",
    }
    rows = []
    for measure, column in MEASURE_COLUMNS.items():
        value = format_money(guest[column]) if measure == "monetary" else format_integer(guest[column])
        grade_ranges = "; ".join(f"{grade}: {text}" for grade, text in format_grade_ranges(cutoffs, measure).items())
        rows.append([labels[measure], value, guest[GRADE_COLUMNS[measure]], grade_ranges])
    terminal.print_table(["Measure", ">Value", ">Grade", "The grades"], rows)


def _print_nearest_centres(run: RunDirectory, guest: pl.DataFrame, name_by_id: Mapping[int, str]) -> None:
    """Print the two centres nearest to `guest`, a single row of `guest_segments`, by distance in feature space."""
    model = deserialize_state(run.manifest.snapshot).model
    point = model.features.transform_guests(guest.with_columns(cast_decimal_to_units(pl.col("monetary"))))
    distances = np.linalg.norm(model.get_feature_centres() - point, axis=1)
    rows = []
    for label, centre_index in zip(("Nearest", "Next"), np.argsort(distances, kind="stable"), strict=False):
        segment_id = model.segment_ids[centre_index]
        rows.append([label, segment_id, name_by_id.get(segment_id), f"{distances[centre_index]:,.2f}"])
    terminal.print_table(["Centre", ">Id", "Segment", ">Distance"], rows)


def _print_forecast(run: RunDirectory, guest: _GuestRow) -> None:
    """Print the guest's forecast and its inputs, if there is one."""
    if guest["return_chance"] is None:
        return
    horizon_days = run.manifest.settings.forecast.days
    terminal.print_message(
        f"Forecast for the next {horizon_days:,} days: a {guest['return_chance']:.0%} chance "
        f"of a stay, {guest['expected_stays']:.2f} stays and {format_integer(guest['expected_revenue'])} of revenue."
    )
    upcoming_clause = ", and on any booked stay that ends in that time" if guest["next_arrival"] else ""
    terminal.print_message(
        f"It is based on {format_count(guest['stays'], 'stay')} since {guest['first_stay']}, the last "
        f"{format_count(guest['recency_days'], 'day')} ago, on their seasons and spend{upcoming_clause}, "
        "compared with how similar guests returned here.\n"
    )


def _print_bookings(bookings: pl.DataFrame) -> None:
    """Print the last _MAX_PRINTED_BOOKINGS of a guest's `bookings` by check-in, or nothing if there are none.

    A row that is part of no stay shows `refund` or its outcome instead of a stay number.
    """
    if bookings.is_empty():
        return
    outcome = pl.when(IS_REFUND).then(pl.lit("refund")).otherwise("outcome")
    rows = bookings.sort("check_in", "check_out", "booking_id").select(
        pl.coalesce(pl.col("stay_number").cast(pl.String), outcome),
        "booking_id",
        "property",
        "check_in",
        "check_out",
        "amount",
    )
    if rows.height > _MAX_PRINTED_BOOKINGS:
        terminal.print_message(
            f"The last {_MAX_PRINTED_BOOKINGS} of {rows.height:,} bookings. The table bookings has them all."
        )
    terminal.print_table(
        [">Stay", "Booking", "Property", ">Check-in", ">Check-out", ">Amount"],
        ([*cells, format_money(amount)] for *cells, amount in rows.tail(_MAX_PRINTED_BOOKINGS).iter_rows()),
    )


def _print_intervals(intervals: pl.DataFrame, segment_history: pl.DataFrame) -> None:
    """Print the guest's rows of `guest_history`.

    Each shows the name that its segment had when the interval ended, because a later name may describe other guests.
    """
    rows = intervals.sort("valid_from").select("valid_from", "valid_to", "segment_id").iter_rows()
    terminal.print_table(
        ["From", "Until", ">Id", "Segment"],
        (
            [valid_from, valid_to or "now", segment_id, _get_segment_names(segment_history, valid_to).get(segment_id)]
            for valid_from, valid_to, segment_id in rows
        ),
    )
