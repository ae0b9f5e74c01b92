"""End-to-end tests against a real Prefect server on loopback, which `hotel-rfm serve` starts."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import httpx
import polars as pl
import pytest
import yaml
lazy import dask.config
lazy from distributed import Client, LocalCluster

from support.chain import create_chain_hotel, run_two_dates
from support.hotel import COMMAND, ROOT, Hotel, assert_same_tables
from support.servers import PASSWORD, find_free_port, wait_until

DEPLOYMENT_NAME = "segment-guests/nightly"
PREFECT_COMMAND = [sys.executable, "-m", "prefect"]
HTTP_CLIENT = httpx.Client(trust_env=False)  # shared, because creating a client is slower than most requests
# By default, each Dask process samples its stacks every 10 ms and times its event loop every 20 ms, for diagnostics.
DASK_SETTINGS = {"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "500ms"}
EXPECTED_TASK_NAMES = [
    "extract-rows",
    "resolve-bookings",
    "check-the-past",
    "carry-over-guests",
    "fit-forecast",
    "measure-rfm",
    "cluster-guests",
    "track-moves",
    "write-tables",
    "write-formats",
    "write-report",
    "publish-folder",
]


class PrefectServer:
    """A local Prefect server with its own port and home directory, and a client for it."""

    def __init__(self, directory):
        self.port, self.home = find_free_port(), directory / "prefect"
        self.url = f"http://127.0.0.1:{self.port}/api"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_API")}
        # Without PREFECT_API_URL, `hotel-rfm serve` starts its own server.
        self.serve_environment = inherited | {
            "PREFECT_HOME": str(self.home),
            "PREFECT_RUNNER_POLL_FREQUENCY": "1",
            "PREFECT_SERVER_SERVICES_SCHEDULER_RECENT_DEPLOYMENTS_LOOP_SECONDS": "1",
            "PREFECT_SERVER_UI_ENABLED": "false",
            "RFM_PASSWORD": PASSWORD,
        }
        self.client_environment = self.serve_environment | {"PREFECT_API_URL": self.url}

    def call_api(self, path, **body):
        """Return the JSON response, or None if the request fails."""
        try:
            response = HTTP_CLIENT.request("POST" if "filter" in path else "GET", self.url + path, json=body)
        except httpx.TransportError:
            return None
        return response.json() if response.is_success else None

    def get_deployment(self):
        return self.call_api(f"/deployments/name/{DEPLOYMENT_NAME}")

    def run_prefect_command(self, *arguments, **options):
        """Run Prefect's command line against this server, and return its standard output."""
        options = {"env": self.client_environment, "capture_output": True, "text": True} | options
        process = subprocess.run([*PREFECT_COMMAND, "--no-prompt", *arguments], **options)
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    def start_run(self, *parameters):
        """Start a run of the deployment with `name=value` parameters, and return its id."""
        options = [*("-p", parameter) for parameter in parameters]
        output = self.run_prefect_command("deployment", "run", DEPLOYMENT_NAME, *options)
        return output.partition("UUID: ")[2].split()[0]

    def wait_for_run(self, run_id):
        """Return the flow run once it has ended."""
        return wait_until(lambda: (run := self.call_api(f"/flow_runs/{run_id}"))["end_time"] and run)

    def list_task_runs(self, run_id):
        return self.call_api("/task_runs/filter", flow_runs={"id": {"any_": [run_id]}}, sort="EXPECTED_START_TIME_ASC")

    def read_stored_bytes(self):
        """Return the concatenated contents of all files in Prefect's home directory."""
        return b"".join(path.read_bytes() for path in self.home.rglob("*") if path.is_file())

    def start_serve_process(self, hotel):
        return subprocess.Popen([*COMMAND, "serve", hotel.config, "--port", str(self.port)], env=self.serve_environment)

    @contextmanager
    def serve_hotel(self, hotel):
        """Run `hotel-rfm serve` during the block, then assert that SIGTERM stops it and its server."""
        process = self.start_serve_process(hotel)
        try:
            wait_until(lambda: process.poll() is not None or (self.get_deployment() or {}).get("status") == "READY")
            yield
        finally:
            process.send_signal(signal.SIGTERM)
            exit_status = process.wait(60)
        assert exit_status == 0
        with socket.socket() as probe:
            assert probe.connect_ex(("127.0.0.1", self.port)) != 0


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    """A deployment that is served for the second time, so that every test also covers a clean stop and restart."""
    directory = tmp_path_factory.mktemp("deployment")
    server, hotel = PrefectServer(directory), Hotel(directory / "hotel").write_synthetic_export()
    with server.serve_hotel(hotel):
        pass
    # Another server can start from this copy without creating its database.
    template_home = shutil.copytree(server.home, directory / "template")
    scheduled_time = datetime.now(UTC) + timedelta(seconds=80)
    cron = f"{scheduled_time.minute} {(scheduled_time.hour + 8) % 24} * * *"
    hotel.configure(timezone="Asia/Shanghai", schedule={"cron": cron})
    with server.serve_hotel(hotel):
        hotel.configure(clustering={"k": 5})  # after `serve` has read the config
        yield SimpleNamespace(server=server, hotel=hotel, template_home=template_home)


def test_deployment_executes_published_and_what_if_runs_sequentially(deployment, tmp_path):
    server, hotel = deployment.server, Hotel(tmp_path).write_synthetic_export()
    run_ids = [server.start_run(f"config={hotel.config}", *overrides) for overrides in ([], ["k=7", "xi=0.001"])]
    published_run, what_if_run = map(server.wait_for_run, run_ids)

    assert (published_run["state_type"], what_if_run["state_type"]) == ("COMPLETED", "COMPLETED")
    assert published_run["end_time"] <= what_if_run["start_time"]
    assert_same_tables(Hotel(tmp_path / "direct").write_synthetic_export().run().read_tables(), hotel.read_tables())
    assert pl.read_parquet(hotel.output / "adhoc/*/runs.parquet").select("k", "xi").rows() == [(7, 0.001)]
    wait_until(
        lambda: [task["name"].rpartition("-")[0] for task in server.list_task_runs(run_ids[0])] == EXPECTED_TASK_NAMES,
        20,
    )
    [summary] = server.call_api("/artifacts/filter", flow_runs={"id": {"any_": run_ids[:1]}})
    assert hotel.read_table("segments")["segment_name"][0] in summary["data"]
    assert b"G100" not in server.read_stored_bytes()


def test_parameter_schema_describes_each_parameter(deployment):
    fields = deployment.server.get_deployment()["parameter_openapi_schema"]["properties"]
    assert all(fields[name]["description"] for name in ("k", "xi", "as_of", "refit", "publish", "force"))


def test_unavailable_database_is_retried_and_invalid_input_is_not(deployment, postgres, database, receiver, tmp_path):
    server, hotel = deployment.server, Hotel(tmp_path).write_synthetic_export()
    hotel.configure(output={"postgres": database.url}, execution={"retry_seconds": [1] * 50})
    postgres.stop()
    try:
        run_id = server.start_run(f"config={hotel.config}")
        wait_until(lambda: any(task["run_count"] > 1 for task in server.list_task_runs(run_id)))
    finally:
        postgres.start()
    assert server.wait_for_run(run_id)["state_type"] == "COMPLETED"
    assert database.execute_sql("SELECT count(*) FROM segments") == "10"
    assert b"s3cret" not in server.read_stored_bytes()

    hotel.write_export("guest_id,date,amount\na,Ann Lee,5\n").configure(alerts={"urls": receiver.url})
    process = subprocess.run(
        [*COMMAND, "run", hotel.config, "--prefect"], env=server.client_environment, capture_output=True, text=True
    )
    assert (process.returncode, "Ann Lee" in process.stderr, "Traceback" in process.stderr) == (2, True, False)
    [failed_run] = server.call_api("/flow_runs/filter", flow_runs={"state": {"type": {"any_": ["FAILED"]}}})
    assert {task["run_count"] for task in wait_until(lambda: server.list_task_runs(failed_run["id"]))} == {1}
    assert [alert["type"] for alert in receiver.alerts] == ["failure"]
    assert b"Ann Lee" not in server.read_stored_bytes()


def test_cors_allows_only_server_origin(deployment):
    def get_allowed_origin(origin):
        response = HTTP_CLIENT.get(deployment.server.url + "/health", headers={"Origin": origin})
        return response.headers.get("access-control-allow-origin")

    server_origin = f"http://127.0.0.1:{deployment.server.port}"
    assert get_allowed_origin(server_origin) == server_origin
    assert get_allowed_origin("http://elsewhere.example") is None


def test_dask_tables_are_identical_when_worker_is_killed(deployment, tmp_path):
    expected = run_two_dates(create_chain_hotel(tmp_path / "local", partitions=1))
    environment = deployment.server.client_environment
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with dask.config.set(DASK_SETTINGS), LocalCluster(**options, env=environment) as cluster, Client(cluster) as client:
        hotel = create_chain_hotel(tmp_path / "dask", partitions=6, dask=cluster.scheduler_address)
        command = [*COMMAND, "run", hotel.config]
        subprocess.run([*command, "--as-of", "2025-12-01"], env=environment, check=True)

        pid_by_worker = client.run(os.getpid)
        second_run = subprocess.Popen(command, env=environment)
        busy_workers = wait_until(
            lambda: [worker for worker, tasks in client.processing().items() if tasks], interval_seconds=0.05
        )
        os.kill(pid_by_worker[busy_workers[0]], signal.SIGKILL)
        assert second_run.wait(120) == 0

    assert_same_tables(expected, hotel.read_tables())
    assert not list(hotel.output.glob(".hotel-rfm-*"))


def test_scheduled_run_uses_time_zone_and_reloads_config(deployment):
    server, hotel = deployment.server, deployment.hotel
    [schedule] = server.get_deployment()["schedules"]
    assert schedule["active"]
    run_filter = {"tags": {"all_": ["auto-scheduled"]}, "state": {"type": {"any_": ["COMPLETED"]}}}
    [run] = wait_until(lambda: server.call_api("/flow_runs/filter", flow_runs=run_filter))
    assert run["auto_scheduled"]
    assert hotel.read_table("segments").height == 6


def test_prefect_yaml_deploys_same_flow_to_worker(deployment, tmp_path):
    server, hotel = deployment.server, Hotel(tmp_path).write_synthetic_export()
    prefect_yaml = (ROOT / "prefect.yaml").read_text()
    assert yaml.safe_load(prefect_yaml)["deployments"][0]["entrypoint"] == server.get_deployment()["entrypoint"]
    (tmp_path / "prefect.yaml").write_text(prefect_yaml)
    worker_options = ["--pool", "hotel-rfm", "--type", "process", "--install-policy", "never"]
    worker_environment = server.client_environment | {"PREFECT_WORKER_QUERY_SECONDS": "1"}
    deploy_environment = server.client_environment | {"HOTEL_RFM_CONFIG": str(hotel.config)}
    with subprocess.Popen(
        [*PREFECT_COMMAND, "worker", "start", *worker_options], env=worker_environment, cwd=tmp_path
    ) as worker:
        try:
            wait_until(lambda: server.call_api("/work_pools/hotel-rfm"))
            server.run_prefect_command("deploy", "--name", "nightly", cwd=tmp_path, env=deploy_environment)
            assert server.wait_for_run(server.start_run())["state_type"] == "COMPLETED"
        finally:
            worker.terminate()
    assert hotel.read_manifest()["guests"] > 1000


def test_local_server_stops_when_serve_is_killed(deployment, tmp_path):
    server, hotel = PrefectServer(tmp_path), Hotel(tmp_path / "hotel").write_synthetic_export()
    shutil.copytree(deployment.template_home, server.home)
    with server.start_serve_process(hotel) as process:
        try:
            wait_until(lambda: server.call_api("/health"))
        finally:
            process.kill()
    assert wait_until(lambda: server.call_api("/health") is None, 30)
