"""A script with ten k-means starts, a forecast and a bookings table. Usage: peer_full.py BOOKINGS AS_OF OUT

It has no checks, ledger, history or report.
"""

import sys
from datetime import date

import numpy as np
import polars as pl
from lifetimes import BetaGeoFitter
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler

source, as_of, output_path = sys.argv[1], date.fromisoformat(sys.argv[2]), sys.argv[3]
dtypes = {"guest_id": pl.String, "booking_id": pl.String, "check_in": pl.Date, "check_out": pl.Date}
bookings = (
    pl.scan_csv(source, schema_overrides=dtypes)
    .unique("booking_id")
    .filter(~pl.col("status").is_in(["cancelled", "no_show"]))
    .with_columns(stay_number=pl.col("check_in").rank("dense").over("guest_id"))
    .collect()
)
bookings.write_parquet(f"{output_path}.bookings")
guests = (
    bookings.filter(pl.col("check_out") <= as_of)
    .group_by("guest_id")
    .agg(
        recency=(as_of - pl.max("check_out")).dt.total_days(),
        frequency=pl.n_unique("check_in"),
        monetary=pl.sum("amount"),
        weeks_active=(pl.max("check_in") - pl.min("check_in")).dt.total_days() / 7,
        weeks_known=(as_of - pl.min("check_in")).dt.total_days() / 7,
    )
)
features = np.column_stack(
    [np.minimum(guests["recency"], 730), np.log(guests["frequency"]), np.log(np.maximum(guests["monetary"], 1))]
)
labels = KMeans(9, n_init=10, random_state=0).fit_predict(StandardScaler().fit_transform(features))
history = guests["frequency"].to_numpy() - 1.0, guests["weeks_active"].to_numpy(), guests["weeks_known"].to_numpy()
model = BetaGeoFitter(penalizer_coef=0.001).fit(*history)
stays = pl.Series(model.conditional_expected_number_of_purchases_up_to_time(52, *history))
guests.with_columns(
    segment_id=labels, expected_stays=stays, expected_revenue=stays * guests["monetary"] / guests["frequency"]
).write_parquet(output_path)
