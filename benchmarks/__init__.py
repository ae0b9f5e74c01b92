"""Benchmarks hotel-rfm against its peers. `make bench` runs them all, and docs/performance.md has the results."""
