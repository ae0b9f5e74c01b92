"""R, F and M grades: the cutoffs of each measure, and the grades that they assign. 1 is the worst grade."""

import math
from decimal import Decimal

import polars as pl

from hotel_rfm.config.settings import GradeSettings, Measure
from hotel_rfm.transforms.guests.distribution import Distribution, Distributions
from hotel_rfm.transforms.guests.rfm import MEASURE_COLUMNS, MEASURE_SCALES
from hotel_rfm.transforms.money import MONEY_DTYPE

# Ascending values in days, frequency or currency. n cutoffs define n + 1 grades.
Cutoffs = dict[Measure, list[Decimal]]

GRADE_COLUMNS: dict[Measure, str] = {"recency": "r_grade", "frequency": "f_grade", "monetary": "m_grade"}
GRADE_SUM = pl.sum_horizontal(GRADE_COLUMNS.values()).alias("score")  # R + F + M


def choose_cutoffs(distributions: Distributions, settings: GradeSettings) -> Cutoffs:
    """Return each measure's configured cutoffs, or the tertiles of its distribution where the setting is "auto".

    Cutoffs are in days, frequency or currency. "auto" gives fewer than two if there are too few distinct values.
    """
    return {
        measure: [Decimal(cutoff) / MEASURE_SCALES[measure] for cutoff in _compute_tertiles(distribution)]
        if (configured := getattr(settings, measure)) == "auto"
        else configured
        for measure, distribution in distributions.items()
    }


def compute_grade(values: pl.Expr, measure: Measure, cutoffs: Cutoffs) -> pl.Expr:
    """Return the Int16 grade of `values`, which are in the units of the measure's column. A null gets 0.

    A value that equals a cutoff belongs to the interval below it. Lower recency gets a higher grade.
    """
    is_better_than_cutoff = [
        values <= cutoff if measure == "recency" else values > cutoff for cutoff in _scale_cutoffs(measure, cutoffs)
    ]
    return pl.sum_horizontal(values.is_not_null().cast(pl.Int8), *is_better_than_cutoff).cast(pl.Int16)


def add_grades[Frame: (pl.DataFrame, pl.LazyFrame)](frame: Frame, cutoffs: Cutoffs) -> Frame:
    """Add `r_grade`, `f_grade`, `m_grade` and `rfm_cell` (such as "312") to a frame with the three measure columns."""
    graded = frame.with_columns(
        compute_grade(pl.col(MEASURE_COLUMNS[measure]), measure, cutoffs).alias(grade_column)
        for measure, grade_column in GRADE_COLUMNS.items()
    )
    # Looking `rfm_cell` up by its index among all possible cells is faster than concatenating strings for each row.
    cell_texts, cell_index = [""], pl.lit(0, pl.Int16)
    for measure, grade_column in GRADE_COLUMNS.items():
        grade_count = len(cutoffs[measure]) + 1
        cell_texts = [f"{prefix}{grade}" for prefix in cell_texts for grade in range(1, grade_count + 1)]
        cell_index = cell_index * grade_count + pl.col(grade_column) - 1
    return graded.with_columns(rfm_cell=pl.lit(pl.Series(cell_texts)).gather(cell_index))


def build_cutoff_table(distributions: Distributions, cutoffs: Cutoffs) -> pl.DataFrame:
    """Return the `grade_cutoffs` table: `measure`, `grade`, its range (`above`, `up_to`], and its count of `guests`."""
    rows = []
    for measure, measure_cutoffs in cutoffs.items():
        distribution, grade_count = distributions[measure], len(measure_cutoffs) + 1
        cumulative_counts = [0, *distribution.count_up_to(_scale_cutoffs(measure, cutoffs)), distribution.guest_count]
        bounds = [None, *measure_cutoffs, None]
        rows += [
            {
                "measure": measure,
                "grade": grade_count - index if measure == "recency" else index + 1,
                "above": bounds[index],
                "up_to": bounds[index + 1],
                "guests": int(cumulative_counts[index + 1] - cumulative_counts[index]),
            }
            for index in range(grade_count)
        ]
    return pl.DataFrame(rows, schema_overrides={"above": MONEY_DTYPE, "up_to": MONEY_DTYPE})


def _scale_cutoffs(measure: Measure, cutoffs: Cutoffs) -> list[float]:
    """Return a measure's cutoffs in the units of its column. Integral ones become `int`, so money compares exactly."""
    scaled = [cutoff * MEASURE_SCALES[measure] for cutoff in cutoffs[measure]]
    return [int(cutoff) if cutoff == int(cutoff) else float(cutoff) for cutoff in scaled]


def _compute_tertiles(distribution: Distribution) -> list[int]:
    """Return up to two cutoffs that divide the guests into thirds, as nearly as ties allow. No grade is empty.

    Equal values always get the same grade. If both tertiles are the same value, the second cutoff is the median of the
    guests above that value.
    """
    if len(distribution.values) < 2:
        return []
    lower, upper = (
        distribution.get_value_at_rank(math.ceil(distribution.guest_count * tertile / 3) - 1) for tertile in (1, 2)
    )
    above_lower = distribution.filter_above(lower)
    if upper == lower and above_lower.guest_count:
        upper = above_lower.get_value_at_rank((above_lower.guest_count - 1) // 2)
    max_cutoff = int(distribution.values[-2])  # a cutoff at the maximum would have no guest above it
    return sorted({min(cutoff, max_cutoff) for cutoff in (lower, upper)})
