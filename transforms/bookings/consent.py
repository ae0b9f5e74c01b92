"""Decides who may be contacted: a guest whose latest answer is a yes, among the export's rows and the stored refusals.

A stored refusal stands in for a "no" whose row has left the export. It ends with a later yes, or when its own row is
changed to yes, which shows as a yes with the same time. `is_contested` records that such a yes existed all along.
"""

from datetime import date, datetime, time

import polars as pl

REFUSAL_SCHEMA = pl.Schema(
    {"guest_id": pl.String(), "refused_at": pl.Datetime("us", "UTC"), "is_contested": pl.Boolean()}
)
MAX_TIME = 2**62  # in seconds since 1970; it sorts after every real time

_HAS_CONSENT = pl.col("has_consent")


def resolve_consent(
    guests: pl.DataFrame, details: pl.DataFrame, refusals: pl.DataFrame, as_of: date
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the `guest_index` and `may_contact` of each guest with an answer, and the refusals to store.

    Args:
        guests: The `guest_index` and `guest_id` of each guest who has a booking.
        details: Their rows, from `add_recording_times`.
        refusals: The stored refusals, in REFUSAL_SCHEMA. Those of other guests are returned unchanged.
        as_of: The date at which a "no" without any date is stored.
    """
    stored = guests.join(refusals, on="guest_id").select(
        "guest_index", "is_contested", latest_time=pl.col("refused_at").dt.epoch("s")
    )
    # A "yes" counts only if it is known to be later than every "no", so it takes its earliest time; a "no", its latest.
    answers = details.drop_nulls("has_consent").select(
        "guest_index",
        "has_consent",
        "file_rank",
        "latest_time",
        time=pl.when(_HAS_CONSENT).then("earliest_time").otherwise("latest_time"),
    )
    is_restated = ~_HAS_CONSENT & (pl.col("latest_time") >= pl.col("latest_time_stored"))
    is_reversed = _HAS_CONSENT & (pl.col("latest_time") == pl.col("latest_time_stored")) & ~pl.col("is_contested")
    replaced = answers.join(stored, on="guest_index", suffix="_stored").filter(is_restated | is_reversed)
    standing = stored.join(replaced, on="guest_index", how="anti").with_columns(
        has_consent=False, time="latest_time", file_rank=pl.lit(MAX_TIME)
    )
    # A "no" wins any tie, so the order of the rows never decides.
    latest = (
        pl.concat([answers, standing], how="diagonal_relaxed")
        .sort("guest_index", "time", "file_rank", ~_HAS_CONSENT)
        .filter(pl.col("guest_index").ne_missing(pl.col("guest_index").shift(-1)))
    )

    on = ["guest_index", "latest_time"]
    rivals = answers.filter(_HAS_CONSENT).select(*on, has_rival=True)
    refused = latest.remove(_HAS_CONSENT)
    refused = refused.join(rivals.join(refused, on=on, how="semi").unique(), on=on, how="left")
    end_of_day = pl.lit(datetime.combine(as_of, time.max)).dt.epoch("s")
    new_refusals = refused.join(guests, on="guest_index").select(
        "guest_id",
        refused_at=pl.from_epoch(pl.when(time=MAX_TIME).then(end_of_day).otherwise("time")),
        is_contested=pl.any_horizontal("has_rival", "is_contested").fill_null(False),
    )
    all_refusals = pl.concat([new_refusals.cast(REFUSAL_SCHEMA), refusals.join(guests, on="guest_id", how="anti")])
    return latest.select("guest_index", may_contact=_HAS_CONSENT), all_refusals
