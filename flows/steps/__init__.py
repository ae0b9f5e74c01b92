"""The pipeline's steps. Each applies transforms to partitions and combines the results."""
