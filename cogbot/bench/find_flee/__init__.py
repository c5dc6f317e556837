"""Trials of learning from reward, before a fixed camera and in the arena."""
