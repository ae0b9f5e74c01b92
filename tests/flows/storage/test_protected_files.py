"""No command writes over a source, a config or a stored run."""

import pytest

from support.hotel import Hotel, posix_only, run_command

EXPORT = "guest_id,date,amount\n" + "".join(f"g{day},2025-12-{day:02},{day}\n" for day in range(1, 9))


@pytest.fixture(scope="module")
def baseline_hotel(tmp_path_factory):
    hotel = Hotel(tmp_path_factory.mktemp("baseline") / "hotel").write_export(EXPORT)
    (hotel.directory / "merges.csv").write_text("g1,g2\n")
    hotel.configure(source={"path": "exports/*.csv", "merge_guests": "merges.csv"}, output={"formats": ["csv"]})
    return hotel.run("--as-of", "2025-12-30").run().run("--k", 2)


@pytest.fixture
def hotel(baseline_hotel, tmp_path):
    """A copy, so its run.json names the paths of the original."""
    return baseline_hotel.copy_to(tmp_path / "copy [1]")


def assert_is_protected(path, *command):
    content = path.read_bytes() if path.exists() else None
    result = run_command(*command, "--out", path)
    assert (result.status, "Choose another name" in result.err) == (2, True), result
    assert (path.read_bytes() if path.exists() else None) == content


@pytest.mark.parametrize("name", ["exports/bookings.csv", "exports/new.csv", "merges.csv"])
@pytest.mark.parametrize("has_config", [True, False])
def test_list_is_not_written_to_source_of_copied_directory(hotel, name, has_config):
    if not has_config:
        hotel.config.unlink()
    options = [hotel.config] if has_config else ["--output", hotel.output]
    assert_is_protected(hotel.directory / name, "show", "segment", 1, *options)


@pytest.mark.parametrize("source", [{"path": "new.csv"}, {"path": None, "query": "FROM read_csv('new*.csv')"}])
def test_list_is_not_written_to_source_that_no_run_has_read_yet(hotel, source):
    (hotel.configure(source=source).directory / "new.csv").write_text(EXPORT)
    assert_is_protected(hotel.directory / "new.csv", "show", "segment", 1, "--output", hotel.output)


def test_list_and_page_are_not_written_to_any_stored_run(hotel):
    directories = [*hotel.output.glob("runs/*"), *hotel.output.glob("adhoc/*"), hotel.current]
    assert len(directories) == 4
    for directory in directories:
        assert_is_protected(directory / "bookings.csv", "show", "segment", 1, hotel.config)
        assert_is_protected(directory / "report.html", "explore", hotel.config)


@pytest.mark.parametrize("name", ["exports/bookings.csv", "hotel.yaml", "output/status.json"])
def test_page_is_not_written_over_other_file(hotel, name):
    assert_is_protected(hotel.directory / name, "explore", hotel.config)


@posix_only
def test_list_is_not_written_to_file_that_source_links_to(hotel):
    (hotel.directory / "real.csv").write_text(EXPORT)
    (hotel.directory / "exports" / "link.csv").symlink_to(hotel.directory / "real.csv")
    assert_is_protected(hotel.directory / "real.csv", "show", "segment", 1, hotel.config)


@pytest.mark.parametrize("name", ["list.csv", "output/list.csv", "output/current/list.csv"])
def test_earlier_list_is_replaced(hotel, name):
    (hotel.directory / name).write_text("old")
    assert run_command("show", "segment", "all", hotel.config, "--out", hotel.directory / name).status == 0
    assert (hotel.directory / name).read_text(encoding="utf-8-sig").startswith("guest_id")
