"""`hotel-rfm explore`."""

from datetime import timedelta

from support.hotel import AS_OF, run_command


def test_explore_recommends_true_cluster_count_and_publishes_nothing(hotel):
    cluster_centres = [(10, 100), (10, 3000), (400, 100), (700, 3000)]
    rows = (
        f"{recency_days}-{amount}-{index},{AS_OF - timedelta(recency_days + index % 9)},{amount + index % 7}\n"
        for recency_days, amount in cluster_centres
        for index in range(60)
    )
    hotel.write_export("guest_id,date,amount\n" + "".join(rows))
    assert "Recommended: k = 4" in run_command("explore", hotel.config, "--k-max", 8).out
    assert not hotel.current.exists()
