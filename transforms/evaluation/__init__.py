"""Evaluates segments and forecasts: the selection of k, and backtest metrics."""
