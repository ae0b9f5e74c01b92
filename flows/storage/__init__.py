"""The stored state: the output directory, its Parquet tables, run.json, forgotten.json and status.json."""
