"""`hotel-rfm show segment` and `hotel-rfm show audience`: print and export lists of guests for campaigns."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.cli import terminal
from hotel_rfm.flows.cli.arguments import GuestListOptions, SegmentSelector
from hotel_rfm.flows.cli.published_run import open_published_run, resolve_output_directory
from hotel_rfm.flows.export.file_formats import write_csv
from hotel_rfm.flows.export.xlsx import write_workbook
from hotel_rfm.flows.runtime.filesystem import replace_atomically
from hotel_rfm.flows.storage.protected_files import InputFiles, validate_destination
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.transforms.formatting import format_count, format_money


def list_segment_guests(
    selectors: Sequence[SegmentSelector],
    config_path: Path | None,
    output_override: Path | None,
    options: GuestListOptions,
) -> None:
    """Print the published run's guests in the selected segments, and export them if `options.export_path` is set.

    Guests who may not be contacted are omitted. Selecting the accounts' segment by its id implies
    `options.include_accounts`; `all` does not. Raise InputError if there is no run, the export path is invalid, or a
    segment id is unknown and `all` is not selected.
    """
    run = _open_run(config_path, output_override, options.export_path)
    name_by_id = dict(run.read("segments").select("segment_id", "segment_name").iter_rows())
    segment_ids = list(name_by_id if "all" in selectors else dict.fromkeys(selectors))
    if unknown_ids := [segment_id for segment_id in segment_ids if segment_id not in name_by_id]:
        known_ids = ", ".join(map(str, sorted(name_by_id)))
        raise InputError(f"There is no segment {unknown_ids[0]}. The ids are {known_ids}.")
    if len(segment_ids) == 1:
        title = f"Segment {segment_ids[0]}, {name_by_id[segment_ids[0]]}"
    else:
        title = f"Segments {', '.join(map(str, segment_ids))}"
    if run.manifest.snapshot.accounts_id in selectors:
        options = replace(options, include_accounts=True)
    _list_guests(run, title, run.scan("guest_segments").filter(pl.col("segment_id").is_in(segment_ids)), options)


def list_audience_guests(
    audience_name: str, config_path: Path | None, output_override: Path | None, options: GuestListOptions
) -> None:
    """Print the published run's guests in an audience, and export them if `options.export_path` is set.

    Raise InputError if there is no run, it has no such audience, or the export path is invalid.
    """
    run = _open_run(config_path, output_override, options.export_path)
    audiences = run.manifest.audiences
    if audience_name not in audiences:
        known_audiences = f"The published ones are {', '.join(audiences)}" if audiences else "None is published"
        raise InputError(
            f"There is no audience {audience_name}. {known_audiences}. Add it under `audiences` in the config, and run."
        )
    memberships = run.scan("audiences").filter(audience=audience_name)
    guests = run.scan("guest_segments").join(memberships, on="guest_id", how="semi")
    _list_guests(run, f"Audience {audience_name}", guests, options, audiences[audience_name].no_consent_count)


def _open_run(config_path: Path | None, output_override: Path | None, export_path: Path | None) -> RunDirectory:
    """Open the published run. Raise InputError if there is none, or if a list cannot be written to `export_path`."""
    run = open_published_run(resolve_output_directory(config_path, output_override))
    if export_path:
        if export_path.suffix.lower() not in (".csv", ".xlsx") or not export_path.parent.is_dir():
            raise InputError(f"--out {export_path} must be a .csv or .xlsx file in an existing directory.")
        validate_destination(export_path, InputFiles.collect(config_path, run))
    return run


def _list_guests(
    run: RunDirectory, title: str, guests: pl.LazyFrame, options: GuestListOptions, prior_no_consent_count: int = 0
) -> None:
    """Filter `guests`, sort them by descending `monetary`, export them if requested, and print the first ones.

    Args:
        run: The published run.
        title: The heading of the printed list.
        guests: Rows of `guest_segments`. Those who may not be contacted are excluded, and by default so are accounts.
        options: The filters, the export path and the number of guests to print.
        prior_no_consent_count: The number of guests without consent who are already absent from `guests`.
    """
    if options.no_coming_booking:
        guests = guests.filter(pl.col("next_arrival").is_null())
    if options.entered_since:
        guests = guests.filter(pl.col("segment_since") >= options.entered_since)
    is_excluded_account = pl.col("likely_account") & (not options.include_accounts)
    has_no_consent = pl.col("may_contact").eq_missing(False) & ~is_excluded_account
    is_listed = ~is_excluded_account & ~has_no_consent
    counts = guests.select(listed=is_listed.sum(), accounts=is_excluded_account.sum(), no_consent=has_no_consent.sum())
    listed_count, account_count, no_consent_count = counts.collect().row(0)
    no_consent_count += prior_no_consent_count

    carried_columns = run.list_user_columns("guest_segments")
    leading_columns = pl.selectors.by_name("guest_id", *carried_columns)
    listed_guests = (
        guests.filter(is_listed)
        .sort("monetary", "guest_id", descending=[True, False])
        .select(leading_columns, ~leading_columns)
    )
    if options.export_path:
        _export_guests(listed_guests, options.export_path)

    terminal.print_message(f"{title}, as of {run.manifest.as_of}: {format_count(listed_count, 'guest')}.\n", "bold")
    if listed_count:
        _print_guests(listed_guests.head(options.limit).collect(), carried_columns, run.manifest.settings.rfm.frequency)
    if account_count:
        terminal.print_message(f"Likely accounts left out: {account_count:,}. --include-accounts lists them.")
    if no_consent_count:
        terminal.print_message(f"Left out because they may not be contacted: {no_consent_count:,}.")
    if options.export_path:
        terminal.print_message(f"Wrote {format_count(listed_count, 'guest')} to {options.export_path}.")
    elif listed_count > options.limit:
        terminal.print_message(
            f"These are the first {options.limit}. --out list.csv or --out list.xlsx writes them all."
        )


def _print_guests(guests: pl.DataFrame, carried_columns: Sequence[str], frequency_unit: str) -> None:
    """Print rows of `guest_segments`. Carried values go below the id, so that any number of them fits the width."""
    terminal.print_table(
        ["Guest", ">Seg.", ">Spent", f">{frequency_unit.capitalize()}", ">Last stay", ">Next stay"],
        (
            [
                "\n".join([guest["guest_id"], *(f"  {guest[column]}" for column in carried_columns if guest[column])]),
                guest["segment_id"],
                format_money(guest["monetary"]),
                guest["frequency"],
                guest["last_stay"],
                guest["next_arrival"],
            ]
            for guest in guests.iter_rows(named=True)
        ),
    )


def _export_guests(guests: pl.LazyFrame, path: Path) -> None:
    """Write `guests` to `path` atomically, as CSV or xlsx by its suffix. A new file is accessible only to its owner."""
    with replace_atomically(path, private=True) as temp_path:
        if path.suffix.lower() == ".csv":
            write_csv(guests, temp_path)
        else:
            write_workbook({"guests": guests}, temp_path)
