"""Forecasts each guest's return probability, stays and revenue. docs/forecast.md describes the method."""
