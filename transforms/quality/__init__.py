"""Data quality checks that compare a source with earlier runs and with itself."""
