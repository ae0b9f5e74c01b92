"""All code that performs I/O: extraction, storage, exports, the report, the pipeline, Prefect and the command line."""
