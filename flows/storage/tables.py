"""The declaration of every published table. Writing, erasure, export and the data dictionary all derive from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from hotel_rfm.config.errors import InputError
from hotel_rfm.config.settings import SourceSettings
from hotel_rfm.flows.runtime.runner import Step
from hotel_rfm.transforms.money import MONEY_DTYPE, MONEY_TOTAL_DTYPE

TEXT = pl.String()
SMALLINT = pl.Int16()
INTEGER = pl.Int32()
BIGINT = pl.Int64()
DOUBLE = pl.Float64()
BOOLEAN = pl.Boolean()
DATE = pl.Date()
TIMESTAMP = pl.Datetime("us", "UTC")
SQL_TYPES: dict[pl.DataType, str] = {
    TEXT: "text",
    SMALLINT: "smallint",
    INTEGER: "integer",
    BIGINT: "bigint",
    DOUBLE: "double precision",
    BOOLEAN: "boolean",
    DATE: "date",
    TIMESTAMP: "timestamptz",
    MONEY_DTYPE: "numeric(18,4)",
    MONEY_TOTAL_DTYPE: "numeric(38,4)",
}
# The steps that have a `runs.seconds_*` column.
TIMED_STEPS = (Step.EXTRACT_ROWS, Step.RESOLVE_BOOKINGS, Step.MEASURE_RFM, Step.CLUSTER_GUESTS, Step.TRACK_TRANSITIONS)
_MAX_COLUMN_NAME_BYTES = 63  # PostgreSQL truncates longer identifiers


@dataclass(frozen=True)
class ColumnSpec:
    """The type of a column, and its description for database comments and the data dictionary."""

    dtype: pl.DataType
    description: str


@dataclass(frozen=True, kw_only=True)
class TableSpec:
    """The declaration of one published table."""

    grain: str  # completes the sentence "One row per ..."
    key: tuple[str, ...]  # empty if the table has no unique key
    data_columns: dict[str, ColumnSpec]  # without `AUDIT_COLUMNS`
    contains_guest_ids: bool = False  # whether `forget` erases rows by the column `guest_id`
    finalized_by: str | None = None  # for a history table, the date column that `is_finalized` tests
    is_key_nullable: bool = False
    user_column_spec: ColumnSpec | None = None  # applies to each column that the settings add

    @property
    def columns(self) -> dict[str, ColumnSpec]:
        """All declared columns, in their stored order."""
        return self.data_columns | AUDIT_COLUMNS

    @property
    def schema(self) -> dict[str, pl.DataType]:
        """The type of each declared column."""
        return {name: column.dtype for name, column in self.columns.items()}

    @property
    def is_history(self) -> bool:
        """Whether the table accumulates rows from run to run."""
        return self.finalized_by is not None

    def is_finalized(self, as_of: date) -> pl.Expr:
        """Return a mask of the rows that a run for `as_of` copies unchanged from the previous run.

        Those are the rows whose `finalized_by` date is before `as_of`. The mask is null where that date is null, and
        false if the table is not a history table.
        """
        return (pl.col(self.finalized_by) < as_of) if self.finalized_by else pl.lit(False)


AUDIT_COLUMNS = {
    "run_id": ColumnSpec(TEXT, "The run that wrote the row."),
    "as_of": ColumnSpec(DATE, "That run's as-of date."),
}
_GUEST_ID = ColumnSpec(TEXT, "The guest, after any merging of profiles.")
_SEGMENT_ID = ColumnSpec(INTEGER, "The segment. An id keeps its meaning from run to run and is never reused.")
_SEGMENT_NAME = ColumnSpec(TEXT, "The segment's name.")


def _declare_grade_columns(subject: str) -> dict[str, ColumnSpec]:
    """Return `r_grade`, `f_grade` and `m_grade`. `subject` says whose measures are graded, such as "the median"."""
    measure_by_letter = {"r": "recency", "f": "frequency", "m": "monetary value"}
    return {
        f"{letter}_grade": ColumnSpec(SMALLINT, f"Grade of {subject} {measure}; higher is better.")
        for letter, measure in measure_by_letter.items()
    }


def _declare_name_bound_columns() -> dict[str, ColumnSpec]:
    """Return the `_from` and `_to` column of each measure, which store the bounds of a segment's name."""
    measures = (("recency", INTEGER, "R"), ("frequency", INTEGER, "F"), ("monetary", MONEY_DTYPE, "M"))
    return {
        f"{measure}_{suffix}": ColumnSpec(dtype, f"The name's inclusive {side} bound on {letter}. Null if it has none.")
        for measure, dtype, letter in measures
        for suffix, side in (("from", "lower"), ("to", "upper"))
    }


_SEGMENT_COLUMNS = {
    "segment_id": _SEGMENT_ID,
    "segment_name": _SEGMENT_NAME,
    "rank": ColumnSpec(INTEGER, "Rank by revenue per guest; 1 is the highest. The accounts segment is last."),
    "guests": ColumnSpec(BIGINT, "Number of guests in the segment."),
    "guest_share": ColumnSpec(DOUBLE, "Fraction of all guests, from 0 to 1."),
    "revenue": ColumnSpec(MONEY_TOTAL_DTYPE, "Sum of the guests' monetary values."),
    "revenue_share": ColumnSpec(DOUBLE, "Fraction of the total revenue. Null if the total is 0."),
    "revenue_per_guest": ColumnSpec(MONEY_DTYPE, "Revenue divided by guests."),
    "repeat_share": ColumnSpec(DOUBLE, "Fraction of the guests who have more than one stay."),
    "centre_recency_days": ColumnSpec(DOUBLE, "The cluster centre's recency, in days. Capped with scaled features."),
    "centre_frequency": ColumnSpec(DOUBLE, "The centre's frequency. With scaled features, a geometric mean."),
    "centre_monetary": ColumnSpec(DOUBLE, "The centre's monetary value. With scaled features, a geometric mean."),
    "median_recency_days": ColumnSpec(DOUBLE, "The guests' median recency, in days."),
    "median_frequency": ColumnSpec(DOUBLE, "The guests' median frequency."),
    "median_monetary": ColumnSpec(MONEY_DTYPE, "The guests' median monetary value."),
    **_declare_grade_columns("the median"),
    "likely_accounts": ColumnSpec(BIGINT, "Number of guests who are likely agencies or house accounts."),
    "account_revenue": ColumnSpec(MONEY_TOTAL_DTYPE, "The revenue of those accounts."),
    "squared_error": ColumnSpec(DOUBLE, "The segment's contribution to Jc."),
    "suggested_action": ColumnSpec(TEXT, "A heuristic marketing suggestion for the segment."),
    "is_accounts": ColumnSpec(BOOLEAN, "True for the segment of agencies and house accounts, which is not a cluster."),
    "name_fit": ColumnSpec(DOUBLE, "Fraction of the guests who are within the name's six bounds."),
    **_declare_name_bound_columns(),
    "description": ColumnSpec(TEXT, "The range of each measure, from the 10th to the 90th percentile."),
    "expected_revenue": ColumnSpec(MONEY_TOTAL_DTYPE, "Sum of the guests' expected revenue."),
}

TABLES = {
    "guest_segments": TableSpec(
        grain="guest",
        key=("guest_id",),
        data_columns={
            "guest_id": _GUEST_ID,
            "segment_id": _SEGMENT_ID,
            "segment_name": _SEGMENT_NAME,
            "recency_days": ColumnSpec(INTEGER, "R: days from the last check-out to as_of."),
            "frequency": ColumnSpec(INTEGER, "F: the number of stays, or of the unit that rfm.frequency sets."),
            "monetary": ColumnSpec(MONEY_DTYPE, "M: the sum of the amounts, including refunds."),
            **_declare_grade_columns("the guest's"),
            "rfm_cell": ColumnSpec(TEXT, "The three grades concatenated, such as 312."),
            "first_stay": ColumnSpec(DATE, "The first check-in."),
            "last_stay": ColumnSpec(DATE, "The last check-out."),
            "stays": ColumnSpec(INTEGER, "Number of stays. Overlapping or adjacent bookings at a property are one."),
            "nights": ColumnSpec(INTEGER, "Number of nights in those stays. Two rooms for a night are one night."),
            "bookings": ColumnSpec(INTEGER, "Number of counted bookings, excluding refunds."),
            "source_rows": ColumnSpec(INTEGER, "Number of counted source rows."),
            "next_arrival": ColumnSpec(DATE, "The earliest check-in of a booking that ends after as_of."),
            "likely_account": ColumnSpec(BOOLEAN, "An agency or house account, by its bookings or by rfm.accounts."),
            "previous_segment_id": ColumnSpec(INTEGER, "The segment on the previous as-of date. Null for a new guest."),
            "segment_since": ColumnSpec(DATE, "The first as-of date of the guest's current interval in the segment."),
            "return_chance": ColumnSpec(DOUBLE, "Probability of a stay in the next forecast.days. Null for accounts."),
            "expected_stays": ColumnSpec(DOUBLE, "Expected number of stays in that period."),
            "expected_revenue": ColumnSpec(MONEY_DTYPE, "Expected revenue in that period."),
            "home_property": ColumnSpec(TEXT, "The property with the most stays. The latest stay breaks a tie."),
            "second_stay": ColumnSpec(DATE, "The check-in of the first stay after first_stay."),
            "may_contact": ColumnSpec(
                BOOLEAN, "Whether the latest consent value is in source.consent.given. Null without that setting."
            ),
        },
        contains_guest_ids=True,
        user_column_spec=ColumnSpec(TEXT, "From source.carry: the most recently recorded non-null value."),
    ),
    "bookings": TableSpec(
        grain="counted or upcoming booking, including refunds",
        key=(),
        data_columns={
            "guest_id": _GUEST_ID,
            "booking_id": ColumnSpec(TEXT, "Null if the source has none."),
            "property": ColumnSpec(TEXT, "Null if the source has none."),
            "check_in": ColumnSpec(DATE, "The arrival date."),
            "check_out": ColumnSpec(DATE, "The departure date."),
            "nights": ColumnSpec(INTEGER, "From check_in to check_out. Unlike a guest's nights, each room counts."),
            "amount": ColumnSpec(MONEY_DTYPE, "Negative for a refund. The counted amounts sum to the guest's M."),
            "outcome": ColumnSpec(TEXT, "counted or upcoming."),
            "stay_number": ColumnSpec(INTEGER, "The guest's first stay is 1. Null for refunds and upcoming bookings."),
            "segment_id": ColumnSpec(INTEGER, "The guest's segment in this run. Null if the guest has no stay yet."),
        },
        contains_guest_ids=True,
        user_column_spec=ColumnSpec(TEXT, "From source.dimensions: the booking's value."),
    ),
    "audiences": TableSpec(
        grain="audience and guest",
        key=("audience", "guest_id"),
        data_columns={
            "audience": ColumnSpec(TEXT, "The audience's name in the settings."),
            "guest_id": ColumnSpec(TEXT, "A guest who meets its condition, unless may_contact is false."),
        },
        contains_guest_ids=True,
    ),
    "refusals": TableSpec(
        grain="guest whose latest answer to source.consent is a no",
        key=("guest_id",),
        data_columns={
            "guest_id": _GUEST_ID,
            "refused_at": ColumnSpec(TIMESTAMP, "The latest time at which the no can have been given."),
            "is_contested": ColumnSpec(BOOLEAN, "Whether the source also had a yes with that time."),
        },
        contains_guest_ids=True,
    ),
    "former_ids": TableSpec(
        grain="guest id that was merged or renumbered",
        key=("former_id",),
        data_columns={
            "former_id": ColumnSpec(TEXT, "An id that has left the source."),
            "guest_id": ColumnSpec(TEXT, "The id that has its bookings, history and refusal now."),
        },
        contains_guest_ids=True,
    ),
    "segments": TableSpec(grain="segment", key=("segment_id",), data_columns=_SEGMENT_COLUMNS),
    "centre_distances": TableSpec(
        grain="pair of segments",
        key=("segment_id", "other_segment_id"),
        data_columns={
            "segment_id": ColumnSpec(INTEGER, "The lower id of the pair."),
            "other_segment_id": ColumnSpec(INTEGER, "The higher id of the pair."),
            "distance": ColumnSpec(DOUBLE, "The distance between their centres, in the feature space."),
        },
    ),
    "grade_cutoffs": TableSpec(
        grain="measure and grade",
        key=("measure", "grade"),
        data_columns={
            "measure": ColumnSpec(TEXT, "recency, frequency or monetary."),
            "grade": ColumnSpec(SMALLINT, "Higher is better."),
            "above": ColumnSpec(MONEY_DTYPE, "The exclusive lower bound, in days, stays or currency. Null if none."),
            "up_to": ColumnSpec(MONEY_DTYPE, "The inclusive upper bound. Null if none."),
            "guests": ColumnSpec(BIGINT, "Number of guests with the grade, excluding accounts."),
        },
    ),
    "row_ledger": TableSpec(
        grain="outcome",
        key=("outcome",),
        data_columns={
            "outcome": ColumnSpec(TEXT, "How the rows were classified."),
            "rows": ColumnSpec(BIGINT, "Number of data rows with that outcome."),
            "amount": ColumnSpec(MONEY_TOTAL_DTYPE, "Sum of their readable amounts. Null if it would mix currencies."),
        },
    ),
    "unreadable_rows": TableSpec(
        grain="unreadable row",
        key=("file", "line"),
        data_columns={
            "file": ColumnSpec(TEXT, "The source file."),
            "line": ColumnSpec(BIGINT, "The line in a text file, or the row in a sheet, Parquet file or query."),
            "guest_id": _GUEST_ID,
            "column": ColumnSpec(TEXT, "The header of the invalid cell."),
            "value": ColumnSpec(TEXT, "The cell's text, up to 200 characters."),
            "reason": ColumnSpec(TEXT, "Why the cell is invalid."),
        },
        contains_guest_ids=True,
    ),
    "daily_totals": TableSpec(
        grain="property and day",
        key=("check_out", "property"),
        data_columns={
            "check_out": ColumnSpec(DATE, "The day, which may be after as_of."),
            "property": ColumnSpec(TEXT, "The property, in lower case. Null if the source has none."),
            "bookings": ColumnSpec(BIGINT, "Valid bookings with a guest id that end on that day, including refunds."),
            "revenue": ColumnSpec(MONEY_TOTAL_DTYPE, "Sum of their amounts."),
            "baseline_bookings": ColumnSpec(
                BIGINT, "The booking count when the day was 60 days old, less those of erased and purged guests."
            ),
            "baseline_revenue": ColumnSpec(MONEY_TOTAL_DTYPE, "The revenue at that time."),
        },
        is_key_nullable=True,
    ),
    "iterations": TableSpec(
        grain="k-means iteration",
        key=("iteration",),
        data_columns={
            "iteration": ColumnSpec(INTEGER, "The iteration number, from 1."),
            "jc": ColumnSpec(DOUBLE, "Jc after the centres were updated."),
            "distances": ColumnSpec(BIGINT, "Number of distances computed, including those to blocks."),
        },
    ),
    "runs": TableSpec(
        grain="as-of date",
        key=("as_of",),
        data_columns={
            "made_at": ColumnSpec(TIMESTAMP, "The time of the run."),
            "rows": ColumnSpec(BIGINT, "Number of data rows read."),
            "guests": ColumnSpec(BIGINT, "Number of guests segmented."),
            "k": ColumnSpec(INTEGER, "Number of clusters. The accounts are an additional segment."),
            "xi": ColumnSpec(DOUBLE, "The change in Jc below which k-means stops."),
            "algorithm": ColumnSpec(TEXT, "lloyd, triangle or triangle_blocks."),
            "features": ColumnSpec(TEXT, "scaled, grades or raw."),
            "start": ColumnSpec(
                TEXT, "first, warm, or the reason for a new fit: refit, better_fit, k_changed, features_changed."
            ),
            "jc": ColumnSpec(DOUBLE, "The sum of squared distances from each guest to their centre."),
            "iterations": ColumnSpec(INTEGER, "Number of iterations over all guests."),
            "converged": ColumnSpec(BOOLEAN, "False if clustering.max_iterations ended the fit."),
            "alpha": ColumnSpec(DOUBLE, "Distances computed per guest and iteration."),
            "silhouette": ColumnSpec(DOUBLE, "Mean silhouette of up to 2,000 sampled guests."),
            "warnings": ColumnSpec(TEXT, "The run's warnings."),
            **{f"seconds_{step}": ColumnSpec(DOUBLE, f"Duration of the step {step}.") for step in TIMED_STEPS},
        },
        finalized_by="as_of",
    ),
    "source_changes": TableSpec(
        grain="as-of date, property and type of change",
        key=("as_of", "property", "change"),
        data_columns={
            "property": ColumnSpec(TEXT, "Null if the source has none."),
            "change": ColumnSpec(
                TEXT,
                "removed, cancelled, added (in the past), amount_changed, dates_changed, property_changed, or moved "
                "(to another guest id).",
            ),
            "bookings": ColumnSpec(BIGINT, "Number of bookings with that change since the previous as-of date's run."),
            "amount": ColumnSpec(MONEY_TOTAL_DTYPE, "Sum of their amounts or, for amount_changed, of the differences."),
        },
        finalized_by="as_of",
        is_key_nullable=True,
    ),
    "segment_history": TableSpec(
        grain="as-of date and segment", key=("as_of", "segment_id"), data_columns=_SEGMENT_COLUMNS, finalized_by="as_of"
    ),
    "guest_history": TableSpec(
        grain="interval of a guest in one segment",
        key=("guest_id", "valid_from"),
        data_columns={
            "guest_id": _GUEST_ID,
            "segment_id": _SEGMENT_ID,
            "valid_from": ColumnSpec(DATE, "The first as-of date in the segment."),
            "valid_to": ColumnSpec(DATE, "The first as-of date no longer in the segment. Null for an open interval."),
        },
        contains_guest_ids=True,
        finalized_by="valid_to",
    ),
    "transitions": TableSpec(
        grain="as-of date, pair of segments and cause",
        key=("as_of", "from_segment_id", "to_segment_id", "cause"),
        data_columns={
            "from_segment_id": ColumnSpec(INTEGER, "Null for new guests."),
            "to_segment_id": ColumnSpec(INTEGER, "Null for guests who left."),
            "cause": ColumnSpec(TEXT, "new; left; guest, if the previous model assigns the same segment; or model."),
            "guests": ColumnSpec(BIGINT, "Number of guests with this transition."),
        },
        finalized_by="as_of",
        is_key_nullable=True,
    ),
}
GUEST_TABLE_NAMES = [name for name, table in TABLES.items() if table.contains_guest_ids]
HISTORY_TABLE_NAMES = [name for name, table in TABLES.items() if table.is_history]


def get_column_specs(table_name: str, column_names: Sequence[str]) -> dict[str, ColumnSpec]:
    """Return the spec of each of `column_names`. A name that the table does not declare is a user column."""
    table = TABLES[table_name]
    return {name: table.columns.get(name) or table.user_column_spec or ColumnSpec(TEXT, "") for name in column_names}


def validate_user_columns(source: SourceSettings) -> None:
    """Raise InputError if a column of `source.carry` or `source.dimensions` has a duplicate or overlong name.

    Names are compared with each other and with the table's declared columns, ignoring case. The length limit is
    _MAX_COLUMN_NAME_BYTES.
    """
    for setting, table_name, column_names in (
        ("source.carry", "guest_segments", source.carry),
        ("source.dimensions", "bookings", source.dimensions),
    ):
        used_names = set(TABLES[table_name].columns)
        for name in column_names:
            if name.lower() in used_names or len(name.encode()) > _MAX_COLUMN_NAME_BYTES:
                raise InputError(
                    f"{setting}: {name} cannot be a column of {table_name}, whose column names must be unique, "
                    f"ignoring case, and at most {_MAX_COLUMN_NAME_BYTES} bytes long. Remove it from the setting, or "
                    "rename it with source.query."
                )
            used_names.add(name.lower())
