"""The declaration of every command for cyclopts, and the parsing of a command line.

A command's docstring is its `--help` text. Its implementation is imported lazily, so that `--help` and usage errors
load neither polars nor numba.
"""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Annotated, Literal
lazy from importlib.metadata import version

from cyclopts import App, CycloptsError, Parameter

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.cli.arguments import (
    FLAG,
    ISO_DATE,
    POSITIVE_INTEGER,
    AsOfOverride,
    GuestListOptions,
    LiteralCount,
    OutputOverride,
    PublishedConfig,
    PublishedOutput,
    RunOptions,
    SourceConfig,
    get_single_argument,
    parse_segment_selectors,
    split_config_argument,
)
lazy from hotel_rfm.flows.cli.backtest_summary import print_backtest
lazy from hotel_rfm.flows.cli.demo import run_demo
lazy from hotel_rfm.flows.cli.explore import compare_k_values
lazy from hotel_rfm.flows.cli.guest_details import print_guest_details, print_guest_json
lazy from hotel_rfm.flows.cli.guest_erasure import erase_guests
lazy from hotel_rfm.flows.cli.guest_lists import list_audience_guests, list_segment_guests
lazy from hotel_rfm.flows.cli.init import create_config
lazy from hotel_rfm.flows.cli.run import backfill_history, run_once, serve_schedule
lazy from hotel_rfm.flows.cli.status import check_status

_DEFAULT_RUN_OPTIONS = RunOptions()
_DEFAULT_LIST_OPTIONS = GuestListOptions()

_GuestIdArguments = Annotated[
    str,
    Parameter(name="ID_OR_EMAIL", help="A guest id or a stored address. Put -- before one that starts with a hyphen."),
]

app = App(
    name="hotel-rfm",
    help="Segment a hotel's guests by recency, frequency and monetary value.",
    help_format="plaintext",
    version_flags=(),  # the built-in flag would also apply after any command, and skip it with exit status 0
    # Flags get no `--no-` form, and the last value of a repeated option applies.
    default_parameter=Parameter(negative=(), allow_repeating=True),
)
_show_app = App(name="show", help="List a segment or an audience, or explain one guest.", version_flags=())
app.command(_show_app)


def parse_command_line(argv: Sequence[str]) -> Callable[[], object]:
    """Return a function that executes the command line `argv`. Raise InputError if it is not valid usage."""
    command_names, apps, remaining_arguments = app.parse_commands(argv)
    help_hint = f"See `{' '.join(['hotel-rfm', *command_names])} --help`."
    is_group = apps[-1] is app or apps[-1] is _show_app
    if is_group and not remaining_arguments and set(app.help_flags).isdisjoint(argv):
        # cyclopts would print the help and succeed, which a scheduler would take for a successful run.
        raise InputError(f"A command is required. {help_hint}")
    try:
        command, bound, unparsed_parameters = app.parse_args(argv, print_error=False, exit_on_error=False)
    except CycloptsError as error:
        raise InputError(f"{error}\n{help_hint}") from None
    if "literal_count" in unparsed_parameters:
        command = partial(command, literal_count=len(argv) - argv.index("--") - 1 if "--" in argv else 0)
    return partial(command, *bound.args, **bound.kwargs)


@app.command(name="demo")
def _handle_demo(
    *, output: Annotated[Path, Parameter(metavar="DIR", help="The directory to write to.")] = Path("demo-output")
) -> None:
    """Generate synthetic bookings and segment them."""
    run_demo(output)


@app.command(name="init")
def _handle_init(
    file: Annotated[Path, Parameter(help="The bookings export.")],
    /,
    *,
    out: Annotated[Path, Parameter(metavar="CONFIG", help="The config to write.")] = Path("hotel-rfm.yaml"),
    sheet: Annotated[str | None, Parameter(metavar="NAME", help="The sheet to read, if FILE is a workbook.")] = None,
) -> None:
    """Inspect an export and write a commented config for it."""
    create_config(file, out, sheet)


@app.command(name="run")
def _handle_run(
    config: SourceConfig,
    /,
    *,
    options: RunOptions = _DEFAULT_RUN_OPTIONS,
    prefect: Annotated[bool, FLAG, Parameter(help="Run as a tracked Prefect flow.")] = False,
) -> None:
    """Segment the guests once, and publish the tables and the report.

    A what-if run writes to OUTPUT/adhoc and publishes nothing.
    """
    run_once(config, options, use_prefect=prefect)


@app.command(name="serve")
def _handle_serve(
    config: Annotated[Path, Parameter(help="A YAML config.")],
    /,
    *,
    port: Annotated[
        int, POSITIVE_INTEGER, Parameter(help="The port of the local Prefect server, if no server is configured.")
    ] = 4200,
) -> None:
    """Run on schedule.cron, as the Prefect deployment segment-guests/nightly."""
    serve_schedule(config, port)


@app.command(name="status", usage="Usage: hotel-rfm status [OPTIONS] [CONFIG]")
def _handle_status(
    config: Annotated[
        Path | None, Parameter(help="A YAML config. Without one, the last run's schedule applies.")
    ] = None,
    /,
    *,
    output: PublishedOutput = None,
) -> None:
    """Report the last run. Exit with 1 if it failed, an export is stale or the next run is overdue."""
    check_status(config, output)


@app.command(name="backfill")
def _handle_backfill(
    config: SourceConfig,
    /,
    *,
    first_date: Annotated[date, ISO_DATE, Parameter(name="--from", help="The first as-of date, as YYYY-MM-DD.")],
    last_date: Annotated[date, ISO_DATE, Parameter(name="--to", help="The latest possible as-of date.")],
    every: Annotated[Literal["day", "week", "month"], Parameter(help="The interval between as-of dates.")] = "month",
    output: OutputOverride = None,
) -> None:
    """Build a history of past runs in an empty output directory."""
    backfill_history(config, output, first_date, last_date, every)


@_show_app.command(name="segment", usage="Usage: hotel-rfm show segment [OPTIONS] ID... [CONFIG]")
def _handle_show_segment(
    *arguments: Annotated[str, Parameter(name="ID", help="One or more segment ids, or `all`.")],
    options: GuestListOptions = _DEFAULT_LIST_OPTIONS,
    config: PublishedConfig = None,
    output: PublishedOutput = None,
    literal_count: LiteralCount,
) -> None:
    """List the guests of one or more segments, the most valuable first."""
    segment_ids, config = split_config_argument(arguments, literal_count, config)
    selectors = parse_segment_selectors(segment_ids)
    list_segment_guests(selectors, config, output, options)


@_show_app.command(name="audience", usage="Usage: hotel-rfm show audience [OPTIONS] NAME [CONFIG]")
def _handle_show_audience(
    *arguments: Annotated[str, Parameter(name="NAME", help="A name under `audiences` in the config.")],
    options: GuestListOptions = _DEFAULT_LIST_OPTIONS,
    config: PublishedConfig = None,
    output: PublishedOutput = None,
    literal_count: LiteralCount,
) -> None:
    """List the guests of an audience, the most valuable first."""
    names, config = split_config_argument(arguments, literal_count, config)
    audience_name = get_single_argument(names, "audience NAME")
    list_audience_guests(audience_name, config, output, options)


@_show_app.command(name="guest", usage="Usage: hotel-rfm show guest [OPTIONS] ID_OR_EMAIL [CONFIG]")
def _handle_show_guest(
    *arguments: _GuestIdArguments,
    json: Annotated[bool, FLAG, Parameter(help="Print all that is stored of the guest, as JSON.")] = False,
    config: PublishedConfig = None,
    output: PublishedOutput = None,
    literal_count: LiteralCount,
) -> None:
    """Explain a guest's segment: grades, forecast, bookings and history."""
    requests, config = split_config_argument(arguments, literal_count, config)
    print_guest = print_guest_json if json else print_guest_details
    print_guest(get_single_argument(requests, "ID_OR_EMAIL"), config, output)


@app.command(name="explore")
def _handle_explore(
    config: SourceConfig,
    /,
    *,
    k_min: Annotated[int, POSITIVE_INTEGER, Parameter(help="The smallest number of segments to try.")] = 2,
    k_max: Annotated[int, POSITIVE_INTEGER, Parameter(help="The largest number of segments to try.")] = 15,
    out: Annotated[
        Path | None, Parameter(metavar="FILE", help="The page of charts. Default: OUTPUT/adhoc/explore.html.")
    ] = None,
    as_of: AsOfOverride = None,
    output: OutputOverride = None,
) -> None:
    """Compare numbers of segments (k), and recommend one."""
    compare_k_values(config, output, as_of, k_min, k_max, out)


@app.command(name="backtest")
def _handle_backtest(
    config: SourceConfig,
    /,
    *,
    days: Annotated[int, POSITIVE_INTEGER, Parameter(help="The number of days to go back from the as-of date.")] = 365,
    as_of: AsOfOverride = None,
    output: OutputOverride = None,
) -> None:
    """Segment as of a past date, and show what each segment did afterwards."""
    print_backtest(config, output, as_of, days)


@app.command(name="forget", usage="Usage: hotel-rfm forget [OPTIONS] ID_OR_EMAIL... [CONFIG]")
def _handle_forget(
    *arguments: _GuestIdArguments,
    from_file: Annotated[Path | None, Parameter(metavar="FILE", help="A file with an id or address per line.")] = None,
    config: PublishedConfig = None,
    output: PublishedOutput = None,
    literal_count: LiteralCount,
) -> None:
    """Erase guests from the stored runs, and exclude them from later runs."""
    requests, config = split_config_argument(arguments, literal_count, config)
    erase_guests(requests, from_file, config, output)


@app.command(name="--version")
def _handle_version() -> None:
    """Print the version and exit."""
    print("hotel-rfm", version("hotel-rfm"))
