"""The sections of report.html, in page order: the dataclasses that the templates read, and their builders."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from inspect import signature
from typing import Any

import polars as pl
import yaml
from markupsafe import Markup

from hotel_rfm.config.settings import Measure
from hotel_rfm.flows.report import charts
from hotel_rfm.flows.report.presentation import BREAKDOWN_COLOURS, NULL_VALUE_COLOUR, OTHER_VALUES_COLOUR
from hotel_rfm.flows.storage.manifest import FileRecord, RunManifest
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.transforms.bookings.outcomes import OUTCOMES
from hotel_rfm.transforms.formatting import format_grade_ranges
from hotel_rfm.transforms.report_figures import (
    RETURN_WINDOW,
    choose_comparison_dates,
    compute_return_rates,
    count_transitions_since,
    sample_dates_evenly,
    sum_revenue_by_value,
)
from hotel_rfm.transforms.segments.chart_data import ChartData

_MAX_LABEL_CHARACTERS = 60
_MAX_CHART_DATES = 24
_MAX_TRANSITIONS_PER_PERIOD = 4
_MAX_UNGROUPED_FILES = 12
_MAX_FILE_GROUPS = 40
_MAX_ERROR_GROUPS = 40
_MAX_DISTANCE_MATRIX_SEGMENTS = 30


def _convert_rows[Row](frame: pl.DataFrame, row_type: type[Row]) -> list[Row]:
    """Return the rows of `frame` as instances of the dataclass `row_type`, whose fields name the columns to read."""
    return [row_type(*row) for row in frame.select(*signature(row_type).parameters).iter_rows()]


# Summary and segments


@dataclass(frozen=True)
class Summary:
    """The headline totals over all segments."""

    revenue: Decimal  # including `account_revenue`
    account_revenue: Decimal
    account_count: int
    expected_revenue: Decimal | None  # None if the run has no forecast
    repeat_guest_fraction: float | None  # excluding the accounts segment


@dataclass(frozen=True)
class SegmentCard:
    """The columns of the `segments` table that a segment's card shows."""

    segment_id: int
    segment_name: str
    description: str | None
    suggested_action: str
    guests: int
    guest_share: float
    revenue: Decimal
    revenue_share: float | None
    expected_revenue: Decimal | None


def build_summary(segments: pl.DataFrame) -> Summary:
    """Sum the `segments` table into the headline totals."""
    repeat_guest_fraction = pl.col("repeat_share").dot("guests") / pl.sum("guests")
    guest_segments = segments.filter(~pl.col("is_accounts").fill_null(False))
    totals = segments.select(
        pl.sum("revenue", "account_revenue"),
        account_count=pl.sum("likely_accounts"),
        expected_revenue=pl.when(pl.count("expected_revenue") > 0).then(pl.sum("expected_revenue")),
    )
    return Summary(
        **totals.row(0, named=True),
        repeat_guest_fraction=guest_segments.select(repeat_guest_fraction).fill_nan(None).item(),
    )


def build_segment_cards(segments: pl.DataFrame) -> list[SegmentCard]:
    """Return a card for each row of the `segments` table, in the same order."""
    return _convert_rows(segments, SegmentCard)


# Revenue breakdowns


@dataclass(frozen=True)
class BreakdownEntry:
    """The counted bookings with one value of the breakdown's column, with any other value, or with null."""

    value_index: int  # see `sum_revenue_by_value`
    label: str
    colour: str
    booking_count: int
    revenue: Decimal
    # Of the sum of the positive revenues. It is 0 if refunds make `revenue` negative, which a bar cannot show.
    revenue_fraction: float


@dataclass(frozen=True)
class Breakdown:
    """Revenue by the values of one column of `bookings`: the property, or one of `source.dimensions`."""

    column: str
    entries: list[BreakdownEntry]  # over all segments; empty if no value may be shown
    entries_by_segment: dict[int, list[BreakdownEntry]]
    has_other_values: bool


def build_breakdown(bookings: pl.LazyFrame, column: str, values: list[str], segment_ids: Iterable[int]) -> Breakdown:
    """Break the revenue of the `bookings` table down by `column`. `values` come from `select_breakdown_values`.

    Only counted bookings are summed. Other values and nulls get one entry each. If `values` is empty, there are no
    entries.
    """
    if not values:
        return Breakdown(column, entries=[], entries_by_segment={}, has_other_values=False)
    labels = [*map(_truncate_label, values), "All others" if "Other" in values else "Other", "Not recorded"]
    colours = [*BREAKDOWN_COLOURS[: len(values)], OTHER_VALUES_COLOUR, NULL_VALUE_COLOUR]

    def build_entries(totals: pl.DataFrame) -> list[BreakdownEntry]:
        """Return an entry for each row of `totals`, by `value_index`, with its fraction of the positive revenues."""
        rows = totals.select("value_index", "booking_count", "revenue").sort("value_index").rows()
        positive_revenue = sum(revenue for _, _, revenue in rows if revenue > 0)
        return [
            BreakdownEntry(
                value_index=index,
                label=labels[index],
                colour=colours[index],
                booking_count=booking_count,
                revenue=revenue,
                revenue_fraction=float(revenue / positive_revenue) if revenue > 0 else 0.0,
            )
            for index, booking_count, revenue in rows
        ]

    totals = sum_revenue_by_value(bookings, column, values)
    return Breakdown(
        column,
        entries=build_entries(totals.group_by("value_index").agg(pl.sum("booking_count", "revenue"))),
        entries_by_segment={
            segment_id: build_entries(totals.filter(segment_id=segment_id)) for segment_id in segment_ids
        },
        has_other_values=len(values) in totals["value_index"],
    )


def _truncate_label(value: str) -> str:
    """Return `value`, truncated if necessary to _MAX_LABEL_CHARACTERS including a final ellipsis."""
    return value if len(value) <= _MAX_LABEL_CHARACTERS else value[: _MAX_LABEL_CHARACTERS - 1] + "…"


# Return rates


@dataclass(frozen=True)
class CohortReturnRate:
    """A row of `compute_return_rates`."""

    cohort: int | str  # the year of the first stay, or the home property
    guest_count: int
    return_rate: float


@dataclass(frozen=True)
class ReturnRates:
    """The fractions of guests whose second stay started within RETURN_WINDOW of their first."""

    max_first_stay_date: date  # later first stays have not had the full window
    by_year: list[CohortReturnRate]
    by_property: list[CohortReturnRate]  # empty unless at least two properties may be shown


def build_return_rates(run: RunDirectory, first_stay_counts: pl.DataFrame, properties: list[str]) -> ReturnRates | None:
    """Return the rates by year of first stay, and by home property for those in `properties`.

    `first_stay_counts` is the result of `count_first_stays`. Return None if `second_stay` is null for repeat guests,
    because every rate would then be a false 0. Rates by property need at least two `properties`.
    """
    if not first_stay_counts["returned_count"].sum() and _is_second_stay_null_for_repeat_guests(run):
        return None
    as_of, by_property = run.manifest.as_of, []
    if len(properties) > 1:
        property_rates = compute_return_rates(first_stay_counts, as_of, pl.col("home_property"))
        by_property = _convert_rows(property_rates.filter(pl.col("cohort").is_in(properties)), CohortReturnRate)
    year_rates = compute_return_rates(first_stay_counts, as_of, pl.col("first_stay").dt.year())
    return ReturnRates(as_of - RETURN_WINDOW, _convert_rows(year_rates, CohortReturnRate), by_property)


def _is_second_stay_null_for_repeat_guests(run: RunDirectory) -> bool:
    """Return whether `second_stay` is null for the first guest with several stays, or False if there is none."""
    repeat_guests = run.scan("guest_segments").filter(pl.col("stays") > 1)
    return repeat_guests.select("second_stay").head(1).collect()["second_stay"].has_nulls()


# Growth and transitions


@dataclass(frozen=True)
class SegmentTransition:
    """A row of `count_transitions_since`."""

    from_segment_id: int
    to_segment_id: int
    from_name: str
    to_name: str
    transition_count: int


@dataclass(frozen=True)
class ComparisonPeriod:
    """The changes between an earlier as-of date and the current one."""

    name: str  # "run", "month", "quarter" or "year"
    start_date: date
    start_guest_count: int
    transition_counts: Counter[str]  # by `transitions.cause`
    top_transitions: list[SegmentTransition]


@dataclass(frozen=True)
class SegmentSeries:
    """One segment's size on several as-of dates."""

    segment_id: int
    name: str  # the latest
    is_retired: bool
    guest_counts: dict[date, int] = field(default_factory=dict)
    earlier_names: dict[str, date] = field(default_factory=dict)  # each with the latest of the dates that had it


@dataclass(frozen=True)
class Growth:
    """The table of changes in segment size, the chart of sizes, and the most frequent transitions."""

    periods: list[ComparisonPeriod]
    table_series: list[SegmentSeries]  # on the current as-of date and on the periods' start dates
    chart: Markup | None
    chart_series: list[SegmentSeries]  # on the chart's dates, for its legend


def build_growth(run: RunDirectory) -> Growth | None:
    """Compare `run` with earlier as-of dates in its `segment_history`. Return None if there are none.

    The chart shows at most _MAX_CHART_DATES evenly sampled dates.
    """
    as_of = run.manifest.as_of
    history = run.scan("segment_history").select("as_of", "segment_id", "segment_name", "rank", "guests").collect()
    run_dates = history["as_of"].unique().to_list()
    start_dates = choose_comparison_dates(run_dates, as_of)
    if not start_dates:
        return None
    transitions = run.read("transitions")
    table_history = history.filter(pl.col("as_of").is_in([as_of, *start_dates.values()]))
    chart_history = history.filter(pl.col("as_of").is_in(sample_dates_evenly(run_dates, _MAX_CHART_DATES)))
    chart_series = _build_segment_series(chart_history, as_of)
    return Growth(
        periods=[_build_period(name, start_date, history, transitions) for name, start_date in start_dates.items()],
        table_series=_build_segment_series(table_history, as_of),
        chart=charts.draw_segment_sizes(chart_history, [series.segment_id for series in chart_series]),
        chart_series=chart_series,
    )


def _build_period(name: str, start_date: date, history: pl.DataFrame, transitions: pl.DataFrame) -> ComparisonPeriod:
    """Return the guest count on `start_date`, and the transitions after it.

    They are counted by cause, and the _MAX_TRANSITIONS_PER_PERIOD most frequent ones are listed.
    """
    counts_by_cause = transitions.filter(pl.col("as_of") > start_date).group_by("cause").agg(pl.sum("guests"))
    top_transitions = count_transitions_since(transitions, history, start_date).head(_MAX_TRANSITIONS_PER_PERIOD)
    return ComparisonPeriod(
        name=name,
        start_date=start_date,
        start_guest_count=int(history.filter(as_of=start_date)["guests"].sum()),
        transition_counts=Counter(dict(counts_by_cause.iter_rows())),
        top_transitions=_convert_rows(top_transitions, SegmentTransition),
    )


def _build_segment_series(history: pl.DataFrame, as_of: date) -> list[SegmentSeries]:
    """Return a series for each segment in `history`: those of `as_of` by rank, followed by the retired ones."""
    series_by_id: dict[int, SegmentSeries] = {}
    latest_first = history.sort("as_of", "rank", descending=[True, False]).drop("rank")
    for run_date, segment_id, name, guest_count in latest_first.iter_rows():
        series = series_by_id.setdefault(segment_id, SegmentSeries(segment_id, name, is_retired=run_date < as_of))
        series.guest_counts[run_date] = guest_count
        if name != series.name:
            series.earlier_names.setdefault(name, run_date)
    return list(series_by_id.values())


# Guest details


@dataclass(frozen=True)
class GuestDetails:
    """The collapsed section with the scatter plots, the grid of grades and the histograms."""

    frequency_unit: str
    sample_size: int  # guests in each scatter plot
    scatter_plots: list[Markup]
    grade_ranges: dict[Measure, dict[int, str]]  # the text of each grade's range
    guest_counts_by_grades: dict[tuple[int, int], int]  # keyed by (R grade, F grade)
    histograms: dict[Measure, Markup | None]


def build_guest_details(manifest: RunManifest, chart_data: ChartData, segment_names: Mapping[int, str]) -> GuestDetails:
    """Draw the charts of `chart_data`, with the grade cutoffs of the manifest's snapshot."""
    frequency_unit, features = manifest.settings.rfm.frequency, manifest.snapshot.features
    axis_titles: dict[Measure, str] = {
        "recency": "Days since the last stay",
        "frequency": frequency_unit.capitalize(),
        "monetary": "Spent",
    }
    return GuestDetails(
        frequency_unit=frequency_unit,
        sample_size=chart_data.sample.height,
        scatter_plots=charts.draw_guest_scatters(
            chart_data.sample, segment_names, features.money_floor, frequency_unit
        ),
        grade_ranges={measure: format_grade_ranges(chart_data.grade_cutoffs, measure) for measure in axis_titles},
        guest_counts_by_grades={
            (r_grade, f_grade): guest_count for r_grade, f_grade, guest_count in chart_data.grade_grid.iter_rows()
        },
        histograms={
            measure: charts.draw_histogram(
                histogram, features.cutoffs[measure], axis_titles[measure], is_log_scale=measure != "recency"
            )
            for measure, histogram in chart_data.histograms.items()
        },
    )


# Source audit


@dataclass(frozen=True)
class LedgerRow:
    """A row of the `row_ledger` table."""

    outcome: str
    rows: int
    amount: Decimal | None

    @property
    def description(self) -> str:
        """The explanation of `outcome`."""
        return OUTCOMES[self.outcome]


@dataclass(frozen=True)
class RowErrorGroup:
    """The rows of `unreadable_rows` that have the same file, column and reason."""

    file: str
    column: str | None
    reason: str
    row_count: int


@dataclass(frozen=True)
class SourceAudit:
    """The collapsed section that accounts for every source row and shows how each file was read."""

    ledger: list[LedgerRow]
    file_groups: list[list[FileRecord]]  # each group is one line of the table
    error_groups: list[RowErrorGroup]  # the largest first


def build_source_audit(run: RunDirectory) -> SourceAudit:
    """Summarize the run's `row_ledger`, its source files and its `unreadable_rows`.

    Only the _MAX_ERROR_GROUPS largest error groups and the first _MAX_FILE_GROUPS file groups are included.
    """
    error_groups = (
        run.scan("unreadable_rows")
        .group_by("file", "column", "reason")
        .agg(row_count=pl.len())
        .sort("row_count", "file", "column", "reason", descending=[True, False, False, False])
        .head(_MAX_ERROR_GROUPS)
        .collect()
    )
    return SourceAudit(
        ledger=_convert_rows(run.read("row_ledger"), LedgerRow),
        file_groups=_group_files(run.manifest.source.files),
        error_groups=_convert_rows(error_groups, RowErrorGroup),
    )


def _group_files(files: list[FileRecord]) -> list[list[FileRecord]]:
    """Group `files` by name or, if there are over _MAX_UNGROUPED_FILES, by format and column mapping.

    Years of daily files then form one group. Only the first _MAX_FILE_GROUPS groups are returned.
    """
    groups: dict[str, list[FileRecord]] = {}
    for file in files:
        key = file.file if len(files) <= _MAX_UNGROUPED_FILES else repr((file.metadata, file.columns))
        groups.setdefault(key, []).append(file)
    return list(groups.values())[:_MAX_FILE_GROUPS]


# Method and settings


@dataclass(frozen=True)
class FitStatistics:
    """The columns of the `runs` table that describe the k-means fit."""

    guests: int
    k: int
    xi: float
    algorithm: str
    features: str
    start: str
    iterations: int
    converged: bool
    jc: float
    alpha: float
    silhouette: float | None


@dataclass(frozen=True)
class Method:
    """The collapsed section with the fit, the distances between centres, the step durations and the settings."""

    fit: FitStatistics
    distance_count: int  # distances computed over all iterations
    jc_chart: Markup | None
    matrix_segment_ids: list[int]  # the rows and columns of the distance matrix
    centre_distances: dict[tuple[int, int], float]  # keyed by pairs of segment ids, in both orders
    seconds_by_step: Mapping[str, float]
    settings_yaml: str


def build_method(run: RunDirectory, segment_ids: Iterable[int], seconds_by_step: Mapping[str, float]) -> Method:
    """Describe the fit and the recorded settings of `run`. `segment_ids` are in rank order.

    The distance matrix has the first _MAX_DISTANCE_MATRIX_SEGMENTS of them, excluding the accounts segment.
    """
    manifest, iterations = run.manifest, run.read("iterations")
    cluster_ids = [segment_id for segment_id in segment_ids if segment_id != manifest.snapshot.accounts_id]
    distances = run.read("centre_distances").select("segment_id", "other_segment_id", "distance")
    settings = _drop_empty_settings(manifest.settings.model_dump(mode="json"))
    return Method(
        fit=_convert_rows(run.read("runs").filter(as_of=manifest.as_of), FitStatistics)[0],
        distance_count=int(iterations["distances"].sum()),
        jc_chart=charts.draw_line_chart(
            iterations["iteration"].to_list(), iterations["jc"].to_list(), "Iteration", "Jc"
        ),
        matrix_segment_ids=cluster_ids[:_MAX_DISTANCE_MATRIX_SEGMENTS],
        centre_distances={
            pair: distance
            for segment_id, other_id, distance in distances.iter_rows()
            for pair in ((segment_id, other_id), (other_id, segment_id))
        },
        seconds_by_step=seconds_by_step,
        settings_yaml=yaml.safe_dump(settings, allow_unicode=True, sort_keys=False, default_flow_style=None),
    )


def _drop_empty_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Recursively remove nulls, empty lists and empty mappings, including sections that this leaves empty."""
    pruned = {key: _drop_empty_settings(value) if isinstance(value, dict) else value for key, value in settings.items()}
    return {key: value for key, value in pruned.items() if value not in (None, [], {})}
