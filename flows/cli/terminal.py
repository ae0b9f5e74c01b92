"""Terminal output and prompts: messages, tables and progress. Text is never interpreted as markup or control codes."""

import logging
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.prompt import FloatPrompt, Prompt
from rich.table import Table
from rich.text import Text

_PROGRESS_DELAY_SECONDS = 2
_REDIRECTED_TABLE_WIDTH = 200
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # all but the line feed

_stdout_console = Console(markup=False, highlight=False, emoji=False)
_stderr_console = Console(markup=False, highlight=False, emoji=False, stderr=True)


def print_message(text: str = "", style: str | None = None) -> None:
    """Print `text` to stdout without wrapping it. `style` is a rich style, such as "bold"."""
    _print_text(_stdout_console, text, style)


def print_warning(text: str) -> None:
    """Print `text` to stderr, in yellow."""
    _print_text(_stderr_console, text, "yellow")


def print_error(text: str) -> None:
    """Print `text` to stderr, in red and prefixed with "Error: "."""
    _print_text(_stderr_console, f"Error: {text}", "red")


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table and a blank line to stdout. A header prefixed with ">" right-aligns its column; None is blank."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for header in headers:
        is_right_aligned = header.startswith(">")
        table.add_column(
            _sanitize_text(header.removeprefix(">")),
            justify="right" if is_right_aligned else "left",
            overflow="fold",
            no_wrap=is_right_aligned,
        )
    for row in rows:
        table.add_row(*(_sanitize_text("" if cell is None else str(cell)) for cell in row))
    _progress_handler.spinner.stop()
    _stdout_console.print(table, width=None if _stdout_console.is_terminal else _REDIRECTED_TABLE_WIDTH)
    print_message()


def prompt_choice(question: str, options: Sequence[str]) -> int | None:
    """Print numbered `options`, and prompt until the input is one of the numbers.

    Return the 0-based index of the choice, or None on empty input or end of file.
    """
    for number, option in enumerate(options, 1):
        print_message(f"  {number}. {option}")
    try:
        answer = Prompt.ask(
            _sanitize_text(f"{question} (Enter leaves it open)"),
            choices=[str(number) for number in range(1, len(options) + 1)],
            default="",
            show_default=False,
            show_choices=False,
            console=_stdout_console,
        )
    except EOFError:
        return None
    return int(answer) - 1 if answer else None


def prompt_number(question: str) -> float | None:
    """Prompt until the input is a number, and return it. Return None on empty input or end of file."""
    try:
        return FloatPrompt.ask(_sanitize_text(question), default=None, console=_stdout_console)
    except EOFError:
        return None


class _ProgressHandler(logging.Handler):
    """A log handler that shows progress on stderr: as a spinner in a terminal, and otherwise as one line per step."""

    def __init__(self) -> None:
        super().__init__()
        self.spinner = _stderr_console.status("")
        self.reset_steps()

    def emit(self, record: logging.LogRecord) -> None:
        """Print a record of level WARNING or above to stderr, and show any other as progress.

        In a terminal, the message replaces the spinner's text. Otherwise its text before any colon is a step name,
        which is printed once, and not before _PROGRESS_DELAY_SECONDS have elapsed.
        """
        if record.levelno >= logging.WARNING:
            print_warning(record.getMessage())
        elif _stderr_console.is_terminal:
            self.spinner.update(_sanitize_text(record.getMessage()))
            self.spinner.start()
        else:
            self._record_step(record.getMessage().partition(":")[0])

    def reset_steps(self) -> None:
        """Clear the recorded steps and restart the delay, for a new command."""
        self._start_time = time.monotonic()
        self._step_names: list[str] = []
        self._printed_step_count = 0

    def _record_step(self, step_name: str) -> None:
        """Record `step_name` if it is new. Once _PROGRESS_DELAY_SECONDS have elapsed, print all unprinted names.

        They go to stderr. The delay keeps a short run from logging anything.
        """
        if step_name not in self._step_names:
            self._step_names.append(step_name)
        if time.monotonic() - self._start_time > _PROGRESS_DELAY_SECONDS:
            for pending_name in self._step_names[self._printed_step_count :]:
                _stderr_console.print(_sanitize_text(pending_name))
            self._printed_step_count = len(self._step_names)


_progress_handler = _ProgressHandler()


@contextmanager
def show_progress() -> Iterator[None]:
    """Show the records of the `hotel_rfm` logger as progress and warnings on stderr, within the context.

    The logger does not propagate meanwhile. Its level is set to INFO, and is not restored.
    """
    logger = logging.getLogger("hotel_rfm")
    logger.setLevel(logging.INFO)
    _progress_handler.reset_steps()
    logger.addHandler(_progress_handler)
    logger.propagate = False  # Prefect adds a handler to the root logger, which would print each record again
    try:
        yield
    finally:
        _progress_handler.spinner.stop()
        logger.removeHandler(_progress_handler)
        logger.propagate = True


def _print_text(console: Console, text: str, style: str | None) -> None:
    """Stop the spinner, and print `text` unwrapped, with U+FFFD for each control character but the line feed."""
    _progress_handler.spinner.stop()
    console.print(_sanitize_text(text), style=style, soft_wrap=True)


def _sanitize_text(text: str) -> Text:
    """Return `text` as literal rich text, with U+FFFD for each control character except the line feed."""
    return Text(_CONTROL_CHARACTERS.sub("\ufffd", text))
