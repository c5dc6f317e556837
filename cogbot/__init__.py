"""Predictive look, follow, flee and intercept for camera robots."""
