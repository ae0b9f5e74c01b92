"""SVG axes and marks. Every coordinate is a percentage, so a chart fits any width without a script or a redraw."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup, escape

_MAX_TICK_COUNT = 6  # the number of labels that fit on a phone's screen
_LOG_AXIS_MARGIN = 1.2  # the factor by which a logarithmic axis extends beyond the data at each end
_MAX_FINE_TICK_RATIO = 300  # a logarithmic axis with a larger ratio of its ends has ticks only at powers of 10


@dataclass(frozen=True)
class Axis:
    """An axis from `minimum` to `maximum`, in data coordinates."""

    title: str
    minimum: float
    maximum: float
    ticks: Sequence[tuple[float, str]]  # (value, label)
    scale: Callable[[float], float] = float  # linear by default; `math.log` for a logarithmic axis

    def to_percent(self, value: float) -> float:
        """Return the position of `value` on the axis, from 0 at `minimum` to 100 at `maximum`."""
        origin = self.scale(self.minimum)
        return 100 * (self.scale(value) - origin) / (self.scale(self.maximum) - origin)


def create_linear_axis(title: str, minimum: float, maximum: float, min_step: float = 1) -> Axis:
    """Return an axis whose tick step is 1, 2 or 5 times a power of 10. Its length and step are at least `min_step`."""
    maximum = max(maximum, minimum + min_step)
    unrounded_step = max((maximum - minimum) / (_MAX_TICK_COUNT - 1), min_step)
    magnitude = 10.0 ** math.floor(math.log10(unrounded_step))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= unrounded_step)
    ticks = [step * index for index in range(math.ceil(minimum / step), math.floor(maximum / step) + 1)]
    return Axis(title, minimum, maximum, [(tick, _format_tick(tick)) for tick in ticks])


def create_log_axis(title: str, minimum: float, maximum: float) -> Axis:
    """Return a logarithmic axis with at most _MAX_TICK_COUNT ticks. `minimum` must be positive.

    Each end is extended by the factor _LOG_AXIS_MARGIN.
    """
    minimum, maximum = minimum / _LOG_AXIS_MARGIN, maximum * _LOG_AXIS_MARGIN
    factors = (1, 2, 5) if maximum < _MAX_FINE_TICK_RATIO * minimum else (1,)
    candidates = (factor * 10.0**power for power in range(-4, 16) for factor in factors)
    ticks = [tick for tick in candidates if minimum <= tick <= maximum]
    stride = math.ceil(len(ticks) / _MAX_TICK_COUNT) or 1
    return Axis(title, minimum, maximum, [(tick, _format_tick(tick)) for tick in ticks[::stride]], math.log)


def _format_tick(tick: float) -> str:
    """Return a short label, such as "5,000", "20k" (from 10,000), "1.5M" or "2bn"."""
    for threshold, divisor, suffix in ((1e9, 1e9, "bn"), (1e6, 1e6, "M"), (1e4, 1e3, "k")):
        if abs(tick) >= threshold:
            return f"{tick / divisor:g}{suffix}"
    return f"{tick:,g}"


@dataclass(frozen=True)
class Plot:
    """A pair of axes. The `draw_*` methods take data coordinates and return SVG elements for `render`."""

    x_axis: Axis
    y_axis: Axis

    def draw_point(self, x: float, y: float, radius: float) -> str:
        """Return a circle. `radius` is in pixels."""
        return '<circle cx="{}" cy="{}" r="{}"/>'.format(*self._format_position(x, y), radius)

    def draw_line(self, start: tuple[float, float], end: tuple[float, float], css_class: str) -> str:
        """Return a line between two (x, y) points."""
        return '<line class="{}" x1="{}" y1="{}" x2="{}" y2="{}"/>'.format(
            css_class, *self._format_position(*start), *self._format_position(*end)
        )

    def draw_vertical_line(self, x: float) -> str:
        """Return a dotted line over the full height of the plot."""
        return self.draw_line((x, self.y_axis.minimum), (x, self.y_axis.maximum), "cut")

    def draw_bar(self, left: float, right: float, bottom: float, top: float) -> str:
        """Return a rectangle. style.css shifts it down to the axis by `--raised` when its series is shown alone."""
        x, y = self._format_position(left, top)
        width = self.x_axis.to_percent(right) - self.x_axis.to_percent(left)
        offset = self.y_axis.to_percent(bottom)
        height = self.y_axis.to_percent(top) - offset
        return f'<rect x="{x}" y="{y}" width="{width:.2f}%" height="{height:.2f}%" style="--raised:{offset:.2f}%"/>'

    def render(self, marks: Iterable[str]) -> Markup:
        """Return the chart's HTML: the axis titles, grid lines and tick labels, and `marks`, which are not escaped."""
        axis_elements = []
        for value, label in self.y_axis.ticks:
            _, y = self._format_position(self.x_axis.minimum, value)
            axis_elements.append(self.draw_line((self.x_axis.minimum, value), (self.x_axis.maximum, value), "rule"))
            axis_elements.append(f'<text class="y" x="-6" y="{y}" dy="4">{escape(label)}</text>')
        for value, label in self.x_axis.ticks:
            x, _ = self._format_position(value, self.y_axis.minimum)
            axis_elements.append(f'<text x="{x}" y="100%" dy="17">{escape(label)}</text>')
        x_title, y_title = escape(self.x_axis.title), escape(self.y_axis.title)
        return Markup(
            f'<div class="plot"><small>{y_title}</small><svg role="img" aria-label="{y_title} by {x_title}">'
            f'{"".join(axis_elements)}{"".join(marks)}</svg><small class="x">{x_title}</small></div>'
        )

    def _format_position(self, x: float, y: float) -> tuple[str, str]:
        """Convert data coordinates to SVG percentages, whose origin is the top left corner."""
        return f"{self.x_axis.to_percent(x):.2f}%", f"{100 - self.y_axis.to_percent(y):.2f}%"


def group_marks(marks: str, tooltip: str, colour: str, series_id: int | None = None) -> str:
    """Wrap SVG elements in a group with a tooltip and a fill colour. `series_id` links it to a legend button.

    `tooltip` is HTML-escaped; `marks` and `colour` are not.
    """
    series_attribute = "" if series_id is None else f' data-series="{series_id}"'
    return f'<g data-tip="{escape(tooltip)}" fill="{colour}"{series_attribute}>{marks}</g>'
