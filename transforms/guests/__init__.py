"""Derives stays, RFM values, accounts and grades from bookings."""
