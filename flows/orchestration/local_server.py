"""A script that runs Prefect's command line until standard input closes.

`serving` starts the local server through it with a pipe as standard input. The pipe closes however `hotel-rfm serve`
ends, even by SIGKILL, so the server is never orphaned.
"""

import os
import runpy
import sys
import threading
from contextlib import suppress

import psutil


def _terminate_on_eof(descriptor: int) -> None:
    """Block until the pipe `descriptor` closes, then terminate this process and its descendants."""
    os.read(descriptor, 1)
    for process in (*psutil.Process().children(recursive=True), psutil.Process()):
        with suppress(psutil.NoSuchProcess):
            process.terminate()


if __name__ == "__main__":
    # On Windows, loading a library can hang while another thread reads standard input, so read a duplicate of it.
    pipe_descriptor = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    threading.Thread(target=_terminate_on_eof, args=[pipe_descriptor], daemon=True).start()
    runpy.run_module("prefect", run_name="__main__")
