"""Finds changes of the guests' addresses and consent between two runs that are far beyond a hotel's normal ones."""

from collections.abc import Sequence

import polars as pl

from hotel_rfm.transforms.bookings.schema import CARRY_PREFIX

_MAX_CHANGED_FRACTION = 0.2
_MAX_NEGLIGIBLE_GUEST_COUNT = 10


def find_excessive_contact_changes(
    previous: pl.LazyFrame, current: pl.LazyFrame, carried_columns: Sequence[str]
) -> list[str]:
    """Describe the consent, and each carried column of addresses, that has changed for too many guests.

    Both frames have `guest_id`, `last_stay`, `may_contact` and `carried_columns` with `CARRY_PREFIX`. Only guests with
    the same last stay are compared. New consent is measured against those who lacked it or, if fewer, who have it now.
    """
    old_consent, new_consent = pl.col("may_contact"), pl.col("may_contact_new")
    counts = {
        "may now be contacted": (
            ~old_consent & new_consent,
            pl.min_horizontal((~old_consent).sum(), new_consent.sum()),
        ),
        "may no longer be contacted": (old_consent & ~new_consent, old_consent.sum()),
    }
    for name in carried_columns:
        old, new = (pl.selectors.by_name(f"{CARRY_PREFIX}{name}{x}").str.to_lowercase() for x in ("", "_new"))
        has_addresses = old.str.contains("@", literal=True) & new.str.contains("@", literal=True)
        counts[f"have another address in {name}"] = (has_addresses & (old != new), has_addresses.sum())
    guests = previous.join(current, on=["guest_id", "last_stay"], suffix="_new")
    totals = guests.select(
        pl.struct(changed=is_changed.sum(), total=total).alias(text) for text, (is_changed, total) in counts.items()
    )
    return [
        f"{count['changed']:,} of {count['total']:,} {text}."
        for text, count in totals.collect().row(0, named=True).items()
        if count["changed"] > max(_MAX_NEGLIGIBLE_GUEST_COUNT, _MAX_CHANGED_FRACTION * count["total"])
    ]
