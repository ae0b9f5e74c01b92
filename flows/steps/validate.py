"""The validate step: stops a run whose source differs from the previous run's far more than a hotel's does normally."""

from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

from hotel_rfm.config.errors import InputError, mark_private
from hotel_rfm.config.roles import CANCELLATION_ROLES
from hotel_rfm.config.settings import Settings
from hotel_rfm.flows.runtime.workspace import Workspace
from hotel_rfm.flows.steps.carry_over import find_expired_ids
from hotel_rfm.flows.steps.compare import BookingComparison
from hotel_rfm.flows.steps.freshness import FreshnessResult, check_freshness, get_previous_activity
from hotel_rfm.flows.steps.resolve import ResolvedBookings
from hotel_rfm.flows.storage.manifest import RunManifest, SourceRecord, compute_setting_digests
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.flows.storage.run_plan import RunPlan
from hotel_rfm.flows.storage.tables import TABLES
from hotel_rfm.transforms.bookings.currency import AMBIGUOUS_SYMBOLS, format_currency_label
from hotel_rfm.transforms.bookings.property_renames import rename_properties
from hotel_rfm.transforms.guests.id_changes import select_plausible_merges
from hotel_rfm.transforms.money import cast_to_decimal
from hotel_rfm.transforms.quality import baselines, changes

_MAX_DAYS_WITHOUT_NEW_BOOKINGS = 45
_MAX_LISTED_FINDING_COUNT = 6
_MONITORED_ROLES = {"status", *CANCELLATION_ROLES, "booking_id", "property", "check_in", "check_out"}


@dataclass(frozen=True)
class ValidationResult:
    """This run's rows of the tables `daily_totals` and `source_changes`, and the freshness of its source."""

    daily_totals: pl.DataFrame
    source_changes: pl.DataFrame
    freshness: FreshnessResult


def validate_bookings(
    workspace: Workspace, bookings: ResolvedBookings, comparison: BookingComparison | None, plan: RunPlan
) -> ValidationResult:
    """Count the changes since `plan.previous_run`, and carry its baselines forward.

    Raise InputError, with all findings, if a change is excessive or the source's form has changed. A forced run does
    not raise, and resets the baselines. Without a previous run or a comparison, there is nothing to count.
    """
    totals = bookings.daily_totals.with_columns(baseline_bookings="bookings", baseline_revenue="revenue")
    freshness = check_freshness(workspace.settings, bookings, comparison, plan)
    if not (plan.previous_run and comparison):
        return ValidationResult(_cast_totals(totals), pl.DataFrame(schema=TABLES["source_changes"].schema), freshness)
    settings, previous_run, previous = workspace.settings, plan.previous_run, plan.previous_run.manifest
    window_start = plan.as_of - timedelta(window_days) if (window_days := settings.rfm.window_days) else date.min
    is_in_window = pl.col("check_out") >= window_start

    # These sets can have millions of ids. `is_in` would index them again for each partition, so they are joined.
    merged_ids = select_plausible_merges(comparison.id_changes).lazy().select(guest_id="former_id", is_merged=True)
    expired_ids = find_expired_ids(workspace, comparison, plan.as_of).to_frame("guest_id").lazy()
    pairs = comparison.pairs.filter(is_in_window).join(expired_ids, on="guest_id", how="anti")
    previous_totals = baselines.compute_previous_totals(bookings.daily_totals, pairs)
    changed_on = {name: record.changed_on for name, record in get_previous_activity(previous, comparison).items()}
    pairs, period_totals = (
        changes.add_periods(rows, previous_totals, changed_on, previous.as_of)
        for rows in (pairs, previous_totals.lazy().filter(is_in_window))
    )
    pairs = pairs.join(merged_ids, on="guest_id", how="left").with_columns(pl.col("is_merged").fill_null(False))
    counts = changes.count_changes(pairs)

    if not workspace.job.force:
        if not comparison.is_by_guest:
            stored_totals = previous_run.scan("daily_totals").with_columns(
                pl.selectors.decimal().to_physical(), rename_properties(comparison.property_renames)
            )
            totals = baselines.carry_baselines(
                bookings.daily_totals, previous_totals, stored_totals.collect(), previous.as_of
            )
        excessive = changes.find_excessive_changes(counts, period_totals.collect())
        findings = [
            *_find_clock_jump(settings, plan.as_of, bookings, previous),
            *_find_form_changes(previous, bookings.source),
            *_describe_changes(excessive, pairs, totals.filter(is_in_window), previous.as_of, comparison),
        ]
        if findings:
            raise InputError(_format_error(findings, settings, bookings.source, previous))
    source_changes = _build_changes_table(counts, comparison, previous_run, plan.as_of)
    return ValidationResult(_cast_totals(totals), source_changes, freshness)


def _describe_changes(
    excessive: pl.DataFrame,
    pairs: pl.LazyFrame,
    totals: pl.DataFrame,
    previous_as_of: date,
    comparison: BookingComparison,
) -> list[str]:
    """Describe a loss of the oldest bookings, and the `excessive` changes or, if there are none, any drift of `totals`.

    The first change has examples from `pairs`, which are private.
    """
    scoped_texts = excessive.select("property", "text").rows() or baselines.find_drift(totals, previous_as_of)
    findings = [
        f"{f'At {comparison.property_names.get(name, name)}' if name else 'In all'}, {text}."
        for name, text in scoped_texts
    ]
    if excessive.height:
        change, period, name = excessive.select("change", "period", "property").row(0)
        pairs = pairs.filter(property=name) if name else pairs
        pairs = pairs.with_columns(
            rename_properties(comparison.property_names, x) for x in ("property", "new_property")
        )
        examples = changes.format_examples(pairs, change, period)
        findings[0] += " For example:" + mark_private("".join(f"\n    {example}" for example in examples))
    if start_dates := baselines.find_truncated_start(totals):
        findings.insert(
            0,
            f"The first check-out has moved from {start_dates[0]} to {start_dates[1]}. If the export is a rolling "
            "window, export the full history, keep the older exports beside it, or set rfm.window_days to at most the "
            "days that it covers. If the property system deletes entire guests, check source.retention_days.",
        )
    return findings


def _find_clock_jump(settings: Settings, as_of: date, bookings: ResolvedBookings, previous: RunManifest) -> list[str]:
    """Return a finding if both runs take `as_of` from the clock, which has advanced far beyond the export."""
    previous_check_out, current_check_out = previous.snapshot.latest_check_out, bookings.latest_check_out
    uses_clock = settings.as_of in (None, "today") and previous.settings.as_of in (None, "today")
    if not (uses_clock and previous_check_out and current_check_out) or current_check_out > previous_check_out:
        return []
    if (as_of - max(previous_check_out, previous.as_of)).days <= _MAX_DAYS_WITHOUT_NEW_BOOKINGS:
        return []
    return [f"The system date is {as_of}, but the export has no later booking than before. The clock may be wrong."]


def _find_form_changes(previous_manifest: RunManifest, current: SourceRecord) -> list[str]:
    """Return a finding for another currency, a missing column, and a file that ends in mid-line."""
    previous, findings = previous_manifest.source, []
    if len({previous.currency, current.currency} - {None, *AMBIGUOUS_SYMBOLS}) > 1:
        before, now = (format_currency_label(str(source.currency)) for source in (previous, current))
        findings.append(f"The currency has changed from {before} to {now}.")
    previous_roles, current_roles = (
        _MONITORED_ROLES.intersection(*(file.columns for file in source.files if file.row_count))
        for source in (previous, current)
    )
    ignored_roles = {"cancelled_at"} if "status" in current_roles else set()  # a status column takes its place
    for role in sorted(previous_roles - current_roles - ignored_roles):
        file_name = next(file.file for file in current.files if file.row_count and role not in file.columns)
        findings.append(f"{file_name} has no {role} column, but every file had one before.")
    had_line_endings = all(file.metadata.delimiter and not file.metadata.ends_mid_line for file in previous.files)
    if had_line_endings and previous_manifest.setting_digests:  # format version 1 recorded neither
        truncated_names = (file.file for file in current.files if file.metadata.ends_mid_line)
        findings += (f"{name} ends in the middle of a line, so it may be truncated." for name in truncated_names)
    return findings


def _format_error(findings: list[str], settings: Settings, source: SourceRecord, previous: RunManifest) -> str:
    """Return the message of a stopped run: the first `findings`, the settings that have changed, and what to do."""
    lines = [f"The source has changed unusually since the run as of {previous.as_of}:"]
    lines += (f"  {finding}" for finding in findings[:_MAX_LISTED_FINDING_COUNT])
    if len(findings) > _MAX_LISTED_FINDING_COUNT:
        lines.append(f"  And {len(findings) - _MAX_LISTED_FINDING_COUNT:,} more.")
    digests = compute_setting_digests(settings)
    if any(source.identity_is_name) and not any(previous.source.identity_is_name):
        lines.append("The guest column is now read as names, in lower case. `source.identity: id` keeps the old ids.")
    if names := sorted(
        name for name, digest in previous.setting_digests.items() if digests.get(name, digest) != digest
    ):
        lines.append(f"These settings have changed too: {', '.join(names)}.")
    lines.append("Nothing was published. Check the export or, if the change is correct, run again with --force.")
    return "\n".join(lines)


def _build_changes_table(
    counts: pl.DataFrame, comparison: BookingComparison, previous_run: RunDirectory, as_of: date
) -> pl.DataFrame:
    """Return the rows of `source_changes` for `as_of`. A repeated run adds its `counts` to those of the earlier one."""
    rows = counts.select(
        rename_properties(comparison.property_names),
        pl.col("change").replace("merged", "moved"),
        "bookings",
        cast_to_decimal(pl.col("amount"), totals=True),
    )
    if comparison.is_by_guest:  # the counts are not of bookings
        return rows.clear()
    earlier_rows = previous_run.scan("source_changes").filter(as_of=as_of).select(rows.columns).collect()
    return pl.concat([earlier_rows, rows]).group_by("property", "change").sum().sort("property", "change")


def _cast_totals(totals: pl.DataFrame) -> pl.DataFrame:
    """Return the table `daily_totals`: `totals` in order, with decimal revenues."""
    revenues = cast_to_decimal(pl.col("revenue", "baseline_revenue"), totals=True)
    return totals.sort(baselines.DAILY_KEY).with_columns(revenues)
