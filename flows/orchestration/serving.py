"""The deployment `segment-guests/nightly`, and a local Prefect server for it if none is configured."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prefect.client.orchestration import get_client
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.schedules import Cron
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings
from prefect.types.entrypoint import EntrypointType

from hotel_rfm.config.errors import InputError, RunError
from hotel_rfm.config.settings import Settings
from hotel_rfm.flows.orchestration import local_server
from hotel_rfm.flows.orchestration.flow import segment_guests

_LOOPBACK_HOST = "127.0.0.1"
_MAX_PORT = 65535
_STARTUP_TIMEOUT_SECONDS = 120
_POLL_INTERVAL_SECONDS = 0.3


def serve_deployment(config: Path, settings: Settings) -> None:
    """Register the deployment with `schedule.cron`, and execute its runs one at a time until interrupted."""
    segment_guests.serve(
        name="nightly",
        schedules=[Cron(settings.schedule.cron, timezone=settings.timezone, slug="nightly")],
        parameters={"config": str(config.absolute())},
        limit=1,
        global_limit=ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.ENQUEUE),
        entrypoint_type=EntrypointType.MODULE_PATH,
        print_starting_message=False,
    )


@contextmanager
def open_prefect_server(port: int) -> Iterator[str]:
    """Yield the API URL of the configured Prefect server, or else of a local one that runs on `port` until exit.

    Starting a local server sets the environment variable PREFECT_API_URL, which is not restored.

    Raises:
        InputError: A local server is needed, and `port` is invalid or in use.
        RunError: The configured server does not respond, or the local one does not start.
    """
    if configured_url := get_current_settings().api.url:
        if not _is_server_healthy():
            raise RunError("The Prefect server at PREFECT_API_URL does not respond. Start it, or unset that setting.")
        yield configured_url
        return
    _validate_port(port)
    url = os.environ["PREFECT_API_URL"] = f"http://{_LOOPBACK_HOST}:{port}/api"
    server = _start_server(port)
    try:
        with temporary_settings({PREFECT_API_URL: url}):
            _wait_until_healthy(server)
            yield url
    finally:
        server.communicate()  # closes the server's standard input, which stops it, and waits


def _validate_port(port: int) -> None:
    """Raise InputError if `port` is out of range or accepts connections on the loopback interface."""
    if not 1 <= port <= _MAX_PORT:
        raise InputError(f"--port must be between 1 and {_MAX_PORT}; got {port}.")
    with socket.socket() as probe:
        if probe.connect_ex((_LOOPBACK_HOST, port)) == 0:
            raise InputError(
                f"Port {port} is in use. Choose another with --port, or set PREFECT_API_URL to use the server there."
            )


def _start_server(port: int) -> subprocess.Popen[bytes]:
    """Start a Prefect server on the loopback interface. It stops when its standard input is closed."""
    # Windows reports its null device as a terminal, so without --no-prompt Prefect would wait for an answer.
    prefect_command = [sys.executable, "-m", local_server.__name__, "--no-prompt"]
    # The default CORS policy would admit any web page that is open in a browser on this machine.
    allowed_origins = f"http://{_LOOPBACK_HOST}:{port},http://localhost:{port}"
    return subprocess.Popen(
        [*prefect_command, "server", "start", "--host", _LOOPBACK_HOST, "--port", str(port)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        env={"PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": allowed_origins} | dict(os.environ),
        # A separate session (on Windows, a process group) survives Ctrl-C, so that the schedule can still be paused.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _wait_until_healthy(server: subprocess.Popen[bytes]) -> None:
    """Poll the health check. Raise RunError if `server` exits first, or after _STARTUP_TIMEOUT_SECONDS."""
    deadline = time.monotonic() + _STARTUP_TIMEOUT_SECONDS
    while not _is_server_healthy():
        if server.poll() is not None or time.monotonic() > deadline:
            raise RunError(
                f"The local Prefect server exited, or did not start within {_STARTUP_TIMEOUT_SECONDS} s. Run "
                "`prefect server start` to see the cause."
            )
        time.sleep(_POLL_INTERVAL_SECONDS)


def _is_server_healthy() -> bool:
    """Return whether the Prefect API of the current settings passes its health check."""
    with get_client(sync_client=True) as client:
        return client.api_healthcheck() is None
