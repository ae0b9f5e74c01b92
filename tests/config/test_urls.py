import pytest

from hotel_rfm.config.redaction import redact_passwords
from hotel_rfm.config.urls import build_connection_url


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("postgresql://db:5432/pms?user=ann@corp", "postgresql://db:5432/pms?user=ann%40corp"),
        ("postgresql://ann@corp:${SECRET}@db/pms", "postgresql://ann%40corp:p%40%2F%23%26@db/pms"),
        ("postgresql://a:p%40@[::1]:${PORT}/pms", "postgresql://a:p%40@[::1]:5/pms"),
        ("postgresql:///pms?host=/run&password=${SECRET}", "postgresql:///pms?host=%2Frun&password=p%40%2F%23%26"),
    ],
)
def test_connection_url_expands_and_encodes_variables(monkeypatch, url, expected):
    monkeypatch.setenv("SECRET", "p@/#&")
    monkeypatch.setenv("PORT", "5")
    assert build_connection_url(url) == expected


@pytest.mark.parametrize(
    "url", ["x://db/pms?password=p@s3cret", "x://db?pwd=a&s3cret", "x://a:s3/cr@et@db", "x:/a:s3@db", "x://a:1/s3@db"]
)
def test_redaction_hides_every_part_of_a_password(url):
    assert "s3" not in redact_passwords(f"at my{url} and")
