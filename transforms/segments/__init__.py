"""Clustering of the guests' RFM measures into ranked, named segments whose ids are stable across runs."""
