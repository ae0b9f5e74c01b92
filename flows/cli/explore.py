"""`hotel-rfm explore`: compare a range of k, and recommend one, in the terminal and in explore.html."""

from collections.abc import Iterable
from pathlib import Path

from markupsafe import Markup

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.cli import terminal
from hotel_rfm.flows.job import Job, plan_job
from hotel_rfm.flows.pipeline import read_bookings
from hotel_rfm.flows.report import charts
from hotel_rfm.flows.report.rendering import render_template
from hotel_rfm.flows.runtime.runner import Runner, Step, logger
from hotel_rfm.flows.runtime.workspace import open_workspace
from hotel_rfm.flows.steps.measure import MeasuredGuests, choose_as_of, measure_rfm
from hotel_rfm.flows.steps.state import load_suppression_list
from hotel_rfm.flows.storage.output_directory import RunType
from hotel_rfm.flows.storage.protected_files import InputFiles, validate_destination
from hotel_rfm.transforms.evaluation.k_selection import SEED_COUNT, KCandidate, KEvaluator, recommend_k
from hotel_rfm.transforms.formatting import format_integer, format_percent
from hotel_rfm.transforms.segments.segmentation import exclude_accounts

_MAX_K = 100
_TABLE_HEADERS = ["k", "Jc", "Silhouette", "Stability", "Smallest segment", "Its share"]
_METRIC_DEFINITIONS = (
    "k: the number of segments. Jc: how far guests are from the middle of their segment; lower is tighter. "
    "Silhouette: how well apart the segments are, from −1 to 1. Stability: how far "
    f"{SEED_COUNT} seeds, or random starts, agree (adjusted Rand index); 1 is fully."
)


def compare_k_values(
    config: Path, output: Path | None, as_of: str | None, k_min: int, k_max: int, out: Path | None
) -> None:
    """Evaluate each k from `k_min` to `k_max`, print the metrics and a recommendation, and write explore.html.

    Nothing is published.

    Args:
        config: The config file, or a bookings file.
        output: An override of `output.path`.
        as_of: An override of the as-of date.
        k_min: The first k.
        k_max: The last k, inclusive.
        out: The path of the page, instead of adhoc/explore.html in the output directory.

    Raises:
        InputError: The range of k, `out`, the settings or the source is invalid.
    """
    if not k_min <= k_max <= _MAX_K:
        raise InputError(
            f"--k-min is {k_min} and --k-max is {k_max}. "
            f"Set --k-min to at most --k-max, and --k-max to at most {_MAX_K}."
        )
    job = plan_job(config, output=output, as_of=as_of)
    if out:
        validate_destination(out, InputFiles.collect(config, None))
        if out.is_file() and out.resolve().suffix.lower() not in (".html", ".htm"):
            raise InputError(f"--out {out} exists, and is not an .html page. Choose another name.")
    guests = _measure_guests(job)
    measures = exclude_accounts(guests.measures)
    evaluator = KEvaluator(measures, job.settings)
    candidates = _evaluate_candidates(evaluator, range(k_min, k_max + 1))
    recommended_k, reason = recommend_k(candidates, evaluator.total_jc)

    rows = [_format_table_row(candidate, measures.height) for candidate in candidates]
    population = f"{measures.height:,} guests as of {guests.as_of}"
    instructions = _format_instructions(recommended_k, job.settings.clustering.k, job.config_path)
    html = render_template(
        "explore.html.jinja",
        title=job.settings.report.title,
        population=population,
        recommended_k=recommended_k,
        configured_k=job.settings.clustering.k,
        reason=reason,
        instructions=instructions,
        metric_definitions=_METRIC_DEFINITIONS,
        headers=_TABLE_HEADERS,
        rows=rows,
        charts=_draw_metric_charts(candidates, recommended_k),
    )
    page_path = out or job.settings.output.path / RunType.WHAT_IF / "explore.html"
    page_path.parent.mkdir(parents=True, exist_ok=True)
    page_path.write_text(html, encoding="utf-8")

    terminal.print_message(f"{population}.\n", "bold")
    terminal.print_table([f">{header}" for header in _TABLE_HEADERS], rows)
    terminal.print_message(
        f"{_METRIC_DEFINITIONS}\nRecommended: k = {recommended_k}, because {reason}.\n"
        f"{instructions}\nChart: {page_path}"
    )


def _measure_guests(job: Job) -> MeasuredGuests:
    """Read the source and compute RFM. The workspace is closed on return, so only `measures` and `as_of` are usable.

    Raise InputError if the source is invalid, or no guest has a counted stay.
    """
    with open_workspace(job, Runner()) as workspace:
        bookings = read_bookings(workspace, load_suppression_list(workspace))
        as_of = choose_as_of(job.settings, bookings)
        return workspace.runner.run_step(Step.MEASURE_RFM, measure_rfm, workspace, bookings, as_of)


def _evaluate_candidates(evaluator: KEvaluator, k_values: Iterable[int]) -> list[KCandidate]:
    """Evaluate each k. Values above the number of distinct points are reduced to it, and then listed only once."""
    candidate_by_k: dict[int, KCandidate] = {}
    for k in k_values:
        logger.info("Trying k = %d", k)
        candidate = evaluator.evaluate(k)
        candidate_by_k.setdefault(candidate.k, candidate)
    return list(candidate_by_k.values())


def _format_table_row(candidate: KCandidate, guest_count: int) -> list[object]:
    """Return the cells under _TABLE_HEADERS. The first stays an integer, which the template compares with k."""
    return [
        candidate.k,
        f"{candidate.jc:,.1f}",
        "–" if candidate.silhouette is None else f"{candidate.silhouette:.3f}",
        f"{candidate.stability:.2f}",
        format_integer(candidate.smallest_segment_size),
        format_percent(candidate.smallest_segment_size / guest_count),
    ]


def _draw_metric_charts(candidates: list[KCandidate], recommended_k: int) -> dict[str, Markup | None]:
    """Draw each metric against k. The keys become the HTML ids `chart-<key>`."""
    k_values = [candidate.k for candidate in candidates]

    def draw_chart(title: str, values: list[float | None]) -> Markup | None:
        """Plot `values` against k and highlight `recommended_k`. Return None for fewer than two non-null values."""
        return charts.draw_line_chart(k_values, values, "k", title, highlighted_x=recommended_k, include_zero=True)

    return {
        "jc": draw_chart("Jc", [candidate.jc for candidate in candidates]),
        "silhouette": draw_chart("Silhouette", [candidate.silhouette for candidate in candidates]),
        "stability": draw_chart("Stability", [candidate.stability for candidate in candidates]),
        "smallest": draw_chart(
            "Guests in the smallest segment", [candidate.smallest_segment_size for candidate in candidates]
        ),
    }


def _format_instructions(recommended_k: int, configured_k: int, config_path: Path | None) -> str:
    """Return the text that tells the user how to apply `recommended_k`, or that it is already configured."""
    if recommended_k == configured_k:
        return f"clustering.k is already {recommended_k}, so there is nothing to change."
    config_name = config_path.name if config_path else "a config, which hotel-rfm init writes for you"
    return (
        f"To apply it, set clustering.k to {recommended_k} in {config_name}; it is now {configured_k}. The next run "
        "then draws the segments afresh, so some guests will move and some names will change."
    )
