"""Parsers that convert the text of cells into typed values: dates, amounts, ids, statuses and labels."""
