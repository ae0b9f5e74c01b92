"""The charts that have axes, as inline SVG. A chart with fewer than two data points is not drawn."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

import numpy as np
import polars as pl
from markupsafe import Markup

from hotel_rfm.flows.report.presentation import FOREGROUND_COLOUR, HISTOGRAM_COLOUR, format_date, get_segment_colour
from hotel_rfm.flows.report.svg import Axis, Plot, create_linear_axis, create_log_axis, group_marks
from hotel_rfm.transforms.formatting import format_count, format_statistic
from hotel_rfm.transforms.money import MONEY_UNITS
from hotel_rfm.transforms.segments.chart_data import Histogram

_MAX_DATE_LABELS = 3
_BAR_HALF_WIDTH = 0.44  # the bars' centres are 1 apart
_MAX_LOG_JITTER = 0.09  # separates the points that have the same integer frequency
_MAX_SPARSE_POINT_COUNT = 200  # a scatter plot with more points uses the small radius
_POINT_RADIUS_PIXELS = 4
_SMALL_POINT_RADIUS_PIXELS = 2.5


def draw_segment_sizes(history: pl.DataFrame, segment_ids: list[int]) -> Markup | None:
    """Draw a stacked bar for each as-of date in `history`, or return None if it has fewer than two dates.

    `history` has rows of `segment_history`. `segment_ids` lists all its segments, in stacking order from the bottom.
    A tooltip shows the name that the segment had on that date.
    """
    stacking_order = pl.col("segment_id").replace_strict(segment_ids, range(len(segment_ids)))
    sizes = history.select("as_of", "segment_id", "segment_name", "guests").sort("as_of", stacking_order)
    stacks = sizes.partition_by("as_of")
    if len(stacks) < 2:
        return None
    labelled_indices = range(len(stacks) - 1, -1, -math.ceil(len(stacks) / _MAX_DATE_LABELS))
    ticks = [(index, format_date(stacks[index]["as_of"][0])) for index in labelled_indices]
    plot = Plot(
        Axis("Night", -0.5, len(stacks) - 0.5, ticks),
        create_linear_axis("Guests", 0, max(sum(stack["guests"]) for stack in stacks)),
    )
    marks = []
    for index, stack in enumerate(stacks):
        bottom = 0
        for as_of, segment_id, segment_name, guest_count in stack.iter_rows():
            bar = plot.draw_bar(index - _BAR_HALF_WIDTH, index + _BAR_HALF_WIDTH, bottom, bottom + guest_count)
            tooltip = f"{segment_name}\n{format_count(guest_count, 'guest')} on {format_date(as_of)}"
            marks.append(group_marks(bar, tooltip, get_segment_colour(segment_id), segment_id))
            bottom += guest_count
    return plot.render(marks)


def draw_guest_scatters(
    sample: pl.DataFrame, segment_names: Mapping[int, str], money_floor: float, frequency_unit: str
) -> list[Markup]:
    """Draw monetary value against recency and against frequency, or return [] for fewer than two guests.

    `sample` is `ChartData.sample`. Amounts below `money_floor` are drawn at it, because the axis is logarithmic.
    Frequencies are clipped to at least 1, and jittered with a fixed seed.
    """
    if sample.height < 2:
        return []
    jitter = np.exp(np.random.default_rng(0).uniform(-_MAX_LOG_JITTER, _MAX_LOG_JITTER, sample.height))
    points = sample.with_columns(
        pl.col("frequency").clip(1) * jitter, (pl.col("monetary") / MONEY_UNITS).clip(money_floor)
    )
    recency, frequency, monetary = (points[column].to_numpy() for column in ("recency_days", "frequency", "monetary"))
    x_axis_by_column = {
        "recency_days": create_linear_axis("Days since the last stay", 0, float(recency.max())),
        "frequency": create_log_axis(frequency_unit.capitalize(), float(frequency.min()), float(frequency.max())),
    }
    y_axis = create_log_axis("Spent", float(monetary.min()), float(monetary.max()))
    radius = _SMALL_POINT_RADIUS_PIXELS if sample.height > _MAX_SPARSE_POINT_COUNT else _POINT_RADIUS_PIXELS
    points_by_segment = points.partition_by("segment_id", as_dict=True)
    scatter_plots = []
    for column, x_axis in x_axis_by_column.items():
        plot, marks = Plot(x_axis, y_axis), []
        for (segment_id,), members in points_by_segment.items():
            circles = "".join(plot.draw_point(x, y, radius) for x, y in members.select(column, "monetary").iter_rows())
            marks.append(group_marks(circles, segment_names[segment_id], get_segment_colour(segment_id), segment_id))
        scatter_plots.append(plot.render(marks))
    return scatter_plots


def draw_histogram(histogram: Histogram, cutoffs: list[Decimal], x_title: str, is_log_scale: bool) -> Markup | None:
    """Draw `histogram` with a vertical line at each grade cutoff, or return None if fewer than two bins have guests.

    Cutoffs outside the histogram's range are not drawn. `is_log_scale` applies to the x axis.
    """
    edges, counts = histogram.edges, histogram.counts
    if np.count_nonzero(counts) < 2:
        return None
    create_x_axis = create_log_axis if is_log_scale else create_linear_axis
    plot = Plot(create_x_axis(x_title, edges[0], edges[-1]), create_linear_axis("Guests", 0, max(counts)))
    marks = []
    for (lower, upper), guest_count in zip(pairwise(edges), counts, strict=True):
        lower_text = "" if lower == edges[0] else f"over {format_statistic(lower)}, "
        tooltip = f"{x_title}: {lower_text}up to {format_statistic(upper)}\n{format_count(guest_count, 'guest')}"
        marks.append(group_marks(plot.draw_bar(lower, upper, 0, guest_count), tooltip, HISTOGRAM_COLOUR))
    marks += [plot.draw_vertical_line(float(cutoff)) for cutoff in cutoffs if edges[0] < cutoff <= edges[-1]]
    return plot.render(marks)


def draw_line_chart(
    x_values: Sequence[int],
    y_values: Sequence[float | None],
    x_title: str,
    y_title: str,
    highlighted_x: int | None = None,
    include_zero: bool = False,
) -> Markup | None:
    """Draw a line through the points whose y is not None, or return None if there are fewer than two.

    `highlighted_x` gets a vertical line. `include_zero` extends the y axis to 0.
    """
    points = [(x, y) for x, y in zip(x_values, y_values, strict=True) if y is not None]
    if len(points) < 2:
        return None
    y_extent = [y for _, y in points] + ([0] if include_zero else [])
    plot = Plot(
        create_linear_axis(x_title, min(x_values) - 0.5, max(x_values) + 0.5),
        create_linear_axis(y_title, min(y_extent), max(y_extent), min_step=0.01),
    )
    marks = [] if highlighted_x is None else [plot.draw_vertical_line(highlighted_x)]
    marks += [plot.draw_line(start, end, "curve") for start, end in pairwise(points)]
    for x, y in points:
        tooltip = f"{x_title}: {x}\n{y_title}: {format_statistic(y)}"
        marks.append(group_marks(plot.draw_point(x, y, _POINT_RADIUS_PIXELS), tooltip, FOREGROUND_COLOUR))
    return plot.render(marks)
