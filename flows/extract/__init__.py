"""Extraction of a source into typed rows. It only renames and casts; the business rules are in `transforms`."""
