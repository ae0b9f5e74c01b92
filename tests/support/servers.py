"""Fixtures for real servers on the loopback interface (PostgreSQL, MariaDB, an alert receiver) and for a browser."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import pytest
lazy import pymysql
lazy from playwright.sync_api import sync_playwright

PASSWORD = "s3cret/p@ss:w0rd%41"  # contains characters that a URL must percent-encode
_DISABLED_CHROMIUM_FEATURES = [
    # Each window would render the address bar's popups in another process, which takes about 1 s of CPU time.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    # Chromium uses only the last --disable-features, so these repeat the relevant entries of Playwright's.
    "AimEnabled",
    "DestroyProfileOnBrowserClose",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
]


def find_free_port():
    """Return a TCP port that is currently unused on 127.0.0.1."""
    with socket.socket() as temp_socket:
        temp_socket.bind(("127.0.0.1", 0))
        return temp_socket.getsockname()[1]


def wait_until(condition, timeout_seconds=100, interval_seconds=0.25):
    """Poll `condition` every `interval_seconds` and return its first truthy result. Fail after `timeout_seconds`."""
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out after {timeout_seconds} s"
        time.sleep(interval_seconds)
    return result


def require_executable(path, product_name):
    """Return `path`. Skip the test on Windows or if `path` is None; in CI, a missing executable fails the test."""
    if os.name == "nt":
        pytest.skip(f"the tests cannot start {product_name} on Windows")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{product_name} is not installed")
    return path


class PostgresServer:
    """A new PostgreSQL cluster in `directory`, with the superuser "rfm" and the password PASSWORD."""

    def __init__(self, bin_directory, directory):
        self.bin_directory = bin_directory
        self.data_directory = directory / "data"
        self.port = find_free_port()
        # PostgreSQL does not run as root.
        self._user_options = {"user": "postgres", "cwd": "/"} if os.geteuid() == 0 else {}
        password_path = directory / "password"
        password_path.write_text(PASSWORD)
        if self._user_options:
            shutil.chown(directory, "postgres")
        self._run_program(
            "initdb", "-U", "rfm", "-E", "UTF8", "-A", "scram-sha-256", "--no-sync", "--pwfile", password_path
        )

    def start(self):
        """Start the server and wait until it is ready."""
        options = f"-h 127.0.0.1 -p {self.port} -k {self.data_directory} -c fsync=off"
        self._run_program("pg_ctl", "-w", "-l", self.data_directory / "log", "-o", options, "start")

    def stop(self):
        """Disconnect all clients and wait until the server has exited."""
        self._run_program("pg_ctl", "-w", "-m", "fast", "stop")

    def build_url(self, database_name):
        """Return the URL of a database, with the password in it."""
        return f"postgresql://rfm:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{database_name}"

    def execute_sql(self, database_name, statement):
        """Execute `statement` with psql and return its output: a line for each row, with "|" between the values."""
        command = [self.bin_directory / "psql", "-XAtq", "-v", "ON_ERROR_STOP=1", self.build_url(database_name)]
        result = subprocess.run([*command, "-c", statement], capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def _run_program(self, program, *arguments):
        command = [self.bin_directory / program, "-D", self.data_directory, *arguments]
        subprocess.run(command, check=True, capture_output=True, **self._user_options)


@pytest.fixture(scope="session")
def postgres():
    """A running PostgresServer. A test that stops it must start it again."""
    candidates = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    initdb_path = require_executable(next(filter(None, candidates), None), "PostgreSQL")
    with tempfile.TemporaryDirectory() as directory:
        server = PostgresServer(Path(initdb_path).parent, Path(directory))
        server.start()
        yield server
        server.stop()


@pytest.fixture
def database(postgres, monkeypatch):
    """An empty PostgreSQL database. `url` takes the password from the environment, and `plain_url` contains it."""
    name = f"test_{uuid.uuid4().hex}"
    postgres.execute_sql("postgres", f"CREATE DATABASE {name}")
    monkeypatch.setenv("RFM_PASSWORD", PASSWORD)
    return SimpleNamespace(
        url=f"postgresql://rfm:${{RFM_PASSWORD}}@127.0.0.1:{postgres.port}/{name}",
        plain_url=postgres.build_url(name),
        execute_sql=lambda statement: postgres.execute_sql(name, statement),
    )


@pytest.fixture
def mariadb(tmp_path_factory):
    """A function that creates a database on a new MariaDB server, executes statements in it, and returns its URL."""
    server_path = require_executable(shutil.which("mariadbd", path=os.environ["PATH"] + ":/usr/sbin"), "MariaDB")
    data_directory, port = tmp_path_factory.mktemp("mariadb"), find_free_port()
    options = ["--no-defaults", f"--datadir={data_directory}", f"--port={port}", "--bind-address=127.0.0.1"]
    options += ["--socket=s", "--skip-grant-tables", "--innodb-log-file-size=4M", f"--user={getpass.getuser()}"]

    def try_connect():
        with suppress(pymysql.OperationalError):
            return pymysql.connect(host="127.0.0.1", port=port, autocommit=True)

    def create_database(statements):
        with wait_until(try_connect, 30) as connection:
            for statement in f"CREATE DATABASE pms; USE pms; {statements}".split(";"):
                connection.cursor().execute(statement)
        return f"mysql+pymysql://reader@127.0.0.1:{port}/pms"

    with subprocess.Popen([server_path, *options], stderr=subprocess.DEVNULL) as process:
        yield create_database
        process.kill()


@pytest.fixture
def receiver():
    """An HTTP server that appends each JSON alert that Apprise posts to `url` to the list `alerts`."""
    alerts = []

    class AlertHandler(BaseHTTPRequestHandler):
        def do_POST(self):
            alerts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), AlertHandler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}).start()
        yield SimpleNamespace(url=f"json://127.0.0.1:{server.server_port}/s3cret", alerts=alerts)
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    """A headless Chromium that resolves no host names."""
    chromium_path = require_executable(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    options = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
    options += [f"--disable-features={','.join(_DISABLED_CHROMIUM_FEATURES)}"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=chromium_path, args=options)
        yield chromium
        chromium.close()
