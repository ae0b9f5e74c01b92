"""The minimal polars and scikit-learn script, with one k-means start. Usage: peer_polars.py BOOKINGS AS_OF OUT

It writes each guest's cluster and nothing else. BOOKINGS may be a glob pattern.
"""

import sys
from datetime import date

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler

source, as_of, output_path = sys.argv[1], date.fromisoformat(sys.argv[2]), sys.argv[3]
dtypes = {"guest_id": pl.String, "booking_id": pl.String, "check_out": pl.Date, "amount": pl.Float64}
guests = (
    pl.scan_csv(source, schema_overrides=dtypes)
    .filter(~pl.col("status").is_in(["cancelled", "no_show"]), pl.col("check_out") <= as_of)
    .group_by("guest_id")
    .agg(recency=(as_of - pl.max("check_out")).dt.total_days(), frequency=pl.len(), monetary=pl.sum("amount"))
    .collect()
)
features = np.column_stack(
    [np.minimum(guests["recency"], 730), np.log(guests["frequency"]), np.log(np.maximum(guests["monetary"], 1))]
)
labels = KMeans(9, random_state=0).fit_predict(StandardScaler().fit_transform(features))
guests.with_columns(segment_id=labels).write_parquet(output_path)
