"""Assembly of report.html, the page for the hotel's general manager, from a run's own tables."""

from collections.abc import Mapping

import polars as pl

from hotel_rfm.flows.report import sections
from hotel_rfm.flows.report.rendering import render_template
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.transforms.report_figures import MIN_GROUP_GUEST_COUNT, count_first_stays, select_breakdown_values
from hotel_rfm.transforms.segments.chart_data import ChartData


def render_report(run: RunDirectory, chart_data: ChartData, seconds_by_step: Mapping[str, float]) -> str:
    """Return the HTML of report.html for `run`, whose tables must already be written.

    Revenue is broken down by each of `source.dimensions`, and by property if there is more than one.
    """
    manifest, segments, bookings = run.manifest, run.read("segments"), run.scan("bookings")
    settings = manifest.settings

    # `daily_totals` is small, so the `bookings` table is not read for a single property without dimensions.
    has_multiple_properties = run.scan("daily_totals").select(pl.col("property").n_unique()).collect().item() > 1
    breakdown_columns = (["property"] if has_multiple_properties else []) + run.list_user_columns("bookings")
    values_by_column = {column: select_breakdown_values(bookings, column) for column in breakdown_columns}
    first_stay_counts = count_first_stays(run.scan("guest_segments"), by_property=has_multiple_properties)
    segment_cards = sections.build_segment_cards(segments)
    segment_names = {card.segment_id: card.segment_name for card in segment_cards}
    return render_template(
        "report.html.jinja",
        manifest=manifest,
        title=settings.report.title or "Guest segments",
        currency=manifest.source.currency or settings.report.currency,
        first_stay_date=first_stay_counts["first_stay"].min(),
        window_days=settings.rfm.window_days,
        forecast_days=settings.forecast.days,
        min_group_guest_count=MIN_GROUP_GUEST_COUNT,
        summary=sections.build_summary(segments),
        segments=segment_cards,
        segment_names=segment_names,
        breakdowns=[
            sections.build_breakdown(bookings, column, values, segment_names.keys())
            for column, values in values_by_column.items()
        ],
        return_rates=sections.build_return_rates(run, first_stay_counts, values_by_column.get("property", [])),
        growth=sections.build_growth(run),
        guest_details=sections.build_guest_details(manifest, chart_data, segment_names),
        source_audit=sections.build_source_audit(run),
        method=sections.build_method(run, segment_names.keys(), seconds_by_step),
    )
