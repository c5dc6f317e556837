"""Tracks, chases and peers for the forecasting and interception benchmarks."""
