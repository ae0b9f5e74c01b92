"""The memory budget: limits that are too low, and container limits."""

import pytest

from hotel_rfm.flows.runtime.memory import read_cgroup_limits


@pytest.mark.parametrize(("limit", "expected_cause"), [("100MB", "A run needs"), ("480.01MB", "guests needs")])
def test_error_suggests_sufficient_limit_when_memory_limit_is_too_low(hotel, limit, expected_cause):
    published_manifest = hotel.write_synthetic_export().run().read_manifest()
    error_message = hotel.configure(execution={"memory_limit": limit}).run_expecting_error()
    assert expected_cause in error_message
    assert "execution.memory_limit to 0.6GB" in error_message
    assert hotel.read_manifest() == published_manifest


def test_cgroup_limit_is_read_from_ancestor_group(tmp_path):
    (tmp_path / "pods" / "job").mkdir(parents=True)
    (tmp_path / "pods" / "memory.max").write_text("536870912\n")
    (tmp_path / "pods" / "job" / "memory.max").write_text("max\n")
    (tmp_path / "cgroup").write_text("0::/pods/job\n")
    assert read_cgroup_limits(tmp_path, tmp_path / "cgroup") == [2**29]
