"""The published segments: agreement with an independent calculation, and the inputs that must not affect them."""

import numpy as np
import polars as pl
import pytest
from sklearn.preprocessing import StandardScaler

from support.hotel import Hotel, assert_same_tables


def test_segment_tables_match_an_independent_calculation(hotel):
    hotel.write_synthetic_export().run()
    guests = hotel.read_table("guest_segments").filter(~pl.col("likely_account"))
    segments = hotel.read_table("segments").filter(~pl.col("is_accounts"))
    monetary = guests["monetary"].cast(pl.Float64).to_numpy()
    money_floor = np.percentile(monetary[monetary > 0], 1)
    unscaled = np.c_[
        np.minimum(guests["recency_days"], 730), np.log(guests["frequency"]), np.log(np.maximum(monetary, money_floor))
    ]
    points = StandardScaler().fit_transform(unscaled)
    labels = guests["segment_id"].to_numpy() - 1
    centres = np.array([points[labels == label].mean(axis=0) for label in range(9)])
    squared_distances = ((points[:, None] - centres) ** 2).sum(axis=2)
    squared_errors = squared_distances.min(axis=1)

    assert np.array_equal(squared_distances.argmin(axis=1), labels)
    assert segments["squared_error"].to_list() == pytest.approx(np.bincount(labels, squared_errors))
    assert hotel.read_table("runs")["jc"].item() == pytest.approx(squared_errors.sum())
    assert hotel.read_table("centre_distances")["distance"][0] == pytest.approx(np.linalg.norm(centres[0] - centres[1]))
    assert segments["segment_id"].to_list() == segments["rank"].to_list() == list(range(1, 10))
    assert segments["revenue_per_guest"].is_sorted(descending=True)
    for label, segment in enumerate(segments.to_dicts()):
        is_member = labels == label
        assert segment["guests"] == is_member.sum()
        assert float(segment["median_monetary"]) == pytest.approx(np.median(monetary[is_member]))
        assert segment["centre_monetary"] == pytest.approx(np.exp(unscaled[is_member, 2].mean()))
        assert segment["repeat_share"] == pytest.approx((unscaled[is_member, 1] > 0).mean())
    middle_recency_grade = hotel.read_table("grade_cutoffs").filter(measure="recency", grade=2)
    assert middle_recency_grade["guests"].item() == (guests["r_grade"] == 2).sum()


@pytest.mark.parametrize("features", ["scaled", "grades", "raw"])
def test_segments_do_not_depend_on_row_order_or_algorithm(tmp_path, features):
    baseline = Hotel(tmp_path / "baseline").write_synthetic_export().configure(clustering={"features": features})
    expected_tables = baseline.run().read_tables()

    reversed_rows = Hotel(tmp_path / "reversed").write_export(baseline.bookings.reverse())
    reversed_rows.configure(clustering={"features": features})
    assert_same_tables(expected_tables, reversed_rows.run().read_tables())

    lloyd = Hotel(tmp_path / "lloyd").write_synthetic_export()
    lloyd.configure(clustering={"features": features, "algorithm": "lloyd"})
    assert_same_tables(expected_tables, lloyd.run().read_tables(), but=["runs", "iterations"])


@pytest.mark.parametrize(("features", "expects_change"), [("scaled", False), ("grades", True)])
def test_cutoffs_change_segments_only_with_grade_features(tmp_path, features, expects_change):
    default, custom = (
        Hotel(tmp_path / name).write_synthetic_export().configure(clustering={"features": features})
        for name in ("default", "custom")
    )
    custom.configure(grades={"recency": [30, 90, 365]})
    assert (default.run().read_guests("segment_id") != custom.run().read_guests("segment_id")) == expects_change
    assert max(custom.read_guests("r_grade").values()) == 4


@pytest.mark.parametrize("amount", ["0", "", "5"])
def test_identical_guests_form_one_segment(hotel, amount):
    rows = "".join(f"{guest_id},2025-12-01,{amount}\n" for guest_id in range(20))
    hotel.write_export("guest_id,date,amount\n" + rows).run()
    assert hotel.read_table("segments").select("guests", "squared_error").rows() == [(20, 0)]
    assert hotel.run("--as-of", "2026-01-01").read_table("runs")["start"].to_list() == ["first", "warm"]
