"""Readers that open each type of source as a `RawTable`."""
