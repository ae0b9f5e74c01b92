"""status.json, `hotel-rfm status` and alerts."""

import json
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from hotel_rfm.flows.cli.status import find_overdue_time
from hotel_rfm.flows.storage.run_status import mark_attempt
from support.hotel import HEADER, run_command
from support.servers import find_free_port

GUEST_NAME = "Ann Lee"
EXPORT = HEADER + "".join(f"{day},g{day},2025-12-01,2025-12-{day + 1:02},{day},ok\n" for day in range(1, 12))


@contextmanager
def limit_file_size(size_bytes):
    """Make this process's writes beyond `size_bytes` of a file fail, as on a full disk."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def read_status(hotel):
    return json.loads((hotel.output / "status.json").read_text())


def test_failure_is_recorded_and_alerted_without_guest_data(hotel, receiver, monkeypatch):
    monkeypatch.setenv("HOTEL_ALERTS", receiver.url)
    hotel.write_export(EXPORT).configure(alerts={"urls": ["${HOTEL_ALERTS}"]}, forecast={"days": 0}).run()
    assert (read_status(hotel)["ok"], read_status(hotel)["as_of"], receiver.alerts) == (True, "2025-12-31", [])
    assert run_command("status", hotel.config).status == 0

    assert GUEST_NAME in hotel.write_export(EXPORT + f"x,a,{GUEST_NAME},2025-12-02,5,ok\n").run_expecting_error()
    [alert] = receiver.alerts
    assert (alert["type"], read_status(hotel)["ok"]) == ("failure", False)
    for text in (alert["message"], read_status(hotel)["error"]):
        assert "line 13" in text
        assert GUEST_NAME not in text
    result = run_command("status", hotel.config)
    assert (result.status, "Last published run: as of 2025-12-31" in result.out) == (1, True)

    assert "clustering.k" in hotel.write_export(EXPORT).configure(clustering={"k": 0}).run_expecting_error()
    assert "clustering.k" in read_status(hotel)["error"]
    assert len(receiver.alerts) == 2
    hotel.run("--k", 2)
    assert not read_status(hotel)["ok"]


@pytest.mark.parametrize("options", [("--k", 0), ("--xi", "x"), ("--as-of", "2020-01-01")])
def test_failed_what_if_is_not_reported_unless_publish_is_set(hotel, options):
    hotel.write_export(EXPORT).run().run_expecting_error(*options)
    assert read_status(hotel)["ok"]
    hotel.run_expecting_error(*options, "--publish")
    assert not read_status(hotel)["ok"]


def test_warning_is_alerted_once_and_failed_alert_does_not_fail_run(hotel, receiver):
    hotel.write_export(EXPORT + "x,a,never,2025-12-02,5,ok\n").configure(source={"max_unreadable": "50%"})
    hotel.configure(alerts={"urls": [f"json://127.0.0.1:{find_free_port()}/s3cret", "nonsense", "${NOT_SET}"]}).run()
    assert hotel.last_result.err.count("No alert was sent") == 3
    assert "s3cret" not in hotel.last_result.err
    assert b"s3cret" not in b"".join(path.read_bytes() for path in hotel.current.iterdir())
    hotel.configure(alerts={"urls": receiver.url}).run()
    hotel.write_export(EXPORT + "x,a,never,2025-12-02,5,ok\ny,a,never,2025-12-02,5,ok\n").run()
    [alert] = receiver.alerts
    assert "could not be read" in alert["message"]


def test_status_does_not_quote_currency_cell(hotel):
    export = f"guest_id,date,amount,currency\na,2025-12-01,5,EUR\nb,2025-12-01,5,USD\nc,2025-12-01,5,{GUEST_NAME}\n"
    assert "ANN" in hotel.write_export(export).run_expecting_error().upper()
    assert "USD" in read_status(hotel)["error"]
    assert "LEE" not in read_status(hotel)["error"].upper()


def test_status_fails_when_attempt_could_not_write_its_status(hotel):
    status_path = hotel.write_export(EXPORT).run().output / "status.json"
    with limit_file_size(0):
        assert run_command("run", hotel.config).status == 1
    result = run_command("status", hotel.config)
    assert (result.status, "could not write" in result.err, status_path.exists()) == (1, True, False)
    assert run_command("status", hotel.run().config).status == 0


def test_status_reports_previous_attempt_while_run_is_in_progress(hotel):
    hotel.write_export(EXPORT).run()
    with mark_attempt(hotel.output):
        assert run_command("status", hotel.config).status == 0


def test_status_fails_when_run_is_overdue(hotel):
    assert run_command("status", hotel.config).status == 1
    hotel.write_export(EXPORT).run()
    stale_status = read_status(hotel) | {"at": (datetime.now(UTC) - timedelta(2)).isoformat()}
    (hotel.output / "status.json").write_text(json.dumps(stale_status))
    assert "overdue" in run_command("status", "--output", hotel.output).err


def test_run_is_overdue_two_hours_after_scheduled_time():
    published_at = datetime(2026, 3, 1, 3, 5, tzinfo=ZoneInfo("Asia/Shanghai"))
    assert find_overdue_time("0 3 * * *", published_at, published_at + timedelta(hours=25)) is None
    assert find_overdue_time("0 3 * * *", published_at, published_at + timedelta(hours=26)).day == 2
