"""report.html and explore.html in a real browser, at the viewport widths of a phone and a laptop."""

import shutil
from datetime import date

import polars as pl
import pytest

from hotel_rfm.flows.operations.synthetic_data import generate_group_bookings
from hotel_rfm.flows.report.presentation import format_approximate_amount, format_date
from support.hotel import AS_OF, ROOT, Hotel, run_command

PHONE_WIDTH = 390
LAPTOP_WIDTH = 1280
PAPER_WIDTH = 690
INJECTION_TEXT = '</script>"><img src=x onerror=alert(1)> <a href="http://a.example">贵宾</a> {{x}}'
# The starts of the last run, month, quarter and year.
COMPARISON_DATES = [date(2025, 12, 30), date(2025, 12, 1), date(2025, 10, 1), date(2024, 12, 31)]


def open_page(browser, path, width=LAPTOP_WIDTH, **options):
    """Open a page and expand its collapsed sections. Assert that it has no errors, requests or horizontal overflow."""
    page, errors = browser.new_page(viewport={"width": width, "height": 800}, **options), []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", errors.append)
    page.on("dialog", errors.append)
    page.on("request", lambda request: request.url == path.as_uri() or errors.append(request.url))
    page.goto(path.as_uri(), wait_until="networkidle")
    page.wait_for_load_state("load")  # on a busy machine, the network is idle before the document is fully parsed
    assert page.locator("details[open]").count() == 0
    for summary in page.locator("summary").all():
        summary.press("Enter")
    assert page.locator("details:not([open])").count() == 0
    assert errors == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    return page


def get_chart_names(page):
    """Return the charts' ids without the prefix. Assert that each chart has several visible marks."""
    charts = page.locator("[id^=chart-]").all()
    assert all(chart.locator("[data-tip]:visible").count() > 1 for chart in charts)
    return {chart.get_attribute("id").removeprefix("chart-") for chart in charts}


def read_table_cells(page, selector):
    return [row.locator("td").all_inner_texts() for row in page.locator(f"{selector} tbody tr").all()]


def read_tooltip(page, mark):
    """Hover over `mark` and return the tooltip's text. Assert that the tooltip is within the viewport's width."""
    mark.evaluate("mark => mark.scrollIntoView({block: 'center'})")
    page.evaluate("new Promise(requestAnimationFrame)")  # the scroll event, which hides the tooltip, fires next frame
    mark_box = mark.bounding_box()
    page.mouse.move(mark_box["x"] + mark_box["width"] / 2, mark_box["y"] + mark_box["height"] / 2)
    tooltip_box = page.locator("#tip").bounding_box()
    assert 0 <= tooltip_box["x"] <= page.viewport_size["width"] - tooltip_box["width"]
    return page.text_content("#tip")


@pytest.fixture(scope="module")
def hotel_group(tmp_path_factory):
    """Three properties with five runs. One segment is retired after the first, and another is renamed in the last."""
    hotel = Hotel(tmp_path_factory.mktemp("report"))
    bookings = generate_group_bookings(8000, AS_OF).with_columns(pl.col("Channel").replace("Phone", INJECTION_TEXT))
    hotel.write_export(bookings.write_csv() + "X,G10001,G10002,2025-01-01,1.00,ok,,,,,\n", "<img src=x>.csv")
    hotel.configure(source={"dimensions": ["Channel", "Email"]}, report={"title": INJECTION_TEXT, "currency": "EUR"})
    for as_of, k in zip(sorted(COMPARISON_DATES), (6, 5, 5, 5), strict=True):
        hotel.configure(clustering={"k": k}).run("--as-of", as_of)
    renamed_id = hotel.read_table("segments")["segment_id"][1]
    return hotel.configure(segments={"names": {renamed_id: INJECTION_TEXT}}).run()


@pytest.fixture(scope="module")
def expected_chart_names(hotel_group):
    names = {"by-1", "by-2", "sizes", "space", "recency", "frequency", "monetary"}
    return names | {"jc"} if hotel_group.read_table("iterations").height > 1 else names


@pytest.fixture(scope="module", params=[PHONE_WIDTH, LAPTOP_WIDTH])
def page(request, hotel_group, browser):
    return open_page(browser, hotel_group.current / "report.html", request.param)


def test_every_chart_is_drawn_offline(hotel_group, page, expected_chart_names):
    assert get_chart_names(page) == expected_chart_names
    assert (hotel_group.current / "report.html").stat().st_size < 500_000


def test_header_shows_title_currency_period_and_totals(hotel_group, page):
    guests = hotel_group.read_table("guest_segments")
    non_accounts = guests.filter(~pl.col("likely_account"))
    assert page.title() == page.inner_text("h1") == INJECTION_TEXT
    expected_period = f"from {format_date(guests['first_stay'].min())} to {format_date(AS_OF)}. Money is in EUR"
    assert expected_period in page.inner_text("#period")
    assert page.inner_text("#guests") == f"{guests.height:,}"
    assert page.inner_text("#revenue") == f"{format_approximate_amount(guests['monetary'].sum())} EUR"
    assert page.inner_text("#expected") == f"{format_approximate_amount(guests['expected_revenue'].sum())} EUR"
    assert page.inner_text("#revenue-without") == format_approximate_amount(non_accounts["monetary"].sum())
    assert page.inner_text("#repeat") == f"{(non_accounts['stays'] > 1).mean():.1%}"


def test_segment_cards_show_name_share_forecast_and_action(hotel_group, page):
    segments = hotel_group.read_table("segments").to_dicts()
    assert len(segments) == 6  # five clusters and the accounts
    for card, segment in zip(page.locator("article").all(), segments, strict=True):
        assert card.locator("h3, .action").all_inner_texts() == [segment["segment_name"], segment["suggested_action"]]
        values = card.locator("dd").all_inner_texts()
        assert values[::2] == [
            f"{segment['guests']:,}",
            format_approximate_amount(segment["revenue"]),
            format_approximate_amount(segment["expected_revenue"]),
        ]
        assert values[3].strip() == f"{segment['revenue_share']:.1%} of all"


@pytest.mark.parametrize(("selector", "column"), [("#chart-by-1", "property"), ("#chart-by-2", "Channel")])
def test_breakdown_attributes_revenue_to_the_value_of_each_booking(hotel_group, page, selector, column):
    counted_bookings = hotel_group.read_table("bookings").filter(outcome="counted")
    totals = counted_bookings.group_by(column).agg(pl.sum("amount")).sort("amount", descending=True)
    assert totals.height > 1
    assert [(row[0].strip(), row[2]) for row in read_table_cells(page, selector)] == [
        (value[:59] + "…" * (len(value) > 60), format_approximate_amount(amount)) for value, amount in totals.rows()
    ]


def test_return_rates_match_guest_segments(hotel_group, page):
    guests = hotel_group.read_table("guest_segments")
    cohort = guests.filter(pl.col("first_stay").dt.year() == 2023, likely_account=False)
    expected_rate = ((cohort["second_stay"] - cohort["first_stay"]).dt.total_days() <= 365).sum() / cohort.height
    cells_by_year = {row[0]: row[1:3] for row in read_table_cells(page, "#cohorts")}
    assert cells_by_year["2023"] == [f"{cohort.height:,}", f"{expected_rate:.1%}"]
    assert max(cells_by_year) == "2024"
    assert [row[0] for row in read_table_cells(page, "#homes")] == ["Harbour", "Lakeside", "Old Town"]


def test_growth_shows_comparison_dates_retired_segments_and_earlier_names(hotel_group, page):
    history, segments = hotel_group.read_table("segment_history"), hotel_group.read_table("segments")
    previous_date, _, quarter_start, year_start = COMPARISON_DATES
    assert page.locator("#growth th small").all_inner_texts() == list(map(format_date, COMPARISON_DATES))
    *rows, total_row = read_table_cells(page, "#growth")
    assert total_row[2:] == [
        f"{segments['guests'].sum() - history.filter(as_of=as_of)['guests'].sum():+,}" for as_of in COMPARISON_DATES
    ]

    renamed = segments.filter(segment_name=INJECTION_TEXT).row(0, named=True)
    before_rename = history.filter(as_of=previous_date, segment_id=renamed["segment_id"]).row(0, named=True)
    renamed_row = rows[renamed["rank"] - 1]
    assert f"On {format_date(previous_date)}: {before_rename['segment_name']}" in renamed_row[0]
    assert int(renamed_row[2]) == renamed["guests"] - before_rename["guests"]

    retired = history.filter(as_of=year_start).join(segments, on="segment_id", how="anti").row(0, named=True)
    assert [f"{retired['segment_name']} (retired)", "0", f"{-retired['guests']:,}"] in [
        [row[0].strip(), row[1], row[-1]] for row in rows
    ]

    segment_changes = hotel_group.read_table("transitions").filter(
        pl.col("as_of") > quarter_start, pl.col("cause").is_in(["guest", "model"])
    )
    assert f"and {segment_changes['guests'].sum():,} moves" in page.locator("#moves > div").nth(2).inner_text()


def test_ledger_shows_exact_row_counts_and_amounts(hotel_group, page):
    cells_by_outcome = {row[0].split()[0]: row[1:] for row in read_table_cells(page, "#ledger")}
    row_counts = {outcome: int(cells[0].replace(",", "")) for outcome, cells in cells_by_outcome.items()}
    assert row_counts == hotel_group.read_ledger() | {"read": 8001}
    assert cells_by_outcome["counted"][1] == f"{hotel_group.read_table('guest_segments')['monetary'].sum():,.2f}"
    assert read_table_cells(page, "#causes") == [["exports/<img src=x>.csv", "check_in", "not a date", "1"]]


def test_size_chart_tooltip_shows_segment_name_count_and_date(hotel_group, page):
    run_dates = sorted([*COMPARISON_DATES, AS_OF])
    large_segments = hotel_group.read_table("segment_history").filter(pl.col("guests") > 50)  # tall enough to hover
    assert set(large_segments["as_of"]) == set(run_dates)
    for segment in large_segments.to_dicts():
        bars = page.locator(f"#chart-sizes [data-series='{segment['segment_id']}'] rect")
        expected = f"{segment['segment_name']}\n{segment['guests']:,} guests on {format_date(segment['as_of'])}"
        assert read_tooltip(page, bars.nth(run_dates.index(segment["as_of"]))) == expected


def test_breakdown_tooltip_shows_value_segment_and_revenue(hotel_group, page):
    top_segment = hotel_group.read_table("segments").row(0, named=True)
    bookings = hotel_group.read_table("bookings").filter(outcome="counted", segment_id=top_segment["segment_id"])
    properties = [row[0].strip() for row in read_table_cells(page, "#chart-by-1")]
    assert len(properties) == 3
    marks = page.locator("#chart-by-1 .stack").nth(1).locator("i")  # the first bar is that of all guests
    for index, property_name in enumerate(properties):
        revenue = format_approximate_amount(bookings.filter(property=property_name)["amount"].sum())
        expected_prefix = f"{property_name}\n{top_segment['segment_name']}\n{revenue} EUR"
        assert read_tooltip(page, marks.nth(index)).startswith(expected_prefix)


@pytest.mark.parametrize("chart_name", ["by-1", "sizes", "space"])
def test_legend_button_toggles_between_one_series_and_all(page, chart_name):
    button = page.locator(f"#chart-{chart_name} button").nth(1)
    visible_marks = page.locator(f"#chart-{chart_name} [data-series]:visible")
    expected_colour = button.locator(".swatch").evaluate("swatch => swatch.style.backgroundColor")
    initial_mark_count = visible_marks.count()
    button.click()
    colours = visible_marks.evaluate_all(
        "marks => marks.map(mark => mark.style.backgroundColor || getComputedStyle(mark).fill)"
    )
    assert set(colours) == {expected_colour}
    if chart_name == "sizes":
        bars = visible_marks.locator("rect")
        bottoms = bars.evaluate_all("bars => bars.map(bar => bar.getBoundingClientRect().bottom)")
        plot_box = page.locator("#chart-sizes svg").bounding_box()
        assert bottoms == pytest.approx([plot_box["y"] + plot_box["height"]] * (len(COMPARISON_DATES) + 1), abs=1)
    button.click()
    assert visible_marks.count() == initial_mark_count


def test_mouse_wheel_over_each_chart_scrolls_the_page(page, expected_chart_names):
    scroll_pixels = 60
    for chart_name in sorted(expected_chart_names):
        plots = page.locator(f"#chart-{chart_name}").locator("svg, .row:last-child .stack").all()
        assert len(plots) == (2 if chart_name == "space" else 1), chart_name
        for plot in plots:
            plot.hover()
            expected_offset = page.evaluate("scrollY") - scroll_pixels
            page.mouse.wheel(0, -scroll_pixels)
            # Wait for the whole distance, so that the end of one scroll cannot satisfy the check of the next plot.
            page.wait_for_function("offset => Math.abs(scrollY - offset) <= 1", arg=expected_offset, timeout=5000)


def test_tap_shows_tooltip_and_swipe_scrolls_the_page(hotel_group, browser):
    page = open_page(browser, hotel_group.current / "report.html", PHONE_WIDTH, has_touch=True, is_mobile=True)
    mark = page.locator("#chart-sizes [data-tip]").nth(2)
    mark.tap()
    assert page.locator("#tip:visible").text_content() == mark.get_attribute("data-tip")
    initial_offset, mark_box = page.evaluate("scrollY"), mark.bounding_box()
    devtools = page.context.new_cdp_session(page)
    for event_type, distance in (("touchStart", 0), ("touchMove", 40), ("touchMove", 80), ("touchMove", 120)):
        touch_point = {"x": mark_box["x"], "y": mark_box["y"] + distance}
        devtools.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": [touch_point]})
    page.evaluate("new Promise(requestAnimationFrame)")
    assert page.evaluate("scrollY") < initial_offset


def test_print_layout_omits_only_collapsed_sections(hotel_group, browser):
    page = open_page(browser, hotel_group.current / "report.html", PAPER_WIDTH)
    page.locator("#fit summary").press("Enter")
    page.emulate_media(media="print")
    assert [page.is_visible(selector) for selector in ("#growth", "#ledger", "#fit")] == [True, True, False]
    assert page.evaluate("document.documentElement.scrollWidth") <= PAPER_WIDTH


def test_report_identifies_no_guest_and_escapes_user_text(hotel_group, page):
    bookings = hotel_group.read_table("bookings")
    assert bookings["guest_id"].str.contains("(?i)g100").any()
    assert bookings["Email"].str.contains("@example.org", literal=True).any()
    html = (hotel_group.current / "report.html").read_text()
    assert "g100" not in html.lower()
    assert "@example.org" not in html
    assert "Not shown" in page.locator(".breakdown").last.inner_text()
    assert page.locator("img, a").count() == 0


def test_report_has_no_chart_when_first_run_has_one_guest(hotel, browser):
    hotel.write_export("guest_id,date,amount\na,2025-12-31,0\n").run()
    page = open_page(browser, hotel.current / "report.html", PHONE_WIDTH)
    assert page.inner_text("#guests") == "1"
    assert get_chart_names(page) == set()
    assert page.locator(".breakdown, #growth, #cohorts").count() == 0


def test_return_rates_are_omitted_when_second_stay_is_null_for_repeat_guests(hotel, browser):
    shutil.copytree(ROOT / "tests/flows/storage/version_1/output_directory", hotel.output)
    hotel.current.symlink_to(next((hotel.output / "runs").iterdir()).relative_to(hotel.output))
    # `forget` renders the report from the stored tables, without recomputing them.
    assert run_command("forget", "G10001", "--config", hotel.config).status == 0
    repeat_guests = hotel.read_table("guest_segments").filter(pl.col("stays") > 1)
    assert repeat_guests["second_stay"].null_count() == repeat_guests.height > 0
    page = open_page(browser, hotel.current / "report.html", PHONE_WIDTH)
    assert page.locator("h2").all_inner_texts() == ["Who the guests are, and what to do", "How it is going"]


def test_source_currency_overrides_report_currency(hotel):
    hotel.write_export("guest_id,date,amount,currency\na,2025-12-31,5,GBP\n")
    hotel.configure(report={"currency": "EUR"}).run()
    assert "Money is in GBP" in (hotel.current / "report.html").read_text()


@pytest.mark.parametrize("width", [PHONE_WIDTH, LAPTOP_WIDTH])
def test_explore_page_has_charts_and_an_applicable_recommendation(hotel, browser, width):
    page_path = hotel.output / "adhoc" / "explore.html"
    assert run_command("explore", hotel.write_synthetic_export().config, "--k-max", 5).status == 0
    page = open_page(browser, page_path, width)
    assert get_chart_names(page) == {"jc", "silhouette", "stability", "smallest"}
    k, *_, smallest_size, _ = read_table_cells(page, "#candidates")[0]
    tooltip = read_tooltip(page, page.locator("#chart-smallest circle").first)
    assert tooltip == f"k: {k}\nGuests in the smallest segment: {smallest_size}"

    recommended_k = int(page.locator(".total td").first.inner_text())
    assert f"set clustering.k to {recommended_k} in hotel.yaml" in page.inner_text("#advice")
    assert page.inner_text("pre") == f"clustering:\n  k: {recommended_k}"

    hotel.configure(clustering={"k": recommended_k})
    assert run_command("explore", hotel.config, "--k-min", recommended_k, "--k-max", recommended_k).status == 0
    page = open_page(browser, page_path, width)
    assert "nothing to change" in page.inner_text("#advice")
    assert get_chart_names(page) == set()
