"""Plots, videos and pages, from the record of a run."""
