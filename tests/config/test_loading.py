import shutil

import pytest

from hotel_rfm.config import EXAMPLE_CONFIG_PATH
from hotel_rfm.config.errors import InputError
from hotel_rfm.config.loading import load_settings
from hotel_rfm.config.settings import Settings, SettingsSection
from support.hotel import ROOT, run_command

SOURCE = "source:\n  path: a.csv\n"


@pytest.fixture
def load_config(tmp_path):
    def load_text(text, encoding="utf-8"):
        (tmp_path / "c.yaml").write_text(text, encoding=encoding)
        return load_settings(tmp_path / "c.yaml")

    return load_text


@pytest.mark.parametrize(
    ("text", "expected_fragments"),
    [
        (SOURCE + "clustring:\n  k: 3\n", ["line 3", "clustring", "Did you mean clustering"]),
        (SOURCE + "k: 3\n", ["belongs under clustering"]),
        (SOURCE + "clustering:\n  k: 0\n", ["line 4", "clustering.k is 0", "greater than or equal to 1"]),
        (SOURCE + "clustering:\n  k: 3\n  k: 4\n", ["line 5", "already set on line 4"]),
        (SOURCE + "clustering:\n  xi: 1\n  ξ: 2\n", ["already set"]),
        (SOURCE + "clustering:\n  xi: nan\n", ["clustering.xi is nan"]),
        (SOURCE + "clustering:\n  k:3\n", ["space after each colon"]),
        (SOURCE + "clustering: {algorithm: elkan}\n", ["elkan", "triangle_blocks"]),
        (SOURCE + "grades:\n  recency: [540, 180]\n", ["grades.recency is [540, 180]", "[180, 540]"]),
        (SOURCE + "grades:\n  monetary: [500, 1,000]\n", ["grades.monetary", "ascend"]),
        (SOURCE + "as_of: 2999-01-01\n", ["as_of is 2999-01-01", "up to today"]),
        (SOURCE + "as_of: 01/02/2025\n", ["YYYY-MM-DD"]),
        (SOURCE + "timezone: Lisbon\n", ["Europe/Lisbon"]),
        (SOURCE + "schedule: {cron: nightly}\n", ["five cron fields"]),
        (SOURCE + "schedule: {cron: 0 0 3 * * *}\n", ["five cron fields"]),
        (SOURCE + "execution: {memory_limit: plenty}\n", ["memory_limit is plenty"]),
        (SOURCE + "  columns: {guest: Id}\n", ["source.columns.guest", "guest_id"]),
        (SOURCE + "  date_format: DD/MM/YYYY\n", ["%d/%m/%Y"]),
        (SOURCE + "  date_format: %d/%m/%Y\n", ["line 3", "quotes"]),
        (SOURCE + "  encoding: klingon\n", ["cp1252"]),
        (SOURCE + "  max_unreadable: 10\n", ["5%"]),
        (SOURCE + "  query: select 1\n", ["not both"]),
        ("source: &s {path: *s}\n", ["nested"]),
        ("rfm: {}\n", ["source is required", "`path:`"]),
        (SOURCE + "  consent: {column: News}\n", ["source.consent.given is required. Add it under source.consent."]),
        (SOURCE + "  consent: {colum: News, given: y}\n", ["Did you mean column?"]),
        (SOURCE + "  given: y\n", ["belongs under source.consent"]),
        ("", ["contains no settings"]),
    ],
)
def test_error_names_the_invalid_setting_and_its_fix(load_config, text, expected_fragments):
    with pytest.raises(InputError) as raised:
        load_config(text)
    for fragment in expected_fragments:
        assert fragment in str(raised.value)


@pytest.mark.parametrize(
    "line",
    [
        "  url: postgresql://a:s3cret@b/c\n",
        "  url: 'postgresql://a:s3cret@b: [\n",
        "  uri: postgresql://a:s3cret@b\n",
        "  path: postgresql://a:s3cret@b\n",
        "  path: a\noutput: {postgres:postgresql://a:s3cret@b/c}\n",
        "  path:\n    - {a: 'postgresql://a:s3cret@b'}\n",
    ],
)
def test_error_does_not_show_a_nearby_password(load_config, line):
    with pytest.raises(InputError) as raised:
        load_config("source:\n" + line)
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line", ["xi: 1e-3", "ξ: 0.001", "xi: '1.0E-3'"])
def test_xi_has_several_spellings(load_config, line, encoding):
    assert load_config(f"{SOURCE}clustering:\n  {line}\n", encoding).clustering.xi == 0.001


def test_cron_accepts_a_named_schedule(load_config):
    assert load_config(SOURCE + "schedule: {cron: '@daily'}\n").schedule.cron == "@daily"


def test_yaml_does_not_reinterpret_text(load_config):
    source = load_config(SOURCE + "  exclude: {guest_id: [007, no, NULL, 1e3, 12:30]}\n").source
    assert source.exclude == {"guest_id": ["007", "no", "NULL", "1e3", "12:30"]}


def test_relative_paths_resolve_from_the_config_directory(load_config, tmp_path):
    settings = load_config(SOURCE + "output:\n")
    assert (settings.source.folder, settings.output.path) == (tmp_path, tmp_path / "output")


def test_example_config_runs_and_equals_the_defaults(tmp_path, load_config):
    for name in (EXAMPLE_CONFIG_PATH.name, "example-bookings.csv"):
        shutil.copy(EXAMPLE_CONFIG_PATH.with_name(name), tmp_path)
    assert "9 segments" in run_command("run", tmp_path / EXAMPLE_CONFIG_PATH.name).out
    assert load_settings(tmp_path / EXAMPLE_CONFIG_PATH.name) == load_config(
        "source: {path: example-bookings.csv}\nas_of: latest\n"
    )


def test_every_setting_is_documented():
    documentation = (ROOT / "docs" / "settings.md").read_text()
    for name, field in Settings.model_fields.items():
        is_section = isinstance(field.annotation, type) and issubclass(field.annotation, SettingsSection)
        for key in field.annotation.model_fields if is_section else [name]:
            assert f"`{key}`" in documentation
