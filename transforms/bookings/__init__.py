"""Transforms from typed rows to bookings.

`schema` declares the input. `validation` applies the rules that need only one row, batch by batch. `resolution` then
applies the rules that need all rows of a booking: deduplication and the aggregation of line items. Every row ends in
one of the `outcomes`, which the `ledger` totals.
"""
