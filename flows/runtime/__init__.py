"""Infrastructure that all steps share: temporary files, the memory budget, partitions and database connections."""
