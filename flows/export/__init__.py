"""Export of a run's tables to DuckDB, CSV, Excel and PostgreSQL, and delivery of alerts."""
