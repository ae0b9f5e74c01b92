"""The types of the command line's arguments and options, with their help texts and their conversion from strings."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, Token

from hotel_rfm.config import CONFIG_SUFFIXES
from hotel_rfm.config.errors import InputError

_MAX_INTEGER = 2**31 - 1

type SegmentSelector = int | Literal["all"]


def _is_positive_integer(text: str) -> bool:
    """Return whether `text` has only decimal digits, and a value from 1 to _MAX_INTEGER."""
    return text.isdecimal() and 1 <= int(text) <= _MAX_INTEGER


def _convert_positive_integer(_type: object, tokens: Sequence[Token]) -> int:
    """Parse the last token as decimal digits. Raise ValueError unless it is an integer from 1 to _MAX_INTEGER.

    cyclopts' own converter also accepts `0x10`, and rounds `2.5`.
    """
    text = tokens[-1].value
    if not _is_positive_integer(text):
        raise ValueError(f"Expected an integer from 1 to {_MAX_INTEGER:,}.")
    return int(text)


def _convert_date(_type: object, tokens: Sequence[Token]) -> date:
    """Parse the last token as an ISO 8601 date. Raise ValueError if it is not one."""
    try:
        return date.fromisoformat(tokens[-1].value)
    except ValueError:
        raise ValueError("Expected a date as YYYY-MM-DD.") from None


POSITIVE_INTEGER = Parameter(converter=_convert_positive_integer, metavar="N")
ISO_DATE = Parameter(converter=_convert_date, metavar="DATE")
FLAG = Parameter(show_default=False)

SourceConfig = Annotated[Path, Parameter(help="A YAML config, or a bookings file.")]
AsOfOverride = Annotated[
    str | None, Parameter(metavar="DATE", help="The as-of date: YYYY-MM-DD, today or latest. Overrides as_of.")
]
OutputOverride = Annotated[Path | None, Parameter(metavar="DIR", help="The output directory. Overrides output.path.")]
PublishedConfig = Annotated[
    Path | None,
    Parameter(metavar="CONFIG", help="The config that names the output directory. Also accepted as an argument."),
]
PublishedOutput = Annotated[
    Path | None, Parameter(metavar="DIR", help="The output directory. Default: the config's, or else ./output.")
]
# The number of arguments after `--`. `parse_command_line` supplies it, because cyclopts does not report it.
LiteralCount = Annotated[int, Parameter(parse=False)]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The options of `run` that are keyword arguments of `plan_job`.

    `as_of`, `k` and `xi` stay strings, so that they are validated and reported like the settings that they override.
    """

    as_of: AsOfOverride = None
    output: OutputOverride = None
    k: Annotated[
        str | None, Parameter(name="--k", metavar="N", help="The number of segments. Makes a what-if run.")
    ] = None
    xi: Annotated[
        str | None, Parameter(metavar="X", help="The stopping threshold of k-means. Makes a what-if run.")
    ] = None
    refit: Annotated[
        bool, FLAG, Parameter(help="Cluster from new centres, and match them to the previous segments.")
    ] = False
    publish: Annotated[
        bool,
        FLAG,
        Parameter(help="Publish despite --k or --xi, and replace another output directory's PostgreSQL tables."),
    ] = False
    force: Annotated[bool, FLAG, Parameter(help="Publish even if the bookings have changed unusually.")] = False


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class GuestListOptions:
    """The filters and the destination of the list that `show segment` or `show audience` produces."""

    export_path: Annotated[
        Path | None, Parameter(name="--out", metavar="FILE", help="Write the whole list to a .csv or .xlsx file.")
    ] = None
    no_coming_booking: Annotated[bool, FLAG, Parameter(help="List only guests with no upcoming booking.")] = False
    entered_since: Annotated[
        date | None,
        ISO_DATE,
        Parameter(help="List only guests who entered their segment on or after DATE (YYYY-MM-DD)."),
    ] = None
    include_accounts: Annotated[bool, FLAG, Parameter(help="Also list likely agencies and house accounts.")] = False
    limit: Annotated[int, POSITIVE_INTEGER, Parameter(help="The maximum number of guests to print.")] = 20


def split_config_argument(
    arguments: Sequence[str], literal_count: int, config_option: Path | None
) -> tuple[list[str], Path | None]:
    """Separate the config from the ids in the positional `arguments` of `show` or `forget`, and return both.

    The config is the first argument that has a YAML suffix, or else `config_option`. The last `literal_count`
    arguments followed `--`, so they are ids whatever their suffix.
    """
    for index, argument in enumerate(arguments[: len(arguments) - literal_count]):
        if argument.lower().endswith(CONFIG_SUFFIXES):
            return [*arguments[:index], *arguments[index + 1 :]], Path(argument)
    return list(arguments), config_option


def get_single_argument(arguments: Sequence[str], name: str) -> str:
    """Return the only item of `arguments`. Raise InputError, calling it `name`, if there are none or several."""
    if len(arguments) != 1:
        hint = " Quote a value that contains spaces." if arguments else ""
        raise InputError(f"Expected one {name}, but got {len(arguments)}.{hint}")
    return arguments[0]


def parse_segment_selectors(arguments: Sequence[str]) -> list[SegmentSelector]:
    """Parse the ids of `show segment`. Raise InputError if there is none, or one is neither an id nor `all`."""
    if not arguments:
        raise InputError("Expected at least one segment ID, or `all`.")
    for argument in arguments:
        if argument != "all" and not _is_positive_integer(argument):
            raise InputError(f"Segment ID is {argument}. Expected an integer from 1 to {_MAX_INTEGER:,}, or `all`.")
    return ["all" if argument == "all" else int(argument) for argument in arguments]
