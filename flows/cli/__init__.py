"""The `hotel-rfm` program: its entry point, and the mapping of errors to exit statuses."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

from hotel_rfm.config.errors import InputError, JobError
lazy from hotel_rfm.flows.cli import terminal
lazy from hotel_rfm.flows.cli.commands import parse_command_line

_EXIT_SUCCESS = 0
_EXIT_FAILURE = 1
_EXIT_INVALID_INPUT = 2


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line `argv`, by default the process's own, and return the exit status.

    The status is 0 on success, 2 for invalid arguments, settings or input, and 1 for any other JobError, an OSError
    or an interrupt. These errors are printed to stderr; any other exception propagates.
    """
    try:
        command = parse_command_line(sys.argv[1:] if argv is None else argv)
        with terminal.show_progress():
            command()
    except JobError as error:
        terminal.print_error(error.in_full)
        return _EXIT_INVALID_INPUT if isinstance(error, InputError) else _EXIT_FAILURE
    except OSError as error:
        terminal.print_error(str(error))
        return _EXIT_FAILURE
    except KeyboardInterrupt:
        terminal.print_error("Interrupted.")
        return _EXIT_FAILURE
    return _EXIT_SUCCESS


def entry_point() -> int:
    """Configure threads, signals and streams for a dedicated process, run `main`, and return its exit status."""
    # The job has no large matrix products, and the idle BLAS threads of NumPy and SciPy use 0.4 s of CPU time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # SIGTERM raises KeyboardInterrupt, so that a terminated run still deletes its temporary files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a pipe's encoding may lack a character of a guest's name
    gc.set_threshold(100_000)  # imports create many objects and little garbage
    exit_status = main()
    gc.freeze()  # exempts the libraries' objects from garbage collection at shutdown, which takes about 0.4 s
    return exit_status
