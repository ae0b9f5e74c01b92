"""The colours and text formats of the pages, and the Jinja filters that expose them to the templates."""

import colorsys
from collections.abc import Callable
from datetime import date

from hotel_rfm.transforms.formatting import (
    Number,
    format_change,
    format_count,
    format_integer,
    format_money,
    format_percent,
    format_rounded,
    format_statistic,
    round_significant,
)

FOREGROUND_COLOUR = "#22303c"
HISTOGRAM_COLOUR = "#7b8b9a"
# One for each value of a revenue breakdown. They are darker than the segment colours, so that the two sets are distinct
# and white labels are legible on them.
BREAKDOWN_COLOURS = ["#1f4e6b", "#a8601a", "#3d7a68", "#7a3e65", "#5d6fa8", "#74701f", "#a04444", "#4a3b32"]
OTHER_VALUES_COLOUR = "#66737f"
NULL_VALUE_COLOUR = "#8b949c"

_SEGMENT_COLOURS = [
    "#2b6cb0", "#e07b1a", "#2f9e5b", "#cf3d4a", "#8457c5", "#8a5a3c", "#df6fb3", "#17a9b8", "#a8a820", "#1d3557",
    "#7fb3e8", "#f3bb62", "#8fd19e", "#f19a96", "#c3a9e8", "#c9a68b", "#7d1f5a", "#0c6b63", "#5b6410", "#555555",
]  # fmt: skip
_GOLDEN_ANGLE_TURNS = 0.381966  # as a hue step, it gives consecutive ids very different colours


def get_segment_colour(segment_id: int) -> str:
    """Return a segment's hex colour. It depends only on the id, so it is the same in every chart and every run."""
    if segment_id <= len(_SEGMENT_COLOURS):
        return _SEGMENT_COLOURS[segment_id - 1]
    hue = segment_id * _GOLDEN_ANGLE_TURNS % 1
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in colorsys.hls_to_rgb(hue, 0.5, 0.55))


def format_date(value: date) -> str:
    """Return a date such as "1 Dec 2025", with no-break spaces."""
    return f"{value.day}\N{NO-BREAK SPACE}{value:%b}\N{NO-BREAK SPACE}{value.year}"


def format_approximate_amount(amount: Number | None) -> str:
    """Return `amount` to three significant figures, such as "828,000" or "7.76 million", or a dash for None.

    From a million upwards, the amount is expressed in "million" or "billion".
    """
    if amount is not None:
        rounded = round_significant(amount)
        for scale, scale_name in ((1e9, "billion"), (1e6, "million")):
            if abs(rounded) >= scale:
                return f"{rounded / scale:,g}\N{NO-BREAK SPACE}{scale_name}"
    return format_rounded(amount)


# Each filter has the name of its function, so that one search finds both.
TEMPLATE_FILTERS: dict[str, Callable[..., str]] = {
    "format_approximate_amount": format_approximate_amount,
    "format_change": format_change,
    "format_count": format_count,
    "format_date": format_date,
    "format_integer": format_integer,
    "format_money": format_money,
    "format_percent": format_percent,
    "format_statistic": format_statistic,
    "get_segment_colour": get_segment_colour,
}
