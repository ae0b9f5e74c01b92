"""A hotel chain's export: several properties, booking versions that change the guest, merges and carried columns."""

import polars as pl

from hotel_rfm.flows.operations.synthetic_data import generate_bookings
from support.hotel import AS_OF, Hotel


def create_chain_hotel(directory, **execution):
    """Return a Hotel with two export files, of which the second revises the first. `execution` are its settings."""
    row_index = pl.int_range(pl.len())
    bookings = generate_bookings(12_000, AS_OF, seed=4).with_columns(
        hotel=row_index % 3, note="a long note, number " + row_index.cast(pl.String)
    )
    revised_bookings = bookings.gather_every(7).with_columns(pl.col("guest_id").shift(fill_value="G10001"))
    unreadable_row = "B1,G1,x,x,1,ok,0,\n"
    hotel = Hotel(directory).write_export(bookings, "1.csv")
    hotel.write_export(revised_bookings.write_csv() + unreadable_row, "2.csv")
    merges = "".join(f"G{10_001 + offset},G{11_001 + offset}\n" for offset in range(300))
    (hotel.directory / "merges.csv").write_text(merges)
    return hotel.configure(
        source={"file_order": "name", "merge_guests": "merges.csv", "carry": ["note"]}, execution=execution
    )


def run_two_dates(hotel):
    """Run as of 2025-12-01 and then as of the configured date, and return the published tables."""
    return hotel.run("--as-of", "2025-12-01").run().read_tables()
