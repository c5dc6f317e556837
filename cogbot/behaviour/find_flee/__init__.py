"""Learns from reward which things to approach, and which to back away from."""
